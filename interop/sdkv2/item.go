package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"provider-check/interop/items"
)

// An item lives behind an API whose address is fixed.
func item() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true, ForceNew: true},
		},
		CreateContext: func(ctx context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
			name, _ := data.Get("name").(string)
			return diag.FromErr(items.Create(ctx, name, data.SetId))
		},
		ReadContext: readItem,
		DeleteContext: func(ctx context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(items.Delete(ctx, data.Id()))
		},
	}
}

func readItem(ctx context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
	found, err := items.Find(ctx, data.Id())
	switch {
	case err != nil:
		return diag.FromErr(err)
	case found == nil:
		data.SetId("")
		return nil
	}
	return diag.FromErr(data.Set("name", found.Name))
}
