// Command validate reads provider-check's reports with other people's validators and parsers:
// validate SCHEMA JSON JUNIT SARIF
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/joshdk/go-junit"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: validate SCHEMA JSON JUNIT SARIF")
	}
	schema := must(jsonschema.NewCompiler().Compile(os.Args[1]))
	check(schema.Validate(must(jsonschema.UnmarshalJSON(must(os.Open(os.Args[2]))))))

	for _, suite := range must(junit.IngestFile(os.Args[3])) {
		fmt.Printf("junit: %d failed of %d\n", suite.Totals.Failed, suite.Totals.Tests)
	}

	report := must(sarif.Open(os.Args[4]))
	check(report.Validate())
	for _, result := range report.Runs[0].Results {
		at := result.Locations[0].PhysicalLocation
		fmt.Printf("sarif: %s:%d\n", *at.ArtifactLocation.URI, *at.Region.StartLine)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
