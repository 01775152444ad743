package vectorize

// What the cost model knows of an inner loop as LLVM would compile it.

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// recurrence is the most cycles that an iteration of l must wait for the one before.
func (p *plan) recurrence(l *loops.Loop, width int64) float64 {
	var longest float64
	for phi := range l.Header.Phis() {
		cycles := p.latency(l, phi, phi.ValueFrom(l.Latch()))
		if width > 1 && p.varying[phi] && phi.Type().IsInt() {
			cycles *= 1.5 // vectors lack the fused forms, such as an add with a shift
		}
		longest = max(longest, cycles)
	}
	for _, pair := range p.carriedInMemory(l) {
		cycles := p.latency(l, pair.load, pair.store)
		if width > 1 {
			cycles += forwarding // LLVM may have kept the scalar in a register
		}
		longest = max(longest, cycles)
	}
	return longest
}

// latency is that of the longest chain from one instruction to another within an iteration.
func (p *plan) latency(l *loops.Loop, from *ssa.Instr, to ssa.Value) float64 {
	ready := map[ssa.Value]float64{from: 0}
	for in := range l.Instrs() {
		if in.Op == ssa.OpPhi && in.Block() == l.Header {
			continue
		}
		for _, arg := range in.Args() {
			if at, ok := ready[arg]; ok {
				_, cycles := p.scalarCycles(in)
				ready[in] = max(ready[in], at+cycles)
			}
		}
	}
	return ready[to]
}

type flow struct{ store, load *ssa.Instr }

// carriedInMemory lists the stores that a load in one of the next few iterations reads.
func (p *plan) carriedInMemory(l *loops.Loop) []flow {
	const near = 4
	var flows []flow
	for store := range l.Instrs() {
		if store.Op != ssa.OpStore {
			continue
		}
		written := p.accesses[store]
		step, _ := written.Poly.Split(p.Scope.Counter(l))
		for load := range l.Instrs() {
			if load.Op != ssa.OpLoad || p.accesses[load].Base != written.Base {
				continue
			}
			for later := int64(1); later <= near; later++ {
				if p.accesses[load].Poly.Add(step.Times(later)).Equal(written.Poly) {
					flows = append(flows, flow{store, load})
					break
				}
			}
		}
	}
	return flows
}

// vectorisedByLLVM reports whether LLVM is likely to vectorise l. In doubt, it is.
func (p *plan) vectorisedByLLVM(l *loops.Loop) bool {
	if _, counted := p.trips[l]; !counted || len(l.Children) > 0 || len(l.Exits()) > 1 || p.hasCalls(l) {
		return false
	}
	for phi := range l.Header.Phis() {
		if !p.regroups(l, phi, phi.ValueFrom(l.Latch())) {
			return false
		}
	}
	for _, pair := range p.carriedInMemory(l) {
		if l.Defines(pair.store.Address()) || !p.regroups(l, pair.load, pair.store.Arg(0)) {
			return false
		}
	}
	for in := range l.Instrs() {
		if a := p.accesses[in]; a != nil {
			if step, _ := a.Poly.Split(p.Scope.Counter(l)); !isShort(step) {
				return false // it would gather
			}
		}
	}
	return true
}

func isShort(step scev.Poly) bool {
	const line = 64
	bytes, constant := step.Const()
	return constant && max(bytes, -bytes) <= line
}

// regroups reports whether next comes from a variable by operations of one kind, that may be regrouped.
func (p *plan) regroups(l *loops.Loop, variable *ssa.Instr, next ssa.Value) bool {
	chain, kinds := map[ssa.Value]bool{variable: true}, map[ssa.Op]bool{}
	var steps []*ssa.Instr
	for in := range l.Instrs() {
		if (in.Op != ssa.OpPhi || in.Block() != l.Header) && slices.ContainsFunc(in.Args(), func(v ssa.Value) bool { return chain[v] }) {
			chain[in], steps = true, append(steps, in)
		}
	}
	feeds := map[ssa.Value]bool{next: true}
	for _, in := range slices.Backward(steps) {
		if !feeds[in] {
			continue
		}
		for _, arg := range in.Args() {
			feeds[arg] = true
		}
		switch {
		case in.Op == ssa.OpPhi, in.Op == ssa.OpSelect && in.Type().IsInt(), in.Op == ssa.OpICmp, in.Op.Form() == ssa.FormCast:
		case in.Type().IsFloat() && !in.Flags.Has(ssa.Reassoc):
			return false
		case in.Op == ssa.OpSub:
			kinds[ssa.OpAdd] = true
		case in.Type().IsFloat():
		default:
			kinds[in.Op] = true
		}
	}
	return len(kinds) <= 1
}

func (p *plan) hasCalls(l *loops.Loop) bool {
	return seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
		return in.Call != nil && p.needed[in] && code.Elementwise(in) == ""
	})
}

// unrolledSize is the size of an iteration of l with the loops in it unrolled, if they can be.
func (p *plan) unrolledSize(l *loops.Loop) float64 {
	var size float64
	for in := range l.Instrs() {
		if p.loopOf(in.Block()) == l && p.needed[in] && in.Op != ssa.OpPhi && !in.Op.IsTerminator() {
			size++
		}
	}
	for _, child := range l.Children {
		trips, counted := p.trips[child]
		n, constant := trips.Const()
		if !counted || !constant {
			return math.Inf(1)
		}
		size += float64(max(n, 1)) * p.unrolledSize(child)
	}
	return size
}
