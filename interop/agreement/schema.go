package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/zclconf/go-cty/cty"
)

type nesting int

const (
	plain nesting = iota
	single
	group
	list
	set
	keyed
)

// What a healthy plan puts in a computed attribute that has no value yet.
type filling int

const (
	fillUnknown filling = iota
	fillRefined
	fillDefault
	fillNothing
	fillings
)

const maxDepth = 2

// A field is an attribute, a nested attribute or a block. The root is a single block.
type field struct {
	name                                    string
	nesting                                 nesting
	isBlock                                 bool
	required, optional, computed, sensitive bool
	filling                                 filling
	// The type of the whole field, and for all but plain attributes that of one object in it.
	ty, object cty.Type
	children   []*field
}

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) valueType(depth int) cty.Type {
	if depth >= maxDepth || d.percent(60) {
		return pick(d, cty.String, cty.String, cty.Number, cty.Bool)
	}
	inner := d.valueType(depth + 1)
	object := cty.Object(map[string]cty.Type{"x": inner, "y": cty.String})
	tuple := cty.Tuple([]cty.Type{inner, cty.Number})
	return pick(d, cty.List(inner), cty.Set(inner), cty.Set(inner), cty.Map(inner), object, tuple)
}

// rootSchema always has the attribute `gate`, by which the provider knows the phase.
func (d dice) rootSchema() *field {
	gate := &field{name: gateName, required: true, ty: cty.Number}
	root := &field{nesting: single, isBlock: true}
	root.adopt(append(d.fields(0, true, true), gate))
	return root
}

func (d dice) fields(depth int, blocksAllowed, dynamicAllowed bool) []*field {
	fields := make([]*field, 1+d.IntN(4-depth))
	for i := range fields {
		f := &field{name: fmt.Sprintf("%c%d", 'a'+depth, i)}
		fields[i] = f
		switch nests := depth < maxDepth && d.percent(60-25*depth); {
		case nests && blocksAllowed && d.percent(55):
			f.isBlock, f.nesting = true, pick(d, single, group, list, list, set, set, keyed, keyed)
			f.adopt(d.fields(depth+1, true, dynamicAllowed && f.nesting != set))
			continue
		case nests:
			f.nesting = pick(d, single, list, set, keyed)
			f.adopt(d.fields(depth+1, false, dynamicAllowed && f.nesting == single))
		case dynamicAllowed && d.percent(10):
			f.ty = cty.DynamicPseudoType
		default:
			f.ty = d.valueType(0)
		}
		mode := d.IntN(8)
		f.required, f.optional, f.computed = mode == 0, mode >= 1 && mode <= 6, mode >= 5
		f.sensitive, f.filling = d.percent(4), filling(d.IntN(int(fillings)))
	}
	return fields
}

func (f *field) adopt(children []*field) {
	types := map[string]cty.Type{}
	for _, child := range children {
		// A group is there even when it isn't written, so nothing in it can be required.
		if f.nesting == group && child.required {
			child.required, child.optional = false, true
		}
		types[child.name] = child.ty
	}
	f.children, f.object = children, cty.Object(types)
	switch {
	case !f.isCollection():
		f.ty = f.object
	case f.object.HasDynamicTypes():
		f.ty = cty.DynamicPseudoType
	case f.nesting == list:
		f.ty = cty.List(f.object)
	case f.nesting == set:
		f.ty = cty.Set(f.object)
	default:
		f.ty = cty.Map(f.object)
	}
}

func (f *field) isCollection() bool { return f.nesting >= list }

// shape is the collection type that the field's objects are gathered in.
func (f *field) shape() cty.Type {
	switch {
	case f.ty != cty.DynamicPseudoType:
		return f.ty
	case f.nesting == list:
		return cty.EmptyTuple
	default:
		return cty.EmptyObject
	}
}
