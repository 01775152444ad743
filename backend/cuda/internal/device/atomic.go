package device

import (
	"regexp"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// Before version 20, LLVM refuses fences and ordered loads and stores for NVPTX, and silently ignores
// the ordering of a read-modify-write. So each access is made relaxed, between fences of PTX's own.

var (
	ordering  = regexp.MustCompile(`\b(acquire|release|acq_rel|seq_cst)\b`)
	syncScope = regexp.MustCompile(`syncscope\("[^"]*"\)`)
)

func isAtomic(in *ssa.Instr) bool {
	return in.Atomic != "" || in.Op == ssa.OpAtomicRMW || in.Op == ssa.OpCmpXchg || in.Op == ssa.OpFence
}

func relax(in *ssa.Instr) {
	ordered := ordering.MatchString(in.Atomic + string(in.Template))
	if ordered {
		fence(ssa.Before(in))
	}
	switch in.Op {
	case ssa.OpFence:
		in.Erase()
		return
	case ssa.OpLoad, ssa.OpStore:
		in.Atomic, in.Flags = "", in.Flags|ssa.Volatile // which in PTX means relaxed
	default:
		in.Template = ssa.Template(ordering.ReplaceAllString(syncScope.ReplaceAllString(string(in.Template), ""), "monotonic"))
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
	if before, after, adds := strings.Cut(string(in.Template), " fadd "); adds && in.Type() == ssa.F32 {
		in.Template = ssa.Template(before + " fsub " + after)
		in.SetArg(1, ssa.Before(in).Emit(ssa.OpFNeg, ssa.F32, in.Arg(1)))
	}
}
