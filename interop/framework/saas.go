package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	"provider-check/interop/saas"
)

// A saasResource is what projects and webhooks have in common.
type saasResource struct {
	api *saas.Client
}

var setOnce = schema.StringAttribute{
	Computed:      true,
	PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
}

func (r *saasResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	data, _ := req.ProviderData.(clients)
	r.api = data.saas
}

func (r *saasResource) ready(diags *diag.Diagnostics) bool {
	return succeeded(diags, "Missing credentials", r.api.Ready())
}

// A planOrState is a tfsdk.Plan or a tfsdk.State.
type planOrState interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

// begin fills the model, and tells whether the operation can go on.
func (r *saasResource) begin(ctx context.Context, from planOrState, model any, diags *diag.Diagnostics) bool {
	diags.Append(from.Get(ctx, model)...)
	return !diags.HasError() && r.ready(diags)
}

func succeeded(diags *diag.Diagnostics, summary string, err error) bool {
	if err != nil {
		diags.AddError(summary, err.Error())
	}
	return err == nil
}

func valid(diags *diag.Diagnostics, attribute string, err error) bool {
	if err != nil {
		diags.AddAttributeError(path.Root(attribute), "Invalid "+attribute, err.Error())
	}
	return err == nil
}
