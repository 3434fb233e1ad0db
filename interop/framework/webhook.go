package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"provider-check/interop/mistakes"
	"provider-check/interop/saas"
)

// A webhook belongs to a project, and has an id of two parts.
type webhook struct{ saasResource }

type webhookModel struct {
	ID        types.String `tfsdk:"id"`
	ProjectID types.String `tfsdk:"project_id"`
	URL       *string      `tfsdk:"url"`
	Active    *bool        `tfsdk:"active"`
}

func (m webhookModel) request() saas.Webhook {
	return saas.Webhook{URL: m.URL, Active: m.Active}
}

func (*webhook) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_webhook"
}

func (*webhook) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	replaces := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	if mistakes.Has(mistakes.MissingReplace) {
		replaces = nil // missing-replace
	}
	id := setOnce
	if mistakes.Has(mistakes.UnknownIDInUpdate) {
		id.PlanModifiers = nil // unknown-id-in-update
	}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":         id,
		"project_id": schema.StringAttribute{Required: true, PlanModifiers: replaces},
		"url":        schema.StringAttribute{Required: true},
		"active":     schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(false)},
	}
}

func (*webhook) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var projectID types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("project_id"), &projectID)...)
	if !projectID.IsNull() && !projectID.IsUnknown() {
		_, err := saas.ParseProjectID(projectID.ValueString())
		valid(&resp.Diagnostics, "project_id", err)
	}
}

func (w *webhook) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan webhookModel
	if !w.begin(ctx, req.Plan, &plan, &resp.Diagnostics) {
		return
	}
	projectID, err := saas.ParseProjectID(plan.ProjectID.ValueString())
	if !valid(&resp.Diagnostics, "project_id", err) {
		return
	}
	var id saas.WebhookID
	if mistakes.Has(mistakes.CreateSwallowsError) {
		id, _ = w.api.CreateWebhook(ctx, projectID, plan.request()) // create-swallows-error
	} else {
		id, err = w.api.CreateWebhook(ctx, projectID, plan.request())
	}
	if succeeded(&resp.Diagnostics, "Could not create the webhook", err) || id.Number != 0 {
		plan.ID = types.StringValue(id.String())
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

func (w *webhook) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state, id, ok := w.load(ctx, req.State, &resp.Diagnostics)
	if !ok {
		return
	}
	found, err := w.api.GetWebhook(ctx, id)
	if saas.IsNotFound(err) && !mistakes.Has(mistakes.ReadIgnores404) { // read-ignores-404
		resp.State.RemoveResource(ctx)
	} else if succeeded(&resp.Diagnostics, "Could not read the webhook", err) {
		state.ProjectID = types.StringValue(string(id.Project))
		state.URL, state.Active = found.URL, found.Active
		resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	}
}

func (w *webhook) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, id, ok := w.load(ctx, req.Plan, &resp.Diagnostics)
	if ok && succeeded(&resp.Diagnostics, "Could not update the webhook", w.api.UpdateWebhook(ctx, id, plan.request())) {
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

func (w *webhook) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	_, id, ok := w.load(ctx, req.State, &resp.Diagnostics)
	if !ok {
		return
	}
	var err error
	if mistakes.Has(mistakes.DeleteWithoutContext) {
		err = w.api.DeleteWebhook(context.Background(), id) // delete-without-context
	} else {
		err = w.api.DeleteWebhook(ctx, id)
	}
	succeeded(&resp.Diagnostics, "Could not delete the webhook", err)
}

func (*webhook) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if _, err := saas.ParseWebhookID(req.ID); succeeded(&resp.Diagnostics, "Invalid import ID", err) {
		resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
	}
}

func (w *webhook) load(ctx context.Context, from planOrState, diags *diag.Diagnostics) (model webhookModel, id saas.WebhookID, ok bool) {
	if !w.begin(ctx, from, &model, diags) {
		return model, id, false
	}
	id, err := saas.ParseWebhookID(model.ID.ValueString())
	return model, id, valid(diags, "id", err)
}
