package polyhedral

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// instance emits one instance of a statement, and returns what stands for its values.
func (g *generator) instance(st *scop.Statement, counters []ssa.Value) *ssa.Cloner {
	e, c := g.e, ssa.NewCloner()
	g.setCounters(st, counters)
	for _, f := range st.Formulas {
		c.Values[f.Phi] = e.Expr(f.Value, f.Phi.Type())
	}
	for _, t := range st.Reads {
		c.Values[t.Value] = g.describeVariable(e.Load(t.Variable.Type, g.cell(t.Variable)))
	}
	for _, in := range st.Prelude {
		g.adapt(in, e.Insert(c.CloneInstr(in, e.Func())), c)
	}
	if st.Blocks != nil {
		g.cloneBlocks(st, c)
	}
	for _, t := range st.Writes {
		g.describeVariable(e.Store(c.Value(t.Value), g.cell(t.Variable)))
	}
	return c
}

func (g *generator) setCounters(st *scop.Statement, counters []ssa.Value) {
	for i, l := range st.Loops {
		g.e.Counters[g.Scope.Counter(l)] = counters[i]
	}
}

func (g *generator) cloneBlocks(st *scop.Statement, c *ssa.Cloner) {
	e := g.e
	end := e.NewBlock("")
	e.Br(c.CloneBlocks(st.Blocks, e.Func(), e.Block())[0])
	for _, b := range st.Blocks {
		term := c.Block(b).Terminator()
		if b == st.Last {
			term.Erase()
			e.MoveToEnd(c.Block(b))
			e.Br(end)
		} else {
			for i, target := range term.Targets() {
				if st.Last == nil && target == st.Next {
					term.SetTarget(i, end)
				}
			}
		}
		for in := range b.Instrs() {
			if in.Op != ssa.OpPhi && !in.Op.IsTerminator() {
				g.adapt(in, c.Value(in).(*ssa.Instr), c)
			}
		}
	}
	e.MoveToEnd(end)
}

// adapt gives the copy of an access its address from the new iterators, in a form whose strides LLVM
// can see, and says what it does not alias.
func (g *generator) adapt(in, copied *ssa.Instr, c *ssa.Cloner) {
	a := g.Access(in)
	if a == nil {
		return
	}
	copied.Meta = g.grouped(slices.Concat(in.Meta.Only("tbaa"), g.aliasing[a.Array]))
	if !a.Direct {
		return
	}
	rest := g.e.Builder
	g.e.Builder = ssa.Before(copied)
	base := c.Value(a.Base.Value)
	if a.Row == nil {
		base = g.baseOfRow(a.Array, g.e.Invariant(a.Base.Value))
	}
	copied.SetArg(len(in.Args())-1, g.e.Offset(base, g.e.Poly(a.Poly)))
	g.e.Builder = rest
}

func (g *generator) grouped(meta ssa.Attachments) ssa.Attachments {
	return meta.With("llvm.access.group", g.group)
}

func (g *generator) describeVariable(access *ssa.Instr) *ssa.Instr {
	access.Align, access.Meta = 1, g.grouped(g.aliasing[len(g.Arrays)])
	if g.gpu { // which would else move it byte by byte
		access.Align = g.facts.Func.Module().Layout.Align(access.AccessType())
	}
	return access
}

// cell returns the address of a variable's element for the current counters.
func (g *generator) cell(v *scop.Variable) ssa.Value {
	e, index := g.e, emit.I64(0)
	if len(v.Loops) == 0 {
		return g.places[v]
	}
	for i, l := range v.Loops {
		index = e.Add(e.Mul(index, e.Poly(v.Extents[i])), e.Counters[g.Scope.Counter(l)])
		if low, _ := slabEnds(len(g.slabs) - 1); i == 0 && g.isCut(v) {
			index = e.Sub(index, g.values[low])
		}
	}
	return e.GEP(ssa.InBounds, v.Type, g.places[v], index)
}
