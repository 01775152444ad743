package cilktool

// The analyser's runtime reads a clock at each border of a task. A parallel loop has its borders around chunks of
// iterations instead, so that LLVM can optimise the loop within a chunk as it does for a real run.
//
//	cilk_for (i = 0; i < n; i++)        for (first = 0; first < n; first = end)
//	  body(i);                     →      for (i = first, end = chunk(&region, first, n); i < end; i++) body(i);

import (
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/promote"
)

// scaleModes and scaleRegion follow runtime/src/scale/scale_abi.h.
var (
	scaleModes  = map[Tool]int64{Scale: 1, Instructions: 2, Benchmark: 3}
	scaleRegion = ssa.ArrayType(6, ssa.I64)
	scaleHooks  = map[ssa.Op]string{ssa.OpDetach: "weft_rt_scale_spawn", ssa.OpReattach: "weft_rt_scale_end", ssa.OpSync: "weft_rt_scale_sync"}
)

func startScale(t Tool) transform.Pass {
	return modulePass("cilkscale-start", func(m *ssa.Module) { callAtStart(m, "weft_rt_scale_start", code.I64(scaleModes[t])) })
}

func scalePasses(t Tool) []transform.Pass {
	measure := modulePass(string(t), func(m *ssa.Module) {
		forgetEffects(m)
		for _, f := range definitions(m) {
			measureTasks(f, t == Instructions)
		}
	})
	// Moving variables in and out of the stack is no work that an optimised program does.
	return []transform.Pass{promote.Pass, measure, startScale(t)}
}

func measureTasks(f *ssa.Func, counting bool) {
	loops := map[ssa.Value]*task.Loop{}
	for t := range task.Of(f).All() {
		if l := t.Loop(); l != nil {
			loops[t.Region()] = l
		}
	}
	if counting {
		countInstructions(f)
	}
	records := regions(f, scaleRegion)
	for _, in := range borders(f) {
		switch l := loops[in.Arg(0)]; {
		case l == nil || in.Op == ssa.OpSync:
			code.CallRuntime(ssa.Before(in), scaleHooks[in.Op], ssa.Void, records[in.Arg(0)])
		case in.Op == ssa.OpDetach:
			cutIntoChunks(l, records[in.Arg(0)])
		}
	}
}

func cutIntoChunks(l *task.Loop, record ssa.Value) {
	back := l.Latch.Terminator()
	head, tail := l.Header.SplitPreds([]*ssa.Block{l.Preheader}), ssa.SplitEdge(l.Latch, 1)
	b := ssa.Before(head.First())
	first := b.Phi(ssa.I64)
	end := code.CallRuntime(b, "weft_rt_scale_chunk", ssa.I64, record, first, l.Count, code.I64(l.Grain))
	for range head.Preds() {
		first.AddIncoming(code.I64(0), l.Preheader)
	}
	first.AddIncoming(end, tail)
	for i, pred := range l.Index.Incoming() {
		if pred == head {
			l.Index.SetArg(i, first)
		}
	}
	back.Arg(0).(*ssa.Instr).SetArg(1, end)
	tail.Terminator().Erase()
	b = ssa.AtEnd(tail)
	b.CondBr(b.Compare(ssa.ULT, end, l.Count), head, l.Exit)
}

func countInstructions(f *ssa.Func) {
	isWork := func(in *ssa.Instr) bool {
		return in.Op != ssa.OpPhi && in.Op != ssa.OpAlloca && in.LifetimeObject() == nil
	}
	for block := range f.Blocks() {
		length, b := len(seq.Filter(block.Instrs(), isWork)), ssa.Before(firstCode(block))
		counter := threadLocal(b, "weft_rt_scale_instructions", ssa.I64)
		b.Store(b.Binary(ssa.OpAdd, 0, b.Load(ssa.I64, counter), code.I64(int64(length))), counter)
	}
}
