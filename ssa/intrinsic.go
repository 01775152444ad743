package ssa

import (
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// The intrinsics of fork-join IR, which a target lowers.
const (
	// SyncRegionStart, token (), names the region that detaches spawn into and a sync waits for.
	SyncRegionStart = "llvm.syncregion.start"
	// Workers, i64 (), is the number of tasks that can run at once.
	Workers = "weft.workers"
)

// IsIntrinsic reports whether the compiler, and not the program, gives the function its meaning.
func (f *Func) IsIntrinsic() bool {
	return strings.HasPrefix(f.Name, "llvm.") || strings.HasPrefix(f.Name, "weft.")
}

// Calls reports whether the instruction calls the named intrinsic, with any suffix of types:
// "llvm.memcpy" matches llvm.memcpy.p0.p0.i64, and llvm.memcpy.inline.p0.p0.i64 too.
func (in *Instr) Calls(intrinsic string) bool {
	f := in.CalledFunc()
	if f == nil {
		return false
	}
	rest, ok := strings.CutPrefix(f.Name, intrinsic)
	return ok && (rest == "" || rest[0] == '.')
}

// LifetimeObject returns the pointer whose lifetime the instruction starts or ends, or nil.
func (in *Instr) LifetimeObject() Value {
	if !in.Calls("llvm.lifetime") {
		return nil
	}
	args := in.CallArgs() // a size comes first until LLVM 21
	return args[len(args)-1]
}

// PureAttrs are those of a function that only computes its result.
func PureAttrs() Attrs {
	return append(NewAttrs("nofree", "nosync", "nounwind", "speculatable", "willreturn"), Attr{Name: "memory", Arg: "(none)"})
}

// Math calls a pure intrinsic, such as llvm.smax or llvm.fma, whose operands and result have one type.
func (b *Builder) Math(intrinsic string, args ...Value) *Instr {
	t := args[0].Type()
	return b.CallNamed(intrinsic+"."+t.Mangled(), t, PureAttrs(), args...)
}

// CallNamed calls the function of that name, declared with attrs and the types of args if need be.
func (b *Builder) CallNamed(name string, result *Type, attrs Attrs, args ...Value) *Instr {
	sig := FuncType(result, false, seq.Map(args, Value.Type)...)
	return b.CallIndirect(sig, b.Func().module.Declare(name, sig, attrs), args...)
}

// SyncRegion starts a sync region.
func (b *Builder) SyncRegion() *Instr {
	return b.CallNamed(SyncRegionStart, Token, NewAttrs("nounwind", "willreturn"))
}

// Workers asks for the number of workers.
func (b *Builder) Workers() *Instr { return b.CallNamed(Workers, I64, PureAttrs()) }

// The intrinsics of reducers. A reducer is named by the address of its leftmost view, and each takes
// (ptr reducer, i64 size, ptr identity, ptr reduce), where the functions are void (ptr view) and
// void (ptr left, ptr right).
const (
	// ReducerBegin starts the life of a reducer: the calling strand's view is the reducer itself.
	// A global one is never begun, and is the view of the program's leftmost strand.
	ReducerBegin = "weft.reducer.begin"
	// ReducerEnd ends it, after a sync of all that used it.
	ReducerEnd = "weft.reducer.end"
	// ReducerView returns the calling strand's view, which holds until its next detach or sync.
	ReducerView = "weft.reducer.view"
)

// WorkerNumber, i64 (), tells the calling worker from the others, and is less than Workers.
const WorkerNumber = "weft.worker.number"

// The marks by which passes tell the cuda target what is meant for the GPU.
const (
	// GPUWanted is an intrinsic, i1 (). A branch on it leads to the version of a loop nest that is
	// shaped for the GPU, or else to the one for the CPU. Either is correct anywhere.
	GPUWanted = "weft.gpu.wanted"
	// GPUBusy is an intrinsic, i1 (): whether the caller has data on the device. It is only a hint.
	GPUBusy = "weft.gpu.busy"
	// GPURecall is an intrinsic, i64 (): what GPURemember was last given for the check between the two, if that would
	// come out the same again. It may always be 0.
	GPURecall = "weft.gpu.recall"
	// GPURemember is an intrinsic, void (i64, i64). It takes the result of GPURecall, and the check's verdict.
	GPURemember = "weft.gpu.remember"
	// GPUKernel is the property of a parallel loop in the first of those versions.
	GPUKernel = "weft.gpu.kernel"
	// GPUApart is the property of a parallel loop that shares nothing that it writes with the rest of
	// the task around it, which only reads. So each of its iterations may repeat that rest.
	GPUApart = "weft.gpu.apart"
	// GPUHint and CPUHint are the properties of a parallel loop whose place the programmer has chosen.
	GPUHint = "weft.gpu.hint"
	CPUHint = "weft.cpu.hint"
	// GPUTransient is attached to an allocation of scratch memory, of which no kernel needs what was there before it.
	GPUTransient = "weft.gpu.transient"
	// Unbounded is attached to an alloca that is meant for shared memory, and may be too large for a stack.
	Unbounded = "weft.unbounded"
	// ManagedAccess is attached to an access or a call in a kernel that touches no memory but managed
	// memory, constants that it names, and the stack of its own thread.
	ManagedAccess = "weft.managed"
)
