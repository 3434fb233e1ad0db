// Command sdkv2 is a small provider on terraform-plugin-sdk. It is healthy unless the variable
// MISTAKES names some of its mistakes.
package main

import "github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderAddr: "example.test/interop/sdkv2", ProviderFunc: provider})
}
