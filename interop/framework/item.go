package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"provider-check/interop/items"
)

// An item lives behind an API whose address is fixed.
type item struct{}

type itemModel struct {
	ID   types.String `tfsdk:"id"`
	Name types.String `tfsdk:"name"`
}

func (item) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_item"
}

func (item) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	replaces := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true},
		"name": schema.StringAttribute{Required: true, PlanModifiers: replaces},
	}
}

func (item) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan itemModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...); resp.Diagnostics.HasError() {
		return
	}
	err := items.Create(ctx, plan.Name.ValueString(), func(id string) {
		plan.ID = types.StringValue(id)
		resp.Diagnostics.Append(resp.State.Set(ctx, plan)...)
	})
	if err != nil {
		resp.Diagnostics.AddError("Could not create the item", err.Error())
	}
}

func (item) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state itemModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &state)...); resp.Diagnostics.HasError() {
		return
	}
	switch found, err := items.Find(ctx, state.ID.ValueString()); {
	case err != nil:
		resp.Diagnostics.AddError("Could not read the item", err.Error())
	case found == nil:
		resp.State.RemoveResource(ctx)
	default:
		state.Name = types.StringValue(found.Name)
		resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	}
}

func (item) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}

func (item) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state itemModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &state)...); resp.Diagnostics.HasError() {
		return
	}
	if err := items.Delete(ctx, state.ID.ValueString()); err != nil {
		resp.Diagnostics.AddError("Could not delete the item", err.Error())
	}
}
