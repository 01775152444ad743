package polyhedral

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A generator emits the new code of a plan.
type generator struct {
	*plan
	e      *emit.Emitter
	values bindings // of the parameters and of the iterators of the loops around
	places map[*scop.Variable]ssa.Value
	// aliasing holds the alias scopes of the accesses to each array, and last those to variables.
	aliasing []ssa.Attachments
	packers  map[*scop.Statement]*packer
	panels   ssa.Value // the memory that they share
	// rowOffsets holds where in that the rows of each expanded array start.
	rowOffsets map[int]ssa.Value
	alone      ssa.Value // if set, whether the wavefronts are too small for threads
	group      *ssa.Node // the access group of the vector loop around, if there is one
}

func (p *plan) version() emit.Version {
	g := &generator{plan: p, values: bindings{}, places: map[*scop.Variable]ssa.Value{}, packers: map[*scop.Statement]*packer{}}
	v := emit.Version{Nests: p.Nests, Scope: p.Scope, Work: p.work, Checks: &p.Checks, GPU: p.gpu, Require: g.requireSizes, Code: g.rewrite}
	// What a wavefront gains depends on how far apart the cores are, which the cost model does not know.
	for _, path := range p.paths {
		v.Unsure = v.Unsure || slices.ContainsFunc(path, func(l *loop) bool { return l.wavefront })
	}
	switch {
	case p.gpu:
		v.Least, v.Marks = emit.AtLeast(cost.Parallel), []emit.Mark{emit.Offered}
		return v
	case !p.always && len(p.Nests) == 1 && (p.mayBeThin() || p.isLarge() && p.slabs == nil || len(p.scratchRows) > 0):
		v.Original = emit.Reopened // the original stays open for such inputs, and the tests that it gets must not add up where it is tiny
	default:
		v.Marks = []emit.Mark{emit.Settled}
	}
	if v.Least = p.leastForThreads; p.gainsAlone() {
		v.Least = emit.AtLeast(cost.Parallel)
	}
	v.Pays = func(e *emit.Emitter) {
		for _, length := range p.vectorLengths() {
			if _, unrolled := length.Const(); !unrolled {
				e.RequireAll(length.Plus(-shortLoop))
			}
		}
		if p.gainsAlone() {
			g.weighThreads(e)
		}
	}
	return v
}

// leastForThreads computes the cycles that a nest must take to pay for each start of its parallel loops.
func (p *plan) leastForThreads(e *emit.Emitter) ssa.Value {
	starts := emit.I64(1 + int64(len(p.products))) // a product starts threads to pack its operands, too
	around, together := p.launches(p.heavy()[0])
	for _, w := range around {
		starts = e.Mul(starts, e.Max(e.Poly(w.Trips), emit.I64(1)))
	}
	if len(around) > 0 {
		starts = e.Max(e.FloorDiv(starts, emit.I64(together)), emit.I64(1))
	}
	return e.Mul(starts, emit.I64(cost.Parallel))
}

// weighThreads has a nest that is too small for threads run on one, if its rows are long enough to gain from vectors.
func (g *generator) weighThreads(e *emit.Emitter) {
	const shortRow = 48
	ticks := emit.I64(0)
	for _, w := range g.work {
		ticks = e.Add(ticks, e.Work(w, cost.LikelyTicks))
	}
	g.alone = e.Compare(ssa.SLT, ticks, e.Mul(g.leastForThreads(e), emit.I64(cost.Tick)))
	st := g.heavy()[0]
	long := e.Compare(ssa.SGE, e.Poly(g.workOf(st, len(st.Loops)-1).Trips), emit.I64(shortRow))
	e.Require(e.Select(g.alone, long, ssa.True))
}

func (g *generator) rewrite(*emit.Emitter) {
	var rows, all ssa.Value
	if len(g.slabs) > 0 {
		rows, all = g.sizeSlabs()
	}
	scratch := g.placeVariables(rows)
	g.aliasing = g.e.AliasScopes(len(g.Arrays) + 1)
	g.eachSlab(0, rows, all, func() {
		for _, s := range g.sections {
			switch {
			case s.frame != nil:
				g.inFrame(s)
			case s.row != nil:
				g.inBlocks(s)
			case len(s.products) > 0:
				k := g.packers[s.products[0].Statement]
				k.emit(k.whole)
			default:
				g.node(s.code)
			}
		}
	})
	results := g.instance(g.LiveOut, nil)
	if scratch != nil {
		g.e.Release(scratch)
	}
	g.e.Join(g.Results, results.Value)
}

// requireSizes keeps isl's expressions from overflowing, and products from being empty or thin.
func (g *generator) requireSizes(e *emit.Emitter) {
	g.e = e
	var limits []scev.Poly
	for i, p := range g.Params {
		g.values[fmt.Sprint("p", i)] = e.Exact(p)
		limits = append(limits, p.Plus(scop.MaxParam), p.Neg().Plus(scop.MaxParam))
	}
	e.RequireAll(limits...)
	for _, st := range g.Statements {
		if p := g.products[st]; p != nil {
			g.packers[st] = g.guardProduct(p, g.always)
		}
	}
}

// placeVariables puts single variables on the stack, and the rest after the panels of the products in
// scratch memory, which it returns.
func (g *generator) placeVariables(slabRows ssa.Value) ssa.Value {
	e, total := g.e, emit.I64(0)
	offsets := map[*scop.Variable]ssa.Value{}
	// A variable along one loop is in proportion to the arrays that the loop walks.
	const mostBytes = 1 << 30
	total, planes := g.placeScratchRows(total)
	for _, v := range g.Variables {
		if g.gpu && total != emit.I64(0) {
			total = e.Binary(ssa.OpAnd, 0, e.Add(total, emit.I64(emit.ScratchAlign-1)), emit.I64(-emit.ScratchAlign))
		}
		switch offsets[v] = total; {
		case len(v.Loops) == 0:
			g.places[v] = e.Local(v.Type)
		case g.isCut(v):
			total = e.Add(total, e.Mul(slabRows, e.Exact(g.bytesOf(v, v.Extents[1:]))))
		case len(v.Loops) > 1 && !g.gpu:
			planes = planes.Add(g.bytesOf(v, v.Extents))
			fallthrough
		default:
			e.RequireAll(g.bytesOf(v, v.Extents).Neg().Plus(mostBytes))
			total = e.Add(total, e.Exact(g.bytesOf(v, v.Extents)))
		}
	}
	if total == emit.I64(0) && len(g.packers) == 0 {
		return nil
	}
	e.RequireAll(planes.Neg().Plus(cost.Scratch))
	panelBytes := emit.I64(0)
	for _, st := range g.Statements {
		if k := g.packers[st]; k != nil {
			panelBytes = e.Max(panelBytes, k.layOut(func(int, ssa.Value) {}))
		}
	}
	memory := e.Scratch(e.Add(panelBytes, total))
	g.panels = memory
	for _, v := range g.Variables {
		if len(v.Loops) > 0 {
			g.places[v] = e.Offset(memory, e.Add(panelBytes, offsets[v]))
		}
	}
	return memory
}
