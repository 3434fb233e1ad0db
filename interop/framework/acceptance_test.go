//go:build acceptance

package main

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
)

// The benchmark plays the same steps as a scenario.
func TestLifecycle(t *testing.T) {
	step := func(title string) resource.TestStep {
		return resource.TestStep{
			Config: `resource "framework_note" "n" { title = "` + title + `" }`,
			Check:  resource.TestCheckResourceAttr("framework_note.n", "title", title),
		}
	}
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"framework": providerserver.NewProtocol6WithError(frameworkProvider{}),
		},
		Steps: []resource.TestStep{step("one"), step("two"), {
			ResourceName:                         "framework_note.n",
			ImportState:                          true,
			ImportStateId:                        "two",
			ImportStateVerify:                    true,
			ImportStateVerifyIdentifierAttribute: "title",
		}},
	})
}
