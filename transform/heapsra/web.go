package heapsra

import (
	"fmt"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// A web is the members of a family in their new form. Each has a part for each column, which points to
// its element there, and one more, an integer, for its offset in the old element. A part is made once,
// when it is first asked for; the operands of phis, stores, calls and returns are filled in from a
// worklist, so cycles need no care and the work is linear. The part for the first column is the old
// phi, select, variable or parameter itself.
type web struct {
	*family
	*layout
	parts    map[*member][]ssa.Value
	advances map[*member]ssa.Value // by getelementptr: the elements that it passes
	pending  []func()
	// Replaced values stay until all parts are made, as those may be computed from them.
	replacements []replacement
}

type replacement struct{ old, by ssa.Value }

func (w *web) replace(old, by ssa.Value) {
	w.replacements = append(w.replacements, replacement{old, by})
}

// offsetPart is the index of the part that holds the offset.
func (w *web) offsetPart() int { return len(w.columns) }

func (w *web) typeOf(part int) *ssa.Type {
	if part == w.offsetPart() {
		return ssa.I64
	}
	return ssa.Ptr
}

// part returns a part of a member, or of null.
func (w *web) part(v ssa.Value, k int) ssa.Value {
	if m := w.values[v]; m != nil {
		return w.partOf(m, k)
	}
	return ssa.Zero(w.typeOf(k))
}

// partOf returns a part of a member. That of a variable is the address where it is kept.
func (w *web) partOf(m *member, k int) ssa.Value {
	if k == w.offsetPart() && m.place.hi == 0 {
		return i64(0)
	}
	if w.parts[m] == nil {
		w.parts[m] = make([]ssa.Value, w.offsetPart()+1)
	}
	if w.parts[m][k] == nil {
		w.parts[m][k] = w.newPart(m, k)
	}
	return w.parts[m][k]
}

// offsetOf returns the offset of a member where it is not null. That of null is 0, whatever the place.
func (w *web) offsetOf(m *member) ssa.Value {
	if m.place.exact() {
		return i64(m.place.lo)
	}
	return w.partOf(m, w.offsetPart())
}

func (w *web) newPart(m *member, k int) ssa.Value {
	in, _ := m.value.(*ssa.Instr)
	switch {
	case m.step != nil:
		return w.stepPart(m, in, k)
	case in != nil && Allocates(in):
		copy(w.parts[m], w.allocate(in))
		return w.parts[m][k]
	case k == 0:
		return m.value
	case m.function != nil:
		return w.passedPart(m, m.function, 0, k)
	case m.value == nil:
		return w.variablePart(m, k)
	case in == nil:
		param := m.value.(*ssa.Param)
		return w.passedPart(m, param.Func(), param.Index(), k)
	case in.Call != nil:
		w.partOf(w.results[in.CalledFunc()], k)
		return w.standIn(in.Block().Func(), k)
	case in.Op == ssa.OpLoad:
		v, _ := pointer.FieldOf(in)
		load := ssa.Before(in).Load(w.typeOf(k), w.partOf(w.variables[v], k))
		load.Meta = in.Meta.Only("tbaa")
		return load
	}
	return w.choicePart(in, k)
}

// choicePart copies a phi, a select or a freeze.
func (w *web) choicePart(in *ssa.Instr, k int) ssa.Value {
	if in.Op == ssa.OpPhi {
		phi := ssa.Before(in).Phi(w.typeOf(k))
		w.later(func() {
			for i, pred := range in.Incoming() {
				phi.AddIncoming(w.part(in.Arg(i), k), pred)
			}
		})
		return phi
	}
	choice := ssa.Before(in).Emit(in.Op, w.typeOf(k), in.Args()...)
	choice.Meta = in.Meta
	w.later(func() {
		for i, arg := range in.Args() {
			if arg.Type().IsPtr() {
				choice.SetArg(i, w.part(arg, k))
			}
		}
	})
	return choice
}

func (w *web) variablePart(m *member, k int) ssa.Value {
	var address ssa.Value
	if old, ok := m.variable.Variable.(*ssa.Global); ok {
		g := &ssa.Global{Kind: ssa.Variable, ValueType: w.typeOf(k), Init: ssa.Zero(w.typeOf(k))}
		g.Name, g.Linkage = fmt.Sprintf("%s.column%d", old.Name, k), "internal"
		w.AddGlobal(g)
		w.Symbols.Held[g] = true // its uses are not listed, so no later family may take it in
		address = g
	} else {
		address = ssa.Before(m.variable.Variable.(*ssa.Instr)).Alloca(w.typeOf(k))
	}
	w.later(func() {
		for _, store := range m.writers {
			part := w.part(store.Arg(0), k)
			ssa.Before(store).Store(part, address).Meta = store.Meta.Only("tbaa")
		}
	})
	return address
}

// passedPart asks for a part of a parameter or a result, which is that operand of its writers.
func (w *web) passedPart(m *member, f *ssa.Func, operand, k int) ssa.Value {
	w.later(func() {
		for _, in := range m.writers {
			w.part(in.Arg(operand), k)
		}
	})
	return w.standIn(f, k)
}

// standIn returns a value that is replaced once the new signatures are known.
func (w *web) standIn(f *ssa.Func, k int) ssa.Value {
	return f.NewInstr(ssa.OpFreeze, w.typeOf(k), ssa.Poison(w.typeOf(k)))
}

func (w *web) later(fill func()) { w.pending = append(w.pending, fill) }

func (w *web) fill() {
	for i := 0; i < len(w.pending); i++ {
		w.pending[i]()
	}
	w.pending = nil
}

func (w *web) stepPart(m *member, gep *ssa.Instr, k int) ssa.Value {
	base, b := w.part(gep.Arg(0), k), before(gep)
	if k == w.offsetPart() {
		offset := b.add(base, i64(m.step.offset-m.step.passed*w.size))
		for _, t := range m.step.terms {
			if t.Scale%w.size != 0 {
				offset = b.add(offset, b.times(b.index(t.Index), t.Scale))
			}
		}
		return offset
	}
	// A pointer that may lie in the next element may be counted from one before the first.
	var flags ssa.Flags
	if gep.Flags.Has(ssa.InBounds) && max(m.place.hi, w.values[gep.Arg(0)].place.hi) < w.size {
		flags, b.flags = ssa.InBounds, ssa.NSW
	}
	if w.advances[m] == nil {
		elements := i64(m.step.passed)
		for _, t := range m.step.terms {
			if t.Scale%w.size == 0 {
				elements = b.add(b.times(b.index(t.Index), t.Scale/w.size), elements)
			}
		}
		w.advances[m] = elements
	}
	if w.advances[m] == i64(0) {
		return base
	}
	return b.GEP(flags, ssa.ArrayType(w.columns[k].size, ssa.I8), base, w.advances[m])
}
