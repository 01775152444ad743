package transform

import (
	"errors"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Site is a place that a pass is about to change.
type Site struct {
	Pass  string
	Step  int // the position of the pass among those that run
	Round int // counts from 1 the runs of a pass that has several, and is else 0
	// Whole says that the site is all of Func, or all of the module if Func is empty.
	Whole     bool
	Func      string // as the IR names it
	File      string // empty without debug information
	Line, Col int    // of a whole function, just the line
}

// Restore stands for a pass in the sites of the last step, which undoes the changes to each function
// that has gained nothing. A function that is not admitted keeps them. See Manager.KeepOnlyGains.
const Restore = "restore"

var (
	errNotAdmitted = errors.New("it was left out on request")
	errCoverage    = errors.New("it is counted for coverage, and the counts would change")
)

// Admit returns a reason if the pass must leave the code at loc alone, as for coverage or in the search
// for a miscompile. A pass asks once it knows that a change is legal and pays. See Manager.Admits.
func (c *Context) Admit(f *ssa.Func, loc *ssa.Node) error {
	if c.coverage {
		return errCoverage
	}
	file, line, col := ssa.Position(loc)
	if c.admits != nil && !c.admits(Site{Func: f.Name, File: file, Line: line, Col: col}) {
		return errNotAdmitted
	}
	return nil
}

// stepOf returns the site that stands for all that passes[i] does.
func stepOf(passes []Pass, i int) Site {
	step, runs := Site{Pass: passes[i].Name, Step: i}, 0
	for j, p := range passes {
		if p.Name == step.Pass {
			runs++
		}
		if j == i {
			step.Round = runs
		}
	}
	if runs == 1 {
		step.Round = 0
	}
	return step
}

// siteFilter returns Admits for sites of the running pass, which it fills in.
func (m *Manager) siteFilter() func(Site) bool {
	if m.Admits == nil {
		return nil
	}
	return func(s Site) bool {
		s.Pass, s.Step, s.Round = m.step.Pass, m.step.Step, m.step.Round
		return m.Admits(s)
	}
}

// admit asks whether the running pass may change f, or anything at all if f is nil.
func (m *Manager) admit(f *ssa.Func) bool {
	if m.Admits == nil {
		return true
	}
	site := Site{Whole: true}
	if f != nil {
		sp := f.Subprogram()
		site.Func, site.File, site.Line = f.Name, sp.Node("file").Text("filename"), sp.Int("line")
	}
	return m.siteFilter()(site)
}

func (m *Manager) restore() {
	if !m.admit(nil) {
		return
	}
	for _, f := range m.module.Funcs() {
		if m.scope.saved[f] != nil && (m.NoCostModel && !hasFoldable(f) || !m.admit(f)) {
			m.scope.keep(f)
		}
	}
	m.scope.restore(m.module)
}

// hasFoldable reports whether even clean-up may change the bits of f, by making it small enough for LLVM to inline.
func hasFoldable(f *ssa.Func) bool {
	return seq.Any(f.Instrs(), (*ssa.Instr).IsFoldable)
}
