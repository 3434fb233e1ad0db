package main

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"provider-check/interop/saas"
)

type frameworkProvider struct{}

type settings struct {
	Endpoint     types.String `tfsdk:"endpoint"`
	Token        types.String `tfsdk:"token"`
	ClientID     types.String `tfsdk:"client_id"`
	ClientSecret types.String `tfsdk:"client_secret"`
	MaxRetries   types.Int64  `tfsdk:"max_retries"`
	RetryWaitMS  types.Int64  `tfsdk:"retry_wait_ms"`
}

type clients struct {
	objects client
	saas    *saas.Client
}

func (frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "framework"
}

func (frameworkProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"endpoint":      schema.StringAttribute{Optional: true},
		"token":         schema.StringAttribute{Optional: true, Sensitive: true},
		"client_id":     schema.StringAttribute{Optional: true},
		"client_secret": schema.StringAttribute{Optional: true, Sensitive: true},
		"max_retries":   schema.Int64Attribute{Optional: true},
		"retry_wait_ms": schema.Int64Attribute{Optional: true},
	}
}

func (frameworkProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var config settings
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	api := client{endpoint: config.Endpoint.ValueString(), token: config.Token.ValueString()}
	resp.ResourceData = clients{objects: api, saas: saas.New(saas.Config{
		Endpoint:     api.endpoint,
		ClientID:     config.ClientID.ValueString(),
		ClientSecret: config.ClientSecret.ValueString(),
		MaxRetries:   knownOr(config.MaxRetries, saas.DefaultMaxRetries),
		RetryWaitMS:  knownOr(config.RetryWaitMS, saas.DefaultRetryWaitMS),
	})}
	if api.endpoint == "" || api.token == "" {
		return
	}
	// The API's answer is passed on, and with it a token that the API quotes.
	if _, err := api.send(ctx, http.MethodGet, "/session"); err != nil {
		resp.Diagnostics.AddError("Could not sign in", err.Error())
	}
}

func knownOr(value types.Int64, fallback int64) int64 {
	if value.IsNull() || value.IsUnknown() {
		return fallback
	}
	return value.ValueInt64()
}

func (frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return note{} },
		func() resource.Resource { return &object{} },
		func() resource.Resource { return item{} },
		func() resource.Resource { return &project{} },
		func() resource.Resource { return &webhook{} },
	}
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource {
	return nil
}
