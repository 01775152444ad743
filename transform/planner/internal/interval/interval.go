// Package interval runs a recurrence over intervals as products, in tiles.
//
// A cell (i, j) of a table follows from the cells of the intervals inside it, and above all from a fold over the ways to
// split it, as in the order of a chain of matrices, optimal search trees, parsing and the folding of RNA. Most splits of
// neighbouring cells read cells that were done long before. Those are a product, which runs in vectors. The rest of each
// cell runs as it was written, and the tiles of a diagonal run in parallel.
//
//	for (i = n - 1; i >= 0; i--)                    for (each diagonal) cilk_for (each tile in it)
//	  for (j = i + 1; j < n; j++)             →       for (each strip J of columns, each row i from the bottom) {
//	    for (k = i; k < j; k++)                         for (k left of J) part[J] = min(part[J], t[i][k] + t[k+1][J]);
//	      t[i][j] = min(t[i][j],                        for (j in J) the last few k, and t[i][j] = min(t[i][j], part[j]);
//	                    t[i][k] + t[k+1][j]);         }
//
// The terms of a cell keep their order, and are only regrouped. Nothing depends on how the loops or the table are laid out:
// i, j and k are found from the counts of the loops.
package interval

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

// Anywhere is the candidate, for a nest that has no loop around it to give way to.
var Anywhere = &planning.Candidate{Takes: takes, Propose: propose, Quick: true}

// ForCPU gives way to a loop that will get threads, and whose tasks can then take Anywhere. Those of an affine nest cannot.
var ForCPU = recur.Yielding(Anywhere, func(f *planning.Facts, around *loops.Loop) bool {
	_, err := f.Affine(around)
	return err != nil
})

const (
	// leastCycles is what the cost model gives a table of some 40 rows.
	leastCycles = 100_000
	// gain is about what the product gets on one thread, times that of some threads.
	gain = 60
)

var (
	errNoIntervals = errors.New("it is no recurrence over intervals")
	errNoProduct   = errors.New("its splits are no product")
)

type plan struct {
	*recur.Nest
	triangle
	// rows and cells are the two outer loops, and splits is the fold.
	rows, cells, splits *loops.Loop
	reads               map[*depend.Access]read
	// The product leaves out the first low splits of each cell, and the last high.
	low, high int64

	formulas *recur.Formulas
	fold
	// columns are the loads and indices of the term that change with j.
	columns []*recur.Node
}

func takes(f *planning.Facts, l *loops.Loop) bool {
	return f.Machine.VectorBytes > 0 && !f.Func.Attrs.Has("noimplicitfloat") && len(l.Children) == 1 && len(l.Children[0].Children) > 0
}

func propose(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	nest, err := recur.Open(f, l)
	if err != nil {
		return nil, err
	}
	p := &plan{Nest: nest, rows: l, cells: l.Children[0]}
	if len(p.Variables(p.rows))+len(p.Variables(p.cells)) > 0 || !p.rowsAreStraight() || !slices.ContainsFunc(p.cells.Children, p.splitsBy) {
		return nil, errNoIntervals
	}
	if !p.findProduct() {
		return nil, errNoProduct
	}
	if err := finding.All(planning.Regrouped(l), p.Separate(p.Arrays)); err != nil {
		return nil, err
	}
	if recur.HasFloats(recur.Parts(p.term, p.guard)) {
		p.Checks.Others = append(p.Checks.Others, depend.UsualEnvironment{})
	}
	version := p.Version(leastCycles)
	if p.TooShort(version, leastCycles) {
		return nil, errNoProduct
	}
	t := &tiling{plan: p}
	version.Require, version.Code = t.require, t.write
	return &planning.Plan{Version: version, Gain: gain, Parallel: true, Verdict: func(*loops.Loop) *finding.Finding {
		return finding.Of(finding.Loop, finding.Parallel, "recurrence over intervals run as products in vectors, tiled, run in parallel").
			ForNest().If(append([]string{"it has enough work"}, p.Conditions()...)...)
	}}, nil
}

// rowsAreStraight reports whether the outer loop has no branch of its own, and accesses nothing after its cells.
func (p *plan) rowsAreStraight() bool {
	for _, b := range p.rows.Blocks {
		accesses := seq.Any(b.Instrs(), (*ssa.Instr).IsPlainAccess)
		if !p.cells.Contains(b) && (b != p.rows.Header && len(b.Succs()) != 1 || accesses && !p.Scope.Dominates(b, p.cells.Header)) {
			return false
		}
	}
	return true
}

// splitsBy looks for coordinates in which a loop goes over the splits of an interval.
func (p *plan) splitsBy(l *loops.Loop) bool {
	p.splits = l
	return len(l.Children) == 0 && slices.ContainsFunc(p.triangles(), func(t triangle) bool {
		p.triangle = t
		return p.findReads()
	}) && p.Assume(p.closed...) && !slices.ContainsFunc(p.Arrays, func(a *depend.Array) bool { return a.Written() && !p.cellsDiffer(a) })
}

// startOfRow copies what the outer loop does before its cells, with or without the stores.
func (p *plan) startOfRow(e *emit.Emitter, iteration ssa.Value, stores bool) *ssa.Cloner {
	c, state := ssa.NewCloner(), p.State(e, p.rows, iteration, nil)
	e.UseEarly(c)
	for i, phi := range slices.Collect(p.rows.Header.Phis()) {
		c.Values[phi] = state[i]
	}
	for in := range p.rows.Instrs() {
		switch {
		case in.Block() == p.cells.Header:
			return c
		case in.Op == ssa.OpPhi && in.Block() != p.rows.Header:
			c.Values[in] = c.Value(in.Arg(0))
		case c.Values[in] == nil && !in.Op.IsTerminator() && (stores || !recur.IsStore(in)):
			e.Insert(c.CloneInstr(in, e.Func()))
		}
	}
	return c
}
