package main

import (
	"context"
	"encoding/json"
	"log"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"provider-check/interop/mistakes"
)

// A note lives in the state alone.
type note struct{}

type noteModel struct {
	Title   types.String `tfsdk:"title"`
	Link    types.String `tfsdk:"link"`
	Author  types.String `tfsdk:"author"`
	Byline  types.String `tfsdk:"byline"`
	Publish types.Bool   `tfsdk:"publish"`
}

var notesSaved int

func (note) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_note"
}

func (note) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Version = 1
	resp.Schema.Attributes = map[string]schema.Attribute{
		"title":   schema.StringAttribute{Required: true},
		"link":    schema.StringAttribute{Optional: true},
		"author":  schema.StringAttribute{Optional: true},
		"byline":  schema.StringAttribute{Computed: true},
		"publish": schema.BoolAttribute{Optional: true},
	}
}

func (note) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan noteModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...); resp.Diagnostics.HasError() {
		return
	}
	if resp.Diagnostics.Append(plan.save(ctx)...); !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

func (note) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan noteModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...); resp.Diagnostics.HasError() {
		return
	}
	if resp.Diagnostics.Append(plan.save(ctx)...); !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	}
}

func (note) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (note) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (note) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.Diagnostics.Append(resp.State.Set(ctx, noteModel{Title: types.StringValue(req.ID)})...)
}

func (m *noteModel) save(ctx context.Context) (diags diag.Diagnostics) {
	m.Byline = types.StringNull()
	if author := m.Author.ValueStringPointer(); author != nil || mistakes.Has(mistakes.NilDereference) {
		m.Byline = types.StringValue("by " + *author) // nil-dereference
	}
	if !m.Link.IsNull() {
		if _, err := url.ParseRequestURI(m.Link.ValueString()); err != nil {
			if mistakes.Has(mistakes.ExitOnError) {
				log.Fatal(err)
			}
			diags.AddError("Invalid link", "The link must be an absolute URL.")
			return diags
		}
	}
	if m.Publish.ValueBool() {
		if err := awaitPublication(ctx); err != nil {
			diags.AddError("Could not publish the note", err.Error())
		}
	}
	if mistakes.Has(mistakes.ChangedInApply) {
		m.Title = types.StringValue(strings.ToUpper(m.Title.ValueString()))
	}
	if mistakes.Has(mistakes.DataRace) {
		go countSave()
		countSave()
	}
	return diags
}

func countSave() {
	notesSaved++ // data-race
}

func awaitPublication(ctx context.Context) error {
	for mistakes.Has(mistakes.IgnoredContext) {
		time.Sleep(time.Second) // ignored-context
	}
	return ctx.Err()
}

// Version 0 kept the title in a list of headings.
func (note) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {StateUpgrader: upgradeHeadings}}
}

func upgradeHeadings(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
	var old struct{ Headings []string }
	if err := json.Unmarshal(req.RawState.JSON, &old); err != nil {
		resp.Diagnostics.AddError("Could not read the stored note", "It is not a note of version 0.")
		return
	}
	title := types.StringNull()
	if len(old.Headings) > 0 || mistakes.Has(mistakes.BadUpgrader) {
		title = types.StringValue(old.Headings[0]) // bad-upgrader
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, noteModel{Title: title})...)
}
