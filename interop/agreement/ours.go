package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
)

type report struct {
	Incomplete *string
	Stats      struct{ Scenarios int }
	Findings   []struct {
		Rule, Level, Type, RPC, Path, Message string
		OnlyIn                                string `json:"only_in"`
		Excerpt                               struct{ Line int }
	}
}

// askOurs plays each case as a scenario, and gives the rejections.
// The plan step tells a first plan's fault from a later one.
func (b bench) askOurs(cases []*testCase) (verdicts, error) {
	var text strings.Builder
	applyLine := map[string]int{}
	for _, c := range cases {
		fmt.Fprintf(&text, "scenario %q {\nreach = \"config\"\n", c.typeName())
		if !c.prior.IsNull() {
			fmt.Fprintf(&text, "state %q \"r\" { json = %q }\n", c.typeName(), c.priorJSON())
		}
		config := c.resourceBlock() + gateBlock
		fmt.Fprintf(&text, "plan {\n%s}\n", config)
		applyLine[c.typeName()] = strings.Count(text.String(), "\n") + 1
		fmt.Fprintf(&text, "apply {\n%s}\n}\n", config)
	}
	b.write("cases.hcl", text.String())
	b.write("provider-check.hcl", fmt.Sprintf(
		"env = { %s = %q, PLUGIN_CLIENT_CERT = \"\" }\nrules = { \"perpetual-diff\" = \"off\" }\ncall_timeout = \"120s\"\n", casesVariable, numbers(cases)))
	var errorOutput strings.Builder
	command := exec.Command(b.ours, "./"+providerFile, "--scenario", "cases.hcl", "--jobs", "1", "--report", "json=-")
	command.Dir, command.Stderr = b.folder, &errorOutput
	stdout, err := command.Output()
	var result report
	if json.Unmarshal(stdout, &result) != nil || result.Incomplete != nil || result.Stats.Scenarios != len(cases) {
		return nil, fmt.Errorf("provider-check did not play every case: %v\n%s", err, &errorOutput)
	}
	found := verdicts{}
	for _, f := range result.Findings {
		if f.Level != "error" || f.OnlyIn == "terraform" {
			continue
		}
		if _, isCase := applyLine[f.Type]; !isCase {
			return nil, fmt.Errorf("provider-check blames no case: %s", f.Message)
		}
		phase := "plan"
		if f.RPC == "ApplyResourceChange" || f.Excerpt.Line >= applyLine[f.Type] {
			phase = "apply"
		}
		found.add(f.Type, phase, f.Rule, fmt.Sprintf("%s at %s: %s", f.RPC, f.Path, f.Message))
	}
	return found, nil
}
