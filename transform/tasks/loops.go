package tasks

// A parallel loop with no grain of the programmer's is worth a launch only if it has more than one
// chunk of work, and only if no loop around it keeps all workers busy already. What is not known of
// that at compile time is tested before the loop, which then has a serial copy beside it.

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/internal/opt/views"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	// tasksPerWorker is plenty: with that many iterations each, workers end at much the same time.
	tasksPerWorker = 16
	// manyWorkers is as many as a decision at compile time allows for.
	manyWorkers = 64
	// maxCopy is the largest loop that gets a serial copy, in instructions.
	maxCopy = 400
	// maxLevels is how many levels of loops a serial copy may have, and how many around it are tested. Without
	// it the code of a nest would grow with the cube of its depth.
	maxLevels = 4
)

// A spawning is the plan for one parallel loop.
type spawning struct {
	*task.Loop
	natural *loops.Loop
	scope   *scev.Scope

	iteration *cost.Work   // the work of one, if it is bounded
	around    []*task.Loop // those outside that can balance its work among their iterations
}

func spawnLoops(c *transform.Context, f *ssa.Func) {
	list := entries(f)
	several := len(task.At(f.Entry()).Children) > 1
	for _, entry := range list {
		if l := explicitLoop(task.At(entry)); l != nil {
			markIndependent(l, c.Calls)
		}
	}
	for _, entry := range list {
		// A task that is gone with the loop around it is no longer found by its entry.
		if t := task.At(entry); t.Entry == entry && !c.NoCostModel {
			if l := explicitLoop(t); l != nil && l.Grain == 0 {
				plan(c, l, several).apply(c)
			}
		}
	}
}

// explicitLoop returns the parallel loop of a task, unless a loop optimiser has made it.
func explicitLoop(t *task.Task) *task.Loop {
	if l := t.Loop(); l != nil && !emit.Settled.On(l.Natural()) {
		return l
	}
	return nil
}

// plan is told whether the function has several parallel parts, which leave their data spread over the cores.
func plan(c *transform.Context, l *task.Loop, several bool) *spawning {
	p := &spawning{Loop: l, natural: l.Natural()}
	p.scope = scev.New(p.natural.Blocks, alias.Of(l.Header.Func(), c.Calls))
	if cost.Bounded(p.scope, p.natural, c.Calls) {
		work := cost.OfLoop(p.scope, p.natural, c.Calls).Iteration()
		if several {
			work.Own += cost.For(p.scope, c.Calls).Fetching(p.natural)
		}
		p.iteration = &work
	}
	for t, levels := l.Task.Parent, 0; t.Parent != nil && levels < maxLevels; t, levels = t.Parent, levels+1 {
		if outer := t.Loop(); outer != nil && isEven(l.Task, outer) {
			p.around = append(p.around, outer)
		}
	}
	return p
}

// isEven reports whether the counts of the parallel loops in t follow from indices and from what is
// invariant in outer. One that is loaded, such as the length of a row, may hold nearly all the work.
func isEven(t *task.Task, outer *task.Loop) bool {
	var regular func(v ssa.Value, depth int) bool
	regular = func(v ssa.Value, depth int) bool {
		in, ok := v.(*ssa.Instr)
		if !ok || !outer.Task.Contains(in.Block()) || in.Op == ssa.OpPhi && in.Block().Terminator().Op == ssa.OpDetach {
			return true
		}
		computed := in.Op.IsPure() || in.Op == ssa.OpCall && in.HasCallAttr("speculatable")
		return computed && depth > 0 && !slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !regular(arg, depth-1) })
	}
	const depth = 12
	l := t.Loop()
	return (l == nil || regular(l.Count, depth)) && !slices.ContainsFunc(t.Children, func(child *task.Task) bool { return !isEven(child, outer) })
}

func (p *spawning) apply(c *transform.Context) {
	f, loc := p.Header.Func(), p.natural.Loc()
	obstacle := serialObstacle(p.Task)
	if gain := p.serialGain(); gain != "" && obstacle == "" {
		c.Applied(f, loc, "%v", finding.Of(finding.Loop, finding.Serial, "parallel loop serialised: ", gain).ForNest())
		serializeNest(p.Task.Entry, c.Calls)
		return
	}
	grain := p.grain()
	if cases := p.serialCases(); cases != "" {
		if obstacle == "" {
			obstacle = p.copyObstacle()
		}
		if obstacle == "" {
			c.Applied(f, loc, "%v", finding.Of(finding.Loop, finding.Parallel, "parallel loop runs serially when ", cases).
				If(p.conditions()...).Weakly())
			emit.PinContractions(p.Task.Blocks) // so that the two round alike
			p.addSerialCopy(c.Calls)
		} else {
			c.Missed(f, loc, "parallel loop gets no serial copy: %s", obstacle)
		}
	}
	if grain > 1 {
		c.Applied(f, loc, "%v", finding.Of(finding.Loop, finding.Optimised, "parallel loop runs in chunks of ", grain, " iterations"))
		addProperty(p.Latch, ssa.NewProperty("tapir.loop.grainsize", ssa.MDValue{Value: ssa.ConstInt(ssa.I32, grain)}))
	}
}

// serialGain says why the loop is never worth a launch, or "".
func (p *spawning) serialGain() string {
	count, constant := p.Count.(ssa.Int)
	switch {
	case constant && count.Uint64() == 1:
		return "it has one iteration"
	case constant && p.iteration != nil && float64(count.Uint64())*p.iteration.Most() <= cost.Chunk:
		return "it has too little work"
	case slices.ContainsFunc(p.around, func(outer *task.Loop) bool {
		count, constant := outer.Count.(ssa.Int)
		return constant && count.Uint64()/uint64(max(outer.Grain, 1)) >= tasksPerWorker*manyWorkers
	}):
		return "the loop around it has plenty of iterations"
	}
	return ""
}

// serialCases says when the loop is not worth a launch, or "" if that is never known.
func (p *spawning) serialCases() string {
	var cases []string
	if p.mayBeSmall() {
		cases = append(cases, "it has too little work")
	}
	if len(p.around) > 0 {
		cases = append(cases, "the loop around it has plenty of iterations")
	}
	return strings.Join(cases, " or ")
}

// conditions are the opposites of serialCases.
func (p *spawning) conditions() (list []string) {
	if p.mayBeSmall() {
		list = append(list, "it has more than "+finding.Number(cost.Chunk)+" operations to do")
	}
	if len(p.around) > 0 {
		list = append(list, "the loop around it has too few iterations to keep all workers busy")
	}
	return list
}

func (p *spawning) mayBeSmall() bool {
	if p.iteration == nil {
		return false
	}
	_, constant := p.Count.(ssa.Int)
	return !p.iteration.Fixed() || !constant && 2*p.iteration.Most() <= cost.Chunk
}

// grain returns a power of two, so that chunks hold whole vectors, or 0 to let the runtime choose.
func (p *spawning) grain() int64 {
	if p.iteration == nil || !p.iteration.Fixed() || p.iteration.Most() > cost.Chunk {
		return 0
	}
	return 1 << (bits.Len64(uint64(cost.Chunk/max(p.iteration.Most(), 1))) - 1)
}

// copyObstacle says why the loop must not be copied, or "".
func (p *spawning) copyObstacle() string {
	if p.natural.Preheader() == nil {
		return "it has no preheader"
	}
	if seq.Any(p.natural.Nest(), func(l *loops.Loop) bool {
		return l.Depth-p.natural.Depth >= maxLevels && l.Header.Terminator().Op == ssa.OpDetach
	}) {
		return fmt.Sprintf("it has more than %d levels of parallel loops", maxLevels)
	}
	size := 0
	for in := range p.Task.Instrs() {
		size++
		if in.Op == ssa.OpUnknown || in.Call != nil && in.HasCallAttr("noduplicate") {
			return "it has an instruction that must not be copied"
		}
		if in.CallsAssembly() {
			return "it has assembly, which may define labels"
		}
	}
	if size > maxCopy {
		return fmt.Sprintf("it has more than %d instructions", maxCopy)
	}
	return ""
}

// addSerialCopy puts a serial copy beside the loop, and the test that picks it.
func (p *spawning) addSerialCopy(calls *callgraph.Graph) {
	e := emit.Before(p.Preheader.Terminator(), p.scope, p.natural.Loc())
	e.Require(p.staysSerial(e))

	serializeNest(elide.CopyLoop(p.Loop, e.Builder), calls)
}

func (p *spawning) staysSerial(e *emit.Emitter) ssa.Value {
	var reasons []ssa.Value
	if p.mayBeSmall() {
		each := e.Work(*p.iteration, cost.Operations)
		// With both factors small, their product cannot wrap.
		few := e.Compare(ssa.ULE, e.Math("llvm.umax", p.Count, each), emit.I64(cost.Chunk))
		reasons = append(reasons, e.Select(few, e.Compare(ssa.ULE, e.Mul(p.Count, each), emit.I64(cost.Chunk)), ssa.False))
	}
	for _, outer := range p.around {
		b := ssa.Before(outer.Preheader.Terminator())
		plenty := b.Binary(ssa.OpMul, 0, b.Workers(), emit.I64(tasksPerWorker*max(outer.Grain, 1)))
		reasons = append(reasons, b.Compare(ssa.UGE, outer.Count, plenty))
	}
	some := reasons[0]
	for _, reason := range reasons[1:] {
		some = e.Binary(ssa.OpOr, 0, some, reason)
	}
	return some
}

// serializeNest makes plain loops of a parallel one and of those inside it that have no grain.
func serializeNest(entry *ssa.Block, calls *callgraph.Graph) {
	top := task.At(entry)
	nest := slices.DeleteFunc(entries(entry.Func()), func(b *ssa.Block) bool { return !top.Contains(b) })
	for _, b := range slices.Backward(nest) {
		if l := task.At(b).Loop(); l != nil && l.Grain == 0 && serialObstacle(l.Task) == "" {
			views.Serialize(l.Task, calls, func() { elide.Loop(l) })
		}
	}
}

func addProperty(latch *ssa.Block, property *ssa.Node) {
	latch.Terminator().AddLoopProperties(property)
	latch.Func().Changed()
}
