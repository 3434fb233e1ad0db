package main

import (
	"github.com/zclconf/go-cty/cty"
)

// An entry is an element of a collection. Only maps and objects use the key.
type entry struct {
	key   string
	value cty.Value
}

var keys = []string{"k", "l", "m"}

func isPresent(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func hasKeys(ty cty.Type) bool { return ty.IsMapType() || ty.IsObjectType() }

func entriesOf(v cty.Value) (entries []entry) {
	for it := v.ElementIterator(); it.Next(); {
		key, value := it.Element()
		entries = append(entries, entry{value: value})
		if hasKeys(v.Type()) {
			entries[len(entries)-1].key = key.AsString()
		}
	}
	return entries
}

// gather makes a value of the same kind as `like`.
func gather(like cty.Type, entries []entry) cty.Value {
	items, byKey := []cty.Value{}, map[string]cty.Value{}
	for _, e := range entries {
		items, byKey[e.key] = append(items, e.value), e.value
	}
	switch empty := len(entries) == 0; {
	case like.IsTupleType():
		return cty.TupleVal(items)
	case like.IsObjectType():
		return cty.ObjectVal(byKey)
	case like.IsListType() && empty:
		return cty.ListValEmpty(like.ElementType())
	case like.IsListType():
		return cty.ListVal(items)
	case like.IsSetType() && empty:
		return cty.SetValEmpty(like.ElementType())
	case like.IsSetType():
		return cty.SetVal(items)
	case empty:
		return cty.MapValEmpty(like.ElementType())
	default:
		return cty.MapVal(byKey)
	}
}

func mapEntries(v cty.Value, change func(entry) cty.Value) cty.Value {
	entries := entriesOf(v)
	for i, e := range entries {
		entries[i].value = change(e)
	}
	return gather(v.Type(), entries)
}

func (d dice) collection(like cty.Type, element func() cty.Value) cty.Value {
	entries := make([]entry, pick(d, 0, 1, 1, 2, 2, 3))
	for i := range entries {
		entries[i] = entry{keys[i], element()}
	}
	return gather(like, entries)
}

// value draws from few primitives, so that values often coincide.
func (d dice) value(ty cty.Type) cty.Value {
	inner := func(ty cty.Type) cty.Value {
		if d.percent(6) {
			return cty.NullVal(ty)
		}
		return d.value(ty)
	}
	switch {
	case ty == cty.DynamicPseudoType:
		return d.value(d.valueType(1))
	case ty == cty.String:
		return cty.StringVal(pick(d, "p0", "p1", "q0", ""))
	case ty == cty.Number:
		return cty.NumberFloatVal(pick(d, 0, 1, 2, -1.5))
	case ty == cty.Bool:
		return cty.BoolVal(d.percent(50))
	case ty.IsTupleType():
		return cty.TupleVal([]cty.Value{inner(ty.TupleElementType(0)), inner(cty.Number)})
	case ty.IsObjectType():
		return cty.ObjectVal(map[string]cty.Value{"x": inner(ty.AttributeType("x")), "y": inner(cty.String)})
	default:
		return d.collection(ty, func() cty.Value { return inner(ty.ElementType()) })
	}
}

// object is one of the field's objects, as a configuration could have it.
func (d dice) object(f *field) cty.Value {
	members := map[string]cty.Value{}
	for _, child := range f.children {
		mayBeNull := child.optional || (child.isBlock && child.nesting == single)
		if (child.computed && !child.optional) || (mayBeNull && d.percent(30)) {
			members[child.name] = cty.NullVal(child.ty)
		} else {
			members[child.name] = d.content(child)
		}
	}
	return cty.ObjectVal(members)
}

func (d dice) content(f *field) cty.Value {
	switch {
	case f.nesting == plain:
		return d.value(f.ty)
	case f.isCollection():
		return d.collection(f.shape(), func() cty.Value { return d.object(f) })
	default:
		return d.object(f)
	}
}

// refined is an unknown that promises something, which not every drawn value keeps.
func refined(ty cty.Type) cty.Value {
	if ty == cty.DynamicPseudoType {
		return cty.DynamicVal
	}
	promise := cty.UnknownVal(ty).Refine().NotNull()
	switch {
	case ty == cty.String:
		promise = promise.StringPrefixFull("p")
	case ty == cty.Number:
		promise = promise.NumberRangeLowerBound(cty.Zero, true)
	case ty.IsCollectionType():
		promise = promise.CollectionLengthUpperBound(2)
	}
	return promise.NewValue()
}

// A place is a field's whole value, or one object of a collection of them.
type place struct {
	*field
	isElement bool
}

// rewrite rebuilds a field's value from the leaves up.
func rewrite(f *field, v cty.Value, change func(place, cty.Value) cty.Value) cty.Value {
	members := func(object cty.Value) cty.Value {
		if !isPresent(object) {
			return object
		}
		values := object.AsValueMap()
		for _, child := range f.children {
			if member, ok := values[child.name]; ok {
				values[child.name] = rewrite(child, member, change)
			}
		}
		return cty.ObjectVal(values)
	}
	switch {
	case f.nesting == plain || !isPresent(v):
	case f.isCollection():
		v = mapEntries(v, func(e entry) cty.Value { return change(place{f, true}, members(e.value)) })
	default:
		v = members(v)
	}
	return change(place{f, false}, v)
}

func (d dice) fresh(at place) cty.Value {
	if at.isElement {
		return d.object(at.field)
	}
	return d.content(at.field)
}
