package cost

// What LLVM makes of a loop.

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// Recurrence is the most cycles that an iteration of l must wait for the one before. wide, if it is not nil,
// tells which of its variables are vectors.
func (m Model) Recurrence(l *loops.Loop, wide func(*ssa.Instr) bool) float64 {
	var longest float64
	for phi := range l.Header.Phis() {
		cycles := m.latency(l, phi, phi.ValueFrom(l.Latch()))
		if wide != nil && wide(phi) && phi.Type().IsInt() {
			cycles *= 1.5 // vectors lack the fused forms, such as an add with a shift
		}
		longest = max(longest, cycles)
	}
	for _, pair := range m.carriedInMemory(l) {
		cycles := m.latency(l, pair.load, pair.store)
		if wide != nil {
			cycles += Forwarding // LLVM may have kept the scalar in a register
		}
		longest = max(longest, cycles)
	}
	return longest
}

// latency is that of the longest chain from one instruction to another within an iteration.
func (m Model) latency(l *loops.Loop, from *ssa.Instr, to ssa.Value) float64 {
	ready := map[ssa.Value]float64{from: 0}
	for in := range l.Instrs() {
		if in.Op == ssa.OpPhi && in.Block() == l.Header {
			continue
		}
		for _, arg := range in.Args() {
			if at, ok := ready[arg]; ok {
				_, cycles := m.Scalar(in)
				ready[in] = max(ready[in], at+cycles)
			}
		}
	}
	return ready[to]
}

type flow struct{ store, load *ssa.Instr }

func (m Model) address(in *ssa.Instr) scev.Expr { return m.Scope.Signed(in.Address(), in.Block()) }

// carriedInMemory lists the stores that a load in one of the next few iterations reads.
func (m Model) carriedInMemory(l *loops.Loop) (flows []flow) {
	const near, mostPairs = 4, 2500
	only := func(op ssa.Op) []*ssa.Instr {
		return seq.Filter(l.Instrs(), func(in *ssa.Instr) bool { return in.Op == op })
	}
	stores, loads := only(ssa.OpStore), only(ssa.OpLoad)
	if len(stores)*len(loads) > mostPairs {
		return nil
	}
	for _, store := range stores {
		written := m.address(store)
		step, _ := written.Poly.Split(m.Scope.Counter(l))
		for _, load := range loads {
			read := m.address(load)
			for later := int64(1); later <= near && read.Base == written.Base && written.Poly.Known(); later++ {
				if read.Poly.Add(step.Times(later)).Equal(written.Poly) {
					flows = append(flows, flow{store, load})
					break
				}
			}
		}
	}
	return flows
}

// step returns how many bytes an access moves with each iteration of l, or work.CacheLine+1 if that is more or unknown.
func (m Model) step(in *ssa.Instr, l *loops.Loop) int64 {
	const far = work.CacheLine + 1
	a, counter := m.address(in), m.Scope.Counter(l)
	slope, rest := a.Poly.Split(counter)
	bytes, constant := slope.Const()
	moves := func(a *scev.Atom) bool { return a.Kind == scev.Varying && l.Moves(a.Value) }
	if !constant || rest.Mentions(moves) || moves(a.Base) {
		return far
	}
	return min(max(bytes, -bytes), far)
}

// Unrolled reports whether LLVM unrolls all the loops inside l completely.
func (m Model) Unrolled(l *loops.Loop) bool {
	const mostInstrs = 300
	return m.unrolledSize(l, m.live(l)) <= mostInstrs
}

func (m Model) unrolledSize(l *loops.Loop, live map[*ssa.Instr]bool) float64 {
	var size float64
	for _, child := range l.Children {
		trips, counted := m.Scope.MostTrips(child)
		n, constant := trips.Const()
		if !counted || !constant {
			return math.Inf(1)
		}
		size += float64(max(n, 1)) * m.unrolledSize(child, live)
	}
	for in := range l.Instrs() {
		if live[in] && m.loopOf(in.Block()) == l && in.Op != ssa.OpPhi && !in.Op.IsTerminator() {
			size++
		}
	}
	return size
}

// live finds what an iteration computes besides its counters, and the addresses that follow from them.
func (m Model) live(l *loops.Loop) map[*ssa.Instr]bool {
	roots := seq.Filter(l.Instrs(), func(in *ssa.Instr) bool {
		if in.Op.IsTerminator() {
			count := m.Scope.Count(m.loopOf(in.Block()))
			return count == nil || count.Exit.From != in.Block()
		}
		return in.Op == ssa.OpStore || in.Call != nil || slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return !l.Defines(u.User) })
	})
	live := map[*ssa.Instr]bool{}
	for _, in := range flood.From(func(in *ssa.Instr) (operands []*ssa.Instr) {
		for _, v := range in.Args() {
			if l.Defines(v) && (v != in.Address() || !m.address(in).Poly.Known()) {
				operands = append(operands, v.(*ssa.Instr))
			}
		}
		return operands
	}, roots...) {
		live[in] = true
	}
	return live
}

// MayGetLanes reports whether a loop has what weft's lanes take and LLVM's vectors mostly do not: a loop inside, expf, or
// floating-point variables, comparisons and divisions.
func MayGetLanes(l *loops.Loop) bool {
	return len(l.Children) > 0 || seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
		return IsExp(in) || in.Op == ssa.OpFCmp || in.Op == ssa.OpFDiv || in.Op == ssa.OpPhi && in.Block() == l.Header && in.Type().IsFloat()
	})
}

// IsExp reports whether an instruction is expf.
func IsExp(in *ssa.Instr) bool {
	return in.Call != nil && in.Type() == ssa.F32 && (libc.Called(in).Name == "expf" && in.Arg(0).Type() == ssa.F32 || in.Calls("llvm.exp"))
}

// HasCalls reports whether l calls what no vector instruction does.
func HasCalls(l *loops.Loop) bool {
	return seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
		return in.Call != nil && in.Type() != ssa.Void && code.Elementwise(in) == "" && (!code.IsSqrt(in) || !neverNegative(in.Arg(0), 0))
	})
}

// neverNegative reports whether LLVM can see that of a value, so that its root sets no errno.
func neverNegative(v ssa.Value, depth int) bool {
	const maxDepth = 4
	in, computed := v.(*ssa.Instr)
	if !computed || depth == maxDepth {
		return ssa.IsConst(v)
	}
	operand := func(i int) bool { return neverNegative(in.Arg(i), depth+1) }
	switch {
	case in.Op == ssa.OpFAdd:
		return operand(0) && operand(1)
	case in.Op == ssa.OpFMul:
		return in.Arg(0) == in.Arg(1) || operand(0) && operand(1)
	case in.Calls("llvm.fmuladd"):
		return in.Arg(0) == in.Arg(1) && operand(2)
	}
	return in.Calls("llvm.fabs") || in.Op == ssa.OpUIToFP
}

// Vectorised reports whether LLVM is likely to vectorise l. In doubt, it is.
func (m Model) Vectorised(l *loops.Loop) bool {
	if _, counted := m.Scope.MostTrips(l); !counted || m.VectorBytes == 0 || l.Latch() == nil || len(l.Exits()) > 1 ||
		len(l.Children) > 0 && !m.Unrolled(l) || HasCalls(l) {
		return false
	}
	for phi := range l.Header.Phis() {
		if !m.regroups(l, phi, phi.ValueFrom(l.Latch())) {
			return false
		}
	}
	for _, pair := range m.carriedInMemory(l) {
		if l.Moves(pair.store.Address()) || !m.regroups(l, pair.load, pair.store.Arg(0)) {
			return false
		}
	}
	return !seq.Any(l.Instrs(), func(in *ssa.Instr) bool { return in.Address() != nil && m.step(in, l) > work.CacheLine }) // it would gather
}

// regroups reports whether next comes from a variable by operations of one kind, that may be regrouped.
func (m Model) regroups(l *loops.Loop, variable *ssa.Instr, next ssa.Value) bool {
	inside := func(in *ssa.Instr) bool { return l.Defines(in) && (in.Op != ssa.OpPhi || in.Block() != l.Header) }
	feeds := flood.From(func(v ssa.Value) []ssa.Value {
		if in, ok := v.(*ssa.Instr); ok && inside(in) {
			return in.Args()
		}
		return nil
	}, next)
	steps := flood.From(func(in *ssa.Instr) (users []*ssa.Instr) {
		for _, use := range in.Uses() {
			if inside(use.User) && slices.Contains(feeds, ssa.Value(use.User)) {
				users = append(users, use.User)
			}
		}
		return users
	}, variable)
	kinds := map[ssa.Op]bool{}
	for _, in := range steps[1:] {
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
