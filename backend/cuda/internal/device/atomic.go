package device

import "github.com/weft-compiler/weft/ssa"

// Before version 20, LLVM refuses fences and ordered loads and stores for NVPTX, and silently ignores
// the ordering of a read-modify-write. So each access is made relaxed, between fences of PTX's own.

func relax(in *ssa.Instr) {
	ordered := in.Atomic.Orders()
	if ordered {
		fence(ssa.Before(in))
	}
	switch in.Op {
	case ssa.OpFence:
		in.Erase()
		return
	case ssa.OpLoad, ssa.OpStore:
		in.Atomic, in.Flags = nil, in.Flags|ssa.Volatile // which in PTX means relaxed
	default:
		in.Atomic.Scope, in.Atomic.Ordering = "", ssa.Monotonic
		if in.Op == ssa.OpCmpXchg {
			in.Atomic.Failure = ssa.Monotonic
		}
		keepSubnormals(in)
	}
	if ordered {
		fence(ssa.Before(in.Next()))
	}
}

func fence(b *ssa.Builder) { b.CallNamed("llvm.nvvm.membar.gl", ssa.Void, nil) }

// keepSubnormals avoids atom.add.f32, which flushes them to zero. A subtraction becomes a loop of
// compare-and-swap.
func keepSubnormals(in *ssa.Instr) {
	if in.Atomic.Update == ssa.AtomicFAdd && in.Type() == ssa.F32 {
		in.Atomic.Update = ssa.AtomicFSub
		in.SetArg(1, ssa.Before(in).Emit(ssa.OpFNeg, ssa.F32, in.Arg(1)))
	}
}
