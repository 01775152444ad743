package recur

// The body of an innermost loop becomes formulas of what holds at the start of an iteration. Its branches become
// selects, as in gated single assignment, and so do the stores that they guard:
//
//	if (q < best[j]) best[j] = q;   →   best[j]' = q < best[j] ? q : best[j]
//
// Accesses with different polynomials count as different elements. The caller must make sure of that.

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

var errNoFormula = errors.New("it has an operation that vectors lack, or that may trap")

// Formulas describe an iteration of an innermost loop.
type Formulas struct {
	*Nodes
	// Updates has one for each of the loop's Variables, in their order, and then one for each element that it writes.
	Updates []Update

	nest   *Nest
	loop   *loops.Loop
	decide Decider
	values map[ssa.Value]*Node
	memory map[elementAt]*Node
	loaded map[*Node]*Node
	all    []*Node
	// overflows has the additions that may do so in the original.
	overflows map[*Node]bool
	failed    bool
}

// An Update is what an iteration makes of a phi or an element.
type Update struct {
	Old, New *Node
	// When is the condition on which an element is written. It is nil for a phi.
	When *Node
}

// A Decider returns the outcome of a comparison of integers, if that is the same in all iterations of interest.
type Decider func(*ssa.Instr) (outcome, ok bool)

type elementAt struct {
	element *Node
	block   *ssa.Block
}

// Formulas describes an innermost loop of the nest. decide may be nil.
func (n *Nest) Formulas(l *loops.Loop, decide Decider) (*Formulas, error) {
	f := &Formulas{
		Nodes: newNodes(), nest: n, loop: l, decide: decide,
		values: map[ssa.Value]*Node{}, memory: map[elementAt]*Node{}, loaded: map[*Node]*Node{}, overflows: map[*Node]bool{},
	}
	for in := range l.Instrs() {
		if in.Op == ssa.OpSwitch || IsStore(in) && !n.Placed(n.accesses[in]) {
			return nil, errNoFormula
		}
	}
	for _, phi := range n.Variables(l) {
		f.Updates = append(f.Updates, Update{Old: f.of(phi), New: f.of(phi.ValueFrom(l.Latch()))})
	}
	for _, store := range seq.Filter(l.Instrs(), IsStore) {
		if element := f.element(store); !slices.ContainsFunc(f.Updates, func(u Update) bool { return u.Old == element }) {
			f.Updates = append(f.Updates, Update{element, f.held(element, l.Latch().Terminator()), f.reaches(f.accessing(element, ssa.OpStore))})
		}
	}
	f.addParts(seq.Flat(f.Updates, Update.Roots), nil)
	if f.failed {
		return nil, errNoFormula
	}
	return f, nil
}

// addParts finds the conditions on the loads of some formulas, which may have loads of their own. None may need a load that waits for it.
func (f *Formulas) addParts(roots, waiting []*Node) {
	for _, part := range Parts(roots...) {
		f.failed = f.failed || slices.Contains(waiting, part)
		if f.all = seq.Add(f.all, part); part.IsLoad() && f.loaded[part] == nil {
			f.loaded[part] = f.findLoaded(part)
			f.addParts([]*Node{f.loaded[part]}, append(slices.Clip(waiting), part))
		}
	}
}

// All lists the nodes of the Updates, and of the conditions on their loads.
func (f *Formulas) All() []*Node { return slices.Clip(f.all) }

// Roots lists the formulas of an update.
func (u Update) Roots() []*Node {
	if u.When == nil {
		return []*Node{u.New}
	}
	return []*Node{u.New, u.When}
}

// Loaded returns a condition on which the original makes a load of the Updates.
func (f *Formulas) Loaded(load *Node) *Node { return f.loaded[load] }

// MayOverflow reports whether an addition may wrap where the original makes it.
func (f *Formulas) MayOverflow(sum *Node) bool { return f.overflows[sum] }

func (f *Formulas) findLoaded(load *Node) *Node {
	switch in := load.Access.Instr; {
	case !f.loop.Defines(in):
		return f.True
	case load.Kind == Lookup:
		return f.reaches(seq.Filter(f.loop.Instrs(), func(other *ssa.Instr) bool { return f.values[other] == load }))
	}
	return f.reaches(f.accessing(load, ssa.OpLoad))
}

func (f *Formulas) element(in *ssa.Instr) *Node {
	if t := in.AccessType(); !fitsLane(t) || t == ssa.I1 {
		f.failed = true
	}
	return f.intern(Node{Kind: Element, Type: in.AccessType(), Access: f.nest.accesses[in]})
}

func fitsLane(t *ssa.Type) bool {
	return slices.Contains([]*ssa.Type{ssa.I1, ssa.I8, ssa.I16, ssa.I32, ssa.I64, ssa.F32, ssa.F64, ssa.Ptr}, t)
}

// accessing lists the loop's loads or stores of an element.
func (f *Formulas) accessing(element *Node, op ssa.Op) []*ssa.Instr {
	return seq.Filter(f.loop.Instrs(), func(in *ssa.Instr) bool { return in.Op == op && f.touches(in, element) })
}

func (f *Formulas) touches(in *ssa.Instr, element *Node) bool {
	a := f.nest.accesses[in]
	if a == nil || !SamePlace(a, element.Access) || !f.nest.Placed(a) {
		return false
	}
	f.failed = f.failed || in.AccessType() != element.Type
	return true
}

// SamePlace reports whether two accesses have the same polynomials.
func SamePlace(a, b *depend.Access) bool { return placeOf(a) == placeOf(b) }

// held returns what an element holds before an instruction.
func (f *Formulas) held(element *Node, at *ssa.Instr) *Node {
	for in := at.Prev(); in != nil; in = in.Prev() {
		if IsStore(in) && f.touches(in, element) {
			return f.of(in.Arg(0))
		}
	}
	if at.Block() == f.loop.Header {
		return element
	}
	return seq.Memo(f.memory, elementAt{element, at.Block()}, func() *Node {
		return f.merged(at.Block(), func(pred *ssa.Block) *Node { return f.held(element, pred.Terminator()) })
	})
}

// merged chooses among what arrives at a block from each predecessor.
func (f *Formulas) merged(join *ssa.Block, arriving func(pred *ssa.Block) *Node) *Node {
	var only *Node
	if !slices.ContainsFunc(join.Preds(), func(pred *ssa.Block) bool {
		last := only
		only = arriving(pred)
		return last != nil && last != only
	}) {
		return only
	}
	merged := f.gated(dom.Of(join.Func()).Idom(join), func(from, to *ssa.Block) (*Node, bool) {
		if to == join {
			return arriving(from), true
		}
		return nil, to == f.loop.Header
	})
	if merged == nil { // decided branches lead past the block
		return only
	}
	return merged
}

// reaches returns the condition on which an iteration runs one of some instructions.
func (f *Formulas) reaches(instrs []*ssa.Instr) *Node {
	blocks := seq.Set(seq.Map(instrs, (*ssa.Instr).Block))
	if blocks[f.loop.Header] {
		return f.True
	}
	return f.gated(f.loop.Header, func(_, to *ssa.Block) (*Node, bool) {
		if blocks[to] {
			return f.True, true
		}
		return f.False, to == f.loop.Header
	})
}

// gated follows all ways from a block until ends gives them a value, or nil for one that does not matter.
func (f *Formulas) gated(start *ssa.Block, ends func(from, to *ssa.Block) (*Node, bool)) *Node {
	done := map[*ssa.Block]*Node{}
	var leave func(b *ssa.Block) *Node
	along := func(from, to *ssa.Block) *Node {
		if !f.loop.Contains(to) {
			return nil
		}
		if n, ended := ends(from, to); ended {
			return n
		}
		return seq.Memo(done, to, func() *Node { return leave(to) })
	}
	leave = func(b *ssa.Block) *Node {
		x, y := along(b, b.Succs()[0]), along(b, b.Succs()[len(b.Succs())-1])
		switch {
		case x == nil:
			return y
		case y == nil, x == y:
			return x
		}
		return f.Select(f.of(b.Terminator().Arg(0)), x, y)
	}
	return leave(start)
}

func (f *Formulas) of(v ssa.Value) *Node {
	return seq.Memo(f.values, v, func() *Node {
		f.failed = f.failed || !fitsLane(v.Type())
		scope := f.nest.Scope
		if scope.IsInvariant(v) {
			return f.Constant(v)
		}
		in := v.(*ssa.Instr)
		if t := in.Type(); t.IsInt() && t != ssa.I1 && fitsLane(t) {
			if x := scope.Wrapped(in, in.Block()); x.Poly.Known() && !f.hasEnded(in) && f.nest.Assume(x.Needs...) {
				return f.intern(Node{Kind: Index, Type: t, Poly: x.Poly})
			}
		}
		if n := f.computed(in); n != nil {
			return n
		}
		f.failed = f.failed || f.loop.Defines(in)
		return f.intern(Node{Kind: Before, Type: in.Type(), Value: in})
	})
}

// hasEnded reports whether an instruction is in a loop that is over when the one of the formulas starts.
func (f *Formulas) hasEnded(in *ssa.Instr) bool {
	return !loops.Of(in.Block().Func()).Innermost(in.Block()).Encloses(f.loop)
}

// computed returns the formula of an instruction, or nil.
func (f *Formulas) computed(in *ssa.Instr) *Node {
	inside := f.loop.Defines(in)
	if in.Op == ssa.OpICmp && f.decide != nil && !f.hasEnded(in) {
		if outcome, ok := f.decide(in); ok {
			return map[bool]*Node{true: f.True, false: f.False}[outcome]
		}
	}
	switch a := f.nest.accesses[in]; {
	case f.hasEnded(in), in.Op == ssa.OpPhi && !inside:
		return nil
	case in.Op == ssa.OpPhi && in.Block() == f.loop.Header:
		if _, induction := f.nest.inductions[in]; induction {
			return nil
		}
		return f.intern(Node{Kind: Carried, Type: in.Type(), Value: in})
	case in.Op == ssa.OpPhi:
		return f.merged(in.Block(), func(pred *ssa.Block) *Node { return f.of(in.ValueFrom(pred)) })
	case a != nil && inside && f.nest.Placed(a):
		return f.held(f.element(in), in)
	case a != nil && f.nest.ArrayOf(a).Written():
		return nil
	case a != nil && f.nest.Placed(a):
		return f.element(in)
	case a != nil:
		return f.intern(Node{Kind: Lookup, Type: in.Type(), Access: a, Args: []*Node{f.of(in.Address())}})
	}
	return f.operation(in)
}

func (f *Formulas) operation(in *ssa.Instr) *Node {
	n, operands := Node{Type: in.Type(), Op: in.Op, Pred: in.Pred, elem: in.ElemType}, in.Args()
	switch {
	case in.Call != nil:
		if n.Intrinsic, operands = code.Elementwise(in), in.CallArgs(); n.Intrinsic == "" {
			return nil
		}
	case in.Op.MayTrap():
		if by, ok := in.Arg(1).(ssa.Int); !ok || by.Int64() <= 0 {
			return nil
		}
	case !in.Op.IsPure(), in.Op == ssa.OpFRem:
		return nil
	}
	found := f.like(n, seq.Map(operands, f.of))
	f.overflows[found] = f.overflows[found] || !in.Flags.Has(ssa.NSW)
	return found
}
