package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
)

// readableTable is the check that a table can be read, though the original may not read all of it. It takes
// a system call for each page.
type readableTable struct {
	base *scev.Atom
	Range
}

func (readableTable) Condition() string { return "all of its table can be read" }

func (t readableTable) Require(g Guard) {
	const steps = 250 // of two such calls
	g.Afford(g.Exact(scev.Const(steps)))
	g.Ask("weft_rt_readable_range", nil, g.Address(t.base, t.Lo), g.Exact(t.Hi.Sub(t.Lo)))
}

// TestReadable makes sure that some bytes after an invariant base can be read, before any other check that calls the runtime.
func (p *Prover) TestReadable(base *scev.Atom, bytes Range) {
	p.Checks.Others = slices.Insert(p.Checks.Others, 0, Check(readableTable{base, bytes}))
}

// testTable does so for a table of rows, if the client allows it.
func (p *Prover) testTable(base *scev.Atom, table Range) bool {
	if p.TestsTables {
		p.TestReadable(base, table)
	}
	return p.TestsTables
}
