//go:build linux

// Command realservers holds the simulator to account. It runs provider-check on a provider, and plays
// each error that needed the simulator, and each warning of a lost change, against that provider's
// real server. ci/real-servers.sh installs what it needs and runs it without a network.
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
)

var (
	ours     = flag.String("provider-check", "", "the provider-check binary")
	provider = flag.String("provider", "", "the provider's binary")
	name     = flag.String("server", "", "vault, consul or kubernetes, whose programs are on PATH")
	least    = flag.Int("least", 0, "fail unless the real server confirms this many findings")
)

const updateNotSent = "update-not-sent"

type verdict string

const (
	confirmed verdict = "confirmed"
	// The real server rejected a step before the fault, as it does for a made-up parent, or can't show it.
	notReached verdict = "not reached"
	refuted    verdict = "refuted"
)

type finding struct {
	ID, Rule, Level, Reach, Type string
	Path, Location, Reproducer   string
}

func (f finding) isSameFault(other finding) bool {
	// On a real server it shows as the old value coming back.
	if f.Rule == updateNotSent {
		return f.Type == other.Type && f.Path == other.Path &&
			(other.Rule == "perpetual-diff" || other.Rule == "apply-inconsistent")
	}
	return f.Rule == other.Rule && f.Type == other.Type && f.Location == other.Location &&
		(f.Location != "" || f.Path == other.Path)
}

const (
	configErrors = "errors of reach config"
	otherErrors  = "other errors"
	lostChanges  = "warnings of lost changes"
)

// class gives nothing for a finding that isn't replayed.
func (f finding) class() string {
	switch {
	case f.Level == "error" && f.Reach == "config":
		return configErrors
	case f.Level == "error":
		return otherErrors
	case slices.Contains([]string{updateNotSent, "update-impossible", "drift-not-noticed"}, f.Rule):
		return lostChanges
	}
	return ""
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	real, isKnown := servers[*name]
	if !isKnown {
		log.Fatalf("there is no server %q", *name)
	}
	startLoopback()
	counts := map[string]map[verdict]int{configErrors: {}, otherErrors: {}, lostChanges: {}}
	for _, found := range check(".", flag.Args()...) {
		if found.class() == "" || found.Reproducer == "" {
			continue
		}
		scenario := readReproducer(found.Reproducer)
		if !scenario.isSimulated() {
			continue
		}
		result := replay(real, found, scenario)
		counts[found.class()][result]++
		fmt.Printf("  %-11s %s %s, reach %s: %s %s%s\n", result, found.ID, found.Rule, found.Reach, found.Type, found.Path, found.Location)
	}
	allConfirmed := 0
	for _, class := range []string{configErrors, otherErrors, lostChanges} {
		of := counts[class]
		allConfirmed += of[confirmed]
		fmt.Printf("%s, %s: %d confirmed, %d not reached, %d refuted\n", *name, class, of[confirmed], of[notReached], of[refuted])
	}
	if counts[configErrors][refuted] > 0 {
		log.Fatal("the real server refutes an error of reach config")
	}
	if allConfirmed < *least {
		log.Fatalf("the real server confirms fewer findings than %d", *least)
	}
}

// replay records the scenario on a fresh server, and then plays its failures on that recording.
func replay(real server, found finding, scenario reproducer) verdict {
	folder := "real-" + found.ID
	must(os.Mkdir(folder, 0o700))
	write(folder, "provider-check.hcl", real.providerBlock)
	write(folder, "healthy.hcl", scenario.onRecording(noFaults))

	stop := real.start(folder)
	again := check(folder, "--scenario", "healthy.hcl", "--record", "--allow-port", fmt.Sprint(port))
	stop()
	if slices.ContainsFunc(again, found.isSameFault) {
		return confirmed
	}
	// A scenario that fails leaves no recording. A read may pass over the value that wasn't sent.
	if _, err := os.Stat(filepath.Join(folder, recordingFile)); err != nil || found.Rule == updateNotSent {
		return notReached
	}
	for _, wanted := range scenario.faultsToTry() {
		write(folder, "failing.hcl", scenario.onRecording(wanted))
		if slices.ContainsFunc(check(folder, "--scenario", "failing.hcl"), found.isSameFault) {
			return confirmed
		}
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
