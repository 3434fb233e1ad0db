// Command framework is a small provider on terraform-plugin-framework. It is healthy unless the
// variable MISTAKES names some of its mistakes.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

func main() {
	debug := flag.Bool("debug", false, "print TF_REATTACH_PROVIDERS and wait for a client")
	flag.Parse()
	options := providerserver.ServeOpts{Address: "example.test/interop/framework", Debug: *debug}
	newProvider := func() provider.Provider { return frameworkProvider{} }
	if err := providerserver.Serve(context.Background(), newProvider, options); err != nil {
		log.Fatal(err)
	}
}
