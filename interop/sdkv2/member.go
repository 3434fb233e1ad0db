package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"provider-check/interop/items"
	"provider-check/interop/mistakes"
)

// A member has an id of two parts, and a role that changes in place.
func member() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"user":     {Type: schema.TypeString, Required: true, ForceNew: true},
			"role":     {Type: schema.TypeString, Optional: true},
			"revision": {Type: schema.TypeString, Computed: true},
		},
		CreateContext: createMember,
		ReadContext:   withItem(readMember),
		UpdateContext: withItem(updateMember),
		DeleteContext: withItem(func(ctx context.Context, _ *schema.ResourceData, item string) error {
			return items.Delete(ctx, item)
		}),
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

// withItem hands the handler the number of the member's item.
func withItem(handle func(context.Context, *schema.ResourceData, string) error) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
		_, item, _ := strings.Cut(data.Id(), "~")
		if _, err := strconv.Atoi(item); err != nil {
			return diag.FromErr(fmt.Errorf("unexpected id %q, expected <user>~<number>", data.Id()))
		}
		return diag.FromErr(handle(ctx, data, item))
	}
}

func createMember(ctx context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
	user, _ := data.Get("user").(string)
	if err := items.Create(ctx, user, func(item string) { data.SetId(user + "~" + item) }); err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(data.Set("revision", "r-1"))
}

func readMember(ctx context.Context, data *schema.ResourceData, item string) error {
	found, err := items.Find(ctx, item)
	if err == nil && found == nil {
		data.SetId("")
	}
	return err
}

func updateMember(ctx context.Context, data *schema.ResourceData, item string) error {
	var unset *items.Item
	if mistakes.Has(mistakes.NilInUpdate) {
		item = unset.ID // nil-in-update
	}
	role, _ := data.Get("role").(string)
	if role == "" {
		// No mistake: create always stores a revision of this form.
		revision, _ := data.Get("revision").(string)
		role = strings.Split(revision, "-")[1]
	}
	return items.Rename(ctx, item, role)
}
