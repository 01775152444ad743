package polyhedral

// LLVM's time goes with the code that it is given, so that of a plan is counted before any is written.

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/internal/system/isl"
)

// In instructions.
const (
	maxSize     = 6000
	loopSize    = 20 // LLVM makes several loops of one
	productSize = 1000
	// maxUnrolled bounds the statements that LLVM may unroll as well as vectorise, which makes some six copies of each.
	maxUnrolled = 64
)

var errTooLarge = errors.New("its new order would take too much code")

// fit gives up unroll-and-jam if the code is too large with it, and fails if it still is.
func (p *plan) fit() error {
	if p.size() > maxSize {
		for _, path := range p.paths {
			for _, l := range path {
				l.jam = 0
			}
		}
	}
	if p.size() > maxSize {
		return errTooLarge
	}
	return nil
}

// mayUnroll reports whether a node has one of the statements that do nearly all the work, and those are small.
func (g *generator) mayUnroll(n isl.Node) bool {
	switch n := n.(type) {
	case isl.Block:
		return slices.ContainsFunc(n, g.mayUnroll)
	case *isl.If:
		return g.mayUnroll(n.Then) || g.mayUnroll(n.Else)
	case *isl.For:
		return g.mayUnroll(n.Body)
	case nil:
		return false
	}
	size := 0
	for _, st := range g.heavy() {
		size += st.Size()
	}
	return size <= maxUnrolled && slices.Contains(g.heavy(), g.statementIn(n))
}

func (p *plan) size() int {
	g, size := &generator{plan: p}, 0
	for _, s := range p.sections {
		size += len(s.products)*productSize + g.sizeOf(s.code)
	}
	return size
}

func (g *generator) sizeOf(n isl.Node) (size int) {
	switch n := n.(type) {
	case isl.Block:
		for _, child := range n {
			size += g.sizeOf(child)
		}
	case *isl.If:
		size = operations(n.Cond) + g.sizeOf(n.Then) + g.sizeOf(n.Else)
	case *isl.Call:
		size = operations(n.Args...) + g.statementIn(n).Size()
	case *isl.For:
		if b := g.bandAt(n); b != nil {
			return (1+len(b.stages))*bandSize + 3*g.sizeOf(n.Body)
		}
		if nest := g.jammedNest(n); nest != nil {
			return g.jammedSize(nest)
		}
		size = loopSize + operations(n.Init, n.Cond) + g.sizeOf(n.Body)
		for _, w := range g.stencilsIn(n) {
			size += stencilCopies * w.Size()
		}
	}
	return size
}

// jammedSize counts a copy of the nest for each member of a block, and one for each ragged end.
func (g *generator) jammedSize(nest []*isl.For) int {
	const ends = 2
	members, size := 1, g.sizeOf(nest[len(nest)-1].Body)
	for _, n := range nest {
		members, size = members*max(g.planned(n).jam, 1), size+operations(n.Init, n.Cond)
	}
	return (members+ends)*size + (1+ends)*len(nest)*loopSize
}

func operations(list ...*isl.Expr) (count int) {
	for _, x := range list {
		count += max(len(x.Args)-1, 0) + operations(x.Args...)
	}
	return count
}
