package tapir

// OpenCilk's runtime waits for a function's tasks when it returns or an exception reaches it, so
// the IR need not say so. In weft every sync is written down. One too many is always correct.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

func addImplicitSyncs(f *ssa.Func) {
	for _, region := range callsOf(f, ssa.SyncRegionStart) {
		for _, at := range unsyncedExits(region) {
			hoistAbove(region, at.Block())
			b, rest := code.CutBefore(at)
			b.Sync(region, rest)
		}
	}
}

// unsyncedExits lists the instructions that a task of the region must not outlive, but may.
func unsyncedExits(region *ssa.Instr) (exits []*ssa.Instr) {
	var continuations []*ssa.Block
	tree := dom.Of(region.Block().Func())
	for _, use := range region.Uses() {
		if use.User.Op == ssa.OpDetach && tree.Reachable(use.User.Block()) {
			continuations = append(continuations, use.User.Targets()[1])
		}
	}
	flood.From(func(b *ssa.Block) []*ssa.Block {
		switch exit, term := exitOf(b, region), b.Terminator(); {
		case exit != nil:
			exits = append(exits, exit)
		case term.Op == ssa.OpDetach:
			return term.Targets()[1:]
		case term.Op != ssa.OpSync || term.Arg(0) != ssa.Value(region):
			return term.Targets()
		}
		return nil
	}, continuations...)
	slices.SortFunc(exits, func(a, b *ssa.Instr) int { return a.ID() - b.ID() })
	return exits
}

// exitOf returns the first instruction of b that the region's tasks must end before, or nil.
func exitOf(b *ssa.Block, region *ssa.Instr) *ssa.Instr {
	first := b.InsertionPoint()
	if b.IsPad() && first != nil && first.Prev().Op == ssa.OpLandingPad && (first.Op != ssa.OpSync || first.Arg(0) != ssa.Value(region)) {
		return first
	}
	for in := range b.Instrs() {
		switch {
		case in.Op == ssa.OpRet, in.Op == ssa.OpResume, in.Op == ssa.OpReattach,
			in.IsMustTail(), in.Calls(ssa.DetachedRethrow), endsFrameOf(in, region):
			return in
		}
	}
	return nil
}

// endsFrameOf reports whether in ends a task frame in which the region was started.
func endsFrameOf(in, region *ssa.Instr) bool {
	if !in.Calls(frameEnd) {
		return false
	}
	frame, ok := in.Arg(0).(*ssa.Instr)
	return ok && dom.Of(frame.Block().Func()).Available(frame, region)
}

// hoistAbove moves the start of a region, if need be, to where it dominates b.
func hoistAbove(region *ssa.Instr, b *ssa.Block) {
	tree, home := dom.Of(b.Func()), region.Block()
	for !tree.Dominates(home, b) {
		home = tree.Idom(home)
	}
	if home != region.Block() {
		region.MoveBefore(home.Terminator())
	}
}
