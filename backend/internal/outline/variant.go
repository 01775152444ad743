package outline

// In a build for any x86-64 processor, hot code has variants for wider vectors, each a function with features of its own.
// weft's own vectors are written anew for each level, and only those parts leave their function:
//
//	if (weft_rt_vector_bytes() >= 64) f.avx512(...); else if (weft_rt_vector_bytes() >= 32) f.avx2(...); else the loop in SSE2;
//
// A function whose loops LLVM vectorises is copied whole, and starts by handing its arguments to the widest copy that may run.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

func startsVariant(in *ssa.Instr) bool {
	return in.Op == ssa.OpCondBr && in.Meta.Get(code.Variant) != nil
}

// moveVariants gives each variant in m its function.
func moveVariants(m *ssa.Module, calls func() *callgraph.Graph) {
	var variants []*nest
	for _, branch := range seq.Filter(m.Instrs(), startsVariant) {
		if n := variantAt(branch); n != nil {
			variants = append(variants, n)
		}
		branch.Meta = branch.Meta.Without(code.Variant)
	}
	for _, n := range variants {
		n.gatherExits()
		n.findInputs()
		n.findFrame()
	}
	for _, n := range variants {
		n.findFacts(calls())
		n.findCaptures(calls())
	}
	for _, n := range variants {
		n.replace()
	}
}

// variantAt returns nil if the code must stay where it is, with its function's features.
func variantAt(branch *ssa.Instr) *nest {
	f, start := branch.Block().Func(), branch.Targets()[0]
	tree := dom.Of(f)
	if !canGiveUpCode(f) || len(start.Preds()) > 1 || !tree.Reachable(start) {
		return nil
	}
	n := &nest{region: regionOf(branch, seq.Keep(f.ReversePostorder(), func(b *ssa.Block) bool { return tree.Dominates(start, b) }))}
	if n.findExits(); !n.movable() || n.pad != nil || n.passesVectors() {
		return nil
	}
	bytes, _ := branch.Meta.Get(code.Variant).IntAt(0)
	for _, level := range machine.Wider(f, ssa.InstrsOf(n.blocks)) {
		if level.VectorBytes == bytes {
			n.level = &level
			return n
		}
	}
	return nil
}

// passesVectors is true only for IR in which other passes have worked on a variant.
func (n *nest) passesVectors() bool {
	return slices.ContainsFunc(n.instrs(), func(in *ssa.Instr) bool {
		return slices.ContainsFunc(in.Args(), func(v ssa.Value) bool { return n.isOuter(v) && !isScalar(v.Type()) }) ||
			!isScalar(in.Type()) && slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return !n.inside[u.User.Block()] })
	})
}

// isScalar reports whether a value is passed in the same way at all levels.
func isScalar(t *ssa.Type) bool {
	if t.Kind == ssa.StructKind {
		return !slices.ContainsFunc(t.Fields, func(field *ssa.Type) bool { return !isScalar(field) })
	}
	return t.Kind != ssa.VectorKind && t.Kind != ssa.ArrayKind
}

// compileFor makes a variant of a new function. The build's own target has no FMA, and so would round each product.
func compileFor(f *ssa.Func, level machine.Level) {
	level.Apply(f)
	f.Conv, f.Attrs = "", f.Attrs.With(ssa.Attr{Name: "noinline"})
	for _, in := range seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Calls("llvm.fmuladd") }) {
		code.PinContraction(in, false)
	}
}

// copyForVectors makes variants of the functions that have come from nests. One that still has tasks must wait, and one
// that calls a variant gets no more.
func copyForVectors(m *ssa.Module) {
	for _, f := range m.Funcs() {
		if !f.Attrs.Has(versionAttr) || task.Spawns(f) {
			continue
		}
		levels := usefulLevels(f)
		copies := seq.Map(levels, func(l machine.Level) *ssa.Func { return Twin(f, l.Name) })
		for i, twin := range copies {
			if twin != nil {
				compileFor(twin, levels[i])
				avoidGathers(twin) // which are slow on many of the processors that it is for
				handOver(f, twin, levels[i])
			}
		}
	}
}

func usefulLevels(f *ssa.Func) []machine.Level {
	var useful int64
	for b := range f.Blocks() {
		bytes, _ := b.Terminator().LoopID().Property(code.VariantBytes).IntAt(1)
		useful = max(useful, bytes)
	}
	if useful <= machine.Of(f).VectorBytes || !isScalar(f.Sig.Elem) || !isScalar(ssa.StructType(false, f.Sig.Fields...)) ||
		seq.Any(f.Instrs(), reducesZeros) || seq.Any(f.Instrs(), tellsGPU) {
		return nil
	}
	if seq.Any(loops.Of(f).All(), (*loops.Loop).Directed) { // LLVM regroups its sums by the width of the vectors
		return nil
	}
	return slices.DeleteFunc(machine.Wider(f, f.Instrs()), func(l machine.Level) bool { return l.VectorBytes > useful })
}

// tellsGPU reports whether an instruction keeps the GPU's memory up to date. Such code runs only where no kernel does.
func tellsGPU(in *ssa.Instr) bool {
	return in.CalledFunc() != nil && strings.HasPrefix(in.CalledFunc().Name, "weft_rt_gpu_")
}

// reducesZeros reports whether an fmin or fmax may take its own result. LLVM regroups such a reduction by the width
// of its vectors, which decides the sign of a zero. Where it must look out for NaNs, LLVM 22 may also lose terms with AVX2.
func reducesZeros(in *ssa.Instr) bool {
	if libc.Computed(in).Accuracy != libc.EitherZero || in.Flags.Has(ssa.NoSignedZeros|ssa.NoNaNs) ||
		slices.ContainsFunc(in.CallArgs(), ssa.IsConst) {
		return false
	}
	return slices.ContainsFunc(flood.From(func(v ssa.Value) []ssa.Value {
		if from, ok := v.(*ssa.Instr); ok && (from.Op == ssa.OpPhi || from.Op == ssa.OpSelect || libc.Computed(from).Accuracy == libc.EitherZero) {
			return seq.Keep(from.Args(), func(arg ssa.Value) bool { return arg.Type() == in.Type() })
		}
		return nil
	}, in.Args()...), func(v ssa.Value) bool { return v == ssa.Value(in) || isStoredBack(v, in) })
}

// isStoredBack reports whether v is loaded from where result goes, which LLVM may keep in a register.
func isStoredBack(v ssa.Value, result *ssa.Instr) bool {
	load := ssa.Match(v, ssa.OpLoad)
	return load != nil && slices.ContainsFunc(result.Uses(), func(u ssa.Use) bool {
		return u.User.Op == ssa.OpStore && baseOf(u.User.Address()) == baseOf(load.Address())
	})
}

// handOver has f start by calling its variant, where that may run.
func handOver(f, variant *ssa.Func, level machine.Level) {
	b, rest := code.CutBefore(code.PastFrame(f))
	if subprogram := f.Subprogram(); subprogram != nil {
		b.Loc = ssa.NewLocation(0, 0, subprogram, nil)
	}
	wide := b.NewBlock(level.Name)
	b.CondBr(code.At(b).Supports(level), wide, rest)
	b.MoveToEnd(wide)
	if call := b.Call(variant, seq.Map(f.Params, func(p *ssa.Param) ssa.Value { return p })...); call.Type() == ssa.Void {
		b.Ret()
	} else {
		b.Ret(call)
	}
}
