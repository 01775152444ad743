package depend

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// This file cuts a loop down to its inspector or its scan, as aggressive dead-code elimination would (Cytron and others,
// 1991): an instruction is kept if a probe needs it, and a branch if it decides whether a kept one runs.

// A Cut is the part of a loop that a check runs.
type Cut struct {
	Loop *Loop
	// Slice is what it keeps of the loop's instructions. A branch that is not in it goes to its Skip.
	Slice map[*ssa.Instr]bool
	Skip  map[*ssa.Block]*ssa.Block
}

type slicer struct {
	*Cut
	control map[*ssa.Block][]*ssa.Block // the branches that each block depends on
	reached map[*ssa.Block]bool
	apart   []*Array // that earlier checks tell from all that the loop writes
	ok      bool
}

// newSlicer starts a cut that keeps nothing. What follows an early exit does not depend on it, as none is taken.
func (l *Loop) newSlicer(cut *Cut) *slicer {
	*cut = Cut{Loop: l, Slice: map[*ssa.Instr]bool{}, Skip: map[*ssa.Block]*ssa.Block{}}
	s := &slicer{Cut: cut, control: map[*ssa.Block][]*ssa.Block{}, reached: map[*ssa.Block]bool{}, ok: true}
	ways := func(b *ssa.Block) []*ssa.Block { return seq.Keep(b.Succs(), l.Contains) }
	post := dom.PostAmong(l.Blocks, l.Latch(), ways)
	for _, b := range l.Blocks {
		if len(b.Succs()) < 2 || b == l.Count.Exit.From {
			continue
		}
		join := post.Idom(b)
		if join == nil || slices.Contains(b.Succs(), l.Header) {
			s.ok = false
			break
		}
		cut.Skip[b] = join
		for _, way := range ways(b) {
			for ; way != join; way = post.Idom(way) {
				s.control[way] = append(s.control[way], b)
			}
		}
	}
	return s
}

// finish reports whether the cut can run without the rest of the loop.
func (s *slicer) finish() bool {
	maps.DeleteFunc(s.Skip, func(b, _ *ssa.Block) bool { return s.Slice[b.Terminator()] })
	return s.ok
}

// slice reports whether the addresses can be had without the rest of the loop.
func (in *Inspection) slice() bool {
	l, s := in.Loop, in.Loop.newSlicer(&in.Cut)
	if !s.ok {
		return false
	}
	var hulls []string
	for i, array := range in.Arrays {
		// Arrays that share a hull are not compared with each other. Between iterations, they need not be.
		name := fmt.Sprint(i)
		if in.EachIteration || !array.Written() {
			name = fmt.Sprint(l.path(array.Accesses[0]), array.Written())
		}
		if hulls = seq.Add(hulls, name); len(hulls) > len(in.Written) {
			in.Written = append(in.Written, array.Written())
		}
		for _, a := range array.Accesses {
			if _, fixed := a.Size.Const(); a.Anywhere || !fixed && !l.Assume(a.Needs...) {
				return false
			}
			in.Probes = l.addProbe(in.Probes, s.probe(a, slices.Index(hulls, name)))
		}
	}
	return s.finish()
}

func (s *slicer) probe(a *Access, hull int) Probe {
	p, lifted := s.Loop.lifted(a, func(load *ssa.Instr) bool { return !s.Loop.mayChange(load) })
	if p.Hull = hull; !lifted {
		if _, fixed := a.Size.Const(); fixed {
			p.At = s.highest(a)
		}
		s.keepOperands(a.Location.Ptr, p.At)
	}
	s.reach(p.At)
	for _, atom := range p.Atoms() {
		if atom.Kind == scev.Varying {
			s.keepOperands(atom.Value, p.At)
		}
	}
	return p
}

// highest returns the first block in an iteration of an access's own loop in which its address can be computed.
func (s *slicer) highest(a *Access) *ssa.Block {
	f, at := s.Loop.Header.Func(), a.Instr.Block()
	own := loops.Of(f).Innermost(at)
	for at != own.Header {
		up := dom.Of(f).Idom(at)
		exits := slices.ContainsFunc(up.Succs(), func(to *ssa.Block) bool { return !own.Contains(to) })
		if loops.Of(f).Innermost(up) != own || exits || !s.computable(a.Location.Ptr, up, 0) {
			break
		}
		at = up
	}
	return at
}

// Available reports whether a value has been computed by the end of a block of the loop.
func (l *Loop) Available(v ssa.Value, at *ssa.Block) bool {
	return !l.Defines(v) || l.Scope.Dominates(v.(*ssa.Instr).Block(), at)
}

func (s *slicer) computable(v ssa.Value, at *ssa.Block, depth int) bool {
	const maxDepth = 8
	if s.Loop.Available(v, at) {
		return true
	}
	in := v.(*ssa.Instr)
	return depth < maxDepth && isArithmetic(in) && in.Op != ssa.OpFreeze && !in.Op.MayTrap() &&
		!slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !s.computable(arg, at, depth+1) })
}

func (s *slicer) keepOperands(v ssa.Value, at *ssa.Block) {
	if s.Loop.Available(v, at) {
		s.keep(v)
		return
	}
	for _, arg := range v.(*ssa.Instr).Args() {
		s.keepOperands(arg, at)
	}
}

func (s *slicer) keep(v ssa.Value) {
	l := s.Loop
	kept, _ := v.(*ssa.Instr)
	if slices.Contains(l.Locals, kept) { // each task has its own
		s.ok = false
	}
	if !l.Defines(v) || s.Slice[kept] || !s.ok {
		return
	}
	s.Slice[kept] = true
	switch {
	case kept.Op == ssa.OpPhi && kept.Block() == l.Header:
		s.ok = slices.ContainsFunc(l.Inductions, func(induction Induction) bool { return induction.Phi == kept })
		return
	case kept.Op == ssa.OpPhi:
		for _, pred := range kept.Incoming() {
			if s.reach(pred); s.Skip[pred] != nil && !slices.ContainsFunc(pred.Succs(), func(to *ssa.Block) bool { return !l.Contains(to) }) {
				s.keep(pred.Terminator())
			}
		}
	case kept.Op == ssa.OpLoad:
		s.ok = !l.mayChange(kept) || slices.ContainsFunc(s.apart, func(array *Array) bool {
			return slices.ContainsFunc(array.Accesses, func(a *Access) bool { return a.Instr == kept })
		})
	case kept.Call != nil:
		s.ok = kept.Op == ssa.OpCall && kept.HasCallAttr("speculatable") && !kept.Calls("llvm.is.constant") && !alias.Rounds(kept)
	case !kept.Op.IsTerminator():
		// Another copy of a freeze, or of arithmetic that LLVM may contract, could give another value.
		s.ok = kept.Op.IsPure() && kept.Op != ssa.OpFreeze && !kept.IsLoose()
	}
	s.reach(kept.Block())
	for _, arg := range kept.Args() {
		s.keep(arg)
	}
}

func (s *slicer) reach(b *ssa.Block) {
	if s.reached[b] {
		return
	}
	s.reached[b] = true
	for _, branch := range s.control[b] {
		s.keep(branch.Terminator())
	}
}
