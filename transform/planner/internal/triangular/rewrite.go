package triangular

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/recur"
)

// A row is one of those that run together.
type row struct {
	*ssa.Cloner
	number ssa.Value
	// variables are those of its terms.
	variables []ssa.Value
}

// write runs whole groups of rows, and leaves the others to the original.
func (p *plan) write(e *emit.Emitter) {
	end := e.Binary(ssa.OpAnd, 0, e.Max(e.Poly(p.Scope.Count(p.rows).Trips), emit.I64(0)), emit.I64(-together))
	more := func(first ssa.Value) ssa.Value { return e.Compare(ssa.SLT, first, end) }
	carried := seq.Map(p.Variables(p.rows), e.Initial)
	carried = e.While(emit.I64(0), emit.I64(together), more, carried, func(first ssa.Value, carried []ssa.Value) []ssa.Value {
		var rows []*row
		var shared ssa.Value
		for n := range int64(together) {
			rows = append(rows, p.start(e, e.Add(first, emit.I64(n))))
			if trips := e.Poly(p.Scope.Count(p.terms).Trips); n == 0 {
				shared = trips
			} else {
				shared = e.Min(shared, trips)
			}
			for _, start := range p.starts {
				shared = e.Min(shared, e.Sub(first, e.Poly(start)))
			}
		}
		shared = e.Max(shared, emit.I64(0))
		p.jam(e, rows, shared)
		for _, r := range rows {
			carried = p.finish(e, r, shared, carried)
		}
		return carried
	})
	p.Resume(e, end, carried)
}

// start copies what a row does before its terms.
func (p *plan) start(e *emit.Emitter, number ssa.Value) *row {
	r := &row{Cloner: ssa.NewCloner(), number: number}
	unknown := seq.Map(p.Variables(p.rows), func(phi *ssa.Instr) ssa.Value { return ssa.Poison(phi.Type()) })
	state := p.State(e, p.rows, number, unknown)
	for n, phi := range slices.Collect(p.rows.Header.Phis()) {
		r.Values[phi] = state[n]
	}
	e.UseEarly(r.Cloner)
	r.Blocks[p.terms.Header] = e.NewBlock("")
	e.Br(r.CloneBlocks(p.before, e.Func(), e.Block())[0])
	code.BranchTo(r.Block(p.rows.Header), r.Block(p.Scope.Count(p.rows).Stay))
	e.MoveToEnd(r.Block(p.terms.Header))
	r.variables = seq.Map(p.Variables(p.terms), func(phi *ssa.Instr) ssa.Value { return r.Value(phi.ValueFrom(p.terms.Preheader())) })
	return r
}

// jam runs so many terms of each row. Their sums are in variables meanwhile, of which LLVM makes registers.
func (p *plan) jam(e *emit.Emitter, rows []*row, count ssa.Value) {
	all, each := seq.Flat(rows, func(r *row) []ssa.Value { return r.variables }), len(p.Variables(p.terms))
	locals := map[*row][]ssa.Value{}
	eachSum := func(do func(a *depend.Access, element, local ssa.Value)) {
		for _, r := range rows {
			e.Counters[p.Scope.Counter(p.rows)] = r.number
			for n, sum := range p.sums {
				if len(locals[r]) == n {
					locals[r] = append(locals[r], e.Local(sum[0].Instr.AccessType()))
				}
				do(sum[0], e.Address(sum[0].Base, sum[0].Poly), locals[r][n])
			}
		}
	}
	all = e.Choose(e.Compare(ssa.SGT, count, emit.I64(0)), func() []ssa.Value {
		if p.lanes != nil {
			return p.inLanes(e, rows, count)
		}
		eachSum(func(a *depend.Access, element, local ssa.Value) {
			e.Store(recur.Like(a, e.Load(a.Instr.AccessType(), element)), local)
		})
		last := e.Count(emit.I64(0), count, all, func(term ssa.Value, now []ssa.Value) (next []ssa.Value) {
			for n, r := range rows {
				e.Counters[p.Scope.Counter(p.rows)] = r.number
				variables, c := p.Iterate(e, p.terms, r.Cloner, term, now[n*each:(n+1)*each])
				p.redirect(c, locals[r])
				for _, local := range locals[r] {
					e.Store(keptScalar(e, e.Load(local.(*ssa.Instr).ElemType, local)), local)
				}
				next = append(next, seq.Map(variables, func(v ssa.Value) ssa.Value { return keptScalar(e, v) })...)
			}
			return next
		})
		eachSum(func(a *depend.Access, element, local ssa.Value) {
			t := a.Instr.AccessType()
			recur.StoreIfChanged(e, a, e.Load(t, local), recur.Like(a, e.Load(t, element)), element)
		})
		return last
	}, func() []ssa.Value { return all })
	for n, r := range rows {
		r.variables = all[n*each : (n+1)*each]
	}
}

// keptScalar keeps LLVM from putting the rows in the lanes of a vector. It would gather their operands, which takes as long as the chain did.
func keptScalar(e *emit.Emitter, v ssa.Value) ssa.Value {
	if t := v.Type(); t != ssa.F32 && t != ssa.F64 {
		return v
	}
	return e.Math("llvm.arithmetic.fence", v)
}

// redirect makes the copy of a term keep its sums in some variables.
func (p *plan) redirect(c *ssa.Cloner, locals []ssa.Value) {
	for n, sum := range p.sums {
		for _, a := range sum {
			copied := c.Value(a.Instr).(*ssa.Instr)
			copied.SetArg(len(copied.Args())-1, locals[n])
			copied.Meta, copied.Align = nil, 1
		}
	}
}

// finish copies the rest of a row, from one of its terms on. It takes the variables of the outer loop through it.
func (p *plan) finish(e *emit.Emitter, r *row, term ssa.Value, carried []ssa.Value) []ssa.Value {
	e.Counters[p.Scope.Counter(p.rows)] = r.number
	state, entry, end := p.State(e, p.terms, term, r.variables), e.Block(), e.NewBlock("")
	for n, phi := range p.Variables(p.rows) {
		r.Values[phi] = carried[n]
	}
	r.Blocks[p.terms.Preheader()], r.Blocks[p.rows.Header] = entry, end
	e.Br(r.CloneBlocks(p.rows.Blocks[len(p.before):], e.Func(), entry)[0])
	for n, phi := range slices.Collect(r.Block(p.terms.Header).Phis()) {
		phi.SetArg(slices.Index(phi.Incoming(), entry), state[n])
	}
	r.Block(p.rows.Latch()).Terminator().Meta = nil
	r.Block(p.terms.Latch()).Terminator().AddLoopProperties(emit.Settled.Property(), recur.NotUnrolled(), emit.NoVectors())
	e.MoveToEnd(end)
	return seq.Map(p.Variables(p.rows), func(phi *ssa.Instr) ssa.Value { return r.Value(phi.ValueFrom(p.rows.Latch())) })
}
