// Package heapsra splits heap arrays of structs into one array for each group of fields.
//
// It takes one family at a time: all pointers that may be mixed with those into one allocation
// (family.go). If each has a known place within its element (place.go), the accesses cut the element
// into fields (fields.go), which are grouped by the loops that use them (profit.go). The groups become
// columns of the same allocation (layout.go, heap.go), and each pointer becomes one pointer for each
// column (web.go). Every byte that is read keeps a home of its own, so the rewrite is right for any
// element size that the places agree with: no struct type has to be believed.
//
//	p = malloc(n * sizeof *p);     x = malloc(n * sizeof *p), rest = x + n;
//	for (i...) p[i].x += 1;    →   for (i...) x[i] += 1;
package heapsra

import (
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is heap SRA.
var Pass = transform.Pass{
	Name:    "heap-sra",
	Needs:   transform.Values | transform.RoundingMarks,
	Summary: "split heap arrays of structs into one array for each group of fields",
	Module:  run,
}

func run(c *transform.Context, m *ssa.Module) {
	if m.Layout.IntPtr() != ssa.I64 {
		return
	}
	p := newProgram(m, c.Calls)
	tried := map[*ssa.Instr]bool{}
	for _, site := range p.allocations() {
		if tried[site] {
			continue
		}
		f, e, why := analyse(p, site)
		for _, other := range f.sites {
			tried[other] = true
		}
		var l *layout
		if why == nil {
			l, why = chooseLayout(f, e, c.NoCostModel)
		}
		if why == nil && c.Admit(site.Block().Func(), locationOf(site)) != nil {
			continue
		}
		if why == nil {
			c.Applied(site.Block().Func(), locationOf(site), "%v", f.verdict(finding.Split, " split: ", l))
			for _, symbol := range rewrite(f, l) {
				c.Redefined(symbol)
			}
		} else if f.looksLikeStructs() && !isInContainer(site) {
			why.report(c, f)
		}
	}
}

// analyse finds the family of an allocation and, if it may be split, the shape of its elements.
func analyse(p *program, site *ssa.Instr) (*family, *element, *obstacle) {
	const maxPartners = 8
	f := newFamily(p, site)
	if f.obstacle != nil {
		return f, nil, f.obstacle
	}
	for partners := 0; ; partners++ {
		if why := f.findMoveTest(); why != nil {
			return f, nil, why
		}
		e, why := findElement(f)
		if why == nil || why.partner == nil || pointer.IsNothing(why.partner) || partners == maxPartners {
			return f, e, why
		}
		f.join(why.partner, why.at)
		if f.close(); f.obstacle != nil {
			return f, nil, why
		}
	}
}
