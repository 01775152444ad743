package polyhedral

// isl's work is bounded in its own operations, never in seconds, so that builds are reproducible.

import (
	"errors"
	"fmt"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/system/isl"
)

// maxOverruns keeps a function from spending a budget on each part of what was too hard.
const maxOverruns = 3

// budgetFor bounds a step, such as finding the dependences, to a third of a second or so. An operation
// takes from 0.5 to 5 µs, the more the wider the relations are. The budget halves with each overrun, so
// that all the failed attempts at a nest cost less than two.
func budgetFor(s *scop.Scop, overruns int) int {
	const narrow, narrowBudget = 9, 400_000
	width := max(2*s.Depth()+len(s.Params), narrow)
	return narrowBudget * narrow * narrow * narrow / (width * width * width) >> overruns
}

// schedulingBudget allows for the scheduler's operations being pivots, which take time in proportion
// to the size of its linear programs. To find the corners of a piece takes few operations, but time that is
// exponential in its constraints, so there is no budget for a piece with many.
func (p *plan) schedulingBudget(dependences isl.Map) int {
	const ordinarySize, mostConstraints = 500, 20
	pieces, constraints := dependences.Pieces()
	if constraints > mostConstraints {
		return 0
	}
	unknowns := 0
	for _, st := range p.Statements {
		unknowns += 2*len(st.Loops) + len(p.Params) + 1
	}
	return p.budget * ordinarySize / max(unknowns*pieces, ordinarySize)
}

// loopBudget allows for the choice of loops, and their code, taking more operations, but cheaper ones.
func (p *plan) loopBudget() int { return p.budget * 5 / 2 }

var errTooHard = errors.New("finding a new order would take too long")

func (p *plan) tooHard(err error) error {
	if errors.Is(err, isl.ErrBudget) {
		p.facts.Overruns++
		return errTooHard
	}
	if err != nil {
		return fmt.Errorf("no new order was found (%w)", err)
	}
	return nil
}
