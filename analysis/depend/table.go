package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
)

// readableTable is the check that the pointers of a table can be read, though the original may not read them all. It takes
// a system call for each page.
type readableTable struct {
	base *scev.Atom
	Range
}

func (readableTable) Condition() string { return "its table of rows can be read" }

func (t readableTable) Require(g Guard) {
	const steps = 250 // of two such calls
	g.Afford(g.Exact(scev.Const(steps)))
	g.Ask("weft_rt_readable_range", nil, g.Address(t.base, t.Lo), g.Exact(t.Hi.Sub(t.Lo)))
}

// testTable makes sure of that, before any check of rows, if the client allows it.
func (p *Prover) testTable(base *scev.Atom, table Range) bool {
	if p.TestsTables {
		p.Checks.Others = slices.Insert(p.Checks.Others, 0, Check(readableTable{base, table}))
	}
	return p.TestsTables
}
