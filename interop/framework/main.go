// Command framework is a small provider on terraform-plugin-framework. It is healthy unless the
// variable MISTAKES names some of the mistakes below.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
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
	debug := flag.Bool("debug", false, "print TF_REATTACH_PROVIDERS and wait for a client")
	flag.Parse()
	options := providerserver.ServeOpts{Address: "example.test/interop/framework", Debug: *debug}
	newProvider := func() provider.Provider { return frameworkProvider{} }
	if err := providerserver.Serve(context.Background(), newProvider, options); err != nil {
		log.Fatal(err)
	}
}
