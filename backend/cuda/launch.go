package cuda

// This file builds a plan's kernels, and the host's code that starts them.

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/backend/cuda/internal/kernel"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

// The flags of the runtime's struct weft_kernel.
const (
	flagTeams = 1 << iota
	flagManaged
	flagErrno
	flagFillsCard
	flagStrided // and the next two, for y and z
)

// A launch is a kernel that has been built, and its place in the host's code.
type launch struct {
	*plan
	table     *footprint.Table
	described *ssa.Global // the runtime's struct weft_kernel
	prefetch  *prefetch
}

var notInPTX = regexp.MustCompile(`\W`)

// build makes the kernels for a loop. Each of the faster ones leaves to those before it what it is unfit for.
func (s *session) build(p *plan) *launch {
	loc := p.loop.Natural().Loc()
	name := func() string {
		return fmt.Sprint("weft_", notInPTX.ReplaceAllString(s.f.Name, "_"), "_", len(s.Target.kernels))
	}
	p.findDense()
	l := &launch{plan: p, table: p.region.Table(p.Areas, p.Inputs...), prefetch: s.planPrefetch(p)}
	s.describe(l, p.Plain(name()), request{threads: p.teamThreads(), shared: p.shared})
	how := []string{"", " in one dimension", " in two dimensions", " in three dimensions"}[len(p.Grid)]
	if len(p.Phases) > 0 {
		how = ", with a block of threads for each iteration"
	}
	if len(p.managed) == 0 {
		if binned := p.Binned(name()); binned != nil {
			how += ", with its bins in shared memory if they fit"
			s.describe(l, binned, p.binsRequest(binned))
		}
	}
	for _, size := range []kernel.TileSize{kernel.SmallTile, kernel.LargeTile} {
		if tiled := p.Tiled(name(), size); tiled != nil {
			how = ", tiled in shared memory and registers"
			s.describe(l, tiled, s.tileRequest(p, tiled, size))
		}
	}
	if !p.loop.Has(glueProperty) {
		found := finding.Of(finding.Loop, finding.GPU, "loop runs on the GPU", how).ForGPU().If("there is a GPU")
		if !s.NoCostModel && !p.loop.Has(ssa.GPUHint) {
			found = found.If("the runtime expects it to be faster there, copies included")
		}
		s.Applied(s.f, loc, "%v", found)
	}
	return l
}

// A request is what a kernel asks of the runtime, besides a grid: see struct weft_kernel.
type request struct {
	threads       []footprint.Range
	shared, unfit footprint.Range
	fillsCard     bool
}

// teamThreads returns the most iterations that a phase has along each axis.
func (p *plan) teamThreads() (threads []footprint.Range) {
	for _, phase := range p.Phases {
		for axis, count := range p.counts(phase.ByAxis()) {
			if axis == len(threads) {
				threads = append(threads, 0)
			}
			threads[axis] = p.region.Hull(threads[axis], count)
		}
	}
	return threads
}

func (p *plan) binsRequest(k *kernel.Kernel) request {
	r := p.region
	q := request{shared: r.Const(0)}
	for _, i := range k.Bins {
		q.shared = r.Add(q.shared, r.Plus(r.Length(p.Areas[i].Written()), kernel.BinPadding))
		for j, other := range p.Areas {
			if j != i {
				q.unfit = r.Hull(q.unfit, r.Meet(p.Areas[i].Written(), r.Reach(other)))
			}
		}
	}
	return q
}

// tileRequest leaves to the plain kernel the results that would fill too little of a small tile.
func (s *session) tileRequest(p *plan, k *kernel.Kernel, size kernel.TileSize) request {
	r, counts := p.region, p.counts(p.Grid.ByAxis())
	q := request{threads: []footprint.Range{r.Const(k.Threads)}, fillsCard: size == kernel.LargeTile}
	for axis := range 2 {
		least := int64(2 * kernel.Side)
		if size == kernel.LargeTile {
			least = k.Each[axis]
		} else if s.NoCostModel {
			least = kernel.Side / 2
		}
		q.unfit = r.Hull(q.unfit, r.Below(counts[axis], least))
	}
	return q
}

// describe puts a kernel before those that the launch has.
func (s *session) describe(l *launch, k *kernel.Kernel, q request) {
	m, t, r, f := s.f.Module(), l.table, l.region, k.Func
	s.Target.kernels = append(s.Target.kernels, f)
	if s.module == nil {
		s.module = footprint.Private(m, "weft.module", ssa.Variable, footprint.Struct(ssa.Zero(ssa.Ptr)))
	}
	axes := func(ranges []footprint.Range) ssa.Value {
		indices := slices.Repeat([]ssa.Value{t.Index(r.Const(1))}, kernel.Axes)
		for axis, count := range ranges {
			indices[axis] = t.Index(count)
		}
		return footprint.Array(indices...)
	}
	var flags int64
	counts, unfit := l.counts(l.Grid.ByAxis()), r.Hull(q.unfit, l.misaligned())
	for axis, count := range counts {
		if k.Strided[axis] {
			flags |= flagStrided << axis
		}
		if l.IsNarrow(k, axis) {
			unfit = r.Hull(unfit, r.Meet(count, r.AtLeast(r.Const(kernel.NarrowCount))))
		}
		counts[axis] = r.Div(r.Plus(count, k.Each[axis]-1), r.Const(k.Each[axis]))
	}
	if k.Teams {
		flags |= flagTeams
	}
	if q.fillsCard {
		flags |= flagFillsCard
	}
	if len(l.managed) > 0 {
		flags |= flagManaged
	}
	if device.SetsErrno(f) {
		flags |= flagErrno
	}
	s.raisesFlags = s.raisesFlags || device.RaisesFlags(f)
	place := "a loop in " + s.f.Name
	if file, line, _ := ssa.Position(l.loop.Natural().Loc()); line > 0 {
		place = fmt.Sprintf("the loop at %s:%d", filepath.Base(file), line)
	}
	other, bins := ssa.Zero(ssa.Ptr), slices.Repeat([]ssa.Value{ssa.Zero(ssa.I16)}, kernel.MostBins)
	if l.described != nil {
		other = l.described
	}
	for n, area := range k.Bins {
		bins[n] = ssa.ConstInt(ssa.I16, int64(area))
	}
	fields := []ssa.Value{
		s.module, text(m, "weft.name", f.Name), text(m, "weft.place", place), ssa.Zero(ssa.Ptr), other,
		ssa.ConstInt(ssa.I16, int64(len(l.Inputs))), ssa.ConstInt(ssa.I16, flags), axes(counts), axes(q.threads),
		t.Index(q.shared), t.Index(unfit), ssa.ConstInt(ssa.I16, int64(len(k.Bins))), footprint.Array(bins...),
	}
	l.described = footprint.Private(m, "weft.kernel", ssa.Variable, footprint.Struct(slices.Insert(fields, 0, t.Footprint(m))...))
}

// emitLaunch lets the loop run only if its kernel does not.
func (s *session) emitLaunch(l *launch) {
	entry := l.loop.Header.Preds()[1-slices.Index(l.loop.Header.Preds(), l.loop.Latch)].Terminator()
	done := ssa.SplitEdge(l.loop.Exit, 0)
	w, onCPU := openBefore(entry)
	s.emitPrefetch(w.Builder, l.prefetch)
	started := callRuntime(w.Builder, "run", ssa.I64, s.state, l.described, s.pass(w.Builder, l.table))
	w.CondBr(w.Compare(ssa.NE, started, code.I64(0)), done, onCPU)

	// The workers of a CPU have enough with the outermost loop.
	elide.Inner(l.loop.Task.Entry)
	if l.loop.Count == code.I64(1) {
		elide.Loop(task.Of(s.f).Innermost(l.loop.Task.Entry).Loop())
	}
}

// openBefore makes room for branches before an instruction. The caller leads them to rest.
func openBefore(in *ssa.Instr) (w *code.Writer, rest *ssa.Block) {
	b, rest := code.CutBefore(in)
	return code.At(b), rest
}
