package footprint

// This file bounds integers and addresses. An integer counts as signed.

import (
	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/logic"
	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/ssa"
)

// A Region is blocks that are entered at the first. What is computed outside is known when they start.
// The function must not change while it is asked.
type Region struct {
	*Program
	// Steady reports whether no kernel of the session writes what a load reads.
	Steady func(load *ssa.Instr) bool
	// OnlySteady keeps scans out of the other arrays, which would have to come back from the device.
	OnlySteady bool

	typical bool // see Typical

	entry  *ssa.Block
	blocks []*ssa.Block
	inside map[*ssa.Block]bool
	aa     *alias.Analysis
	dom    *dom.Tree
	forest *loops.Forest
	layout *ssa.Layout

	answers map[query]Range
	facts   map[fact]*fact
	known   map[*ssa.Block]*fact
	counts  map[*loops.Loop]*count
	scans   []scan
}

type query struct {
	value ssa.Value
	given *fact
}

// A fact is a comparison that holds, and a list of more.
type fact struct {
	x, y  ssa.Value
	pred  ssa.Predicate
	outer *fact
}

// A scan is a load whose values are bounded by what its addresses hold when the region starts.
type scan struct {
	load  *ssa.Instr
	bytes Range
}

// NewRegion starts a program about blocks.
func NewRegion(blocks []*ssa.Block, aa *alias.Analysis) *Region {
	r := Before(blocks[0].First(), aa)
	r.blocks, r.inside = blocks, seq.Set(blocks)
	return r
}

// Before starts a program about one instruction, whose operands are known.
func Before(in *ssa.Instr, aa *alias.Analysis) *Region {
	entry, f := in.Block(), in.Block().Func()
	return &Region{
		Program: newProgram(), entry: entry, inside: map[*ssa.Block]bool{}, aa: aa, dom: dom.Of(f), forest: loops.Of(f), layout: f.Module().Layout,
		answers: map[query]Range{}, facts: map[fact]*fact{}, known: map[*ssa.Block]*fact{}, counts: map[*loops.Loop]*count{},
	}
}

// Typical returns a view of the region, in the same program, in which each loop is at its middle iteration. It bounds
// nothing, but it knows the length of a window or a chunk, whose two ends move together.
func (r *Region) Typical() *Region {
	view := NewRegion(r.blocks, r.aa)
	view.Program, view.Steady, view.OnlySteady, view.typical = r.Program, r.Steady, r.OnlySteady, true
	return view
}

// Defines reports whether v is computed in the region.
func (r *Region) Defines(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	return ok && r.inside[in.Block()]
}

// At bounds the values that v has whenever block b runs.
func (r *Region) At(v ssa.Value, b *ssa.Block) Range { return r.of(v, r.knownAt(b)) }

func (r *Region) knownAt(b *ssa.Block) *fact {
	if b == r.entry || !r.inside[b] {
		return nil
	}
	return seq.Memo(r.known, b, func() *fact {
		if preds := b.Preds(); len(preds) == 1 {
			return r.knownOn(preds[0], b)
		}
		return r.knownAt(r.dom.Idom(b))
	})
}

func (r *Region) knownOn(from, to *ssa.Block) *fact {
	branch := from.Terminator()
	if !r.inside[from] || branch.Op != ssa.OpCondBr || branch.Targets()[0] == branch.Targets()[1] {
		return r.knownAt(from)
	}
	return r.assume(branch.Arg(0), branch.Targets()[0] == to, r.knownAt(from))
}

func (r *Region) assume(cond ssa.Value, holds bool, given *fact) *fact {
	comparisons(cond, holds, func(x ssa.Value, pred ssa.Predicate, y ssa.Value) {
		f := fact{x, y, pred, given}
		given = seq.Memo(r.facts, f, func() *fact { return &f })
	})
	return given
}

// comparisons visits those of integers and addresses that hold if cond has the given truth.
func comparisons(cond ssa.Value, holds bool, visit func(x ssa.Value, pred ssa.Predicate, y ssa.Value)) {
	logic.Implied(cond, holds, func(test *ssa.Instr, holds bool) {
		switch {
		case test.Op != ssa.OpICmp:
		case holds:
			visit(test.Arg(0), test.Pred, test.Arg(1))
		default:
			visit(test.Arg(0), test.Pred.Negated(), test.Arg(1))
		}
	})
}

func countable(v ssa.Value) bool { return v.Type().IsPtr() || v.Type().IsInt() && v.Type().Bits <= 64 }

func (r *Region) of(v ssa.Value, given *fact) Range {
	const maxQueries = 1 << 15
	switch {
	case !countable(v):
		return r.All()
	case ssa.IsUndef(v), v == ssa.Zero(ssa.Ptr): // nothing is accessed through either
		if v.Type().IsPtr() {
			return 0
		}
		return r.OfType(ranges.Bits(v))
	case !r.Defines(v):
		return r.Arg(v)
	}
	q := query{v, given}
	if known, ok := r.answers[q]; ok {
		return known
	}
	r.answers[q] = r.OfType(ranges.Bits(v)) // for a value that depends on itself
	if len(r.steps) < maxSteps && len(r.answers) < maxQueries {
		r.answers[q] = r.refine(v, r.compute(v.(*ssa.Instr), given), given)
	}
	return r.answers[q]
}

// refine applies the comparisons of an integer. Those of addresses are left out, since a null
// pointer has no range.
func (r *Region) refine(v ssa.Value, x Range, given *fact) Range {
	for f := given; f != nil && v.Type().IsInt(); f = f.outer {
		pred, other := f.pred, f.y
		if unextended(f.y) == v {
			pred, other = pred.Swapped(), f.x
		} else if unextended(f.x) != v {
			continue
		}
		if allowed, ok := r.allowed(pred, other, f.outer); ok {
			x = r.Meet(x, allowed)
		}
	}
	return x
}

func unextended(v ssa.Value) ssa.Value {
	if in, ok := v.(*ssa.Instr); ok && in.Op == ssa.OpSExt {
		return in.Arg(0)
	}
	return v
}

// allowed bounds what stands in a relation to other.
func (r *Region) allowed(pred ssa.Predicate, other ssa.Value, given *fact) (Range, bool) {
	if !countable(other) || pred == ssa.NE || pred == ssa.UGT || pred == ssa.UGE {
		return 0, false
	}
	y := r.of(other, given)
	switch pred {
	case ssa.SLT:
		return r.AtMost(r.Plus(y, -1)), true
	case ssa.SLE:
		return r.AtMost(y), true
	case ssa.SGT:
		return r.AtLeast(r.Plus(y, 1)), true
	case ssa.SGE:
		return r.AtLeast(y), true
	case ssa.ULT:
		return r.UnlessNegative(y, r.All(), r.Between(r.Const(0), r.Plus(y, -1))), true
	case ssa.ULE:
		return r.UnlessNegative(y, r.All(), r.Between(r.Const(0), y)), true
	}
	return y, true
}

func (r *Region) compute(in *ssa.Instr, given *fact) Range {
	of := func(v ssa.Value) Range { return r.of(v, given) }
	switch in.Op {
	case ssa.OpFreeze:
		return of(in.Arg(0))
	case ssa.OpPtrToInt:
		return r.Signed(r.Hull(of(in.Arg(0)), r.nullOf(in.Arg(0))), ranges.Bits(in))
	case ssa.OpGEP:
		if offset, base, ok := r.offset(in, given); ok {
			return r.Add(of(base), offset)
		}
	case ssa.OpSelect:
		return r.Hull(r.of(in.Arg(1), r.assume(in.Arg(0), true, given)), r.of(in.Arg(2), r.assume(in.Arg(0), false, given)))
	case ssa.OpPhi:
		return r.phi(in)
	case ssa.OpLoad:
		return r.load(in)
	}
	return r.Result(in, of)
}

// nullOf returns 0 if a pointer may be null though its range does not say so.
func (r *Region) nullOf(p ssa.Value) Range {
	if root := r.Root(p); r.Defines(root) || root == ssa.Zero(ssa.Ptr) {
		return r.Const(0)
	}
	return 0
}

// offset bounds how far a getelementptr moves its base.
func (r *Region) offset(gep *ssa.Instr, given *fact) (offset Range, base ssa.Value, ok bool) {
	address, ok := r.layout.AddressOf(gep)
	if !ok {
		return 0, nil, false
	}
	offset = r.Const(address.Offset)
	for _, t := range address.Terms {
		offset = r.Add(offset, r.Mul(r.of(t.Index, given), r.Const(t.Scale)))
	}
	return offset, address.Base, true
}

func (r *Region) phi(phi *ssa.Instr) Range {
	if l := r.forest.Innermost(phi.Block()); l != nil && l.Header == phi.Block() {
		if values, ok := r.induction(phi, l); ok {
			return values
		}
	}
	var hull Range
	for i, pred := range phi.Incoming() {
		hull = r.Hull(hull, r.of(phi.Arg(i), r.knownOn(pred, phi.Block())))
	}
	return hull
}
