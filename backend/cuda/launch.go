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
)

// A launch is a kernel that has been built, and its place in the host's code.
type launch struct {
	*plan
	table     *footprint.Table
	described *ssa.Global // the runtime's struct weft_kernel
}

// A geometry is what a kernel asks for: see struct weft_kernel.
type geometry struct {
	teams           bool
	counts, threads []footprint.Range
}

var notInPTX = regexp.MustCompile(`\W`)

func (s *session) build(p *plan) *launch {
	r, loc := p.region, p.loop.Natural().Loc()
	name := func() string {
		return fmt.Sprint("weft_", notInPTX.ReplaceAllString(s.f.Name, "_"), "_", len(s.Target.kernels))
	}
	p.findDense()
	g := geometry{teams: len(p.Phases) > 0, counts: p.counts(p.Grid.ByAxis())}
	for _, phase := range p.Phases {
		for axis, count := range p.counts(phase.ByAxis()) {
			if axis == len(g.threads) {
				g.threads = append(g.threads, 0)
			}
			g.threads[axis] = r.Hull(g.threads[axis], count)
		}
	}
	l := &launch{plan: p, table: r.Table(p.Areas, p.Inputs...)}
	how := []string{"", " in one dimension", " in two dimensions", " in three dimensions"}[len(p.Grid)]
	if g.teams {
		how = ", with a block of threads for each iteration"
	}
	l.described = s.describe(l, p.Plain(name()), g, loc, alternative{p.misaligned(), ssa.Zero(ssa.Ptr)})
	if tiled := p.Tiled(name()); tiled != nil {
		how = ", tiled in shared memory and registers"
		s.addTiled(l, tiled, g, loc)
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

// addTiled puts a tiled kernel before the plain one, which is for results that fill too little of a tile.
func (s *session) addTiled(l *launch, tiled *kernel.Tiled, plain geometry, loc *ssa.Node) {
	r, least := l.region, int64(2*kernel.Side)
	if s.NoCostModel {
		least = kernel.Side / 2
	}
	g := geometry{true, slices.Clone(plain.counts), []footprint.Range{r.Const(kernel.Side), r.Const(kernel.Side)}}
	for axis, width := range tiled.Tile {
		g.counts[axis] = r.Div(r.Add(plain.counts[axis], r.Const(width-1)), r.Const(width))
	}
	unfit := r.Hull(r.Below(plain.counts[0], least), r.Below(plain.counts[1], least))
	l.described = s.describe(l, tiled.Func, g, loc, alternative{r.Hull(unfit, l.misaligned()), l.described})
}

// An alternative is a kernel that is to run in place of another, unless a range is empty.
// A null kernel stands for the CPU.
type alternative struct {
	when   footprint.Range
	kernel ssa.Value
}

func (s *session) describe(l *launch, f *ssa.Func, g geometry, loc *ssa.Node, other alternative) *ssa.Global {
	m, t := s.f.Module(), l.table
	s.Target.kernels = append(s.Target.kernels, f)
	if s.module == nil {
		s.module = footprint.Private(m, "weft.module", ssa.Variable, footprint.Struct(ssa.Zero(ssa.Ptr), ssa.Zero(ssa.Ptr)))
	}
	axes := func(ranges []footprint.Range) ssa.Value {
		indices := slices.Repeat([]ssa.Value{t.Index(l.region.Const(1))}, kernel.Axes)
		for axis, r := range ranges {
			indices[axis] = t.Index(r)
		}
		return footprint.Array(indices...)
	}
	var flags int64
	if g.teams {
		flags |= flagTeams
	}
	if len(l.managed) > 0 {
		flags |= flagManaged
	}
	if device.SetsErrno(f) {
		flags |= flagErrno
	}
	s.raisesFlags = s.raisesFlags || device.RaisesFlags(f)
	place := "a loop in " + s.f.Name
	if file, line, _ := ssa.Position(loc); line > 0 {
		place = fmt.Sprintf("the loop at %s:%d", filepath.Base(file), line)
	}
	fields := []ssa.Value{
		s.module, text(m, "weft.name", f.Name), text(m, "weft.place", place), ssa.Zero(ssa.Ptr), other.kernel,
		ssa.ConstInt(ssa.I16, int64(len(l.Inputs))), ssa.ConstInt(ssa.I16, flags),
		axes(g.counts), axes(g.threads), t.Index(l.shared), t.Index(other.when),
	}
	return footprint.Private(m, "weft.kernel", ssa.Variable, footprint.Struct(slices.Insert(fields, 0, t.Footprint(m))...))
}

// emitLaunch lets the loop run only if its kernel does not.
func (s *session) emitLaunch(l *launch) {
	entry := l.loop.Header.Preds()[1-slices.Index(l.loop.Header.Preds(), l.loop.Latch)].Terminator()
	done := ssa.SplitEdge(l.loop.Exit, 0)
	w, onCPU := openBefore(entry)
	started := callRuntime(w.Builder, "launch", ssa.I64, s.state, l.described, s.pass(w.Builder, l.table))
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
