package main

import (
	"hash/fnv"

	"github.com/zclconf/go-cty/cty"
)

// filler gives a field the same value in every reply.
func (c *testCase) filler(f *field) dice {
	hash := fnv.New64a()
	hash.Write([]byte(f.name))
	return newDice(c.number^hash.Sum64(), fillStream)
}

// healthyPlan is core's proposal, with the computed attributes that it leaves null filled in.
func (c *testCase) healthyPlan(proposed cty.Value) cty.Value {
	return rewrite(c.root, proposed, func(at place, v cty.Value) cty.Value {
		switch {
		case !at.computed || at.isElement || !v.IsNull() || at.filling == fillNothing:
			return v
		case at.filling == fillDefault:
			return c.filler(at.field).fresh(at)
		case at.filling == fillRefined:
			return refined(at.ty)
		default:
			return cty.UnknownVal(at.ty)
		}
	})
}

// healthyResult makes the plan known. It may break a refinement, which core must then notice.
func (c *testCase) healthyResult(planned cty.Value) cty.Value {
	return rewrite(c.root, planned, func(at place, v cty.Value) cty.Value {
		d := c.filler(at.field)
		if !v.IsKnown() && at.nesting != plain {
			return d.fresh(at)
		}
		return d.resolve(v)
	})
}

func (d dice) resolve(v cty.Value) cty.Value {
	switch {
	case v.IsWhollyKnown():
		return v
	case v.IsKnown():
		return mapEntries(v, func(e entry) cty.Value { return d.resolve(e.value) })
	}
	known := d.like(v.Type())
	for tries := 0; tries < 3 && v.Range().Includes(known).RawEquals(cty.False); tries++ {
		known = d.like(v.Type())
	}
	return known
}

func (c *testCase) mutated(v cty.Value) cty.Value {
	return newDice(c.number, faultStream).mutate(c.root, v)
}

func (c *testCase) plan(prior, proposed cty.Value, isFinal bool) cty.Value {
	if proposed.IsNull() {
		if c.fault == inDestroyPlan {
			return prior
		}
		return proposed
	}
	planned := c.healthyPlan(proposed)
	isReplacing := prior.IsNull() && !c.prior.IsNull()
	if c.fault == inEveryPlan || (c.fault == inFirstPlan && !isFinal) ||
		(c.fault == inFinalPlan && isFinal) || (c.fault == inReplacingPlan && isReplacing) {
		return c.mutated(planned)
	}
	return planned
}

func (c *testCase) apply(prior, planned cty.Value) cty.Value {
	switch {
	case planned.IsNull() && c.fault == inDestroy:
		return prior
	case planned.IsNull():
		return planned
	case c.fault == inApply:
		return c.mutated(c.healthyResult(planned))
	default:
		return c.healthyResult(planned)
	}
}
