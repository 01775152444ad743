// Package openmp is the target that runs tasks on libgomp or libomp, through the GOMP ABI
// that both offer. A loop becomes
//
//	if (threads = weft_rt_omp_begin(&run, body, &context, count, options)) {
//		GOMP_parallel_loop_runtime(subfunction, &run, threads, 0, count, 1, 0);
//		weft_rt_omp_end(&run);
//	}
//
// and each thread of the team executes the subfunction:
//
//	while (GOMP_loop_runtime_next(&lo, &hi)) weft_rt_omp_run(run, lo, hi);
//	GOMP_loop_end_nowait();
//
// The three calls of weft's runtime carry the caller's thread state to the team and back. Spawns
// are compiled as for the cilk target, and the runtime makes GOMP tasks of those that it offers.
package openmp

import (
	"github.com/weft-compiler/weft/backend"
	"github.com/weft-compiler/weft/backend/internal/lower"
	"github.com/weft-compiler/weft/backend/internal/outline"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Target is the openmp target.
var Target backend.Target = lower.Target{Called: "openmp", Prefix: "weft_rt_omp_", Launch: launch}

// The runtime's WEFT_OMP_LOOP_SIZE and WEFT_OMP_LOOP_ALIGN.
const runSize, runAlign = 128, 16

func launch(b *ssa.Builder, loop *outline.Loop, options ssa.Value) {
	run := outline.StackSlot(b.Func(), ssa.ArrayType(runSize, ssa.I8), "omp.run")
	run.Align = runAlign
	done := b.NewBlock("omp.done")
	team := b.NewBlock("omp.team")

	threads := code.CallRuntime(b, "weft_rt_omp_begin", ssa.I32, run, loop.Body, loop.Context, loop.Count, options)
	b.CondBr(b.Compare(ssa.NE, threads, ssa.Zero(ssa.I32)), team, done)

	b.MoveToEnd(team)
	long := b.Func().Module().Layout.IntPtr()
	start, end, step, flags := ssa.Zero(long), b.Resize(loop.Count, long, false), ssa.ConstInt(long, 1), ssa.Zero(ssa.I32)
	code.CallRuntime(b, "GOMP_parallel_loop_runtime", ssa.Void, subfunction(loop, long), run, threads, start, end, step, flags)
	code.CallRuntime(b, "weft_rt_omp_end", ssa.Void, run)
	b.Br(done)
	b.MoveToEnd(done)
}

func subfunction(loop *outline.Loop, long *ssa.Type) *ssa.Func {
	f, b := loop.NewHelper("omp", ssa.Ptr)
	run := f.Params[0]
	run.Name = "run"
	next, chunk, done := f.NewBlock("next"), f.NewBlock("chunk"), f.NewBlock("done")
	lo, hi := outline.StackSlot(f, long, "lo"), outline.StackSlot(f, long, "hi")
	// MemorySanitizer does not see the library's stores.
	b.Store(ssa.Zero(long), lo)
	b.Store(ssa.Zero(long), hi)
	b.Br(next)

	b.MoveToEnd(next)
	// libomp returns an int where libgomp returns a bool; they agree on the low byte.
	more := code.CallRuntime(b, "GOMP_loop_runtime_next", ssa.I8, lo, hi)
	b.CondBr(b.Compare(ssa.NE, more, ssa.Zero(ssa.I8)), chunk, done)

	b.MoveToEnd(chunk)
	bound := func(slot ssa.Value) ssa.Value { return b.Resize(b.Load(long, slot), ssa.I64, false) }
	code.CallRuntime(b, "weft_rt_omp_run", ssa.Void, run, bound(lo), bound(hi))
	b.Br(next)

	b.MoveToEnd(done)
	code.CallRuntime(b, "GOMP_loop_end_nowait", ssa.Void)
	b.Ret()
	return f
}
