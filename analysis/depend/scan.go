package depend

// Where no formula shows that a check in a loop passes, or how much a temporary takes, a scan finds out: a copy of
// the loop with nothing left but what leads to those. It loads only what the loop cannot write, if need be
// by the checks before it. It runs in order and stops at the first failure, so it does nothing that the
// original would not.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Scan is the check that none of some exits is taken, and that some temporaries are small.
type Scan struct {
	Cut
	Exits []loops.Edge
	Sizes []*Temporary
}

// Condition implements Check.
func (s *Scan) Condition() string {
	if len(s.Sizes) > 0 {
		return "a scan finds how much memory each iteration takes"
	}
	return "a scan finds that none of its checks fails"
}

// Require implements Check.
func (s *Scan) Require(g Guard) { g.Scan(s) }

// Declined is the reason for a caller that does without the check.
func (s *Scan) Declined() error {
	if len(s.Exits) > 0 {
		return leftEarly(s.Exits[0], s.Loop.Scope.Alias)
	}
	return mayThrow(s.Sizes[0].Call)
}

// Fails reports whether all that can follow an exit is the end of the program, or an exception.
func Fails(exit loops.Edge) bool {
	const mostBlocks = 12
	seen := []*ssa.Block{exit.To}
	for i := 0; i < len(seen) && !exit.To.IsPad(); i++ {
		if len(seen) > mostBlocks || seen[i] == exit.From || seen[i].Terminator().Op == ssa.OpRet {
			return false
		}
		for _, next := range normally(seen[i]) {
			seen = seq.Add(seen, next)
		}
	}
	return true
}

// normally lists where a block goes unless it throws.
func normally(b *ssa.Block) []*ssa.Block {
	return seq.Keep(b.Succs(), func(to *ssa.Block) bool { return !to.IsPad() })
}

// scan adds the check, if anything is left to it, and reports whether that can be done.
func (l *Loop) scan(exits []loops.Edge) bool {
	scan := &Scan{Exits: exits, Sizes: seq.Keep(l.Temporaries, func(t *Temporary) bool { return t.Scanned })}
	if len(scan.Exits)+len(scan.Sizes) == 0 {
		return true
	}
	s := l.newSlicer(&scan.Cut)
	// Of all checks, only the inspector comes after the scan.
	s.apart = seq.Keep(l.Arrays, func(array *Array) bool {
		return !array.Written() && (l.inspection == nil || !slices.Contains(l.inspection.Arrays, array))
	})
	for _, exit := range exits {
		s.keep(exit.From.Terminator())
	}
	for _, t := range scan.Sizes {
		s.reach(t.Call.Block())
		s.keep(t.Call.Arg(0))
	}
	for _, t := range scan.Sizes { // its size is tested at the end of its block
		for in := t.Call.Next(); in != nil; in = in.Next() {
			s.ok = s.ok && (!scan.Slice[in] || in.Op != ssa.OpLoad && !in.Op.MayTrap())
		}
	}
	l.Scan, l.Checks.Others = scan, append(l.Checks.Others, scan)
	return s.finish()
}
