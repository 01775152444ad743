package kernel

// This file decides which parallel loops of a nest go to which threads. Only speed depends on the axes.

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
)

// Axes is how many a grid has, and a block.
const Axes = 3

// maxStaticShared is what a block may declare.
const maxStaticShared = 48 << 10

// A Chain is parallel loops, each directly in the one before, between which nothing is written. So
// every iteration of the last can do for itself all that leads up to it.
type Chain []*task.Loop

// A Shape lays a nest out on a grid.
//
// Without Phases, each thread takes iterations of the Grid. With them each block does, as a team: all
// its threads go through the iteration together, and share out the loops of each phase that they meet.
// The variables of the iteration are in shared memory, and a barrier stands for each sync.
type Shape struct {
	Grid   Chain
	Phases []Chain
	Shared []*ssa.Instr // allocas
}

// ShapeOf lays out the nest of a parallel loop.
func ShapeOf(l *task.Loop, aa *alias.Analysis) Shape {
	chain := chainFrom(l, aa)
	if last := chain[len(chain)-1]; len(chain) <= Axes && len(last.Task.Children) == 0 {
		return Shape{Grid: chain}
	}
	grid := chain
	if len(chain) > Axes {
		grid = chain[:min(len(chain)/2, Axes)]
	}
	if team, ok := teamOf(grid, aa); ok {
		return team
	}
	return Shape{Grid: chain[:min(len(chain), Axes)]}
}

// Last returns the innermost loop.
func (c Chain) Last() *task.Loop { return c[len(c)-1] }

func chainFrom(l *task.Loop, aa *alias.Analysis) Chain {
	chain := Chain{l}
	for len(l.Task.Children) == 1 {
		inner := l.Task.Children[0].Loop()
		if inner == nil || Natural(inner).Parent != Natural(l) || !repeatable(l, inner, aa) {
			break
		}
		chain, l = append(chain, inner), inner
	}
	return chain
}

// Natural returns a parallel loop as the loop forest has it.
func Natural(l *task.Loop) *loops.Loop { return loops.Of(l.Header.Func()).Innermost(l.Header) }

// own lists the instructions of a task that are in none of its subtasks.
func own(t *task.Task) []*ssa.Instr {
	return seq.Filter(t.Instrs(), func(in *ssa.Instr) bool { return task.Of(t.Entry.Func()).Innermost(in.Block()) == t })
}

// inert reports whether an instruction of a kernel may be done by any number of threads.
func inert(in *ssa.Instr, aa *alias.Analysis) bool {
	return in.Op == ssa.OpPhi || in.Op.IsTerminator() || aa.OnlyComputes(in) || in.Calls(ssa.SyncRegionStart) || in.Call != nil && aa.Effects(in).Hint
}

func repeatable(outer, inner *task.Loop, aa *alias.Analysis) bool {
	written := alias.NewSets(aa)
	for in := range inner.Task.Instrs() {
		if in.Op.Form() != ssa.FormForkJoin {
			written.Add(in)
		}
	}
	return !slices.ContainsFunc(own(outer.Task), func(in *ssa.Instr) bool {
		reads := in.Op == ssa.OpLoad || in.Call != nil && aa.Effects(in).Reads()
		return !inert(in, aa) || reads && !inner.Has(ssa.GPUApart) && written.Conflicts(in)
	})
}

func teamOf(grid Chain, aa *alias.Analysis) (Shape, bool) {
	s, t := Shape{Grid: grid}, grid.Last().Task
	for _, child := range t.Children {
		if child.Loop() == nil {
			return s, false
		}
		phase := chainFrom(child.Loop(), aa)
		s.Phases = append(s.Phases, phase[:min(len(phase), Axes)])
	}
	var static int64
	for _, in := range own(t) {
		switch {
		case in.Op == ssa.OpAlloca:
			if !shareable(in, s.Shared, grid.Last()) {
				return s, false
			}
			bytes, _ := stackvar.Size(in)
			static, s.Shared = static+bytes+in.Align, append(s.Shared, in)
		case !inert(in, aa) && !managesStack(in) && !forOneThread(in):
			return s, false
		}
	}
	return s, static <= maxStaticShared
}

// shareable reports whether an alloca runs once in each iteration, after those before it.
func shareable(alloca *ssa.Instr, before []*ssa.Instr, l *task.Loop) bool {
	f := alloca.Block().Func()
	_, fixed := stackvar.Size(alloca)
	return loops.Of(f).Innermost(alloca.Block()) == Natural(l) && (fixed || alloca.Align <= SharedAlign) &&
		(len(before) == 0 || dom.Of(f).Available(before[len(before)-1], alloca))
}

func managesStack(in *ssa.Instr) bool {
	return in.LifetimeObject() != nil || in.Calls("llvm.stacksave") || in.Calls("llvm.stackrestore")
}

// forOneThread reports whether one thread of a team can do an instruction for all.
func forOneThread(in *ssa.Instr) bool {
	return len(in.Uses()) == 0 && (in.Op == ssa.OpStore || in.Op == ssa.OpAtomicRMW || in.Op == ssa.OpCall)
}

// ByAxis returns the loops for x, y and z. The one along which memory is best walked gets x, since
// neighbouring threads there are served together.
func (c Chain) ByAxis() Chain {
	axes := slices.Clone(c)
	slices.Reverse(axes)
	scores := map[*task.Loop]float64{}
	for _, l := range axes {
		scores[l] = coalescing(l)
	}
	best := slices.MaxFunc(axes, func(a, b *task.Loop) int { return cmp.Compare(scores[a], scores[b]) })
	return slices.Insert(slices.DeleteFunc(axes, func(l *task.Loop) bool { return l == best }), 0, best)
}

// coalescing is the higher, the fewer of a loop's accesses are far apart in neighbouring iterations.
func coalescing(l *task.Loop) (score float64) {
	const weightOfLoop = 8
	s, forest := stridesIn(l), loops.Of(l.Header.Func())
	for in := range l.Task.Instrs() {
		if address, _ := callgraph.Accessed(in); address != nil && !s.near(address) {
			score -= math.Pow(weightOfLoop, float64(forest.Innermost(in.Block()).Depth))
		}
	}
	return score
}

// Always reports whether a block of the last loop runs once in every iteration of the whole chain.
func (c Chain) Always(b *ssa.Block) bool {
	for i, l := range c[1:] {
		if guard, ok := guardOf(c[i], l); !ok || guard != ssa.Value(ssa.True) && !isPositive(guard, l.Count) {
			return false
		}
	}
	f, entry := b.Func(), c.Last().Task.Entry
	return dom.PostOf(f).Dominates(b, entry) && loops.Of(f).Innermost(b) == Natural(c.Last())
}

// guardOf returns the one condition under which an iteration of outer runs inner.
func guardOf(outer, inner *task.Loop) (guard ssa.Value, ok bool) {
	guard = ssa.True
	_, b := line(outer.Task.Entry, inner.Header)
	if branch := b.Terminator(); b != inner.Header && branch.Op == ssa.OpCondBr && len(b.Preds()) == 1 {
		guard = branch.Arg(0)
		_, b = line(branch.Targets()[0], inner.Header)
	}
	return guard, b == inner.Header
}

func isPositive(cond, v ssa.Value) bool {
	test, ok := cond.(*ssa.Instr)
	return ok && test.Op == ssa.OpICmp && test.Pred == ssa.SGT && test.Arg(0) == v && test.Arg(1) == ssa.Zero(ssa.I64)
}
