// Command agreement has OpenTofu and provider-check judge the same random plans and applies, and
// fails if a verdict differs. A copy of it, started by those two, is their provider.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	batchSize          = 100
	minRejectedPercent = 30
)

var typeNamePattern = regexp.MustCompile(typePrefix + `\d+`)

// A verdict is a rejection. A case that passes has none.
type verdict struct {
	phase    string
	rules    map[string]bool
	messages []string
}

// By the name of the type.
type verdicts map[string]*verdict

func (all verdicts) add(typeName, phase, rule, message string) {
	if all[typeName] == nil {
		all[typeName] = &verdict{phase: phase, rules: map[string]bool{}}
	}
	v := all[typeName]
	if v.phase != phase {
		v.phase = "plan and apply"
	}
	v.rules[rule], v.messages = true, append(v.messages, message)
}

func (v *verdict) String() string {
	if v == nil {
		return "passes"
	}
	return fmt.Sprintf("%s fails: %s", v.phase, strings.Join(sortedKeys(v.rules), ", "))
}

func (v *verdict) explain(judge string) {
	fmt.Printf("  %s: %s\n", judge, v)
	if v != nil {
		for _, message := range v.messages {
			fmt.Printf("    %.1500s\n", strings.Join(strings.Fields(message), " "))
		}
	}
}

// agree lets provider-check stop at a first rule where tofu lists more. A crash names no rule.
func agree(tofu, ours *verdict) bool {
	if tofu == nil || ours == nil {
		return tofu == ours
	}
	for rule := range ours.rules {
		if !tofu.rules[rule] && !tofu.rules[coreCrashes] {
			return false
		}
	}
	return tofu.phase == ours.phase
}

// A bench is the two judges and the folder that they work in.
type bench struct{ tofu, ours, folder string }

func (b bench) write(name, text string) {
	check(os.WriteFile(filepath.Join(b.folder, name), []byte(text), 0o600))
}

type tally struct {
	cases, rejected, differing int
	byRule                     map[string]int
}

func (t *tally) compare(b bench, cases []*testCase) error {
	theirs, err := b.askTofu(cases)
	if err != nil {
		return err
	}
	ours, err := b.askOurs(cases)
	if err != nil {
		return err
	}
	for _, c := range cases {
		t.cases++
		expected, actual := theirs[c.typeName()], ours[c.typeName()]
		if !agree(expected, actual) && expected != nil && expected.rules[coreCrashes] {
			// A dying tofu may begin the next case, which then gets the blame.
			alone, err := b.askTofu([]*testCase{c})
			if err != nil {
				return err
			}
			expected = alone[c.typeName()]
		}
		if expected != nil {
			t.rejected++
			for rule := range expected.rules {
				t.byRule[rule]++
			}
		}
		if !agree(expected, actual) {
			t.differing++
			fmt.Printf("case %d differs (mutated: %s, legacy: %t)\n", c.number, c.fault, c.legacy)
			expected.explain("tofu")
			actual.explain("provider-check")
		}
	}
	return nil
}

func (t *tally) conclude(isSample bool) error {
	var faults []error
	for _, row := range ruleByText {
		t.byRule[row[1]] += 0
	}
	for _, rule := range sortedKeys(t.byRule) {
		fmt.Printf("%5d %s\n", t.byRule[rule], rule)
		if t.byRule[rule] == 0 && !isSample {
			faults = append(faults, fmt.Errorf("no case trips %s", rule))
		}
	}
	fmt.Printf("%d cases, %d rejected by tofu, %d verdicts differ\n", t.cases, t.rejected, t.differing)
	if t.rejected*100 < t.cases*minRejectedPercent && !isSample {
		faults = append(faults, fmt.Errorf("under %d%% of the cases are rejected", minRejectedPercent))
	}
	if t.differing > 0 {
		faults = append(faults, errors.New("verdicts differ; see one with -first N -cases 1 -sample -keep DIR"))
	}
	return errors.Join(faults...)
}

func run() error {
	tofu := flag.String("tofu", "", "the tofu binary")
	ours := flag.String("provider-check", "", "the provider-check binary")
	first := flag.Uint64("first", 0, "the number of the first case, which is also its seed")
	count := flag.Uint64("cases", 2000, "how many cases")
	isSample := flag.Bool("sample", false, "don't require that every rule is tripped and enough cases are rejected")
	keep := flag.String("keep", "", "work in this new folder, and leave the last batch's files there")
	flag.Parse()
	if *tofu == "" || *ours == "" || *count == 0 {
		return errors.New("-tofu, -provider-check and at least one case are needed; see -help")
	}
	if err := checkIsolation(); err != nil {
		return err
	}
	folder := *keep
	if folder == "" {
		folder = must(os.MkdirTemp("", "agreement"))
		defer os.RemoveAll(folder)
	} else if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	b := bench{must(filepath.Abs(*tofu)), must(filepath.Abs(*ours)), must(filepath.Abs(folder))}
	check(os.WriteFile(filepath.Join(folder, providerFile), must(os.ReadFile(must(os.Executable()))), 0o700))
	var cases []*testCase
	for i := range *count {
		cases = append(cases, newCase(*first+i))
	}
	t := tally{byRule: map[string]int{}}
	for batch := range slices.Chunk(cases, batchSize) {
		if err := t.compare(b, batch); err != nil {
			return fmt.Errorf("in the batch from case %d: %w", batch[0].number, err)
		}
	}
	return t.conclude(*isSample)
}

func main() {
	act := run
	if os.Getenv(casesVariable) != "" {
		act = serve
	}
	if err := act(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func numbers(cases []*testCase) string {
	var text strings.Builder
	for _, c := range cases {
		fmt.Fprint(&text, c.number, " ")
	}
	return text.String()
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// check and must are for what only a fault of this program or of the machine can fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
