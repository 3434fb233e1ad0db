//go:build linux

package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

const recordingFile = "real.json"

// reproducer is the text of a file with one scenario.
type reproducer []byte

func readReproducer(folder string) reproducer {
	text, err := os.ReadFile(filepath.Join(folder, "scenario.hcl"))
	must(err)
	return text
}

func (r reproducer) parse() (*hclwrite.File, *hclwrite.Body) {
	file, problems := hclwrite.ParseConfig(r, "scenario.hcl", hcl.InitialPos)
	if problems.HasErrors() {
		log.Fatal(problems)
	}
	for _, block := range file.Body().Blocks() {
		if block.Type() == "scenario" {
			return file, block.Body()
		}
	}
	log.Fatalf("there is no scenario in:\n%s", r)
	return nil, nil
}

func (r reproducer) isSimulated() bool {
	_, scenario := r.parse()
	api := scenario.FirstMatchingBlock("api", nil)
	return api != nil && (api.Body().GetAttribute("made_up") != nil || api.Body().GetAttribute("simulate") != nil)
}

type faults int

const (
	noFaults faults = iota
	ownFaults
	// The real server's requests may have other numbers, so one disturbance becomes all of them.
	allFaults
)

func (r reproducer) faultsToTry() []faults {
	_, scenario := r.parse()
	if disturbanceOf(scenario) == nil {
		return []faults{ownFaults}
	}
	return []faults{ownFaults, allFaults}
}

func disturbanceOf(scenario *hclwrite.Body) *hclwrite.Block {
	return scenario.FirstMatchingBlock("api", nil).Body().FirstMatchingBlock("disturb", nil)
}

// onRecording puts a recording of the real server in the simulator's place.
func (r reproducer) onRecording(wanted faults) string {
	file, scenario := r.parse()
	disturbance := disturbanceOf(scenario)
	// In a scenario of the user's own, a step that the server rejects is a failure.
	scenario.RemoveAttribute("generated")
	for _, block := range scenario.Blocks() {
		if block.Type() == "api" || block.Type() == "provider" {
			scenario.RemoveBlock(block)
		} else if wanted == noFaults {
			block.Body().RemoveBlock(block.Body().FirstMatchingBlock("api", nil))
		}
	}
	api := scenario.AppendNewBlock("api", nil).Body()
	api.SetAttributeValue("recording", cty.StringVal(recordingFile))
	api.SetAttributeValue("inject_faults", cty.BoolVal(wanted == allFaults))
	if wanted == ownFaults && disturbance != nil {
		api.AppendBlock(disturbance)
	}
	return string(file.Bytes())
}
