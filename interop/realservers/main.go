//go:build linux

// Command realservers holds the simulator to account. It runs provider-check on a provider, and plays
// each error that needed the simulator against that provider's real server. ci/real-servers.sh
// installs what it needs and runs it without a network.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

var (
	ours     = flag.String("provider-check", "", "the provider-check binary")
	provider = flag.String("provider", "", "the provider's binary")
	name     = flag.String("server", "", "vault, consul or kubernetes, whose programs are on PATH")
	least    = flag.Int("least", 0, "fail unless the real server confirms this many errors")
)

type verdict string

const (
	confirmed verdict = "confirmed"
	// The real server rejected a step before the fault, as it does for a made-up parent.
	notReached verdict = "not reached"
	refuted    verdict = "refuted"
)

type finding struct {
	ID, Rule, Level, Reach, Type string
	Path, Location, Reproducer   string
}

func (f finding) isSameFault(other finding) bool {
	return f.Rule == other.Rule && f.Type == other.Type && f.Location == other.Location &&
		(f.Location != "" || f.Path == other.Path)
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	real, isKnown := servers[*name]
	if !isKnown {
		log.Fatalf("there is no server %q", *name)
	}
	if interfaces, err := net.Interfaces(); err != nil || slices.ContainsFunc(interfaces, isOutward) {
		log.Fatal("this starts servers with no real password: run it under `unshare -rn`")
	}
	counts := map[string]map[verdict]int{"config": {}, "other": {}}
	for _, found := range check(".", flag.Args()...) {
		if found.Level != "error" || found.Reproducer == "" {
			continue
		}
		scenario := readReproducer(found.Reproducer)
		if !scenario.isSimulated() {
			continue
		}
		result, reach := replay(real, found, scenario), "other"
		if found.Reach == "config" {
			reach = found.Reach
		}
		counts[reach][result]++
		fmt.Printf("  %-11s %s %s, reach %s: %s %s%s\n", result, found.ID, found.Rule, found.Reach, found.Type, found.Path, found.Location)
	}
	for _, reach := range []string{"config", "other"} {
		of := counts[reach]
		fmt.Printf("%s, %s reach: %d confirmed, %d not reached, %d refuted\n", *name, reach, of[confirmed], of[notReached], of[refuted])
	}
	if counts["config"][refuted] > 0 {
		log.Fatal("the real server refutes an error of reach config")
	}
	if counts["config"][confirmed]+counts["other"][confirmed] < *least {
		log.Fatalf("the real server confirms fewer errors than %d", *least)
	}
}

func isOutward(it net.Interface) bool {
	return it.Flags&net.FlagUp != 0 && it.Flags&net.FlagLoopback == 0
}

// replay records the scenario on a fresh server, and then plays its failures on that recording.
func replay(real server, found finding, scenario reproducer) verdict {
	folder := "real-" + found.ID
	must(os.Mkdir(folder, 0o700))
	write(folder, "provider-check.hcl", real.providerBlock)
	write(folder, "healthy.hcl", scenario.onRecording(false))
	write(folder, "failing.hcl", scenario.onRecording(true))

	stop := real.start(folder)
	again := check(folder, "--scenario", "healthy.hcl", "--record", "--allow-port", fmt.Sprint(port))
	stop()
	if slices.ContainsFunc(again, found.isSameFault) {
		return confirmed
	}
	// A scenario that fails leaves no recording.
	if _, err := os.Stat(filepath.Join(folder, recordingFile)); err != nil {
		return notReached
	}
	if slices.ContainsFunc(check(folder, "--scenario", "failing.hcl"), found.isSameFault) {
		return confirmed
	}
	return refuted
}

func check(folder string, arguments ...string) []finding {
	command := exec.Command(*ours, append([]string{*provider, "--report", "json=report.json"}, arguments...)...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	// Findings make it exit with 1.
	if err != nil && command.ProcessState.ExitCode() != 1 {
		log.Fatalf("provider-check in %s: %v\n%s", folder, err, output)
	}
	var report struct{ Findings []finding }
	text, err := os.ReadFile(filepath.Join(folder, "report.json"))
	must(err)
	must(json.Unmarshal(text, &report))
	return report.Findings
}

func write(folder, name, text string) {
	must(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
