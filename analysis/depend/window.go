package depend

// A gather, or a binary search, would spend as long on its hull as on its work. But where the range that the loop writes is
// known beforehand, the gather need only stay on one side of it. That takes an addition and an or for each element:
//
//	for (k...) s += x[col[k]];    →    for (k...) s += x[col[k]], seen |= &x[col[k]] - start;
//	                                   if (seen >= 1 << WindowBits) give up;

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// WindowBits gives the width of a window, which is more than that of any address space.
const WindowBits = 60

// mostWindows keeps them all in registers.
const mostWindows = 3

// A Window is the addresses on that side of a written range where some reads are expected.
type Window struct {
	Reads []*Access // of one size
	// Origin is the invariant pointer that they start from. It only picks the side.
	Origin *scev.Atom
	// Written counts from Base.
	Base    *scev.Atom
	Written Range
}

// window puts a read in one for an array, if that is possible and better than a hull.
func (a *Ahead) window(read *Access, writes []*Access, stable func(*ssa.Instr) bool) bool {
	unbounded := func(w *Access) bool { return w.Anywhere || !w.affine() }
	origin := a.originOf(read)
	if _, fixed := read.Size.Const(); !fixed || read.Anywhere || read.Instr.Op != ssa.OpLoad || origin == nil ||
		a.Scope.IsEarly(read.Instr) || read.affine() && len(a.Scope.LoopsAround(read.Instr.Block())) == 1 || slices.ContainsFunc(writes, unbounded) {
		return false
	}
	before := a.mark()
	_, walks := a.lifted(read, stable)
	a.rewind(before)
	written, bounded := a.extent(writes)
	same := seq.Find(slices.Values(a.Windows), func(w *Window) bool {
		return w.Base == writes[0].Base && w.Origin == origin && w.Reads[0].Size.Equal(read.Size) &&
			w.Written.Lo.Equal(written.Lo) && w.Written.Hi.Equal(written.Hi)
	})
	switch {
	case walks || !bounded || same == nil && len(a.Windows) == mostWindows:
		a.rewind(before)
		return false
	case same == nil:
		a.Windows = append(a.Windows, &Window{[]*Access{read}, origin, writes[0].Base, written})
	default:
		same.Reads = append(same.Reads, read)
	}
	return true
}

// originOf returns the one invariant pointer that a read's address is stepped from, or nil.
func (a *Ahead) originOf(read *Access) (origin *scev.Atom) {
	if read.Base.Invariant() {
		return read.Base
	}
	steps := func(v ssa.Value) []ssa.Value {
		switch in := ssa.Match(v, ssa.OpPhi, ssa.OpSelect, ssa.OpGEP); {
		case in == nil || !a.Defines(in):
			return nil
		case in.Op == ssa.OpSelect:
			return in.Args()[1:]
		case in.Op == ssa.OpGEP:
			return in.Args()[:1]
		default:
			return in.Args()
		}
	}
	for _, v := range flood.From(steps, read.Location.Ptr) {
		if steps(v) != nil {
			continue
		}
		base := a.Scope.Signed(v, read.Instr.Block()).Base
		if base == nil || !base.Invariant() || origin != nil && origin != base {
			return nil
		}
		origin = base
	}
	return origin
}
