package openmp

// This file judges the private variables that have become values.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// checkCarried refuses a variable that an iteration may read as an earlier one left it.
func (p *plan) checkCarried(l *loop) error {
	for phi := range l.Header.Phis() {
		if phi == l.index {
			continue
		}
		first := phi.ValueFrom(l.Preheader())
		outer := p.loopAt(l.Preheader())
		unset := ssa.IsUndef(first) || outer != nil && slices.ContainsFunc(outer.unset, func(v *ssa.Instr) bool { return first == ssa.Value(v) })
		// With no first value, a thread's first iteration shows that none reads it before it is set.
		copies := flood.From(func(in *ssa.Instr) []*ssa.Instr {
			return seq.Keep(in.Users(), func(user *ssa.Instr) bool { return user.Op == ssa.OpPhi || user.Op == ssa.OpSelect })
		}, phi)
		outlives := slices.ContainsFunc(copies, func(in *ssa.Instr) bool {
			return slices.ContainsFunc(in.Users(), func(user *ssa.Instr) bool { return p.loopAt(user.Block()) == nil })
		})
		if !unset || outlives {
			return finding.New("each thread carries its own ", srcname.Of(phi, "copy of a variable"), " from one iteration to the next")
		}
		l.unset = append(l.unset, phi)
	}
	return nil
}

// checkResults refuses a value of a thread's last iteration, unless that thread has run the last one of all.
func (p *plan) checkResults(l *loop) error {
	if p.loopAt(l.Preheader()) != nil {
		return nil // the outermost of a collapsed nest answers for it
	}
	isLast := func(in *ssa.Instr) bool {
		return p.singles[in.Block()] != nil && p.singles[in.Block()].Arg(0) == ssa.Value(ssa.True)
	}
	for _, r := range l.results() {
		users := seq.Map(r.uses, func(use ssa.Use) *ssa.Instr { return use.User })
		for _, in := range flood.Until((*ssa.Instr).Users, isLast, users...) {
			if !isLast(in) && in.Op != ssa.OpPhi && !in.Op.IsPure() {
				return finding.New("each thread keeps its own ", srcname.Of(r.Instr, "copy of a variable"), " after the loop",
					finding.Line(in, "used here"))
			}
		}
	}
	return nil
}

// checkPartials refuses a loop that does anything with the partial result of a reduction but to go on with it.
func (p *plan) checkPartials(l *loop) error {
	at := slices.IndexFunc(l.Children, isChunk)
	if at < 0 {
		return nil
	}
	inner := countedLoop(l.Children[at])
	if inner == nil {
		return errShape
	}
	variables := seq.Filter(inner.Header.Phis(), func(phi *ssa.Instr) bool {
		first := phi.ValueFrom(inner.Preheader())
		return phi != inner.index && !ssa.IsUndef(first) && !slices.Contains(l.unset, ssa.Match(first, ssa.OpPhi))
	})
	for _, in := range flood.From(p.dependents, variables...) {
		isPartial := in.Op == ssa.OpStore && slices.ContainsFunc(p.aa.Objects(in.Address()), func(object ssa.Value) bool {
			return ssa.Match(object, ssa.OpAlloca) != nil && (object.(*ssa.Instr).Meta.Get(partials) != nil || !inner.Defines(in))
		})
		if !l.own[in.Block()] || p.writes(in) && !isPartial {
			return finding.New("its loop uses a thread's part of a reduction", finding.Line(in, "used here"))
		}
	}
	return nil
}

// dependents lists the users of an instruction. For a branch it lists what that decides, up to where its ways meet.
func (p *plan) dependents(in *ssa.Instr) []*ssa.Instr {
	if !in.Op.IsTerminator() || len(in.Targets()) < 2 {
		return in.Users()
	}
	join := dom.PostOf(p.f).Idom(in.Block())
	return seq.Flat(flood.Until((*ssa.Block).Succs, func(b *ssa.Block) bool { return b == join }, in.Targets()...), func(b *ssa.Block) []*ssa.Instr {
		if b == join {
			return slices.Collect(b.Phis())
		}
		return slices.Collect(b.Instrs())
	})
}
