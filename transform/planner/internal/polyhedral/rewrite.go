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
	group    *ssa.Node // the access group of the vector loop around, if there is one
}

// rewrite returns the block through which a failed check goes to the original.
func (p *plan) rewrite(always bool) *ssa.Block {
	exit := p.Exit()
	// Where a product is thin, the original should at least run in parallel.
	reopened := !always && p.mayBeThin()
	for _, l := range p.Nests {
		if p.gpu {
			emit.Offer(l)
		} else if !reopened {
			emit.Settle(l)
		}
	}
	g := &generator{plan: p, values: bindings{}, places: map[*scop.Variable]ssa.Value{}, packers: map[*scop.Statement]*packer{}}
	g.e = emit.Before(p.Nests[0].Preheader().Terminator(), p.Scope, p.Nests[0].Loc())
	var work ssa.Value
	requireEnough := func() {
		if !always {
			work = g.requireEnough()
		}
	}
	if reopened && !p.standIn { // the tests that the nest will get must not add up where it is tiny
		exit = g.e.ForkFromCopy(p.Nests[0], exit, requireEnough)
	} else {
		g.e.Fork()
		requireEnough()
	}
	g.guard(work)
	scratch := g.placeVariables()
	g.declareScopes()
	for _, s := range p.sections {
		switch {
		case s.row != nil:
			g.inBlocks(s)
		case len(s.products) > 0:
			k := g.packers[s.products[0].Statement]
			k.emit(k.whole)
		default:
			g.node(s.code)
		}
	}
	results := g.instance(p.LiveOut, nil)
	if scratch != nil {
		g.e.Release(scratch)
	}

	g.e.Join(exit, p.Results, results.Value)
	return g.e.Fallback
}

// guard takes the work, or nil if the new code is to run whether or not it pays.
func (g *generator) guard(work ssa.Value) {
	e := g.e
	e.Check(g.Checks, work)
	var limits []scev.Poly
	for i, p := range g.Params {
		g.values[fmt.Sprint("p", i)] = e.Exact(p)
		limits = append(limits, p.Plus(scop.MaxParam), p.Neg().Plus(scop.MaxParam))
	}
	e.RequireAll(limits...)
	for _, st := range g.Statements {
		if p := g.products[st]; p != nil {
			g.packers[st] = g.guardProduct(p, work == nil)
		}
	}
	if g.gpu {
		e.RequireGPU()
	}
	e.Open()
}

// requireEnough returns an estimate of the work.
func (g *generator) requireEnough() ssa.Value {
	work := emit.I64(0)
	for _, w := range g.work {
		work = g.e.Add(work, g.e.Work(w))
	}
	if g.gpu {
		g.e.RequireWorthAsking(work)
		return work
	}
	g.e.RequireWork(work, g.e.Mul(g.launches(), emit.I64(cost.Parallel)))
	for _, length := range g.vectorLengths() {
		g.e.RequireAll(length.Plus(-shortLoop))
	}
	return work
}

// launches estimates how often the parallel loop around the bulk of the work starts, at least 1.
func (g *generator) launches() ssa.Value {
	st, product := g.heavy()[0], emit.I64(1)
	if len(st.Loops) == 0 || g.products[st] != nil {
		return product
	}
	w := g.work[slices.Index(g.Nests, st.Loops[0])]
	around := slices.IndexFunc(g.paths[st], isParallel)
	together := int64(1) // iterations of the last loop around that share a launch
	if path := g.paths[st]; around >= 0 && path[around].wavefront {
		if !path[len(path)-1].vector { // scalar code takes several times as long for its work
			together = path[around].tile / 4
		}
		around++
	}
	for depth := range min(around, len(st.Loops)-1) {
		product = g.e.Mul(product, g.e.Max(g.e.Poly(w.Trips), emit.I64(1)))
		w = w.Inner[slices.Index(st.Loops[depth].Children, st.Loops[depth+1])]
	}
	return g.e.Max(g.e.FloorDiv(product, emit.I64(max(together, 1))), emit.I64(1))
}

// placeVariables puts single variables on the stack, and the rest after the panels of the products in
// scratch memory, which it returns.
func (g *generator) placeVariables() ssa.Value {
	const maxBytes = 1 << 30
	e := g.e
	var total scev.Poly
	offsets := map[*scop.Variable]scev.Poly{}
	for _, v := range g.Variables {
		if len(v.Loops) == 0 {
			g.places[v] = e.Local(v.Type)
			continue
		}
		bytes := scev.Const(e.Func().Module().Layout.Size(v.Type))
		for _, extent := range v.Extents {
			bytes = bytes.Mul(extent)
		}
		offsets[v], total = total, total.Add(bytes)
	}
	if len(offsets)+len(g.packers) == 0 {
		return nil
	}
	e.RequireAll(total.Neg().Plus(maxBytes))
	panelBytes := emit.I64(0)
	for _, st := range g.Statements {
		if k := g.packers[st]; k != nil {
			panelBytes = e.Max(panelBytes, k.layOut(func(int, ssa.Value) {}))
		}
	}
	memory := e.Scratch(e.Add(panelBytes, e.Exact(total)))
	g.panels = memory
	for _, v := range g.Variables {
		if len(v.Loops) > 0 {
			g.places[v] = e.Offset(memory, e.Add(panelBytes, e.Poly(offsets[v])))
		}
	}
	return memory
}

// declareScopes tells LLVM what the checks have shown: different arrays do not overlap.
func (g *generator) declareScopes() {
	domain := ssa.SelfTuple()
	scopes := make([]ssa.Metadata, len(g.Arrays)+1)
	for i := range scopes {
		scopes[i] = ssa.SelfTuple(domain)
		g.e.CallNamed("llvm.experimental.noalias.scope.decl", ssa.Void, nil, ssa.MetadataArg{Metadata: ssa.Tuple(scopes[i])})
	}
	for i, own := range scopes {
		others := ssa.Tuple(slices.Delete(slices.Clone(scopes), i, i+1)...)
		g.aliasing = append(g.aliasing, ssa.Attachments{{Kind: "alias.scope", Node: ssa.Tuple(own)}, {Kind: "noalias", Node: others}})
	}
}
