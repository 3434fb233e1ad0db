package main

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

const (
	typePrefix = "scripted_"
	gateName   = "gate"
	gateBlock  = "resource \"terraform_data\" \"gate\" { input = 0 }\n"
	// Unknown in the plan, and 0 in the apply.
	gateOutput = "terraform_data.gate.output"
)

// A case's number seeds one stream of dice for each of these.
const (
	schemaStream = iota
	caseStream
	fillStream
	faultStream
)

// Which replies are mutated.
type fault string

const (
	noFault         fault = "none"
	inFirstPlan     fault = "first plan"
	inFinalPlan     fault = "final plan"
	inEveryPlan     fault = "every plan"
	inReplacingPlan fault = "plans of the replacement"
	inApply         fault = "apply"
	inDestroyPlan   fault = "destroy plan"
	inDestroy       fault = "destroy"
)

// A testCase is one resource type, and all that happens to its one object.
type testCase struct {
	number uint64
	root   *field
	// The configuration's body. There is none for a destroy.
	body string
	// Null for a create.
	prior  cty.Value
	fault  fault
	legacy bool
	// The `requires_replace` of the first plan, and of the one at apply time.
	firstPaths, finalPaths []*tftypes.AttributePath
}

func schemaOf(number uint64) *field { return newDice(number, schemaStream).rootSchema() }

func newCase(number uint64) *testCase {
	d, root := newDice(number, caseStream), schemaOf(number)
	c := &testCase{number: number, root: root, prior: cty.NullVal(root.ty), legacy: d.percent(25)}
	config := d.object(root)
	if d.percent(50) {
		c.prior = d.priorState(root, config)
		if d.percent(8) {
			c.fault = pick(d, noFault, inDestroyPlan, inDestroy)
			return c
		}
	}
	c.body = author{d, pick(d, 0, 10, 25)}.body(root, config)
	c.fault = pick(d, noFault, inFirstPlan, inFirstPlan, inEveryPlan, inEveryPlan, inFinalPlan, inApply, inApply)
	if d.percent(40) {
		paths := []*tftypes.AttributePath{d.path(root)}
		c.firstPaths = pick(d, paths, paths, paths, nil)
		c.finalPaths = pick(d, paths, paths, paths, nil)
		c.fault = pick(d, c.fault, noFault, inReplacingPlan)
	}
	return c
}

// priorState is near the configuration, so that set elements and the like find their partners.
func (d dice) priorState(root *field, config cty.Value) cty.Value {
	return rewrite(root, config, func(at place, v cty.Value) cty.Value {
		if at.field != root && (d.percent(12) || (at.computed && v.IsNull() && d.percent(80))) {
			return d.fresh(at)
		}
		return v
	})
}

// path mostly follows the schema, but knows nothing of the values.
func (d dice) path(f *field) *tftypes.AttributePath {
	path := tftypes.NewAttributePath()
	for f.nesting != plain {
		if d.percent(4) {
			return path.WithAttributeName("absent")
		}
		f = pick(d, f.children...)
		path = path.WithAttributeName(f.name)
		switch {
		case d.percent(50):
			return path
		case f.nesting == keyed || f.ty.IsMapType():
			path = path.WithElementKeyString(pick(d, keys...))
		case f.isCollection() || f.ty.IsCollectionType() || f.ty.IsTupleType():
			path = path.WithElementKeyInt(d.IntN(3))
		}
	}
	return path
}

func (c *testCase) typeName() string { return fmt.Sprint(typePrefix, c.number) }

func (c *testCase) resourceBlock() string {
	if c.body == "" {
		return ""
	}
	return fmt.Sprintf("resource %q \"r\" {\n%s}\n", c.typeName(), c.body)
}

func (c *testCase) priorJSON() []byte { return must(ctyjson.Marshal(c.prior, c.root.ty)) }

// An author writes a value as HCL, and hides parts of it until the apply.
type author struct {
	dice
	unknownPercent int
}

func later(expression string) string { return fmt.Sprintf("[%s][%s]", expression, gateOutput) }

func (a author) body(f *field, object cty.Value) string {
	var text strings.Builder
	for _, child := range f.children {
		switch v := object.GetAttr(child.name); {
		case child.name == gateName:
			fmt.Fprintf(&text, "%s = %s\n", gateName, gateOutput)
		case child.isBlock && !v.IsNull():
			text.WriteString(a.blocks(child, v))
		case !child.isBlock && a.writes(child, v):
			fmt.Fprintf(&text, "%s = %s\n", child.name, a.expression(child, false, v))
		}
	}
	return text.String()
}

func (a author) writes(f *field, v cty.Value) bool {
	return !v.IsNull() || (f.optional && a.percent(30))
}

func (a author) blocks(f *field, v cty.Value) (text string) {
	entries := []entry{{value: v}}
	if f.isCollection() {
		entries = entriesOf(v)
	}
	for _, e := range entries {
		label, labels, body := "", "", a.body(f, e.value)
		if f.nesting == keyed {
			label, labels = fmt.Sprintf(" %q", e.key), fmt.Sprintf("labels = [%q]\n", e.key)
		}
		if a.percent(a.unknownPercent) {
			each := later(pick(a.dice, "[0]", "[0]", "[0]", "[]"))
			text += fmt.Sprintf("dynamic %q {\nfor_each = %s\n%scontent {\n%s}\n}\n", f.name, each, labels, body)
		} else {
			text += fmt.Sprintf("%s%s {\n%s}\n", f.name, label, body)
		}
	}
	return text
}

func (a author) expression(f *field, isElement bool, v cty.Value) string {
	text := a.literal(f, isElement, v)
	switch {
	case !a.percent(a.unknownPercent):
		return text
	case strings.HasSuffix(text, `0"`) && a.percent(50):
		// Core knows the prefix of this one.
		return strings.TrimSuffix(text, `0"`) + "${" + gateOutput + `}"`
	default:
		return later(text)
	}
}

func (a author) literal(f *field, isElement bool, v cty.Value) string {
	if v.IsNull() || v.Type().IsPrimitiveType() {
		return string(must(ctyjson.Marshal(v, v.Type())))
	}
	var items []string
	if f.nesting != plain && (isElement || !f.isCollection()) {
		for _, child := range f.children {
			if member := v.GetAttr(child.name); a.writes(child, member) {
				items = append(items, child.name+" = "+a.expression(child, false, member))
			}
		}
		return "{" + strings.Join(items, ", ") + "}"
	}
	for _, e := range entriesOf(v) {
		item := a.expression(f, true, e.value)
		if hasKeys(v.Type()) {
			item = e.key + " = " + item
		}
		items = append(items, item)
	}
	if hasKeys(v.Type()) {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}
