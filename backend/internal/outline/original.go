package outline

// What stays in a function when its nests have left should compile as it does with clang alone.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
)

// sinkSubscripts puts hoisted index arithmetic back in the inner loop that uses it. LLVM trusts nsw only where an
// overflow would be sure to reach an access, and without it computes y*w again for each row, in 32 bits. It hoists
// the arithmetic itself afterwards.
func sinkSubscripts(f *ssa.Func) {
	nest, tree, tasks := loops.Of(f), dom.Of(f), task.Of(f)
	for _, b := range slices.Backward(f.ReversePostorder()) {
		outer := nest.Innermost(b)
		if outer == nil || len(outer.Children) == 0 {
			continue
		}
		for _, in := range slices.Backward(slices.Collect(b.Instrs())) {
			if !in.Flags.Has(ssa.NSW) || !in.Type().IsInt() || len(in.Uses()) == 0 {
				continue
			}
			to := in.Uses()[0].User.Block()
			for _, use := range in.Uses() {
				if use.User.Op == ssa.OpPhi || !tree.Reachable(use.User.Block()) {
					to = b
					break
				}
				for tree.Reachable(to) && !tree.Dominates(to, use.User.Block()) {
					to = tree.Idom(to)
				}
			}
			inner := nest.Innermost(to)
			deeper := inner != outer && outer.Contains(to) && to != inner.Header
			if !deeper || tasks.Innermost(to) != tasks.Innermost(b) {
				continue
			}
			for at := range to.Instrs() {
				if at == to.Terminator() || slices.Contains(at.Args(), ssa.Value(in)) {
					in.MoveBefore(at)
					break
				}
			}
		}
	}
}

// reportCheaply has f report to the chooser through a function that preserves its registers, so that it saves none.
func reportCheaply(f *ssa.Func) {
	const name = "weft_chooser.report"
	m, conv := f.Module(), preservingConvention(f)
	for in := range f.Instrs() {
		if conv == "" || !in.Calls("weft_rt_chosen") || task.Of(f).Innermost(in.Block()).Parent != nil {
			continue
		}
		report, _ := m.Lookup(name).(*ssa.Func)
		if chosen := in.CalledFunc(); report == nil {
			report = m.NewFunc(name, chosen.Sig)
			report.Linkage, report.Conv, report.Attrs = "internal", conv, chosen.Attrs.With(ssa.Attr{Name: "noinline"})
			m.AddFunc(report)
			b := ssa.AtEnd(report.NewBlock("entry"))
			b.Call(chosen, report.Params[0], report.Params[1])
			b.Ret()
		}
		in.SetArg(slices.Index(in.Args(), ssa.Value(in.CalledFunc())), report)
		in.Call.Conv = conv
	}
}
