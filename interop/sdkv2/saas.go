package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"provider-check/interop/saas"
)

// An alias, so that it fits each of the SDK's named function types.
type operation = func(context.Context, *schema.ResourceData, any) diag.Diagnostics

func client(meta any) (*saas.Client, error) {
	api, _ := meta.(*saas.Client)
	return api, api.Ready()
}

// withClient hands the handler a client that has credentials.
func withClient(handle func(context.Context, *schema.ResourceData, *saas.Client) error) operation {
	return func(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
		api, err := client(meta)
		if err == nil {
			err = handle(ctx, data, api)
		}
		return diag.FromErr(err)
	}
}

// withID also hands it the parsed id.
func withID[ID any](parse func(string) (ID, error), handle func(context.Context, *schema.ResourceData, *saas.Client, ID) error) operation {
	return withClient(func(ctx context.Context, data *schema.ResourceData, api *saas.Client) error {
		id, err := parse(data.Id())
		if err != nil {
			return err
		}
		return handle(ctx, data, api, id)
	})
}

// atomically keeps the SDK from storing the plan of an update that failed.
func atomically(update operation) operation {
	return func(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
		diags := update(ctx, data, meta)
		data.Partial(diags.HasError())
		return diags
	}
}
