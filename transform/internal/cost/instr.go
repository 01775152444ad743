package cost

import (
	"math"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// The prices of instructions, in cycles. They are those of a recent x86 or Arm core.

const (
	// streamBytes is how many consecutive bytes the second-level cache gives a core in a cycle.
	streamBytes = 32
	// Far is the price of an access that takes a line of its own in each iteration.
	Far = 2
	// Accumulation is the latency of adding to one place.
	Accumulation = 3.5
	// Forwarding is the latency from a store to a load of the same bytes.
	Forwarding = 8
)

// A Model prices the code of one scope.
type Model struct {
	machine.Machine
	Scope *scev.Scope
	Calls *callgraph.Graph
	// Library says that the user has named a vector library.
	Library bool
}

// For returns the model of a scope.
func For(s *scev.Scope, calls *callgraph.Graph) Model {
	return Model{Machine: machine.Of(s.Blocks[0].Func()), Scope: s, Calls: calls}
}

func (m Model) loopOf(b *ssa.Block) *loops.Loop {
	around := m.Scope.LoopsAround(b)
	return around[len(around)-1]
}

func (m Model) sizeOf(t *ssa.Type) int64 {
	if layout := m.Scope.Blocks[0].Func().Module().Layout; layout.Sized(t) {
		return layout.Size(t)
	}
	return 0
}

// Fills returns how many registers so many lanes of a type take.
func (m Model) Fills(t *ssa.Type, width int64) float64 {
	return math.Ceil(float64(m.sizeOf(t)*width) / float64(m.VectorBytes))
}

// Scalar returns how long an instruction keeps the core busy, and how long its result takes.
func (m Model) Scalar(in *ssa.Instr) (issue, latency float64) {
	double := in.Type() == ssa.F64
	switch {
	case in.Op == ssa.OpPhi, in.Op == ssa.OpBr, in.Op == ssa.OpGEP, in.Op == ssa.OpTrunc, in.Op == ssa.OpSExt, in.Op == ssa.OpZExt,
		in.Op == ssa.OpFreeze, isMarker(in):
		return 0, 0
	case code.IsSqrt(in) || in.Calls("llvm.sqrt"):
		if double {
			return 8, 18
		}
		return 5, 13
	case in.Op == ssa.OpFDiv && double:
		return 4, 14
	case in.Op == ssa.OpFDiv:
		return 4, 11
	case in.Calls("llvm.fmuladd"):
		return 0.4, 4
	case in.Op.MayTrap() && ssa.IsConst(in.Arg(1)):
		return 1, 4
	case in.Op.MayTrap():
		return 6, 12
	case in.Op == ssa.OpFRem:
		return 30, 30
	case (in.Calls("llvm.memcpy") || in.Calls("llvm.memset") || in.Calls("llvm.memmove")) && isInt(in.Arg(2)):
		return 1 + float64(in.Arg(2).(ssa.Int).Int64())/streamBytes, 5
	case IsElided(in):
		return 0, 0
	case in.Call != nil && code.Elementwise(in) == "" && m.Calls.Appends(in) != nil:
		return float64(work.Of(in, m.Calls)) / 2, float64(work.Of(in, m.Calls))
	case in.Call != nil && code.Elementwise(in) == "":
		cycles := max(float64(work.Of(in, m.Calls))/2, 20)
		return cycles, cycles
	case in.Op == ssa.OpLoad:
		return 0.4, 5
	case in.Op == ssa.OpStore:
		return 0.7, 0
	case in.Op == ssa.OpMul:
		return 0.7, 3
	case in.Type().IsFloat() && in.Op != ssa.OpSelect && in.Op != ssa.OpFNeg:
		return 0.4, 3.5
	}
	return 0.25, 1
}

// libraryBytes is the width of the widest vectors for which LLVM knows the functions of glibc's libmvec.
const libraryBytes = 32

// InLibrary reports whether a call is of one of the functions that all vector libraries have, and may use that.
func (m Model) InLibrary(in *ssa.Instr) bool {
	return m.Library && code.MayUseVectorLibrary(in) && in.Type().Bits <= 64 &&
		slices.Contains([]string{"sin", "cos", "tan", "exp", "log", "pow"}, strings.TrimSuffix(libc.Computed(in).Name, "f"))
}

// ByLane reports whether the machine does an operation on a vector one element at a time.
func (m Model) ByLane(in *ssa.Instr) bool {
	wide := m.VectorBytes == 64
	switch in.Op {
	case ssa.OpFRem:
		return true
	case ssa.OpSDiv, ssa.OpUDiv, ssa.OpSRem, ssa.OpURem:
		by, constant := in.Arg(1).(ssa.Int)
		return !constant || in.Type() == ssa.I64 && by.Uint64()&(by.Uint64()-1) != 0
	case ssa.OpSIToFP, ssa.OpUIToFP, ssa.OpFPToSI, ssa.OpFPToUI:
		return !wide && (in.Type() == ssa.I64 || in.Arg(0).Type() == ssa.I64)
	case ssa.OpCall:
		plain := code.IsSqrt(in) || slices.Contains([]string{"llvm.fmuladd", "llvm.sqrt", "llvm.fabs", "llvm.copysign", "llvm.minnum",
			"llvm.maxnum"}, code.Elementwise(in))
		return !plain && !m.InLibrary(in) && (code.Elementwise(in) == "" || in.Type().IsFloat() && !m.Modern)
	}
	return false
}

// Vector returns how long an operation on so many lanes keeps the core busy. It must be no access to memory.
func (m Model) Vector(in *ssa.Instr, width int64) float64 {
	issue, _ := m.Scalar(in)
	registers := m.Fills(in.Type(), width)
	if in.Op != ssa.OpPhi && in.Op != ssa.OpCall && len(in.Args()) > 0 {
		registers = max(registers, m.Fills(in.Arg(0).Type(), width))
	}
	switch {
	case m.ByLane(in):
		return (issue + 2) * float64(width)
	case m.InLibrary(in):
		return issue * math.Ceil(float64(m.sizeOf(in.Type())*width)/float64(min(m.VectorBytes, libraryBytes)))
	case in.Op == ssa.OpPhi && in.Block() == m.loopOf(in.Block()).Header:
		return 0
	case in.Op == ssa.OpMul && in.Type() == ssa.I64, in.Op.MayTrap() && !isPowerOfTwo(in.Arg(1)),
		in.Calls("llvm.ctpop"), in.Calls("llvm.ctlz"), in.Calls("llvm.cttz"):
		return 3 * registers
	case !in.Type().IsFloat() && in.Op != ssa.OpFCmp && !m.Modern: // before AVX2, many take several instructions
		return max(2*issue, 0.7) * registers
	case m.VectorBytes == 64:
		return max(2*issue, 0.5) * registers
	}
	return max(issue, 0.4) * registers
}

func isPowerOfTwo(v ssa.Value) bool {
	c, ok := v.(ssa.Int)
	return ok && c.Uint64()&(c.Uint64()-1) == 0
}

func isInt(v ssa.Value) bool {
	_, ok := v.(ssa.Int)
	return ok
}

// IsElided reports whether a call of operator new or delete is for a block so small that LLVM may well make registers of it.
func IsElided(in *ssa.Instr) bool {
	const largest = 128
	if !libc.Called(in).Has(libc.Replaceable) {
		return false
	}
	if libc.Called(in).Does(libc.Frees) {
		block, _ := in.Arg(0).(*ssa.Instr)
		return block != nil && IsElided(block)
	}
	bytes, fixed := in.Arg(0).(ssa.Int)
	return fixed && bytes.Int64() >= 0 && bytes.Int64() <= largest
}
