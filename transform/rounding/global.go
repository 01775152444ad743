package rounding

// A private variable is a constant to LLVM in more cases than that nothing writes it: the writers may be
// dead, or store the value that it has already, or be initialisers that LLVM runs at compile time.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/scalar"
)

// A field is an offset in a global. Offset anyOffset stands for all of it.
type field struct {
	global *ssa.Global
	offset int64
}

// noteChange records the field to which an instruction may give a new value.
func (p *program) noteChange(in *ssa.Instr) {
	var target ssa.Value
	switch {
	case in.Op == ssa.OpStore:
		target = in.Address()
	case in.Calls("llvm.memcpy"), in.Calls("llvm.memmove"), in.Calls("llvm.memset"):
		target = in.Arg(0)
	}
	address := pointer.Sum(p.layout, target)
	switch g, ok := address.Base.(*ssa.Global); {
	case !ok || g.Init == nil:
	case in.Op != ssa.OpStore || len(address.Terms) > 0:
		p.changed[field{g, anyOffset}] = true
	default:
		p.stores[field{g, address.Offset}] = append(p.stores[field{g, address.Offset}], in.Arg(0))
	}
}

// keepsInitial reports whether LLVM may find that a field always has its first value.
func (p *program) keepsInitial(at field, t *ssa.Type) bool {
	g, facts := at.global, p.calls.Global(at.global)
	if g.Init == nil || g.ExternallyInitialized {
		return false
	}
	if facts.ReadOnly {
		return true
	}
	if !facts.Unpassed || g.ValueType.Kind == ssa.ArrayKind || at.offset == anyOffset || p.changed[field{g, anyOffset}] {
		return false
	}
	if _, asked := p.changed[at]; !asked {
		initial := p.initialAt(at, t)
		p.changed[at] = initial == nil || slices.ContainsFunc(p.stores[at], func(v ssa.Value) bool { return p.certain.of(v) != initial })
	}
	return !p.changed[at]
}

// runInitialisers finds the constants that the module's constructors leave in its private globals.
func (p *program) runInitialisers(m *ssa.Module) {
	list, _ := m.Lookup("llvm.global_ctors").(*ssa.Global)
	if list == nil || len(p.sensitive) == 0 {
		return
	}
	ssa.VisitSymbols(list.Init, func(symbol ssa.Value) {
		f, ok := symbol.(*ssa.Func)
		if !ok || f.IsDeclaration() {
			return
		}
		r := p.run(p.newFrame(f, nil, nil))
		for v, o := range r.root.objects {
			g, ok := v.(*ssa.Global)
			if !ok || !g.IsLocal() {
				continue
			}
			for _, w := range r.writes[o] {
				if w.constant() || w.source != nil {
					own := write{offset: w.offset, size: w.size, typ: w.typ, value: value{numbers: w.numbers, many: w.many || w.source != nil}}
					p.initialised[g] = append(p.initialised[g], own)
				}
			}
		}
	})
	clear(p.entered)
}

// readGlobal adds what a field may hold when main starts, and reports whether LLVM may know any of it.
func (r *runner) readGlobal(at field, t *ssa.Type, into *value) (found bool) {
	for _, w := range r.initialised[at.global] {
		if r.steps--; !t.IsPtr() && w.overlaps(at.offset, r.layout.StoreSize(t)) {
			found = w.readInto(at.offset, t, into) || found
		}
	}
	if !r.keepsInitial(at, t) {
		return found
	}
	if c := r.initialAt(at, t); c != nil {
		into.include(r.valueOf(nil, c))
	} else if !t.IsPtr() {
		into.add(nil)
	} else if at.offset == anyOffset {
		ssa.VisitSymbols(at.global.Init, func(symbol ssa.Value) {
			r.steps--
			into.addPlace(r.root.own(symbol))
		})
	}
	return true
}

// initialAt returns nil for a value that it cannot find.
func (p *program) initialAt(at field, t *ssa.Type) ssa.Value {
	if at.offset == anyOffset {
		return nil
	}
	return scalar.ConstantAt(p.layout, at.global.Init, at.offset, t)
}
