// Command sdkv2 is a small provider on terraform-plugin-sdk. It is healthy unless the variable
// MISTAKES names some of the mistakes below.
package main

import (
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

// The tests find the line of a mistake by the comment that ends it.
const (
	nilDereference = "nil-dereference"
	exitOnError    = "exit-on-error"
	ignoredContext = "ignored-context"
	badUpgrader    = "bad-upgrader"
	changedInApply = "changed-in-apply"
	dataRace       = "data-race"
)

func makes(mistake string) bool {
	return slices.Contains(strings.Split(os.Getenv("MISTAKES"), ","), mistake)
}

func main() {
	plugin.Serve(&plugin.ServeOpts{
		ProviderAddr: "example.test/interop/sdkv2",
		ProviderFunc: func() *schema.Provider {
			resources := map[string]*schema.Resource{"sdkv2_note": note(), "sdkv2_item": item()}
			return &schema.Provider{ResourcesMap: resources}
		},
	})
}
