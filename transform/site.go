package transform

import (
	"errors"

	"github.com/weft-compiler/weft/ssa"
)

// A Site is a place that a pass is about to change.
type Site struct {
	Pass      string
	Func      string // as the IR names it
	File      string // empty for a whole function, and without debug information
	Line, Col int
}

var errNotAdmitted = errors.New("it was left out on request")

// Admit returns a reason if the pass must leave the code at loc alone, as in the search for a
// miscompile. A pass asks once it knows that a change is legal and pays. See Manager.Admits.
func (c *Context) Admit(f *ssa.Func, loc *ssa.Node) error {
	file, line, col := ssa.Position(loc)
	if c.admits != nil && !c.admits(Site{c.pass, f.Name, file, line, col}) {
		return errNotAdmitted
	}
	return nil
}
