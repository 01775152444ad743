package explain

// clang writes the loop of an OpenMP pragma anew, at the pragma's place. This file gives its verdict to the keyword.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
)

// directed completes the verdict on a loop that a pragma stands before.
func (e *explainer) directed(k *keyword, v Verdict) Verdict {
	if raised, ok := e.raisedAt(Position{File: k.File, Line: k.pragma}); ok {
		if k.level > 0 {
			v.Outcome, v.Message = finding.Inside, "loop is collapsed with the parallel loop"+onLines(k.File, raised.Position)
			return v
		}
		raised.Position = v.Position
		return raised
	}
	v.Outcome, v.Message = finding.OpenMP, "loop is left to OpenMP, as its pragma asks"
	if reason := e.regionAround(k.Position); reason != nil && reason.Outcome == finding.OpenMP {
		said := e.say(reason, k.File)
		v.Also, v.Notes, v.Advice = []string{said.Message}, said.Notes, said.Advice
	}
	return v
}

// raisedAt returns the verdict on the parallel loop that has been made of the pragma on some line.
func (e *explainer) raisedAt(line Position) (Verdict, bool) {
	isRaised := func(c *instance) bool { return c.surveyed != nil && c.surveyed.Outcome == finding.Parallel }
	for _, key := range e.keys() {
		if key.kind == finding.Loop && key.File == line.File && key.Line == line.Line && slices.ContainsFunc(e.subjects[key].copies, isRaised) {
			return e.sumUp(key), true
		}
	}
	return Verdict{}, false
}

// regionAround returns what was found of the innermost parallel region that holds a place, or nil.
func (e *explainer) regionAround(p Position) (found *finding.Finding) {
	for _, key := range e.keys() {
		if key.kind != finding.Region || key.File != p.File || key.Line > p.Line {
			continue
		}
		if own := e.subjects[key].copies[0].own(); own.Ends.Line >= p.Line {
			found = own
		}
	}
	return found
}
