package tapir

// A loop that does nothing but spawn hands out its tasks one steal at a time, and a parallel loop
// hands out half of them at once. So each iteration becomes one task, with the conditions and the
// arguments of its spawns, which is the form that loops.go takes.
//
//	for (i = 0; i < n; i++)               cilk_for (i = 0; i < n; i++)
//	  if (i % 3) cilk_spawn f(i);    →      if (i % 3) f(i);
//	cilk_sync;
//
// If the parent has more to do before its sync, the parallel loop is spawned as a whole.
//
// The loop's loads need care. An earlier task cannot write what one reads, which would be a race, so
// a load from a fixed address may come before the loop. A later task can, so any other load goes into
// its iteration only if no task may write there.

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/elide"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// A spawner is a loop that only spawns.
type spawner struct {
	*loops.Loop
	aliases  *alias.Analysis
	own      []*ssa.Block // those of its blocks that are in none of its tasks
	detaches []*ssa.Instr
	exit     loops.Edge
	hoisted  []*ssa.Instr // invariant, and sure to run in each iteration
	steps    []*ssa.Instr // the next values of its variables
	counters []counter
	sunk     []*ssa.Instr // the loads that go into the iterations
	counts   bool         // later code uses its variables
	awaited  bool         // the sync follows at once
}

// InAwaitedSpawner reports whether Loops will make a task part of a parallel loop that its parent waits for.
func InAwaitedSpawner(t *task.Task, calls *callgraph.Graph) bool {
	for l := loops.Of(t.Entry.Func()).Innermost(t.Detach.Block()); l != nil && task.At(l.Header) == t.Parent; l = l.Parent {
		if s, err := asSpawner(l, calls); s != nil && err == nil && s.awaited {
			return true
		}
	}
	return false
}

// formSpawners takes outer loops first, which gives each inner one a sync right after it.
func formSpawners(c *transform.Context, f *ssa.Func) {
	for _, header := range seq.Map(slices.Collect(loops.Of(f).All()), func(l *loops.Loop) *ssa.Block { return l.Header }) {
		l := loops.Of(f).Innermost(header) // each rewrite outdates the forest
		switch s, err := asSpawner(l, c.Calls); {
		case err != nil && spawnsDirectly(l):
			c.Missed(f, l.Loc(), "loop spawns its iterations one by one: %v", err)
		case s != nil:
			c.Applied(f, l.Loc(), "loop of spawns runs as a parallel loop")
			for _, detach := range s.detaches {
				c.Applied(f, detach.Loc, "%v", finding.Of(finding.Task, finding.Parallel, "task runs in parallel, in an iteration of its loop"))
			}
			c.Improved(f)
			s.rewrite(c.Calls)
		}
	}
}

// spawnsDirectly reports whether a loop leaves tasks behind that no loop inside it has spawned.
func spawnsDirectly(l *loops.Loop) bool {
	ends := func(op ssa.Op) func(*ssa.Block) bool {
		return func(b *ssa.Block) bool {
			return b.Terminator().Op == op && loops.Of(b.Func()).Innermost(b) == l && task.At(b) == task.At(l.Header)
		}
	}
	return slices.ContainsFunc(l.Blocks, ends(ssa.OpDetach)) && !slices.ContainsFunc(l.Blocks, ends(ssa.OpSync))
}

// asSpawner returns nothing for a loop that has no spawn of its own, or that Tapir has marked.
func asSpawner(l *loops.Loop, calls *callgraph.Graph) (*spawner, error) {
	owner := task.At(l.Header)
	s := &spawner{Loop: l, own: seq.Keep(l.Blocks, func(b *ssa.Block) bool { return task.At(b) == owner })}
	s.detaches = seq.Keep(seq.Map(s.own, (*ssa.Block).Terminator), func(in *ssa.Instr) bool { return in.Op == ssa.OpDetach })
	if len(s.detaches) == 0 || slices.ContainsFunc(s.detaches, isOfParallelLoop) {
		return nil, nil
	}
	s.aliases = alias.Of(l.Header.Func(), calls)
	for _, check := range []func() error{s.findExit, s.checkEffects, s.findSteps, s.checkValues, s.checkLoads, s.checkGain} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func isOfParallelLoop(detach *ssa.Instr) bool {
	b := detach.Block()
	return task.At(detach.Targets()[0]).Loop() != nil || loops.Of(b.Func()).Innermost(b).Property(spawnStrategy) != nil
}

func (s *spawner) region() ssa.Value { return s.detaches[0].Arg(0) }

func (s *spawner) checkEffects() error {
	for in := range ssa.InstrsOf(s.own) {
		switch {
		case in.IsFoldable():
			return errors.New("the bits of its arithmetic depend on where it stands")
		case in.Op == ssa.OpDetach && len(in.Targets()) == 2 && in.Arg(0) == s.region():
		case in.Op == ssa.OpStore && s.addCounter(in):
		case in.Op == ssa.OpPhi, in.Op == ssa.OpBr, in.Op == ssa.OpCondBr, in.Op == ssa.OpSwitch:
		case !s.aliases.OnlyComputes(in) || in.Call != nil && !s.aliases.Effects(in).Pure():
			return errors.New("it does more than spawn")
		}
	}
	if slices.ContainsFunc(ssa.UsesOf(s.region()), func(u ssa.Use) bool { return u.User.Op.Form() != ssa.FormForkJoin }) {
		return errors.New("its tasks may throw")
	}
	return nil
}

func (s *spawner) findExit() error {
	exits := seq.Keep(s.Exits(), func(e loops.Edge) bool { return slices.Contains(s.own, e.From) })
	latch, entering := s.Latch(), s.Entering()
	if len(exits) != 1 || latch == nil || entering == nil || s.Irreducible || flow.BordersTask(entering) || flow.BordersTask(latch) ||
		exits[0].From != s.Header && exits[0].From != latch || exits[0].From.Terminator().Op != ssa.OpCondBr ||
		loops.Of(latch.Func()).Innermost(latch) != s.Loop {
		return errUncounted
	}
	s.exit = exits[0]
	s.awaited = flow.SyncsAtOnce(s.exit.To, s.region())
	return nil
}

func (s *spawner) isInvariant(v ssa.Value) bool {
	return !s.Defines(v) || slices.Contains(s.hoisted, v.(*ssa.Instr))
}

func (s *spawner) findSteps() error {
	tree := dom.Of(s.Header.Func())
	for in := range ssa.InstrsOf(s.own) {
		if s.aliases.OnlyComputes(in) && !s.isCounting(in) && tree.Dominates(in.Block(), s.Latch()) &&
			!slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !s.isInvariant(arg) }) {
			s.hoisted = append(s.hoisted, in)
		}
	}
	for phi := range s.Header.Phis() {
		next, _ := phi.ValueFrom(s.Latch()).(*ssa.Instr)
		if step := stepOf(phi, next); step == nil || !s.isInvariant(step) {
			return errUnevenStep
		}
		s.steps = append(s.steps, next)
	}
	// A loop that polls a flag does race with its tasks, and would never end without its load.
	test := ssa.Match(s.exit.From.Terminator().Arg(0), ssa.OpICmp)
	if test == nil || !s.Moves(test) {
		return errUncounted
	}
	return nil
}

// isControl reports whether an instruction stays outside the iteration's task.
func (s *spawner) isControl(in *ssa.Instr) bool {
	inHeader := in.Block() == s.Header && (in.Op == ssa.OpPhi || s.exit.From == s.Header)
	return inHeader || in.Block() == s.Latch() || slices.Contains(s.steps, in) || slices.Contains(s.hoisted, in) || s.isCounting(in)
}

// checkValues sees that the control can be computed from the index, and needs nothing of an iteration.
func (s *spawner) checkValues() error {
	for in := range ssa.InstrsOf(s.own) {
		usedAfter := slices.ContainsFunc(in.Users(), func(user *ssa.Instr) bool { return !s.Contains(user.Block()) && !s.spawns(user.Block()) })
		switch {
		case slices.Contains(s.hoisted, in), in.Op.IsTerminator():
		case s.isCounting(in):
			s.counts = true
		case !s.isControl(in):
			if usedAfter || slices.ContainsFunc(in.Users(), s.isControl) {
				return errUncounted
			}
		case !in.Op.IsPure() && (in.Op != ssa.OpPhi || in.Block() != s.Header):
			return errUncounted
		case usedAfter:
			s.counts = true
		}
	}
	return nil
}

// spawns reports whether a block belongs to one of the loop's tasks. One that never returns is not part of the loop.
func (s *spawner) spawns(b *ssa.Block) bool {
	return slices.ContainsFunc(s.detaches, func(detach *ssa.Instr) bool { return task.At(detach.Targets()[0]).Contains(b) })
}

func (s *spawner) checkLoads() error {
	s.sunk = seq.Filter(ssa.InstrsOf(s.own), func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad && !s.isControl(in) })
	if len(s.sunk) == 0 {
		return nil
	}
	sets := alias.NewSets(s.aliases)
	for in := range s.Instrs() {
		if in.Op.Form() != ssa.FormForkJoin {
			sets.Add(in)
		}
	}
	if slices.ContainsFunc(s.sunk, sets.Conflicts) {
		return errors.New("a later task may overwrite what the loop reads for an earlier one")
	}
	return nil
}

func (s *spawner) checkGain() error {
	calls := s.aliases.Calls()
	mayRecurse := func(in *ssa.Instr) bool {
		return in.Call != nil && (in.CalledFunc() == nil || calls.Recursive(in.CalledFunc()))
	}
	switch {
	case calls.Recursive(s.Header.Func()) && seq.Any(s.Instrs(), mayRecurse):
		return errors.New("in a recursion, a spawn that nobody steals takes less time and stack than a loop")
	case !s.awaited && (len(s.sunk) > 0 || s.counts):
		return errors.New("its parent has more to do before the sync, and depends on the loop")
	}
	return nil
}

func (s *spawner) rewrite(calls *callgraph.Graph) {
	f, header, latch := s.Header.Func(), s.Header, s.Latch()
	preheader := s.Preheader()
	if preheader == nil {
		preheader = header.SplitPreds([]*ssa.Block{s.Entering()})
	}
	start := preheader.Terminator()
	s.hoist(start)
	stores := seq.Map(s.counters, func(c counter) *ssa.Instr { return s.promote(c, start) })
	for _, step := range s.steps {
		step.MoveBefore(header.InsertionPoint())
	}

	// The task of an iteration reaches from the header's test, or its phis, to the latch.
	var first *ssa.Instr
	if s.exit.From == header {
		first = ssa.SplitEdge(header, 1-slices.Index(header.Succs(), s.exit.To)).Terminator()
	} else {
		first = seq.Find(header.Instrs(), func(in *ssa.Instr) bool { return in.Op != ssa.OpPhi && !slices.Contains(s.steps, in) })
	}
	last := latch.First()
	ssa.SplitBefore(last)
	region := s.region()
	if !s.awaited {
		if s.exit.From == latch {
			s.exit.From = last.Block()
		}
		region = enclose(start, ssa.SplitEdge(s.exit.From, slices.Index(s.exit.From.Succs(), s.exit.To)).Terminator(), region)
	}
	inner := enclose(first, latch.Terminator(), region)
	s.moveSpawns(inner)

	last.Block().Terminator().AddLoopProperties(ssa.NewProperty(code.Spawned))
	f.Changed()
	if loop, err := recognize(loops.Of(f).Innermost(header)); err == nil { // a spawner's checks include those
		loop.before = stores
		loop.rewrite(calls)
		dropIfUnused(region)
	}
}

// hoist moves the invariant code before start. What follows the header's test must not run in an empty loop.
func (s *spawner) hoist(start *ssa.Instr) {
	var guarded []*ssa.Instr
	for _, in := range s.hoisted {
		if s.exit.From != s.Header || in.Block() == s.Header {
			in.MoveBefore(start)
		} else {
			guarded = append(guarded, in)
		}
	}
	if len(guarded) == 0 {
		return
	}
	c, entering := ssa.NewCloner(), start.Block()
	for phi := range s.Header.Phis() {
		c.Values[phi] = phi.ValueFrom(entering)
	}
	b, rest := code.CutBefore(start)
	w, test := code.At(b), s.Header.Terminator()
	enters := code.Recompute(b, c, test.Arg(0), func(v ssa.Value) bool { return v.(*ssa.Instr).Block() == s.Header })
	if test.Targets()[0] == s.exit.To {
		enters = b.Compare(ssa.EQ, enters, ssa.False)
	}
	values := w.Choose(enters, func() []ssa.Value {
		return seq.Map(guarded, func(in *ssa.Instr) ssa.Value { return w.Insert(c.CloneInstr(in, w.Func())) })
	}, func() []ssa.Value {
		return seq.Map(guarded, func(in *ssa.Instr) ssa.Value { return ssa.Undef(in.Type()) })
	})
	w.Br(rest)
	for i, in := range guarded {
		in.ReplaceWith(values[i])
	}
}

// enclose spawns the code from first up to end as a task in a region, and returns a new region that the task syncs at its end.
func enclose(first, end *ssa.Instr, region ssa.Value) *ssa.Instr {
	b, entry := code.CutBefore(first)
	inner := ssa.Before(first).SyncRegion()
	closing, after := code.CutBefore(end)
	b.Detach(region, entry, after)
	synced := closing.NewBlock("")
	closing.Sync(inner, synced)
	closing.MoveToEnd(synced)
	closing.Reattach(region, after)
	return inner
}

// moveSpawns gives the loop's own tasks to the region of an iteration. One that ends the iteration runs in place.
func (s *spawner) moveSpawns(region *ssa.Instr) {
	for _, detach := range s.detaches {
		t := task.At(detach.Targets()[0])
		for _, border := range append(elide.Reattaches(t), detach) {
			border.SetArg(0, region)
		}
		region.Block().Func().Changed()
	}
	for _, detach := range s.detaches {
		if t := task.At(detach.Targets()[0]); flow.SyncsAtOnce(detach.Targets()[1], region) && t.SyncsChildren() {
			elide.Task(t, t.Parent.Entry)
		}
	}
	dropIfUnused(region)
}

func dropIfUnused(region ssa.Value) {
	if !slices.ContainsFunc(ssa.UsesOf(region), func(u ssa.Use) bool { return u.User.Op != ssa.OpSync }) {
		elide.Region(region.(*ssa.Instr))
	}
}
