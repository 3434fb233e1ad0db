package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A ring's fault needs four flags, and a fifth hides it. Each flag on the way reaches a new line.
func ring() *schema.Resource {
	flags := map[string]*schema.Schema{}
	for _, name := range []string{"exported", "locked", "mirrored", "shared", "signed"} {
		flags[name] = &schema.Schema{Type: schema.TypeBool, Optional: true, ForceNew: true}
	}
	return &schema.Resource{
		CreateContext: createRing,
		ReadContext:   schema.NoopContext,
		DeleteContext: schema.NoopContext,
		Schema:        flags,
	}
}

func createRing(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	d.SetId("ring")
	if d.Get("exported").(bool) && !d.Get("locked").(bool) {
		d.SetId("ring-1")
		if d.Get("mirrored").(bool) {
			d.SetId("ring-2")
			if d.Get("shared").(bool) {
				d.SetId("ring-3")
				if d.Get("signed").(bool) {
					panic("no key to sign with")
				}
			}
		}
	}
	return nil
}
