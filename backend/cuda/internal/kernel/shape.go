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
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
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
		if inner == nil || inner.Natural().Parent != l.Natural() || !repeatable(l, inner, aa) {
			break
		}
		chain, l = append(chain, inner), inner
	}
	return chain
}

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
	return loops.Of(f).Innermost(alloca.Block()) == l.Natural() && (fixed || alloca.Align <= SharedAlign) &&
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

// SumsInMemory reports whether each thread of a plane has a loop that stores to one place, as a triangular product does.
func (s Shape) SumsInMemory() bool {
	return len(s.Grid) > 1 && len(s.Phases) == 0 && slices.ContainsFunc(s.Grid.Last().Natural().Children, func(l *loops.Loop) bool {
		moving := dependents(slices.Collect(l.Header.Phis())...)
		return seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
			return in.Op == ssa.OpStore && !moving[in.Address()] && !isLocal(in.Address())
		})
	})
}

// Scattered gives 1 for each access that neighbouring threads make far apart. Those of a sum in memory wait for
// each other, and cost as much.
func (s Shape) Scattered() map[*ssa.Instr]int64 {
	chains, scattered := s.Phases, map[*ssa.Instr]int64{}
	if len(chains) == 0 {
		chains = []Chain{s.Grid}
	}
	for _, chain := range chains {
		x := chain.ByAxis()[0]
		strides, waits := stridesIn(x), s.SumsInMemory()
		for in := range x.Task.Instrs() {
			if address, _ := callgraph.Accessed(in); address != nil && (waits || !strides.near(address)) && !isLocal(address) {
				scattered[in] = 1
			}
		}
	}
	return scattered
}

// isLocal reports whether an address is plainly in a variable, which is in registers or in shared memory.
func isLocal(address ssa.Value) bool {
	in := ssa.Match(address, ssa.OpGEP, ssa.OpAlloca)
	return in != nil && (in.Op == ssa.OpAlloca || isLocal(in.Arg(0)))
}

// Always reports whether a block of the last loop runs once in every iteration of the whole chain.
func (c Chain) Always(b *ssa.Block) bool {
	for i, l := range c[1:] {
		if guard, ok := guardOf(c[i], l); !ok || guard != ssa.Value(ssa.True) && !isPositive(guard, l.Count) {
			return false
		}
	}
	f, entry := b.Func(), c.Last().Task.Entry
	return dom.PostOf(f).Dominates(b, entry) && loops.Of(f).Innermost(b) == c.Last().Natural()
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

// dependents returns the sources, and all that is computed from them.
func dependents(sources ...*ssa.Instr) map[ssa.Value]bool {
	set := map[ssa.Value]bool{}
	for _, in := range flood.From((*ssa.Instr).Users, sources...) {
		set[in] = true
	}
	return set
}

// strides guesses how values move from one iteration of a parallel loop to the next.
type strides struct {
	scope     *scev.Scope
	index     *ssa.Instr
	dependent map[ssa.Value]bool
}

func stridesIn(l *task.Loop) strides {
	return strides{scev.Of(l.Natural(), nil), l.Index, dependents(l.Index)}
}

// near reports whether neighbouring iterations mostly have addresses that one access can serve.
func (s strides) near(address ssa.Value) bool {
	const maxDepth = 16
	bytes, known := s.of(address, maxDepth)
	return known && max(bytes, -bytes) <= vectorBytes
}

// of returns the stride of v, if that is a constant.
func (s strides) of(v ssa.Value, depth int) (stride int64, known bool) {
	if v == ssa.Value(s.index) {
		return 1, true
	}
	if !s.dependent[v] || depth == 0 || !scev.Analyzable(v.Type()) {
		return 0, !s.dependent[v]
	}
	in := v.(*ssa.Instr)
	if p := s.scope.Wrapped(in, in.Block()).Number(); !p.Equal(s.scope.Opaque(in)) {
		return s.ofPoly(p, depth-1)
	}
	// A cast, a clamp or the start of an inner loop mostly moves as its operand does.
	for i, operand := range in.Args() {
		comesRound := in.Op == ssa.OpPhi && s.scope.Dominates(in.Block(), in.Incoming()[i])
		if s.dependent[operand] && operand.Type() != ssa.I1 && in.Op != ssa.OpLoad && !comesRound {
			return s.of(operand, depth-1)
		}
	}
	return 0, false
}

func (s strides) ofPoly(p scev.Poly, depth int) (sum int64, known bool) {
	moves := func(a *scev.Atom) bool {
		return s.dependent[a.Value] || a.Kind == scev.Counter && a.Loop.Header == s.index.Block()
	}
	for _, t := range p.Terms() {
		if !t.Poly().Mentions(moves) {
			continue
		}
		stride, known := int64(1), true
		switch a := t.Atoms[0]; {
		case a.Value != nil:
			stride, known = s.of(a.Value, depth)
		case a.X.Mentions(moves): // so does a quotient, a remainder, a minimum or a maximum
			stride, known = s.ofPoly(a.X, depth)
		case a.Kind != scev.Counter:
			stride, known = s.ofPoly(a.Y, depth)
		}
		if sum += t.Coef * stride; !known || len(t.Atoms) > 1 {
			return 0, false
		}
	}
	return sum, true
}
