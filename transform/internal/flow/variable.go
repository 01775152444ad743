package flow

import (
	"cmp"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Variable is something that several blocks assign, on its way into SSA form.
type Variable struct {
	typ        *ssa.Type
	assigned   map[*ssa.Block]ssa.Value
	live       []*ssa.Block       // those that need the value at their start
	start, end map[*ssa.Block]int // the nodes of live blocks, and of assigning ones
	origin     []int
	steps      int
	values     []ssa.Value // of the nodes that are origins
}

// Trace follows a variable back from the start of each block that needs it. assigned has its value
// at the end of each block that assigns it. Nothing is changed yet.
func Trace(typ *ssa.Type, assigned map[*ssa.Block]ssa.Value, needs []*ssa.Block) *Variable {
	v := &Variable{typ: typ, assigned: assigned, start: map[*ssa.Block]int{}, end: map[*ssa.Block]int{}}
	g := newGraph()
	start := func(b *ssa.Block) int {
		if v.start[b] == root {
			v.start[b], v.live = g.add(), append(v.live, b)
		}
		return v.start[b]
	}
	end := func(b *ssa.Block) int {
		if assigned[b] == nil {
			return start(b)
		}
		if v.end[b] == root {
			v.end[b] = g.add()
			g.connect(root, v.end[b])
		}
		return v.end[b]
	}
	for _, b := range needs {
		start(b)
	}
	for i := 0; i < len(v.live); i++ {
		b := v.live[i]
		if b == b.Func().Entry() {
			g.connect(root, v.start[b])
		}
		v.steps += len(b.Preds())
		for _, pred := range b.Preds() {
			from := end(pred)
			g.connect(from, v.start[b])
		}
	}
	v.origin, v.values = g.origins(), make([]ssa.Value, len(g))
	for b, n := range v.end {
		v.values[n] = assigned[b]
	}
	return v
}

// Steps counts the edges that Trace has followed.
func (v *Variable) Steps() int { return v.steps }

// Joins lists the blocks that need a phi.
func (v *Variable) Joins() []*ssa.Block {
	return seq.Keep(v.live, func(b *ssa.Block) bool { return v.origin[v.start[b]] == v.start[b] && len(b.Preds()) > 0 })
}

// PlacePhis adds the phis and returns them.
func (v *Variable) PlacePhis(name string) []*ssa.Instr {
	var phis []*ssa.Instr
	for _, b := range v.Joins() {
		phi := b.Func().NewInstr(ssa.OpPhi, v.typ)
		phi.Name = name
		phi.MoveBefore(b.First())
		v.values[v.start[b]], phis = phi, append(phis, phi)
	}
	for _, phi := range phis {
		for _, pred := range phi.Block().Preds() {
			phi.AddIncoming(v.AtEnd(pred), pred)
		}
	}
	return phis
}

// AtStart returns the value on entry to b once the phis are placed; undef if it is not live there.
func (v *Variable) AtStart(b *ssa.Block) ssa.Value {
	return cmp.Or(v.values[v.origin[v.start[b]]], ssa.Undef(v.typ))
}

// AtEnd returns the value on leaving b, as AtStart does.
func (v *Variable) AtEnd(b *ssa.Block) ssa.Value {
	if value := v.assigned[b]; value != nil {
		return value
	}
	return v.AtStart(b)
}
