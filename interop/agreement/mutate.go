package main

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// mutate changes one place of a reply. Whether core minds is for core to say.
func (d dice) mutate(root *field, v cty.Value) cty.Value {
	switch d.IntN(30) {
	case 0:
		return cty.NullVal(root.ty)
	case 1:
		return d.emptyAnObject(root, v)
	}
	// The kind of place is drawn first, or plain attributes would get nearly all changes.
	kindOf := func(at place) [3]bool { return [3]bool{at.isBlock, at.nesting == plain, at.isElement} }
	var kinds [][3]bool
	positions, seen := map[[3]bool][]int{}, 0
	rewrite(root, v, func(at place, v cty.Value) cty.Value {
		if kind := kindOf(at); at.field != root && at.name != gateName {
			if positions[kind] == nil {
				kinds = append(kinds, kind)
			}
			positions[kind] = append(positions[kind], seen)
		}
		seen++
		return v
	})
	if len(kinds) == 0 {
		return v
	}
	remaining := pick(d, positions[pick(d, kinds...)]...)
	return rewrite(root, v, func(at place, v cty.Value) cty.Value {
		if remaining--; remaining != -1 {
			return v
		}
		return d.mutateAt(at, v)
	})
}

// An object with no attributes is the one ill-typed value that core's decoder lets through.
func (d dice) emptyAnObject(root *field, v cty.Value) cty.Value {
	if child := pick(d, root.children...); child.ty.IsObjectType() && isPresent(v) {
		members := v.AsValueMap()
		members[child.name] = cty.EmptyObjectVal
		return cty.ObjectVal(members)
	}
	return cty.EmptyObjectVal
}

func (d dice) mutateAt(at place, v cty.Value) cty.Value {
	if at.isCollection() && !at.isElement && isPresent(v) && d.percent(60) {
		return d.rearrange(v, func() cty.Value { return d.object(at.field) })
	}
	if at.nesting == plain && d.percent(40) {
		return d.mutateValue(v)
	}
	return d.replace(v, func() cty.Value { return d.fresh(at) })
}

func (d dice) replace(v cty.Value, fresh func() cty.Value) cty.Value {
	switch d.IntN(7) {
	case 0, 1:
		return cty.NullVal(v.Type())
	case 2:
		return cty.UnknownVal(v.Type())
	case 3:
		return refined(v.Type())
	default:
		return fresh()
	}
}

// mutateValue keeps the type.
func (d dice) mutateValue(v cty.Value) cty.Value {
	ty := v.Type()
	if isPresent(v) && ty.IsCollectionType() && d.percent(50) {
		return d.rearrange(v, func() cty.Value { return d.like(ty.ElementType()) })
	}
	if !isPresent(v) || ty.IsPrimitiveType() || v.LengthInt() == 0 {
		return d.replace(v, func() cty.Value { return d.like(ty) })
	}
	entries := entriesOf(v)
	chosen := &entries[d.IntN(len(entries))]
	chosen.value = d.mutateValue(chosen.value)
	return gather(ty, entries)
}

// like also serves the tuples and objects that HCL makes for a dynamic attribute.
func (d dice) like(ty cty.Type) cty.Value {
	var entries []entry
	switch {
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			entries = append(entries, entry{value: d.like(element)})
		}
	case ty.IsObjectType():
		for _, name := range sortedKeys(ty.AttributeTypes()) {
			entries = append(entries, entry{name, d.like(ty.AttributeType(name))})
		}
	case ty.IsCollectionType():
		return d.collection(ty, func() cty.Value { return d.like(ty.ElementType()) })
	default:
		return d.value(ty)
	}
	return gather(ty, entries)
}

func (d dice) rearrange(v cty.Value, fresh func() cty.Value) cty.Value {
	entries := entriesOf(v)
	switch choice := d.IntN(4); {
	case choice == 0 || len(entries) == 0:
		entries = append(entries, entry{"added", fresh()})
	case choice == 1:
		entries = entries[1:]
	case hasKeys(v.Type()):
		entries[0].key = "renamed"
	default:
		slices.Reverse(entries)
	}
	return gather(v.Type(), entries)
}
