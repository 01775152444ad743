package depend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Checks are what must be tested before a scope for the results of a Prover to hold.
type Checks struct {
	Clauses []Clause
	// Others are only safe to test once the clauses hold. The cheapest come first.
	Others []Check

	pairs       map[string][2]*Access // for each clause that tells two arrays apart, an access to each
	avoidsExits bool                  // some of the clauses rule out early exits
}

// SizesFit is what most clauses say.
const SizesFit = "its sizes are such that no subscripts overflow or collide"

const staysToTheEnd = "a test before it shows that it will not be left early"

// Apart returns what puts a clause in words, if it tells two arrays apart, and else nil.
func (c *Checks) Apart(clause Clause) func() string {
	pair, ok := c.pairs[fmt.Sprint(clause)]
	if !ok {
		return nil
	}
	return func() string {
		if name, other := pair[0].Name(), pair[1].Name(); name != other {
			return name + " does not overlap " + other
		}
		return "its arrays do not overlap"
	}
}

// OtherClauses puts all the rest in words.
func (c *Checks) OtherClauses() string {
	if c.avoidsExits {
		return staysToTheEnd + ", and " + SizesFit
	}
	return SizesFit
}

// A Check is a run-time test that is more than a Clause.
type Check interface {
	// Condition says in words what is tested.
	Condition() string
	// Require writes the test.
	Require(Guard)
}

// A Guard writes tests before a scope. Where one fails, the scope runs as it was written.
type Guard interface {
	// Require tests a condition.
	Require(ssa.Value)
	// Afford tests that the scope has work enough to pay for so many steps of a check.
	Afford(steps ssa.Value)
	// Exact computes an invariant polynomial, and tests that it does not overflow.
	Exact(scev.Poly) ssa.Value
	// Invariant computes a value that does not change in the scope.
	Invariant(ssa.Value) ssa.Value
	// Address computes the address that lies some bytes after an invariant base.
	Address(base *scev.Atom, offset scev.Poly) ssa.Value
	// Inspect runs an inspector, and tests what it finds.
	Inspect(*Inspection)
	// Scan runs a scan, and tests what it finds.
	Scan(*Scan)
	// Ask calls a function of the runtime, with the address of an array of words and then the other
	// arguments, and tests that the answer is not 0. If there are no words, there is no array.
	Ask(name string, words []ssa.Value, args ...ssa.Value)
}

// A Clause holds if, in one of its alternatives, no polynomial is negative.
type Clause [][]scev.Poly

// A Range is the offsets from Lo up to, and not including, Hi.
type Range struct{ Lo, Hi scev.Poly }

// A Prover answers questions about one scope, and collects the checks that its answers rest on.
type Prover struct {
	Scope  *scev.Scope
	Checks Checks
	// TestsTables lets a check ask the system whether a table of rows can be read. That suits a nest with much work for each row.
	TestsTables bool

	toldApart [][2]*Access // for each clause that compares the ranges of two arrays, an access to each

	inspection *Inspection  // that hazards may be left to, or nil
	excused    *doubt       // whose accesses are taken never to conflict, or nil
	setAside   []*ssa.Instr // the loads that Diagnose takes to keep their values
	passedOver *[]error     // if set, it takes the reasons of the hazards, and the analysis goes on

	moreTerms int // that the checks may have, beyond maxCheckTerms
	weighed   int // conditions so far
	assumed   []scev.Need
	clauses   map[string]bool
	bounds    map[boundKey]*scev.Bound
}

type boundKey struct {
	poly string
	at   *ssa.Block
}

// NewProver returns a prover for a scope that has not been asked anything yet.
func NewProver(s *scev.Scope) *Prover {
	p := &Prover{Scope: s, Checks: Checks{pairs: map[string][2]*Access{}}, clauses: map[string]bool{}, bounds: map[boundKey]*scev.Bound{}}
	p.demand(s.ValidateCounts())
	return p
}

// Assume makes sure of needs, unless they cannot be tested or are unlikely to hold.
func (p *Prover) Assume(needs ...scev.Need) bool {
	conditions, ok := p.Scope.Require(needs)
	if ok = ok && p.Scope.Likely(conditions...); ok {
		p.demand(conditions)
		p.assumed = append(p.assumed, needs...)
	}
	return ok
}

// Assumed reports whether the checks already make sure of needs.
func (p *Prover) Assumed(needs ...scev.Need) bool {
	return !slices.ContainsFunc(needs, func(need scev.Need) bool { return !slices.ContainsFunc(p.assumed, need.Equal) })
}

func (p *Prover) demand(conditions []scev.Poly) {
	for _, c := range conditions {
		p.add(Clause{{c}})
	}
}

// choose makes sure of a clause, less its unlikely alternatives, and reports whether any were left. The rare
// ones are then kept beside those.
func (p *Prover) choose(c Clause, rare ...[]scev.Poly) bool {
	for _, all := range c {
		p.weighed += len(all)
	}
	c = slices.DeleteFunc(c, func(all []scev.Poly) bool { return !p.Scope.Likely(all...) })
	if len(c) > 0 {
		p.add(append(c, rare...))
	}
	return len(c) > 0
}

// exhausted reports whether comparing accesses has taken all the time that one scope may.
func (p *Prover) exhausted() bool {
	const budget = 400_000
	return p.weighed > budget
}

func (p *Prover) add(c Clause) {
	var open Clause
	for _, all := range c {
		left := slices.DeleteFunc(seq.Union(all), scev.Poly.NonNegative)
		if len(left) == 0 {
			return
		}
		open = append(open, left)
	}
	if key := fmt.Sprint(open); !p.clauses[key] {
		p.clauses[key], p.Checks.Clauses = true, append(p.Checks.Clauses, open)
	}
}

// mark returns a state to which rewind can drop the clauses of an argument that came to nothing.
func (p *Prover) mark() mark { return mark{len(p.Checks.Clauses), len(p.assumed)} }

type mark struct{ clauses, assumed int }

func (p *Prover) rewind(to mark) {
	for _, c := range p.Checks.Clauses[to.clauses:] {
		delete(p.clauses, fmt.Sprint(c))
	}
	p.Checks.Clauses, p.assumed = p.Checks.Clauses[:to.clauses], p.assumed[:to.assumed]
}

// Conditions says in words what the checks test.
func (p *Prover) Conditions() []string {
	var list, written []string
	others := map[string][]string{}
	for _, pair := range p.toldApart {
		name, other := pair[0].Name(), pair[1].Name()
		if other == name { // the source has no names that tell them apart
			written, list = nil, []string{"its arrays do not overlap"}
			break
		}
		if others[name] == nil {
			written = append(written, name)
		}
		if !slices.Contains(others[name], other) && !slices.Contains(others[other], name) {
			others[name] = append(others[name], other)
		}
	}
	for _, name := range written {
		if len(others[name]) > 0 {
			list = append(list, name+" does not overlap "+strings.Join(others[name], " or "))
		}
	}
	for _, check := range p.Checks.Others {
		list = append(list, check.Condition())
	}
	if p.Checks.avoidsExits {
		list = append(list, staysToTheEnd)
	}
	if len(p.Checks.Clauses) > len(p.toldApart) {
		list = append(list, SizesFit)
	}
	return slices.Compact(list)
}
