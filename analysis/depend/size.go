package depend

import (
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/scev"
)

// maxCheckTerms bounds the code of one scope's checks. Each term takes a few instructions, and LLVM's time
// grows faster than their number.
const maxCheckTerms = 1000

// spanTerms is what an entry in a table of Spans counts for.
const spanTerms = 10

var errTooManyChecks = finding.New("it would take too many run-time checks to rule out its dependences").
	Advise("divide it into smaller loops, or simplify its subscripts")

// terms counts those of the clauses' polynomials, and of the minima, maxima and quotients in them, each of
// which is computed once.
func (c *Checks) terms() (count int) {
	seen := map[string]bool{}
	atoms := map[*scev.Atom]bool{}
	var add func(scev.Poly)
	add = func(poly scev.Poly) {
		key := poly.String()
		if seen[key] {
			return
		}
		seen[key] = true
		for _, t := range poly.Terms() {
			count++
			for _, a := range t.Atoms {
				if !atoms[a] {
					atoms[a] = true
					add(a.X)
					add(a.Y)
				}
			}
		}
	}
	for _, clause := range c.Clauses {
		for _, alternative := range clause {
			for _, condition := range alternative {
				add(condition)
			}
		}
	}
	for _, check := range c.Others {
		if spans, ok := check.(*Spans); ok {
			count += len(*spans) * spanTerms
		}
	}
	return count
}
