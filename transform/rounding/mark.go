package rounding

// This file marks the way of a hazard's constants, and the code whose size decides whether LLVM finds that way.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/ssa"
)

// top returns the innermost frame that holds all of the way of the constants.
func (o *origin) top() *frame {
	if o.topFrame == nil {
		o.topFrame = o.frame
		for _, source := range o.from {
			o.topFrame = commonCaller(o.topFrame, source.top())
		}
		for _, l := range o.loops {
			o.topFrame = commonCaller(o.topFrame, l.frame)
		}
	}
	return o.topFrame
}

// mark marks that way in the functions that passes may change. It skips what other hazards have marked alike.
func (p *program) mark(h *hazard, wanted func(*ssa.Func) bool) {
	_, line, _ := ssa.Position(h.op.Loc)
	m := marker{p, ssa.Foldable{Operation: h.name, Line: line}, h.origin.top(), wanted}
	unmarked := func(o *origin) []*origin {
		return slices.DeleteFunc(slices.Clone(o.from), func(source *origin) bool { return source.markedUpTo == m.top })
	}
	for _, o := range flood.From(unmarked, h.origin) {
		o.markedUpTo = m.top
		if o.instr != nil {
			m.set(o.instr, o.frame != m.top)
		}
		m.callsTo(o.frame)
		for _, l := range o.loops {
			m.loop(l.frame, l.Loop)
			for _, inner := range l.inlined {
				m.loop(inner.frame, inner.Loop)
			}
		}
	}
}

type marker struct {
	*program
	ssa.Foldable
	top    *frame
	wanted func(*ssa.Func) bool
}

// callsTo marks the calls that lead to a frame.
func (m marker) callsTo(f *frame) {
	for ; f != m.top; f = f.caller {
		m.set(f.call, f.caller != m.top)
		m.keepChoice(f.call, f.fn)
	}
}

func (m marker) set(in *ssa.Instr, inherited bool) {
	if in.Call == nil && in.Address() == nil || !m.wanted(in.Block().Func()) {
		return
	}
	if old, marked := in.Foldable(); !marked || old.Inherited && !inherited {
		m.Inherited = inherited
		in.SetFoldable(m.Foldable)
	}
}

func (m marker) loop(f *frame, l *loops.Loop) {
	m.callsTo(f)
	for in := range l.Instrs() {
		if in.LifetimeObject() == nil {
			m.set(in, f != m.top)
		}
	}
}

// keepChoice keeps LLVM's choice of whether to inline or specialise the callee. That rests on how many
// calls it has and, to the last instruction, on its size once its own callees are inlined.
func (m marker) keepChoice(call *ssa.Instr, callee *ssa.Func) {
	if callee.Attrs.Has("alwaysinline") || m.mustInline(callee) {
		return
	}
	if callee.IsLocal() && !m.countKept[callee] {
		m.countKept[callee] = true
		for _, other := range m.symbols.Calls[callee] {
			if !other.IsFoldable() {
				m.set(other, false)
			}
		}
	}
	if m.mayInline(call, callee) && (!callee.IsLocal() || len(m.symbols.Calls[callee]) > 1 || m.symbols.Taken(callee)) {
		m.keepSize(callee)
	}
}

func (m marker) keepSize(f *ssa.Func) {
	if m.sizeKept[f] {
		return
	}
	m.sizeKept[f] = true
	for in := range f.Instrs() {
		if in.LifetimeObject() == nil {
			m.set(in, true)
		}
		if callee := in.CalledFunc(); callee != nil && !callee.IsDeclaration() && m.mayInline(in, callee) {
			m.keepChoice(in, callee)
			m.keepSize(callee)
		}
	}
}
