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

func (p *plan) version() emit.Version {
	g := &generator{plan: p, values: bindings{}, places: map[*scop.Variable]ssa.Value{}, packers: map[*scop.Statement]*packer{}}
	v := emit.Version{Nests: p.Nests, Scope: p.Scope, Work: p.work, Checks: &p.Checks, GPU: p.gpu, Require: g.requireSizes, Code: g.rewrite}
	switch {
	case p.gpu:
		v.Least, v.Marks = emit.AtLeast(cost.Parallel), []emit.Mark{emit.Offered}
		return v
	case !p.always && p.mayBeThin():
		v.Copy = true // the original stays open for such inputs, and the tests that it gets must not add up where it is tiny
	default:
		v.Marks = []emit.Mark{emit.Settled}
	}
	v.Least = func(e *emit.Emitter) ssa.Value {
		starts := emit.I64(1)
		around, together := p.launches(p.heavy()[0])
		for _, w := range around {
			starts = e.Mul(starts, e.Max(e.Poly(w.Trips), emit.I64(1)))
		}
		if len(around) > 0 {
			starts = e.Max(e.FloorDiv(starts, emit.I64(together)), emit.I64(1))
		}
		return e.Mul(starts, emit.I64(cost.Parallel))
	}
	v.Pays = func(e *emit.Emitter) {
		for _, length := range p.vectorLengths() {
			e.RequireAll(length.Plus(-shortLoop))
		}
	}
	return v
}

func (g *generator) rewrite(*emit.Emitter) {
	scratch := g.placeVariables()
	g.declareScopes()
	for _, s := range g.sections {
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
