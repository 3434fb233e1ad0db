// Command keys is a provider whose every fault needs a value that its schema doesn't give. The
// tests find each by the comment that ends its line.
package main

import (
	"context"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

const mostRounds = 300

var costs [mostRounds]int

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderAddr: "example.test/interop/keys", ProviderFunc: func() *schema.Provider {
		return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"keys_key": key(), "keys_ring": ring()}}
	}})
}

func key() *schema.Resource {
	days := map[string]*schema.Schema{"days": {Type: schema.TypeInt, Optional: true}}
	return &schema.Resource{
		CreateContext: saveKey,
		UpdateContext: saveKey,
		ReadContext:   schema.NoopContext,
		DeleteContext: schema.NoopContext,
		Schema: map[string]*schema.Schema{
			"algorithm":  {Type: schema.TypeString, Required: true},
			"rounds":     {Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntBetween(1, mostRounds)},
			"expires_at": {Type: schema.TypeString, Optional: true, ValidateFunc: validation.IsRFC3339Time},
			"renewal": {
				Type: schema.TypeString, Required: true,
				ValidateFunc: validation.StringInSlice([]string{"never", "rotating"}, false),
			},
			"rotation": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: days}},
		},
		SchemaVersion:  1,
		StateUpgraders: []schema.StateUpgrader{{Version: 0, Type: cty.EmptyObject, Upgrade: upgradeKey}},
	}
}

func saveKey(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	var curve *string
	switch d.Get("algorithm").(string) {
	case "RSA":
		d.SetId("rsa-key")
	case "ECDSA-P384":
		d.SetId(*curve) // named
	default:
		return diag.Errorf("unsupported algorithm")
	}
	costs[d.Get("rounds").(int)]++ // edge
	if expiry := d.Get("expires_at").(string); expiry != "" {
		d.SetId(d.Id() + strings.Split(expiry, "Z")[1]) // spelling
	}
	if blocks := d.Get("rotation").([]any); len(blocks) > 0 && d.Get("renewal") == "rotating" {
		_ = blocks[0].(map[string]any) // beside-choice
	}
	return nil
}

func upgradeKey(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
	if _, found := state["algorithm"]; found {
		state["renewal"] = strings.ToLower(state["renewal"].(string)) // old-missing
	}
	return state, nil
}
