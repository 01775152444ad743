package vectorize

// The lanes go through the body together, and through each inner loop an iteration at a time. A value
// is uniform if the lanes that compute it all get the same, and else varying. A branch on a varying
// value splits the lanes; a loop that they may leave at different times is divergent, and what it
// computes is varying after it.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/diverge"
)

type divergence struct {
	root   *depend.Loop
	forest *loops.Forest
	tree   *dom.Tree

	varying   diverge.Varying
	divergent map[*loops.Loop]bool
	// partial holds the blocks that only some of the lanes may run that entered their loop.
	partial map[*ssa.Block]bool
	// twin is an earlier block of the same loop that exactly the same lanes run.
	twin map[*ssa.Block]*ssa.Block
}

// newDivergence is told which accesses are to memory that each lane has to itself.
func newDivergence(root *depend.Loop, private func(*ssa.Instr) bool) *divergence {
	f := root.Header.Func()
	d := &divergence{
		root: root, forest: loops.Of(f), tree: dom.Of(f), varying: diverge.Varying{},
		divergent: map[*loops.Loop]bool{}, partial: map[*ssa.Block]bool{}, twin: map[*ssa.Block]*ssa.Block{},
	}
	for _, b := range root.Blocks {
		d.twin[b] = d.findTwin(b)
	}
	for phi := range root.Header.Phis() {
		d.varying[phi] = true
	}
	for in := range root.Instrs() {
		if private(in) {
			d.varying[in] = true
		}
	}
	d.varying.Spread(root.Blocks, d.revise)
	return d
}

func (d *divergence) revise(b *ssa.Block) bool {
	l, known := d.loopOf(b), len(d.divergent)+len(d.partial)
	if d.mayBePartial(b) {
		d.partial[b] = true
	}
	leftBehind := func(v ssa.Value) bool { return d.root.Defines(v) && d.leavesDivergent(v.(*ssa.Instr).Block(), b) }
	for in := range b.Instrs() {
		if !d.varying[in] && (slices.ContainsFunc(in.Args(), leftBehind) || in.Op == ssa.OpPhi && b != l.Header && d.reunites(b)) {
			d.varying[in] = true
		}
	}
	if d.splits(b) && slices.ContainsFunc(d.succs(b), func(succ *ssa.Block) bool { return !l.Contains(succ) }) {
		d.divergent[l] = true
	}
	return len(d.divergent)+len(d.partial) > known
}

func (d *divergence) loopOf(b *ssa.Block) *loops.Loop { return d.forest.Innermost(b) }

// succs is as the vector loop sees them: no lane takes the root's exit, and a task runs in place.
func (d *divergence) succs(b *ssa.Block) []*ssa.Block {
	switch {
	case b == d.root.Count.Exit.From:
		return []*ssa.Block{d.root.Count.Stay}
	case b.Terminator().Op == ssa.OpDetach:
		return b.Succs()[:1]
	}
	return b.Succs()
}

// uniformAt reports whether the lanes that run b agree on v.
func (d *divergence) uniformAt(v ssa.Value, b *ssa.Block) bool {
	if !d.root.Defines(v) {
		return true
	}
	in := v.(*ssa.Instr)
	return !d.varying[in] && !d.leavesDivergent(in.Block(), b)
}

func (d *divergence) leavesDivergent(from, to *ssa.Block) bool {
	for l := d.loopOf(from); !l.Contains(to); l = l.Parent {
		if d.divergent[l] {
			return true
		}
	}
	return false
}

func (d *divergence) branches(b *ssa.Block) bool {
	succs := d.succs(b)
	return slices.ContainsFunc(succs, func(succ *ssa.Block) bool { return succ != succs[0] })
}

// forks reports whether the lanes in b may go different ways.
func (d *divergence) forks(b *ssa.Block) bool {
	return d.branches(b) && !d.uniformAt(b.Terminator().Arg(0), b) && d.evenExit(b) == nil
}

// evenExit returns the count of an inner loop that b ends, if that is the same in all lanes though its test is not, as
// from x - r to x + r.
func (d *divergence) evenExit(b *ssa.Block) *scev.Count {
	l, scope := d.loopOf(b), d.root.Scope
	if l == d.root.Loop || !d.branches(b) || d.uniformAt(b.Terminator().Arg(0), b) {
		return nil
	}
	count := scope.Count(l)
	if count == nil || count.Exit.From != b || !count.Trips.Invariant() {
		return nil
	}
	return count
}

// splits reports whether an edge out of b may be taken by only some of the lanes in its loop.
func (d *divergence) splits(b *ssa.Block) bool { return d.partial[b] || d.forks(b) }

// onSpine reports whether every lane that completes an iteration of b's loop runs b. No block of
// a task dominates the latch, so there the twins tell.
func (d *divergence) onSpine(b *ssa.Block) bool {
	l := d.loopOf(b)
	return d.tree.Dominates(b, l.Latch()) || l == d.root.Loop && d.twin[b] != nil && d.onSpine(d.twin[b])
}

func (d *divergence) mayBePartial(b *ssa.Block) bool {
	switch {
	case d.onSpine(b):
		return d.divergent[d.loopOf(b)]
	case d.twin[b] != nil:
		return d.partial[d.twin[b]]
	}
	return slices.ContainsFunc(b.Preds(), func(pred *ssa.Block) bool {
		if inner := d.loopOf(pred); inner != d.loopOf(b) {
			return d.divergent[inner] || d.partial[inner.Preheader()]
		}
		return d.splits(pred)
	})
}

// masked reports whether b may run with some lanes idle.
func (d *divergence) masked(b *ssa.Block) bool {
	l := d.loopOf(b)
	return d.partial[b] || l != d.root.Loop && d.masked(l.Preheader())
}

// reunites reports whether lanes may come to b by different ways.
func (d *divergence) reunites(b *ssa.Block) bool {
	top := d.tree.Idom(b)
	beyond := func(at *ssa.Block) bool { return at == top || !d.root.Contains(at) }
	return slices.ContainsFunc(flood.Until((*ssa.Block).Preds, beyond, b.Preds()...), func(at *ssa.Block) bool {
		return d.root.Contains(at) && (d.forks(at) || d.leavesDivergent(at, b))
	})
}

// findTwin returns the nearest dominator in b's own loop, if all ways from it lead to b.
func (d *divergence) findTwin(b *ssa.Block) *ssa.Block {
	l := d.loopOf(b)
	if b == l.Header {
		return nil
	}
	top := d.tree.Idom(b)
	for d.loopOf(top) != l {
		top = d.tree.Idom(top)
	}
	strays := func(at *ssa.Block) bool { return at == l.Header || !l.Contains(at) }
	if slices.ContainsFunc(flood.Until(d.succs, func(at *ssa.Block) bool { return at == b || strays(at) }, d.succs(top)...), strays) {
		return nil
	}
	return top
}
