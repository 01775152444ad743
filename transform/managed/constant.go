package managed

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

func visitGlobals(v ssa.Value, visit func(*ssa.Global)) {
	ssa.VisitSymbols(v, func(symbol ssa.Value) {
		if g, ok := symbol.(*ssa.Global); ok {
			visit(g)
		}
	})
}

func mentions(v ssa.Value, globals map[*ssa.Global]bool) (found bool) {
	visitGlobals(v, func(g *ssa.Global) { found = found || globals[g] })
	return found
}

// computable reports whether an instruction can compute what c does, anywhere.
func computable(c *ssa.ConstExpr) bool {
	form := c.Op.Form()
	return c.Op == ssa.OpGEP || c.Op == ssa.OpSelect || form == ssa.FormCast || form == ssa.FormBinary && c.Op != ssa.OpFCmp && !c.Op.MayTrap()
}

// visitStuck visits the globals in those parts of v that no instruction can stand for.
func visitStuck(v ssa.Value, visit func(*ssa.Global)) {
	if c, ok := v.(*ssa.ConstExpr); ok && !computable(c) {
		visitGlobals(c, visit)
		return
	}
	for _, part := range ssa.Parts(v) {
		visitStuck(part, visit)
	}
}

// An expander turns constants that mention moved globals into instructions.
type expander struct {
	moved   map[*ssa.Global]bool
	address func(*ssa.Global) ssa.Value
}

func (e expander) expand(b *ssa.Builder, v ssa.Value) ssa.Value {
	if !mentions(v, e.moved) {
		return v
	}
	switch c := v.(type) {
	case *ssa.Global:
		return e.address(c)
	case *ssa.Aggregate:
		return e.assemble(b, c)
	case *ssa.ConstExpr:
		args := seq.Map(c.Args, func(arg ssa.Value) ssa.Value { return e.expand(b, arg) })
		return b.Compute(c, args...)
	}
	return v
}

// assemble starts from the members that stay constant, and inserts the others.
func (e expander) assemble(b *ssa.Builder, c *ssa.Aggregate) ssa.Value {
	rest := &ssa.Aggregate{Typ: c.Typ, Elems: slices.Clone(c.Elems)}
	var whole ssa.Value = rest
	for i, elem := range c.Elems {
		if !mentions(elem, e.moved) {
			continue
		}
		rest.Elems[i] = ssa.Poison(elem.Type())
		if member := e.expand(b, elem); c.Typ.Kind == ssa.VectorKind {
			whole = b.Emit(ssa.OpInsertElement, c.Typ, whole, member, ssa.ConstInt(ssa.I32, int64(i)))
		} else {
			whole = code.InsertValue(b, whole, member, i)
		}
	}
	return whole
}

// rewrite expands the operands of an instruction. What cannot go near it goes to entry.
func (e expander) rewrite(in *ssa.Instr, entry *ssa.Builder) {
	for i, arg := range in.Args() {
		switch {
		case !mentions(arg, e.moved):
		case isRigid(in):
			e.replace(in, arg, entry)
		case in.Op != ssa.OpPhi:
			in.SetArg(i, e.expand(ssa.Before(in), arg))
		default:
			// A block that a phi names twice must give it the same value both times.
			from := in.Incoming()[i]
			value := e.expand(ssa.Before(from.Terminator()), arg)
			for j, block := range in.Incoming() {
				if block == from {
					in.SetArg(j, value)
				}
			}
		}
	}
}

// replace gives every operand that is spelled like old the same expansion.
func (e expander) replace(in *ssa.Instr, old ssa.Value, b *ssa.Builder) {
	f, value := b.Func(), e.expand(b, old)
	spelling := f.Spell(old)
	for i, arg := range in.Args() {
		if ssa.IsConst(arg) && arg.Type() == old.Type() && f.Spell(arg) == spelling {
			in.SetArg(i, value)
		}
	}
}

// isRigid reports whether the place for an instruction's operands may be one that must hold nothing
// more: the control of a parallel loop, the end of a task, or a block that only dispatches exceptions.
func isRigid(in *ssa.Instr) bool {
	return slices.ContainsFunc(in.Block().Preds(), func(pred *ssa.Block) bool {
		op := pred.Terminator().Op
		return op == ssa.OpReattach || in.Op == ssa.OpPhi && (op.Form() == ssa.FormForkJoin || op.IsPad())
	})
}
