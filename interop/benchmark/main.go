// Command benchmark times provider-check beside `tofu test` and a Go acceptance test, and on whole
// providers. ci/benchmark.sh installs what it needs and runs it without a network.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	applySteps = 50
	repeats    = 3
)

var (
	ours       = flag.String("provider-check", "", "the provider-check binary")
	tofu       = flag.String("tofu", "", "the tofu binary")
	random     = flag.String("random", "", "the random provider")
	framework  = flag.String("framework", "", "the provider of interop/framework")
	acceptance = flag.String("acceptance", "", "that provider's test binary")
	large      = flag.String("large", "", "a large provider, for whole runs; optional")
)

// A place is a line of the provider's source, with the folder of what reproduces a finding there.
type place struct{ Location, Reproducer string }

type finding struct {
	place
	Rule, Level, Reach, Group string
	OtherLines                []place `json:"other_lines"`
	Confirmed                 bool
}

type report struct {
	Incomplete *string
	Findings   []finding
	Coverage   []struct{ Kind, Reached string }
	Stats      struct {
		Seconds     float64
		OwnCPU      float64 `json:"own_cpu_seconds"`
		ProviderCPU float64 `json:"provider_cpu_seconds"`
		OwnMemory   int     `json:"own_peak_megabytes"`
		Calls       map[string]struct{ Count, Seconds float64 }
	}
}

func main() {
	flag.Parse()
	manyApplies()
	oneLifecycle()
	wholeRun(*random)
	if *large != "" {
		confirmSample(*large, wholeRun(*large))
		wholeRun(*large, "--time", "20m")
	}
}

func manyApplies() {
	var steps, runs strings.Builder
	config := "resource \"random_id\" \"n\" {\nbyte_length = 4\nkeepers = { step = %v }\n}\n"
	for step := range applySteps {
		fmt.Fprintf(&steps, "apply {\n"+config+"}\n", step)
		fmt.Fprintf(&runs, "run \"step_%d\" {\nvariables { step = %[1]d }\n}\n", step)
	}
	write("applies.hcl", "scenario \"applies\" {\n"+steps.String()+"}\n")
	write("main.tf", "variable \"step\" {}\n"+fmt.Sprintf(config, "var.step"))
	write("applies.tftest.hcl", runs.String())
	write("tofurc", fmt.Sprintf(
		"provider_installation {\ndev_overrides { \"hashicorp/random\" = %q }\n}\n", filepath.Dir(*random)))
	arguments := []string{*random, "--scenario", "applies.hcl", "--report", "json=report.json"}
	compare(fmt.Sprint(applySteps, " apply steps, beside tofu test"),
		least(repeats, nil, *ours, arguments...), least(1, []string{"TF_CLI_CONFIG_FILE=tofurc"}, *tofu, "test"))
	stats := readReport().Stats
	fmt.Printf("  the provider has %.0f%% of the CPU time: %.3f s, beside our %.3f s\n",
		100*stats.ProviderCPU/(stats.ProviderCPU+stats.OwnCPU), stats.ProviderCPU, stats.OwnCPU)
	for _, rpc := range []string{"ConfigureProvider", "PlanResourceChange", "ApplyResourceChange", "ReadResource"} {
		fmt.Printf("  %s: %.2f ms\n", rpc, 1000*stats.Calls[rpc].Seconds/stats.Calls[rpc].Count)
	}
}

func oneLifecycle() {
	note := func(title string) string {
		return fmt.Sprintf("resource \"framework_note\" \"n\" { title = %q }\n", title)
	}
	write("lifecycle.hcl", fmt.Sprintf(
		"scenario \"lifecycle\" {\napply {\n%s}\napply {\n%s}\nimport {\nid = \"two\"\n%[2]s}\ndestroy {}\n}\n",
		note("one"), note("two")))
	env := []string{"TF_ACC_TERRAFORM_PATH=" + *tofu, "TF_ACC_PROVIDER_HOST=registry.opentofu.org", "TF_ACC_PROVIDER_NAMESPACE=hashicorp"}
	compare("create, update, import and destroy, beside a Go acceptance test",
		least(repeats, nil, *ours, *framework, "--scenario", "lifecycle.hcl"), least(repeats, env, *acceptance))
}

func compare(what string, here, there time.Duration) {
	fmt.Printf("%s: %.3f s and %.3f s, %.0f times as fast\n", what, here.Seconds(), there.Seconds(), float64(there)/float64(here))
}

// least gives the shortest of some runs, all of which must pass.
func least(runs int, env []string, program string, arguments ...string) time.Duration {
	var times []time.Duration
	for range runs {
		command := exec.Command(program, arguments...)
		command.Env = append(os.Environ(), env...)
		started := time.Now()
		if output, err := command.CombinedOutput(); err != nil {
			log.Fatalf("%s: %v\n%s", program, err, output)
		}
		times = append(times, time.Since(started))
	}
	return slices.Min(times)
}

func write(name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		log.Fatal(err)
	}
}

func readReport() (result report) {
	text, err := os.ReadFile("report.json")
	if err == nil {
		err = json.Unmarshal(text, &result)
	}
	if err != nil {
		log.Fatal(err)
	}
	if result.Incomplete != nil {
		log.Fatal(*result.Incomplete)
	}
	return result
}
