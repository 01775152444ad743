package polyhedral

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// bindings gives values to the names in isl's expressions.
type bindings map[string]ssa.Value

func (b bindings) with(name string, v ssa.Value) bindings {
	extended := maps.Clone(b)
	extended[name] = v
	return extended
}

// under runs emit with other bindings.
func (g *generator) under(values bindings, emit func()) {
	outer := g.values
	g.values = values
	emit()
	g.values = outer
}

func (g *generator) node(n isl.Node) {
	switch n := n.(type) {
	case isl.Block:
		for _, child := range n {
			g.node(child)
		}
	case *isl.If:
		g.e.If(g.truth(n.Cond), func() { g.node(n.Then) }, func() { g.node(n.Else) })
	case *isl.Call:
		counters := seq.Map(n.Args, g.number)
		g.instance(g.statementIn(n), counters)
	case *isl.For:
		g.loop(n)
	}
}

// statementIn returns some statement that a node runs.
func (g *generator) statementIn(n isl.Node) *scop.Statement {
	switch n := n.(type) {
	case isl.Block:
		return g.statementIn(n[0])
	case *isl.If:
		return g.statementIn(n.Then)
	case *isl.For:
		return g.statementIn(n.Body)
	}
	return g.Statements[slices.IndexFunc(g.Statements, func(st *scop.Statement) bool { return st.Name == n.(*isl.Call).Statement })]
}

// planned returns the loop of the plan that a loop of isl's scans.
func (g *generator) planned(n *isl.For) *loop {
	if path := g.paths[g.statementIn(n)]; depthOf(n) < len(path) {
		return path[depthOf(n)]
	}
	return &loop{}
}

// depthOf returns the row of the schedule that a loop scans. One that isl has added is beyond them all.
func depthOf(n *isl.For) int {
	depth, _ := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(n.Iterator, frameName), "c"))
	return depth
}

// bounded reports whether a loop's condition is an upper bound on its iterator.
func bounded(n *isl.For) bool {
	return (n.Cond.Op == isl.Le || n.Cond.Op == isl.Lt) && n.Cond.Args[0].Name == n.Iterator
}

// bounds returns the first value of a bounded loop's iterator, and one that it stays below.
func (g *generator) bounds(n *isl.For) (first, end ssa.Value) {
	first, end = g.number(n.Init), g.number(n.Cond.Args[1])
	if n.Cond.Op == isl.Le {
		end = g.e.Binary(ssa.OpAdd, ssa.NSW, end, emit.I64(1))
	}
	return first, end
}

func (g *generator) loop(n *isl.For) {
	e := g.e
	body := func(iterator ssa.Value) { g.under(g.values.with(n.Iterator, iterator), func() { g.node(n.Body) }) }
	switch nest := g.jammedNest(n); {
	case !bounded(n):
		e.While(g.number(n.Init), emit.I64(n.Step), func(iterator ssa.Value) (holds ssa.Value) {
			g.under(g.values.with(n.Iterator, iterator), func() { holds = g.truth(n.Cond) })
			return holds
		}, nil, func(iterator ssa.Value, _ []ssa.Value) []ssa.Value {
			body(iterator)
			return nil
		})
	case g.planned(n).parallel:
		first, end := g.bounds(n)
		count := e.FloorDiv(e.Add(e.Sub(end, first), emit.I64(n.Step-1)), emit.I64(n.Step))
		e.If(e.Compare(ssa.SGT, count, emit.I64(0)), func() {
			g.annotated(n, func(properties []ssa.Metadata) {
				e.Parallel(count, func(index ssa.Value) { body(e.Add(first, e.Mul(index, emit.I64(n.Step)))) }, properties...)
			})
		}, nil)
	case g.gridAt(n) != nil:
		g.sweep(g.gridAt(n))
	case g.bandAt(n) != nil:
		g.inBands(n)
	case nest != nil:
		g.jam(nest)
	case g.stencilsIn(n) != nil:
		g.stencilLoop(n, body)
	default:
		first, end := g.bounds(n)
		g.serial(n, first, end, body)
	}
}

func (g *generator) serial(n *isl.For, first, end ssa.Value, body func(iterator ssa.Value), more ...ssa.Metadata) {
	g.annotated(n, func(properties []ssa.Metadata) { g.e.For(first, end, n.Step, body, append(properties, more...)...) })
}

// annotated emits a loop with the properties that make it a kernel, or let LLVM vectorise it, if it has them.
func (g *generator) annotated(n *isl.For, emitLoop func(properties []ssa.Metadata)) {
	if g.gpu && g.planned(n).parallel {
		emitLoop([]ssa.Metadata{ssa.NewProperty(ssa.GPUKernel)})
		return
	}
	if g.staysScalar(g.planned(n)) {
		emitLoop(plainly()) // LLVM's vectors would do that arithmetic in every lane, which it did not for the original
		return
	}
	var properties []ssa.Metadata
	if !g.gpu && !g.mayUnroll(n) {
		properties = slices.Clip(noUnrolling)
	}
	if !g.planned(n).vector {
		emitLoop(properties)
		return
	}
	g.group = &ssa.Node{Distinct: true}
	emitLoop(append(properties, ssa.Tuple(ssa.MDString("llvm.loop.parallel_accesses"), g.group)))
	g.group = nil
}

func (g *generator) truth(x *isl.Expr) ssa.Value {
	v := g.expr(x)
	if v.Type() != ssa.I1 {
		return g.e.Compare(ssa.NE, v, emit.I64(0))
	}
	return v
}

func (g *generator) number(x *isl.Expr) ssa.Value { return g.e.Resize(g.expr(x), ssa.I64, false) }

var (
	arithmetic = map[isl.Op]ssa.Op{
		isl.Add: ssa.OpAdd, isl.Sub: ssa.OpSub, isl.Mul: ssa.OpMul,
		isl.ExactDiv: ssa.OpSDiv, isl.ZeroRem: ssa.OpSRem,
	}
	relations = map[isl.Op]ssa.Predicate{isl.Eq: ssa.EQ, isl.Le: ssa.SLE, isl.Lt: ssa.SLT, isl.Ge: ssa.SGE, isl.Gt: ssa.SGT}
)

// expr computes in 64 bits, which the bound on the parameters keeps from overflowing. Divisors are
// positive constants, so both sides of a choice can always be computed.
func (g *generator) expr(x *isl.Expr) ssa.Value {
	e := g.e
	switch x.Op {
	case isl.Number:
		return emit.I64(x.Value)
	case isl.Name:
		return g.values[x.Name]
	case isl.Minus:
		return e.Binary(ssa.OpSub, ssa.NSW, emit.I64(0), g.number(x.Args[0]))
	case isl.And, isl.AndThen:
		return e.Binary(ssa.OpAnd, 0, g.truth(x.Args[0]), g.truth(x.Args[1]))
	case isl.Or, isl.OrElse:
		return e.Binary(ssa.OpOr, 0, g.truth(x.Args[0]), g.truth(x.Args[1]))
	case isl.Cond, isl.Select:
		return e.Select(g.truth(x.Args[0]), g.number(x.Args[1]), g.number(x.Args[2]))
	}
	result := g.number(x.Args[0])
	for _, arg := range x.Args[1:] {
		switch y := g.number(arg); x.Op {
		case isl.Min:
			result = e.Min(result, y)
		case isl.Max:
			result = e.Max(result, y)
		case isl.FloorDiv, isl.NonNegDiv: // in the bounds of a loop that has no points, a dividend is negative after all
			result = e.FloorDiv(result, y)
		case isl.NonNegRem:
			result = e.Sub(result, e.Mul(e.FloorDiv(result, y), y))
		case isl.Add, isl.Sub, isl.Mul:
			result = e.Binary(arithmetic[x.Op], ssa.NSW, result, y)
		case isl.Eq, isl.Le, isl.Lt, isl.Ge, isl.Gt:
			result = e.Compare(relations[x.Op], result, y)
		default:
			result = e.Binary(arithmetic[x.Op], 0, result, y)
		}
	}
	return result
}
