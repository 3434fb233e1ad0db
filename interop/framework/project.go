package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"provider-check/interop/mistakes"
	"provider-check/interop/saas"
)

// A project lives behind an API that takes a login, and has a UUID.
type project struct{ saasResource }

type projectModel struct {
	ID          types.String     `tfsdk:"id"`
	Name        *string          `tfsdk:"name"`
	Description *string          `tfsdk:"description"`
	Settings    *projectSettings `tfsdk:"settings"`
	CreatedAt   types.String     `tfsdk:"created_at"`
	UpdatedAt   types.String     `tfsdk:"updated_at"`
}

type projectSettings struct {
	Visibility  *string `tfsdk:"visibility"`
	WikiEnabled *bool   `tfsdk:"wiki_enabled"`
}

func (m projectModel) request() saas.Project {
	return saas.Project{Name: m.Name, Description: m.Description, Settings: (*saas.Settings)(m.Settings)}
}

func (*project) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_project"
}

func (*project) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":          setOnce,
		"name":        schema.StringAttribute{Required: true},
		"description": schema.StringAttribute{Optional: true},
		"settings": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
			"visibility":   schema.StringAttribute{Optional: true},
			"wiki_enabled": schema.BoolAttribute{Optional: true},
		}},
		"created_at": setOnce,
		"updated_at": schema.StringAttribute{Computed: true},
	}
}

func (p *project) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan projectModel
	if !p.begin(ctx, req.Plan, &plan, &resp.Diagnostics) {
		return
	}
	created, err := p.api.CreateProject(ctx, plan.request())
	if created.ID != "" {
		plan.ID = types.StringValue(created.ID)
		plan.CreatedAt = types.StringPointerValue(created.CreatedAt)
		plan.UpdatedAt = types.StringPointerValue(created.UpdatedAt)
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
	succeeded(&resp.Diagnostics, "Could not create the project", err)
}

func (p *project) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	id, ok := p.stored(ctx, req.State, &resp.Diagnostics)
	if !ok {
		return
	}
	found, _, err := p.api.GetProject(ctx, id)
	gone := saas.IsNotFound(err)
	if mistakes.Has(mistakes.ReadDropsOnError) {
		gone = err != nil // read-drops-on-error
	}
	var known *string
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("description"), &known)...)
	if mistakes.Has(mistakes.ReadForgetsAttribute) || (mistakes.Has(mistakes.ImportDropsAttribute) && known == nil) {
		found.Description = known // read-forgets-attribute, import-drops-attribute
	}
	if gone {
		resp.State.RemoveResource(ctx)
	} else if succeeded(&resp.Diagnostics, "Could not read the project", err) {
		resp.Diagnostics.Append(resp.State.Set(ctx, projectModel{
			ID:          types.StringValue(string(id)),
			Name:        found.Name,
			Description: found.Description,
			Settings:    (*projectSettings)(found.Settings),
			CreatedAt:   types.StringPointerValue(found.CreatedAt),
			UpdatedAt:   types.StringPointerValue(found.UpdatedAt),
		})...)
	}
}

func (p *project) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan projectModel
	id, ok := p.stored(ctx, req.State, &resp.Diagnostics)
	if !ok || !p.begin(ctx, req.Plan, &plan, &resp.Diagnostics) {
		return
	}
	request := plan.request()
	if mistakes.Has(mistakes.UpdateDerefsNil) {
		request.Settings = &saas.Settings{Visibility: plan.Settings.Visibility, WikiEnabled: plan.Settings.WikiEnabled} // update-derefs-nil
	}
	if mistakes.Has(mistakes.UpdateOmitsField) {
		request.Description = nil // update-omits-field
	}
	updated, err := p.api.UpdateProject(ctx, id, request)
	if succeeded(&resp.Diagnostics, "Could not update the project", err) {
		plan.UpdatedAt = types.StringPointerValue(updated.UpdatedAt)
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

func (p *project) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	id, ok := p.stored(ctx, req.State, &resp.Diagnostics)
	if !ok {
		return
	}
	if mistakes.Has(mistakes.DeleteSwallowsError) {
		_ = p.api.DeleteProject(ctx, id) // delete-swallows-error
		return
	}
	succeeded(&resp.Diagnostics, "Could not delete the project", p.api.DeleteProject(ctx, id))
}

func (p *project) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id, err := saas.ParseProjectID(req.ID)
	if !p.ready(&resp.Diagnostics) || !succeeded(&resp.Diagnostics, "Invalid import ID", err) {
		return
	}
	_, response, err := p.api.GetProject(ctx, id)
	missing := saas.IsNotFound(err)
	if mistakes.Has(mistakes.ImportCrashesOnReset) {
		missing = response.StatusCode == http.StatusNotFound // import-crashes-on-reset
	}
	if missing {
		err = fmt.Errorf("there is no project %s", id)
	}
	if succeeded(&resp.Diagnostics, "Could not import the project", err) {
		resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
	}
}

// stored gives the id of a state that is well-formed.
func (p *project) stored(ctx context.Context, from planOrState, diags *diag.Diagnostics) (saas.ProjectID, bool) {
	var state projectModel
	if !p.begin(ctx, from, &state, diags) {
		return "", false
	}
	id, err := saas.ParseProjectID(state.ID.ValueString())
	return id, valid(diags, "id", err) &&
		valid(diags, "created_at", checkTimestamp(state.CreatedAt)) &&
		valid(diags, "updated_at", checkTimestamp(state.UpdatedAt))
}

// A timestamp is null after an import, and after a create that failed half way.
func checkTimestamp(stamp types.String) error {
	if _, err := time.Parse(time.RFC3339, stamp.ValueString()); err != nil && !stamp.IsNull() {
		return fmt.Errorf("expected an RFC 3339 timestamp: %w", err)
	}
	return nil
}
