package tapir

// A Tapir loop is control, which has no effects, around one detach. It becomes two loops: first the
// control alone, which counts the iterations and leaves its variables as later code expects them,
// and then a canonical parallel loop, whose task works out those variables from its index. That is
// exact whatever wraps. Where scalar evolution knows the count, the first loop starts at its end.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// Loops does again what Normalize does to loops, for those whose variables were still in memory. It
// also takes the loops that do nothing but spawn.
var Loops = transform.Pass{
	Name:  "tapir-loops",
	Needs: transform.Values | transform.LoopForm | transform.Hoisted, Gives: transform.ParallelLoops,
	Summary: "turn loops that only spawn, and Tapir's loops of detaches, into parallel loops",
	Func: func(c *transform.Context, f *ssa.Func) {
		if !task.Spawns(f) {
			return
		}
		formSpawners(c, f)
		for _, loc := range formLoops(f, c.Calls) {
			c.Applied(f, loc, "loop of detaches runs as a parallel loop")
			c.Improved(f)
		}
		for l := range loops.Of(f).All() {
			if _, err := recognize(l); isMarked(l) && err != nil {
				c.Missed(f, l.Loc(), "loop spawns its iterations one by one: %v", err)
			}
		}
	},
}

const spawnStrategy = "tapir.loop.spawn.strategy"

// isMarked reports whether l asks to be a parallel loop, and is not yet a canonical one.
func isMarked(l *loops.Loop) bool {
	if strategy, _ := l.Property(spawnStrategy).IntAt(1); strategy == 0 { // 0 asks for one spawn after another
		return false
	}
	term := l.Header.Terminator()
	return term.Op != ssa.OpDetach || task.At(term.Targets()[0]).Loop() == nil
}

func hasMarkedLoop(f *ssa.Func) bool {
	return !f.IsDeclaration() && f.Module().Lookup(ssa.SyncRegionStart) != nil && seq.Any(loops.Of(f).All(), isMarked)
}

// formLoops returns the locations of the loops that it has rewritten.
func formLoops(f *ssa.Func, calls *callgraph.Graph) (locs []*ssa.Node) {
	for _, marked := range seq.Filter(loops.Of(f).All(), isMarked) {
		if s, err := recognize(loops.Of(f).Innermost(marked.Header)); err == nil { // each rewrite outdates the forest
			locs = append(locs, s.Loc())
			s.rewrite(calls)
		}
	}
	return locs
}

func (s *spawnLoop) rewrite(calls *callgraph.Graph) {
	f, id, loc := s.Header.Func(), s.ID(), s.Loc()
	for _, b := range append(slices.Clone(s.control), s.task.Entry) {
		for phi := range b.Phis() {
			if b != s.Header {
				phi.ReplaceWith(flow.SoleValue(phi))
			}
		}
	}
	preheader := s.Preheader()
	if preheader == nil {
		preheader = s.Header.SplitPreds(s.entries)
	}
	latch := s.latch.Terminator()
	latch.Meta = latch.Meta.Without("llvm.loop")
	counter := s.addCounter(preheader)

	way := ssa.SplitEdge(s.exit.From, slices.Index(s.exit.From.Succs(), s.exit.To))
	for _, in := range s.before {
		in.MoveBefore(way.Terminator())
	}
	b, after := code.CutBefore(way.Terminator())
	e := code.At(b)
	e.Loc = loc
	if s.testsLast {
		s.emitParallel(e, e.Add(counter, emit.I64(1)), preheader, id)
	} else {
		e.If(e.Compare(ssa.NE, counter, emit.I64(0)), func() { s.emitParallel(e, counter, preheader, id) }, nil)
	}
	e.Br(after)

	control := loops.Of(f).Innermost(s.Header)
	emit.Settled.Put(control)
	s.skipAhead(control, calls)
	s.Header.Terminator().Loc = nil // in remarks, the parallel loop alone stands for the source's
}

func (s *spawnLoop) addCounter(preheader *ssa.Block) *ssa.Instr {
	counter := ssa.Before(s.Header.First()).Phi(ssa.I64)
	next := ssa.Before(s.latch.Terminator()).Binary(ssa.OpAdd, ssa.NUW|ssa.NSW, counter, emit.I64(1))
	counter.AddIncoming(emit.I64(0), preheader)
	counter.AddIncoming(next, s.latch)
	s.steps[counter] = next
	return counter
}

// emitParallel moves the task out of the control and into a loop of count iterations.
func (s *spawnLoop) emitParallel(e *code.Writer, count ssa.Value, preheader *ssa.Block, id *ssa.Node) {
	var end *ssa.Block
	e.Parallel(count, func(index ssa.Value) {
		s.recompute(e.Builder, preheader, index)
		end = e.NewBlock("")
		for _, reattach := range elide.Reattaches(s.task) {
			b := reattach.Block()
			b.FoldTerminator(reattach.Targets()[0])
			b.Terminator().SetTarget(0, end)
		}
		s.task.Detach.Block().FoldTerminator(s.task.Detach.Targets()[1])
		e.Br(s.task.Entry)
		s.task.Entry.MergeIntoPred() // which keeps its allocas in the entry of a task
		e.MoveToEnd(end)
	})
	backEdge := end.Succs()[0].Terminator()
	backEdge.Meta = backEdge.Meta.With("llvm.loop", id)
}

// recompute gives the task its own copy of each value of the control that it uses.
func (s *spawnLoop) recompute(b *ssa.Builder, preheader *ssa.Block, index ssa.Value) {
	c := ssa.NewCloner()
	inControl := func(v ssa.Value) bool { return slices.Contains(s.control, v.(*ssa.Instr).Block()) }
	for phi := range s.Header.Phis() { // all of them, so that debug records need add no code
		c.Values[phi] = s.valueAt(b, phi, phi.ValueFrom(preheader), index)
	}
	instrs := slices.Collect(s.task.Instrs())
	for _, in := range instrs {
		for i, arg := range in.Args() {
			in.SetArg(i, code.Recompute(b, c, arg, inControl))
		}
	}
	for _, in := range instrs {
		for _, r := range in.Debug() {
			s.redirect(r, c)
		}
	}
}

func (s *spawnLoop) redirect(r *ssa.Record, c *ssa.Cloner) {
	for i, v := range r.Values() {
		if in, ok := c.Value(v).(*ssa.Instr); ok && slices.Contains(s.control, in.Block()) {
			r.SetValue(i, ssa.Poison(v.Type()))
		} else {
			r.SetValue(i, c.Value(v))
		}
	}
}

// valueAt computes what a variable that starts at start is in an iteration.
func (s *spawnLoop) valueAt(b *ssa.Builder, phi *ssa.Instr, start, iteration ssa.Value) ssa.Value {
	next := s.steps[phi]
	step := stepOf(phi, next)
	if next.Op == ssa.OpGEP {
		return b.GEP(0, next.ElemType, start, b.Binary(ssa.OpMul, 0, iteration, b.Resize(step, ssa.I64, true)))
	}
	return b.Binary(next.Op, 0, start, b.Binary(ssa.OpMul, 0, b.Resize(iteration, phi.Type(), false), step))
}

// skipAhead starts the control at its last iteration, if tests show that the count is right.
func (s *spawnLoop) skipAhead(control *loops.Loop, calls *callgraph.Graph) {
	f := s.Header.Func()
	if f.Module().Layout.Size(ssa.Ptr) != 8 {
		return
	}
	scope := scev.New(control.Blocks, alias.Of(f, calls))
	conditions := scope.ValidateCounts()
	count := scope.Count(control)
	if count == nil || !count.Trips.Invariant() {
		return
	}
	e := emit.Before(control.Preheader().Terminator(), scope, control.Loc())
	e.RequireAll(conditions...)
	trips := e.Exact(count.Trips)
	e.RequireAtLeast(trips, emit.I64(0))
	final := map[*ssa.Instr]ssa.Value{}
	for phi := range s.Header.Phis() {
		final[phi] = s.valueAt(e.Builder, phi, e.Initial(phi), trips)
	}
	e.ResumeWith(s.Header, final)
}
