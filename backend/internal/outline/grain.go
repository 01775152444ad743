package outline

// LLVM vectorises a chunk of a parallel loop, and leaves the odd iterations to scalar code. Under -ffast-math or with a
// vector library those round in another way. Which are odd must not depend on when a thief comes, so such a loop gets
// a grain of whole vectors.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// The runtime runs several of the larger grain in one chunk, which a light loop needs.
	lightGrain, heavyGrain = 256, 32
	lightInstrs            = 64
	// mostUnrolled is the most iterations of inner loops that LLVM is expected to unroll away.
	mostUnrolled = 16
)

// fixGrains gives one to each such loop of m that has none.
func fixGrains(m *ssa.Module, calls func() *callgraph.Graph) {
	for _, detach := range seq.Filter(m.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpDetach }) {
		l := task.At(detach.Targets()[0]).Loop()
		if l == nil || l.Grain != 0 || unrolledTrips(l.Natural()) > mostUnrolled {
			continue
		}
		body := withCallees(slices.Collect(l.Task.Instrs()), calls())
		scalar := func(in *ssa.Instr) bool { return in.Op == ssa.OpDetach || in.Call != nil && staysCall(in, calls()) }
		if !slices.ContainsFunc(body, roundsByWidth) || slices.ContainsFunc(body, scalar) {
			continue
		}
		grain := int64(lightGrain)
		if len(body) > lightInstrs || slices.ContainsFunc(body, code.MayUseVectorLibrary) {
			grain = heavyGrain
		}
		l.Latch.Terminator().AddLoopProperties(ssa.NewProperty("tapir.loop.grainsize", ssa.MDValue{Value: ssa.ConstInt(ssa.I32, grain)}))
		detach.Block().Func().Changed()
	}
}

// unrolledTrips counts the iterations of the loops inside one of l. An unknown count is over mostUnrolled.
func unrolledTrips(l *loops.Loop) (sum int64) {
	for _, inner := range l.Children {
		trips := int64(mostUnrolled + 1)
		if count := scev.Of(inner, nil).Count(inner); count != nil {
			if n, constant := count.Trips.Const(); constant {
				trips = min(max(n, 1), trips)
			}
		}
		if sum += trips; sum <= mostUnrolled {
			sum += trips * unrolledTrips(inner)
		}
	}
	return sum
}

// withCallees adds to some instructions those that LLVM may inline among them.
func withCallees(instrs []*ssa.Instr, calls *callgraph.Graph) []*ssa.Instr {
	return flood.From(func(in *ssa.Instr) []*ssa.Instr {
		if callee := in.CalledFunc(); callee != nil && !staysCall(in, calls) {
			return slices.Collect(callee.Instrs())
		}
		return nil
	}, instrs...)
}

func roundsByWidth(in *ssa.Instr) bool { return in.IsLoose() || code.MayUseVectorLibrary(in) }

// staysCall reports whether a call keeps LLVM from vectorising its loop.
func staysCall(call *ssa.Instr, calls *callgraph.Graph) bool {
	callee := call.CalledFunc()
	switch {
	case callee == nil || callee.Attrs.Has("noinline"):
		return true
	case callee.IsDeclaration():
		return !code.IsPureCall(call)
	}
	return calls.HasLoop(callee) || calls.Recursive(callee)
}
