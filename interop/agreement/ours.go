package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

var errUnattributed = errors.New("provider-check reported a finding that belongs to no case")

type report struct {
	Incomplete *string
	Stats      struct{ Scenarios int }
	Findings   []struct {
		Rule, Level, Type, RPC, Path, Message string
		OnlyIn                                string `json:"only_in"`
		Excerpt                               struct{ Line int }
	}
}

// expectation holds if the step shows each of the rules, and is refused before `that` is looked at.
func (v *verdict) expectation(phase string) string {
	if v == nil || v.phase != phase {
		return ""
	}
	rules := slices.DeleteFunc(sortedKeys(v.rules), func(rule string) bool { return rule == coreCrashes })
	return fmt.Sprintf("expect {\nthat = [false]\nfinding = %s\n}\n", must(json.Marshal(rules)))
}

// askOurs plays each case as a scenario, and gives the rejections and failed expectations.
// The plan step tells a first plan's fault from a later one.
func (b bench) askOurs(cases []*testCase, expected verdicts) (verdicts, error) {
	if len(cases) == 0 {
		return verdicts{}, nil
	}
	var text strings.Builder
	applyLine := map[string]int{}
	for _, c := range cases {
		fmt.Fprintf(&text, "scenario %q {\nreach = \"config\"\n", c.typeName())
		if !c.prior.IsNull() {
			fmt.Fprintf(&text, "state %q \"r\" { json = %q }\n", c.typeName(), c.priorJSON())
		}
		v, config := expected[c.typeName()], c.resourceBlock()+gateBlock
		fmt.Fprintf(&text, "plan {\n%s%s}\n", config, v.expectation("plan"))
		applyLine[c.typeName()] = strings.Count(text.String(), "\n") + 1
		if v == nil || v.phase == "apply" {
			fmt.Fprintf(&text, "apply {\n%s%s}\n", config, v.expectation("apply"))
		}
		text.WriteString("}\n")
	}
	b.write("cases.hcl", text.String())
	b.write("provider-check.hcl", fmt.Sprintf(
		"env = { %s = %q }\nrules = { \"perpetual-diff\" = \"off\" }\ncall_timeout = \"120s\"\n", casesVariable, numbers(cases)))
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
		// A failed expectation may be filed under the gate, and then stands for several cases.
		if _, isCase := applyLine[f.Type]; !isCase {
			return nil, errUnattributed
		}
		phase := "plan"
		if f.RPC == "ApplyResourceChange" || f.Excerpt.Line >= applyLine[f.Type] {
			phase = "apply"
		}
		found.add(f.Type, phase, f.Rule, fmt.Sprintf("%s at %s: %s", f.RPC, f.Path, f.Message))
	}
	return found, nil
}
