package scalar

// A block that only tests a phi is copied for the edges on which the phi is a constant, and the copy
// goes straight to where the test leads. That undoes the phi that a && b makes, and the switches
// by which clang shares the end of a scope among break, continue, return and falling through.

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// Limits on what is copied.
const (
	maxCopied  = 3  // instructions, besides phis and those that end a scope
	maxTargets = 64 // of a switch
	maxScopes  = 32 // blocks between a phi and the switch that tests it
)

func threadEdges(s *shape) bool {
	return s.each(func(b *ssa.Block) bool {
		if b.First().Op != ssa.OpPhi || !s.canCopy(b) {
			return false
		}
		if b.Terminator().Op == ssa.OpBr {
			return s.separateConstants(b)
		}
		targets, groups := groupPreds(b, func(pred *ssa.Block) *ssa.Block { return targetFrom(pred, b) })
		known := seq.Keep(targets, func(target *ssa.Block) bool { return target != nil })
		return mergeCopies(b, seq.Map(known, func(target *ssa.Block) *ssa.Cloner { return s.copyFor(b, groups[target], target) }))
	})
}

func (s *shape) canCopy(b *ssa.Block) bool {
	if s.headers[b] || !isBranch(b.Terminator()) || len(b.Succs()) > maxTargets {
		return false
	}
	size := 0
	for in := range b.Instrs() {
		switch {
		case in.Op == ssa.OpPhi, in.Op.IsTerminator(), in.LifetimeObject() != nil, in.Calls("llvm.stackrestore"):
		case isPure(in) && size < maxCopied:
			size++
		default:
			return false
		}
	}
	return true
}

// targetFrom returns where b goes when it is entered from pred, or nil if that is not known.
func targetFrom(pred, b *ssa.Block) *ssa.Block {
	if !isBranch(pred.Terminator()) {
		return nil
	}
	known := map[ssa.Value]ssa.Value{}
	valueOf := func(v ssa.Value) ssa.Value { return cmp.Or(known[v], v) }
	for in := range b.Instrs() {
		if in.Op == ssa.OpPhi {
			known[in] = in.ValueFrom(pred)
		} else {
			known[in] = Evaluate(in, valueOf)
		}
	}
	return code.DecidedTarget(b.Terminator(), valueOf)
}

// separateConstants copies b for each constant that it hands on to a later switch, as the end of
// an inner scope does. The edges into that switch can then be threaded.
func (s *shape) separateConstants(b *ssa.Block) bool {
	for phi := range b.Phis() {
		if !s.leadsToSwitch(phi) {
			continue
		}
		constants, groups := groupPreds(b, func(pred *ssa.Block) ssa.Value {
			c, ok := phi.ValueFrom(pred).(ssa.Int)
			return when(ok && isBranch(pred.Terminator()), c)
		})
		var copies []*ssa.Cloner
		for _, c := range constants {
			if c != nil && len(constants) > 1 {
				copies = append(copies, s.copyFor(b, groups[c], b.Succs()[0]))
			}
		}
		return mergeCopies(b, copies)
	}
	return false
}

func (s *shape) leadsToSwitch(phi *ssa.Instr) bool {
	for range maxScopes {
		term := phi.Block().Terminator()
		if term.Op != ssa.OpBr {
			return term.Op == ssa.OpSwitch && term.Arg(0) == ssa.Value(phi)
		}
		next := term.Targets()[0]
		i := slices.IndexFunc(phi.Uses(), func(u ssa.Use) bool { return u.User.Op == ssa.OpPhi && u.User.Block() == next })
		if i < 0 || !s.canCopy(next) {
			return false
		}
		phi = phi.Uses()[i].User
	}
	return false
}

// copyFor sends preds through a copy of b that goes to target.
func (s *shape) copyFor(b *ssa.Block, preds []*ssa.Block, target *ssa.Block) *ssa.Cloner {
	entry, c := b.SplitPreds(preds), ssa.NewCloner()
	entry.Name = b.Name
	for phi := range b.Phis() {
		c.Values[phi] = phi.ValueFrom(entry)
	}
	copied := c.CloneBlocks([]*ssa.Block{b}, s.fn, entry)[0]
	s.jump(copied, target)
	for phi := range target.Phis() {
		phi.AddIncoming(c.Value(phi.ValueFrom(b)), copied)
	}
	b.DropIncoming(entry)
	entry.Terminator().SetTarget(0, copied)
	return c
}

// mergeCopies restores SSA form after b has been copied, and reports whether it has been.
func mergeCopies(b *ssa.Block, copies []*ssa.Cloner) bool {
	if len(copies) == 0 {
		return false
	}
	for in := range b.Instrs() {
		assigned := map[*ssa.Block]ssa.Value{}
		if len(b.Preds()) > 0 {
			assigned[b] = in
		}
		for _, c := range copies {
			assigned[c.Block(b)] = c.Value(in)
		}
		mergeValue(in, assigned)
	}
	if len(b.Preds()) == 0 {
		b.Func().EraseBlocks(b)
	}
	return true
}

// mergeValue gives the users of in outside its block whichever of its versions reaches them.
func mergeValue(in *ssa.Instr, versions map[*ssa.Block]ssa.Value) {
	uses := slices.DeleteFunc(slices.Clone(in.Uses()), func(u ssa.Use) bool { return u.Block() == in.Block() })
	needs := seq.Map(uses, ssa.Use.Block)
	v := flow.Trace(in.Type(), versions, needs)
	v.PlacePhis(in.Name)
	for _, u := range uses {
		u.User.SetArg(u.Index, v.AtEnd(u.Block()))
	}
	for _, r := range in.Records() {
		for i, value := range r.Values() {
			if at := r.Owner().Block(); value == ssa.Value(in) && at != in.Block() {
				r.SetValue(i, v.AtEnd(at))
			}
		}
	}
}
