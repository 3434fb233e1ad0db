// Command tiny is a provider whose constructors are so small that Go inlines them into its list of
// types, or build two types at once.
package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

func provider() *schema.Provider {
	left, right := twins()
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"tiny_first":  first(),
		"tiny_second": second(),
		"tiny_left":   left,
		"tiny_right":  right,
		"tiny_plain":  plain(),
	}}
}

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderAddr: "example.test/interop/tiny", ProviderFunc: provider})
}
