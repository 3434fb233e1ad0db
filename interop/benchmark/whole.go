package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
)

const sampleSize = 30

// wholeRun gives each line that a configuration crashes.
func wholeRun(provider string, flags ...string) map[string]place {
	// Findings make it exit with 1; the report tells whether it ran to the end.
	_ = exec.Command(*ours, append([]string{provider, "--report", "json=report.json"}, flags...)...).Run()
	result := readReport()
	stats := result.Stats
	fmt.Printf("run on %s %v: %.1f s, own CPU %.1f s, %.0f%% of the provider's %.1f s, own memory %d MB\n",
		filepath.Base(provider), flags, stats.Seconds, stats.OwnCPU, 100*stats.OwnCPU/stats.ProviderCPU, stats.ProviderCPU, stats.OwnMemory)
	var errors, resources, planned, called, created int
	groups, crashes := map[string]bool{}, map[string]place{}
	for _, finding := range result.Findings {
		if finding.Level == "error" {
			errors++
			groups[finding.Group] = true
		}
		if finding.Level == "error" && finding.Rule == "provider-crashed" && finding.Reach == "config" {
			for _, it := range append(finding.OtherLines, finding.place) {
				crashes[it.Location] = it
			}
		}
	}
	delete(crashes, "")
	for _, row := range result.Coverage {
		depth := slices.Index([]string{"planned", "api", "simulated", "applied"}, row.Reached)
		resources += count(row.Kind == "resource")
		planned += count(row.Kind == "resource" && depth >= 0)
		called += count(row.Kind == "resource" && depth >= 1)
		created += count(row.Kind == "resource" && depth >= 2)
	}
	fmt.Printf("  %d errors in %d groups, crashes of reach config at %d lines; of %d resource types %d were planned, %d got to their API and %d were created\n",
		errors, len(groups), len(crashes), resources, planned, called, created)
	return crashes
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// confirmSample has the real CLI play the reproducers of some crashes.
func confirmSample(provider string, crashes map[string]place) {
	lines := slices.Sorted(maps.Keys(crashes))
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(lines), func(a, b int) { lines[a], lines[b] = lines[b], lines[a] })
	lines = lines[:min(sampleSize, len(lines))]
	var confirmed int
	for _, line := range lines {
		_ = exec.Command(*ours, provider, "--scenario", filepath.Join(crashes[line].Reproducer, "scenario.hcl"),
			"--confirm-with", *tofu, "--out", "confirmed", "--report", "json=report.json").Run()
		if slices.ContainsFunc(readReport().Findings, func(it finding) bool { return it.Location == line && it.Confirmed }) {
			confirmed++
		} else {
			fmt.Println("  not confirmed:", line, crashes[line].Reproducer)
		}
	}
	fmt.Printf("  OpenTofu confirms %d of a random %d\n", confirmed, len(lines))
}
