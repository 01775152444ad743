package outline

// The new version of a nest in f becomes f.nest, with all its checks, scratch memory and tasks. What
// stays in f is the original, the test of its size, and a call:
//
//	if (late && n >= 15000 && f.nest(a, b, n) == done) goto after;
//	for (i = 0; i < n; i++) a[i] += b[i];
//
// So f's frame, its registers and LLVM's decision to inline it stay what they were. The call preserves
// the caller's registers, and late is true, but not until LLVM has finished inlining.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/ir/unwind"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Nests moves the new versions out of each function of m. Those in a task go with the task. calls is
// asked before anything moves.
func Nests(m *ssa.Module, calls func() *callgraph.Graph) {
	fixGrains(m, calls)
	var moved []*ssa.Instr
	var handled []*nest
	for _, f := range m.Funcs() {
		if f.IsDeclaration() || !canGiveUpCode(f) {
			continue
		}
		nests := nestsOf(f)
		if len(nests) == 0 {
			continue
		}
		// All facts come first: a pointer that one call is given would seem to have escaped.
		for _, n := range nests {
			n.throws = !f.Attrs.Has("nounwind") && slices.ContainsFunc(n.instrs(), func(in *ssa.Instr) bool {
				return unwind.MayThrow(in) && calls().Of(in).MayThrow
			}) || n.pad != nil
			n.findFacts(calls())
			n.findCaptures(calls())
		}
		late := lateTrue(f)
		for _, n := range nests {
			n.fork.SetArg(0, late)
			if moved = append(moved, n.replace()); n.pad != nil {
				n.call, handled = moved[len(moved)-1].Block(), append(handled, n)
			}
		}
		sinkSubscripts(f)
		reportCheaply(f)
	}
	for _, call := range moved {
		multiplyByReciprocals(call.CalledFunc())
	}
	mergeNests(m, moved)
	for _, n := range handled {
		n.rejoinHandler()
	}
	moveVariants(m, sync.OnceValue(func() *callgraph.Graph { return calls().Update() }))
	copyForVectors(m)
}

// A nest is the part of a version that leaves its function, or a variant for wider vectors.
type nest struct {
	*region
	fork  *ssa.Instr
	level *machine.Level // of a variant
	frame []*ssa.Instr   // the allocas of the parent that only it uses
	exits []*ssa.Block   // of the parent, in which it may end

	throws bool
	// pad is the parent's handler of its exceptions, or nil, and padValues is what its phis take. call is the block that calls it.
	pad, call *ssa.Block
	padValues []ssa.Value

	ends    []*ssa.Block // the last block on the way to each exit
	results []*ssa.Instr // their phis, which are the only values that the parent uses
}

func nestsOf(f *ssa.Func) (nests []*nest) {
	for _, v := range code.Versions(f) {
		n := &nest{region: pastSizeTest(v), fork: v.Fork}
		if n.findExits(); task.Of(f).Innermost(v.Fork.Block()).Parent == nil && n.movable() {
			nests = append(nests, n)
		}
	}
	for _, n := range nests {
		n.leaveHandler()
		n.gatherExits()
		n.findInputs()
		n.findFrame()
	}
	return nests
}

// pastSizeTest returns the part of a version that a small nest does not reach.
func pastSizeTest(v *code.Version) *region {
	for _, b := range v.Blocks {
		test := b.Terminator()
		if test.Meta.Get(code.Fork) != nil || test.Op != ssa.OpCondBr {
			break // any later test belongs to a version inside this one
		}
		if test.Meta.Get(code.SizeTest) != nil {
			tree := dom.Of(b.Func())
			return regionOf(test, slices.DeleteFunc(slices.Clone(v.Blocks), func(b *ssa.Block) bool { return !tree.Dominates(test.Targets()[0], b) }))
		}
	}
	return regionOf(v.Fork, v.Blocks)
}

func (n *nest) findCaptures(calls *callgraph.Graph) {
	for _, in := range n.inputs {
		in.noCapture = in.value.Type().IsPtr() && !n.keeps(in.value, calls)
	}
}

func (n *nest) findFrame() {
	// What a kernel writes may come back after the nest has returned.
	if slices.ContainsFunc(n.blocks, func(b *ssa.Block) bool { return seq.Any(b.Instrs(), tellsGPU) }) {
		return
	}
	usedOutside := func(u ssa.Use) bool { return !n.inside[u.User.Block()] }
	n.inputs = slices.DeleteFunc(n.inputs, func(in *input) bool {
		alloca, ok := in.value.(*ssa.Instr)
		if ok = ok && stackvar.IsFixed(alloca) && !slices.ContainsFunc(alloca.Uses(), usedOutside); ok {
			n.frame = append(n.frame, alloca)
		}
		return ok
	})
}

func (n *nest) findExits() {
	for _, b := range n.blocks {
		for _, succ := range b.Succs() {
			if !n.inside[succ] && succ.IsPad() {
				n.pad = succ
			} else if !n.inside[succ] {
				n.exits = seq.Add(n.exits, succ)
			}
		}
	}
}

// movable is false only for IR in which other passes have worked on a version.
func (n *nest) movable() bool {
	return len(n.exits) > 0 && !slices.ContainsFunc(n.instrs(), func(in *ssa.Instr) bool {
		return in.Op == ssa.OpRet || in.Op == ssa.OpResume || in.Op == ssa.OpInvoke && in.Targets()[1] != n.pad || n.tiedToParent(in)
	})
}

// leaveHandler lets the nest's exceptions leave it. Its invokes all bring the same values to their handler.
func (n *nest) leaveHandler() {
	for _, b := range n.blocks {
		if last := b.Terminator(); last.Op == ssa.OpInvoke {
			n.padValues = seq.Map(slices.Collect(n.pad.Phis()), func(phi *ssa.Instr) ssa.Value { return phi.ValueFrom(b) })
			code.DropUnwinding(last)
		}
	}
}

// rejoinHandler leads them there from the call of the nest.
func (n *nest) rejoinHandler() {
	unwind.Invoke(seq.Find(n.call.Instrs(), func(in *ssa.Instr) bool { return in.Call != nil && in.LifetimeObject() == nil }), n.pad)
	for i, phi := range slices.Collect(n.pad.Phis()) {
		phi.AddIncoming(n.padValues[i], n.call)
	}
}

// lateTrue returns a value that is true in the end, but that LLVM's inliner takes for false, so that it
// counts none of the code behind it. The size of an unknown object becomes a constant only after inlining.
func lateTrue(f *ssa.Func) ssa.Value {
	b := ssa.Before(code.PastFrame(f))
	size := b.CallNamed("llvm.objectsize.i64.p0", ssa.I64, nil, ssa.Zero(ssa.Ptr), ssa.False, ssa.True, ssa.True)
	return b.CallNamed("llvm.is.constant.i64", ssa.I1, nil, size)
}

// replace puts a call in the nest's place. The callee returns the number of its exit, and then the results.
func (n *nest) replace() *ssa.Instr {
	b := ssa.AtEnd(n.parent().NewBlockAfter(n.from.Block(), "nest"))
	b.Loc = n.loc()
	n.startLifetimes(b)
	out := n.outlined()
	call := b.Call(n.build(&out), out.Inputs...)
	for i, phi := range n.results {
		phi.ReplaceUses(b.ExtractValue(call, int64(1+i)))
	}
	taken := b.ExtractValue(call, 0)
	for i, exit := range n.exits {
		exit.RenameIncoming(n.ends[i], b.Block())
		if i == len(n.exits)-1 {
			b.Br(exit)
			break
		}
		next := b.NewBlock("")
		b.CondBr(b.Compare(ssa.EQ, taken, ssa.ConstInt(ssa.I32, int64(i))), exit, next)
		b.MoveToEnd(next)
	}
	n.from.SetTarget(0, call.Block())
	if n.fork != nil { // with these weights the original keeps the frequency, and so the registers, that it had
		code.Expect(n.from, 1)
		code.Expect(n.fork, 1)
	}
	n.parent().EraseBlocks(n.blocks...)
	for _, alloca := range n.frame {
		alloca.Erase()
	}
	return call
}

// gatherExits leads all ways to each exit through one new block of the nest.
func (n *nest) gatherExits() {
	for _, exit := range n.exits {
		end := exit.SplitPreds(slices.DeleteFunc(slices.Clone(n.blocks), func(b *ssa.Block) bool { return !slices.Contains(b.Succs(), exit) }))
		n.ends, n.blocks, n.inside[end] = append(n.ends, end), append(n.blocks, end), true
		for phi := range exit.Phis() {
			v, ok := phi.ValueFrom(end).(*ssa.Instr)
			if ok && v.Block() != end && n.inside[v.Block()] {
				own := ssa.Before(end.First()).Phi(v.Type())
				for _, pred := range end.Preds() {
					own.AddIncoming(v, pred)
				}
				phi.SetArg(slices.Index(phi.Incoming(), end), own)
			}
		}
		n.results = slices.AppendSeq(n.results, end.Phis())
	}
}

// startLifetimes takes the markers of the parent's variables out of the nest. Those that it starts are
// started before the call.
func (n *nest) startLifetimes(b *ssa.Builder) {
	started := map[ssa.Value]bool{}
	for _, in := range n.instrs() {
		object, _ := in.LifetimeObject().(*ssa.Instr)
		if object == nil || !n.isOuter(object) || slices.Contains(n.frame, object) {
			continue
		}
		if in.Calls("llvm.lifetime.start") && !started[object] {
			started[object] = true
			b.Insert(ssa.NewCloner().CloneInstr(in, b.Func()))
		}
		in.Erase()
	}
}

func (n *nest) build(out *Outlined) *ssa.Func {
	returned := ssa.StructType(false, append([]*ssa.Type{ssa.I32}, seq.Map(n.results, (*ssa.Instr).Type)...)...)
	suffix := "nest"
	if n.level != nil {
		suffix = n.level.Name
	}
	f, b := out.newFunc(suffix, ssa.FuncType(returned, false, out.ContextType().Fields...))
	f.Attrs, f.Conv = f.Attrs.With(ssa.Attr{Name: "noinline"}).With(ssa.Attr{Name: versionAttr}), preservingConvention(f)
	if n.throws { // the unwinder restores only the registers that C's convention preserves
		f.Conv, f.Attrs = "", f.Attrs.Without("nounwind")
	}
	n.recomputed = slices.Concat(n.frame, n.recomputed)
	c := n.beginCode(b)
	for i, in := range n.inputs {
		if in.noCapture {
			f.Params[i].Attrs = f.Params[i].Attrs.With(ssa.Attr{Name: "nocapture"})
		}
	}
	start := b.Br(c.CloneBlocks(n.blocks, f, f.Entry())[0])
	for i, end := range n.ends {
		c.Block(end).Terminator().Erase()
		b.MoveToEnd(c.Block(end))
		all := code.InsertValue(b, ssa.Poison(returned), ssa.ConstInt(ssa.I32, int64(i)), 0)
		for phi := range end.Phis() {
			all = code.InsertValue(b, all, c.Value(phi), 1+slices.Index(n.results, phi))
		}
		b.Ret(all)
	}
	n.describeVariables(c, start)
	if n.level != nil {
		compileFor(f, *n.level)
	} else if seq.Any(f.Blocks(), func(b *ssa.Block) bool { return b.Terminator().LoopID().Property(code.Jammed) != nil }) {
		avoidGathers(f)
	}
	return f
}

var clangIdent = regexp.MustCompile(`clang version (\d+)`)

// clangVersion returns the major version of the clang that made a module, or 0.
func clangVersion(m *ssa.Module) (version int) {
	for _, list := range m.NamedMeta {
		if list.Name != "llvm.ident" || len(list.Nodes) == 0 {
			continue
		}
		ident, _ := list.Nodes[0].At(0).(ssa.MDString)
		if match := clangIdent.FindStringSubmatch(string(ident)); match != nil {
			version, _ = strconv.Atoi(match[1])
		}
	}
	return version
}

// preservingConvention names a calling convention under which a caller saves no integer register, or returns ""
// for C's. Before LLVM 17 such a callee also restored the registers that held its result. With preserve_allcc,
// LLVM clears the upper halves of the vectors that it has just restored.
func preservingConvention(f *ssa.Func) string {
	if machine.Of(f).Known && clangVersion(f.Module()) >= 17 {
		return "preserve_mostcc"
	}
	return ""
}

// avoidGathers keeps LLVM from loading the rows of a jammed loop with one gather, which takes several times as long
// as their loads. The nest's tasks inherit that.
func avoidGathers(f *ssa.Func) {
	const key = `"target-features"`
	if features := f.Attrs.Value(key); strings.Contains(features, "+avx2") && clangVersion(f.Module()) >= 18 {
		f.Attrs = f.Attrs.With(ssa.Attr{Name: key, Arg: `="` + features + `,+prefer-no-gather"`})
	}
}
