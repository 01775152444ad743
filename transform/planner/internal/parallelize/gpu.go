package parallelize

// For a GPU the loops inside run in parallel too, and histograms are updated in place. The original
// is left as it was, to be optimised for the CPU afterwards.

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// ForGPU is the candidate for a GPU. ForCPU runs later, and says why a loop is not parallel.
var ForGPU = &planning.Candidate{GPU: true, Propose: func(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
	p, err := analyseForGPU(f, l)
	if err != nil {
		return nil, err
	}
	if !f.NoCostModel && p.writesByteRows() {
		return nil, errByteRows
	}
	p.adaptToGPU()
	return &planning.Plan{Version: p.version(), Doubtful: p.isDoubtful(), Small: !f.NoCostModel && p.work.Most() < cost.Offload}, nil
}}

var errByteRows = errors.New("it does little but write bytes through a table of rows, and a kernel would cost the CPU's loop its vectors")

// writesByteRows reports whether LLVM can vectorise a light loop only while it knows that no byte is one of the row
// pointers. It no longer does once the runtime has been given their table.
func (p *plan) writesByteRows() bool {
	const light = 64
	isRow := func(object ssa.Value) bool {
		load := ssa.Match(object, ssa.OpLoad)
		return load != nil && loops.Of(load.Block().Func()).Innermost(load.Block()) != nil && ssa.Match(load.Address(), ssa.OpGEP) != nil
	}
	return seq.Count(p.Instrs()) <= light && seq.Any(p.Instrs(), func(in *ssa.Instr) bool {
		return in.Op == ssa.OpStore && in.AccessType() == ssa.I8 && slices.ContainsFunc(p.Scope.Alias.Objects(in.Address()), isRow)
	})
}

// innerAxes is what a grid has left for the loops inside.
const innerAxes = 2

func (p *plan) adaptToGPU() {
	p.gpu = true
	own := p.findThreadArrays()
	copies := slices.DeleteFunc(slices.Clone(p.Copies), func(c *depend.Copy) bool { return hasAtomic(c) || slices.Contains(own, c) })
	if len(copies) == 0 && p.mayShareInner() {
		p.inner = p.Inner(innerAxes)
		p.findWidened()
	}
	p.atomic = slices.DeleteFunc(p.Copies, func(c *depend.Copy) bool { return !hasAtomic(c) })
	p.Copies = copies
}

func (r *rewriter) properties() []ssa.Metadata {
	if !r.gpu {
		return nil
	}
	return []ssa.Metadata{ssa.NewProperty(ssa.GPUKernel)}
}

// innerLoop fills the block that stands for the header of the first level.
func (r *rewriter) innerLoop(levels []depend.Level, c *ssa.Cloner) {
	e, l := r.e, levels[0]
	e.MoveToEnd(c.Block(l.Header))
	count := e.Poly(l.Count.Trips)
	e.If(e.Compare(ssa.SGT, count, emit.I64(0)), func() {
		e.Parallel(count, func(index ssa.Value) {
			if len(levels) == 1 {
				r.declareLocals(c)
			}
			r.iterationOf(l, levels[1:], c, index)
		}, ssa.NewProperty(ssa.GPUKernel), ssa.NewProperty(ssa.GPUApart))
	}, nil)
	after := c.Block(l.Count.Exit.To)
	for phi := range after.Phis() {
		phi.ReplaceWith(phi.Arg(0))
	}
	e.Br(after)
}

var (
	updateOfOp        = map[ssa.Op]ssa.Update{ssa.OpAdd: ssa.AtomicAdd, ssa.OpAnd: ssa.AtomicAnd, ssa.OpOr: ssa.AtomicOr, ssa.OpXor: ssa.AtomicXor}
	updateOfIntrinsic = map[string]ssa.Update{
		"llvm.smax": ssa.AtomicMax, "llvm.smin": ssa.AtomicMin, "llvm.umax": ssa.AtomicUMax, "llvm.umin": ssa.AtomicUMin,
	}
)

// atomicUpdate returns the operation of atomicrmw that folds a value into a histogram, or "".
func atomicUpdate(c *depend.Copy) ssa.Update {
	if c.Operator == nil || c.Elem.Bits < 32 || c.Elem.IsFloat() { // atomic sums would round otherwise in each run
		return ""
	}
	return cmp.Or(updateOfOp[c.Operator.Op], updateOfIntrinsic[c.Operator.Intrinsic])
}

func hasAtomic(c *depend.Copy) bool {
	return atomicUpdate(c) != "" && !slices.ContainsFunc(c.Accesses, func(a *depend.Access) bool { return 8*a.Instr.Align < int64(c.Elem.Bits) })
}

// updateInPlace lets each update start from the identity, and folds in what it would have stored.
func updateInPlace(c *ssa.Cloner, histogram *depend.Copy) {
	for _, a := range histogram.Accesses {
		in := c.Value(a.Instr).(*ssa.Instr)
		if !a.Write {
			in.ReplaceWith(histogram.Operator.Identity(histogram.Elem))
			continue
		}
		dropWrapFlags(in.Arg(0))
		ssa.Before(in).AtomicRMW(atomicUpdate(histogram), in.Address(), in.Arg(0))
		in.Erase()
	}
}
