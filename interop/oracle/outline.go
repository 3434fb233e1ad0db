package main

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
)

// outline spells a value out without the help of either codec. compare.rs writes the same text.
func outline(value cty.Value) string {
	ty, err := value.Type().MarshalJSON()
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(ty), `["tuple",null]`, `["tuple",[]]`) + " " + contents(value)
}

func contents(value cty.Value) string {
	ty := value.Type()
	switch {
	case !value.IsKnown():
		return "?" + refinements(value)
	case value.IsNull():
		return "null"
	case ty == cty.Bool:
		return fmt.Sprint(value.True())
	case ty == cty.Number:
		return number(value.AsBigFloat())
	case ty == cty.String:
		return text(value.AsString())
	}
	keyed := ty.IsMapType() || ty.IsObjectType()
	var parts []string
	for key, item := range value.Elements() {
		part := contents(item)
		if keyed {
			part = text(key.AsString()) + ":" + part
		}
		parts = append(parts, part)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func refinements(value cty.Value) (out string) {
	ty, known := value.Type(), value.Range()
	if known.DefinitelyNotNull() {
		out += "!"
	}
	bound := func(sign string, limit cty.Value, inclusive bool) {
		if limit.IsKnown() && !limit.AsBigFloat().IsInf() {
			out += fmt.Sprintf("%s%s/%t", sign, number(limit.AsBigFloat()), inclusive)
		}
	}
	switch {
	case ty == cty.String && known.StringPrefix() != "":
		out += text(known.StringPrefix())
	case ty == cty.Number:
		limit, inclusive := known.NumberLowerBound()
		bound(">", limit, inclusive)
		limit, inclusive = known.NumberUpperBound()
		bound("<", limit, inclusive)
	case ty.IsCollectionType():
		if least := known.LengthLowerBound(); least > 0 {
			out += fmt.Sprint(">", least)
		}
		if most := known.LengthUpperBound(); most < math.MaxInt {
			out += fmt.Sprint("<", most)
		}
	}
	return out
}

func number(n *big.Float) string {
	return n.Text('f', -1)
}

func text(s string) string {
	return fmt.Sprintf("%d'%s", len(s), s)
}

// providerOutline is the outline without types of a value as a provider holds it.
func providerOutline(value tftypes.Value) string {
	if !value.IsKnown() {
		return "?"
	}
	if value.IsNull() {
		return "null"
	}
	var (
		flag    bool
		n       big.Float
		s       string
		items   []tftypes.Value
		entries map[string]tftypes.Value
		parts   []string
	)
	switch {
	case value.As(&flag) == nil:
		return fmt.Sprint(flag)
	case value.As(&n) == nil:
		return number(&n)
	case value.As(&s) == nil:
		return text(s)
	case value.As(&items) == nil:
		for _, item := range items {
			parts = append(parts, providerOutline(item))
		}
		// To a provider the order means nothing.
		if value.Type().Is(tftypes.Set{}) {
			slices.Sort(parts)
			parts = slices.Compact(parts)
		}
	case value.As(&entries) == nil:
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			parts = append(parts, text(key)+":"+providerOutline(entries[key]))
		}
	default:
		panic("unreadable value of type " + value.Type().String())
	}
	return "[" + strings.Join(parts, ",") + "]"
}
