package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The first row whose text is in a diagnostic names its rule.
var ruleByText = [][2]string{
	{"Provider produced inconsistent result after apply", "apply-inconsistent"},
	{"changed the planned action", "final-plan-action-changed"},
	{"Provider produced inconsistent final plan", "final-plan-inconsistent"},
	{"still indicated an unknown value", "apply-unknown"},
	{"returned a non-null object", "apply-destroy-not-null"},
	{"returned a null object", "apply-null"},
	{"produced an invalid value after apply", "apply-wrong-type"},
	{"planned a non-null destroy value", "plan-destroy-not-null"},
	{"non-existent attribute path", "plan-replace-path-missing"},
	{"planned for absence", "plan-presence-changed"},
	{"planned for existence", "plan-presence-changed"},
	{"for a non-computed attribute", "plan-sets-non-computed"},
	{"does not match config value", "plan-differs-from-config"},
	{"planned unknown for configured value", "plan-nested-unknown"},
	{"for unknown dynamic block", "plan-resolves-unknown-block"},
	{"element representing nested block", "plan-block-element-unknown"},
	{"must not be unknown itself", "plan-block-unknown"},
	{"must be empty to indicate no blocks", "plan-block-null"},
	{"block count in plan", "plan-block-count-changed"},
	{"block key", "plan-block-keys-changed"},
	{"count in plan", "plan-nested-count-changed"},
	{"map key", "plan-nested-keys-changed"},
	{"missing required attribute", "plan-wrong-type"},
}

const (
	coreCrashes  = "value-crashes-core"
	unrecognised = "unrecognised"
)

func ruleOf(text string) string {
	for _, row := range ruleByText {
		if strings.Contains(text, row[0]) {
			return row[1]
		}
	}
	return unrecognised
}

func checkIsolation() error {
	if output, err := exec.Command("unshare", "-rn", "true").CombinedOutput(); err != nil {
		return fmt.Errorf("tofu is run without a network, but `unshare -rn` failed: %w %s\n"+
			"  help: install util-linux and allow user namespaces "+
			"(on Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0)", err, output)
	}
	return nil
}

// askTofu plans all cases, and applies those whose plan passed.
func (b bench) askTofu(cases []*testCase) (verdicts, error) {
	found := verdicts{}
	for _, phase := range []string{"plan", "apply"} {
		if err := b.runPhase(phase, cases, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// runPhase starts over after each crash, without the case that caused it.
func (b bench) runPhase(phase string, cases []*testCase, found verdicts) error {
	for {
		cases = slices.DeleteFunc(slices.Clone(cases), func(c *testCase) bool { return found[c.typeName()] != nil })
		if len(cases) == 0 {
			return nil
		}
		stdout, stderr, err := b.runTofu(phase, cases)
		if err != nil {
			return err
		}
		if _, trace, crashed := strings.Cut(stderr, "OPENTOFU CRASH"); crashed {
			last := string(must(os.ReadFile(filepath.Join(b.folder, "last"))))
			if found[last] != nil {
				return fmt.Errorf("tofu %s crashed on no case:%s", phase, trace)
			}
			found.add(last, phase, coreCrashes, outline(trace))
			continue
		}
		return readDiagnostics(phase, stdout, stderr, found)
	}
}

func readDiagnostics(phase string, stdout []byte, stderr string, found verdicts) error {
	didWork := false
	for line := range bytes.Lines(stdout) {
		var message struct {
			Type       string
			Diagnostic struct{ Severity, Summary, Detail, Address string }
		}
		if err := json.Unmarshal(line, &message); err != nil {
			return fmt.Errorf("tofu %s printed %q: %w", phase, line, err)
		}
		// The gate is always there to be created, unless tofu stopped before it began.
		didWork = didWork || message.Type == map[string]string{"plan": "planned_change", "apply": "apply_complete"}[phase]
		if d := message.Diagnostic; d.Severity == "error" {
			text := d.Summary + ": " + d.Detail
			typeName := typeNamePattern.FindString(d.Address + " " + text)
			if typeName == "" {
				return fmt.Errorf("tofu %s failed on no case: %s", phase, text)
			}
			found.add(typeName, phase, ruleOf(text), text)
		}
	}
	if !didWork {
		return fmt.Errorf("tofu %s did nothing:\n%s%s", phase, stdout, stderr)
	}
	return nil
}

func (b bench) runTofu(phase string, cases []*testCase) (stdout []byte, stderr string, err error) {
	type object = map[string]any
	config := fmt.Sprintf("terraform {\nrequired_providers {\nscripted = { source = %q }\n}\n}\n%s", providerAddress, gateBlock)
	resources := []object{}
	for _, c := range cases {
		config += c.resourceBlock()
		if !c.prior.IsNull() {
			resources = append(resources, object{
				"mode": "managed", "type": c.typeName(), "name": "r",
				"provider":  fmt.Sprintf("provider[%q]", providerAddress),
				"instances": []object{{"schema_version": 0, "attributes": json.RawMessage(c.priorJSON())}},
			})
		}
	}
	b.write("main.tf", config)
	b.write("terraform.tfstate", string(must(json.Marshal(object{"version": 4, "serial": 1, "resources": resources}))))
	b.write("tofurc", fmt.Sprintf("provider_installation {\ndev_overrides { %q = %q }\n}\n", providerAddress, b.folder))
	// With process ids of its own, a tofu that crashes takes its provider with it.
	arguments := []string{"-rnpf", b.tofu, phase, "-json", "-input=false", "-lock=false", "-parallelism=1"}
	if phase == "apply" {
		arguments = append(arguments, "-auto-approve")
	}
	var errorOutput strings.Builder
	command := exec.Command("unshare", arguments...)
	command.Dir, command.Stderr = b.folder, &errorOutput
	command.Env = []string{
		"HOME=" + b.folder, "TF_CLI_CONFIG_FILE=tofurc", "TF_DISABLE_PLUGIN_TLS=1", "TF_LOG_SDK=off", "GOGC=400",
		casesVariable + "=" + numbers(cases), lastVariable + "=" + filepath.Join(b.folder, "last"),
	}
	stdout, err = command.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		err = nil
	}
	return stdout, errorOutput.String(), err
}

var framePattern = regexp.MustCompile(`(?m)^\S+/internal/(\S+)\(.*\)$`)

// outline keeps a crash's message and the top frames of tofu's own code.
func outline(trace string) string {
	message, frames, _ := strings.Cut(trace, "goroutine")
	message = strings.TrimSpace(message[strings.LastIndex(message, "!!!")+len("!!!"):])
	_, frames, _ = strings.Cut(frames, "\npanic(")
	for _, frame := range framePattern.FindAllStringSubmatch(frames, 4) {
		message += " < " + frame[1]
	}
	return message
}
