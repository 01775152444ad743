package planning

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// OneOf makes one candidate of several quick ones that each know a special kind of loop. It takes only the loops for which one has
// a plan, so the others get no remark, and nobody asks its rivals about them.
func OneOf(kinds ...*Candidate) *Candidate {
	takers := ssa.NewAnalysis(ssa.Instructions, func(*ssa.Func) map[*loops.Loop]int { return map[*loops.Loop]int{} })
	taker := func(f *Facts, l *loops.Loop) int {
		return seq.Memo(takers.Of(f.Func), l, func() int {
			return slices.IndexFunc(kinds, func(kind *Candidate) bool {
				if !kind.Takes(f, l) {
					return false
				}
				_, err := kind.Propose(f, l)
				return err == nil
			})
		})
	}
	return &Candidate{
		Quick:   true,
		Takes:   func(f *Facts, l *loops.Loop) bool { return taker(f, l) >= 0 },
		Propose: func(f *Facts, l *loops.Loop) (*Plan, error) { return kinds[taker(f, l)].Propose(f, l) },
	}
}

// Refining returns a candidate that is like another, but Refines.
func Refining(c *Candidate) *Candidate {
	refining := *c
	refining.Refines = true
	return &refining
}
