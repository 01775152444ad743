// Package views keeps the views of reducers in registers through the iterations of a parallel loop that
// run in order on one thread. Those are one strand, so one lookup serves them all. The updates then go
// to a local copy, which LLVM turns into values.
//
//	for (i = lo; i < hi; i++)      view = lookup(&sum); local = *view;
//	  *lookup(&sum) += a[i];   →   for (i = lo; i < hi; i++) local += a[i];
//	                               *view = local;
//
// The copy starts from the view and not from the identity, so the updates are grouped as they were.
//
// This holds only for what was a parallel loop. The address of a view dies at a spawn, so an iteration
// can reach its view only through a lookup, or through a pointer that it has read from the view.
package views

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// maxCopy is the largest loop, in instructions, that gets a second version for reducers that prove to be the same.
const maxCopy = 200

// Serialize calls elide, which must make a plain loop of the parallel one whose task is t, and then
// keeps the views through that loop. It returns how many are in local copies.
func Serialize(t *task.Task, calls *callgraph.Graph, elide func()) int {
	header, frame := t.Detach.Block(), t.Parent.Entry
	f := header.Func()
	// Only now can the task's own reducers be told from those around it.
	outer := seq.Set(seq.Filter(t.Instrs(), func(in *ssa.Instr) bool { return isInvariantLookup(in, t) }))
	elide()
	if len(outer) == 0 || f.Attrs.Has("optnone") {
		return 0
	}
	c := newChunk(header, frame, calls, outer)
	if c == nil {
		return 0
	}
	if pairs := c.doubtfulPairs(); len(pairs) > 0 && c.canVersion() {
		c = c.version(pairs, calls)
	}
	return c.keep()
}

func isInvariantLookup(in *ssa.Instr, t *task.Task) bool {
	return in.Op == ssa.OpCall && in.Calls(ssa.ReducerView) && !slices.ContainsFunc(in.CallArgs(), func(arg ssa.Value) bool {
		def, ok := arg.(*ssa.Instr)
		return ok && (t.Contains(def.Block()) || def.Block() == t.Detach.Block())
	})
}

// A chunk is a loop that runs consecutive iterations of a parallel loop.
type chunk struct {
	*loops.Loop
	frame    *ssa.Block // where its variables go
	aliases  *alias.Analysis
	reducers []*reducer
	others   []*ssa.Instr // the other calls that may look up a view
	distinct bool         // a test has shown that the reducers differ
}

// A reducer is one that is the same in all iterations, with its lookups in the loop.
type reducer struct {
	lookups []*ssa.Instr
	steady  []*ssa.Instr // those in the copy of the loop that runs once all views are taken
	copied  bool         // its view goes to a local copy
	lazy    bool         // a chunk may not use it, and then must not look it up
}

func (r *reducer) address() ssa.Value { return r.lookups[0].Arg(0) }

// size returns that of a view, or 0 if it is not known.
func (r *reducer) size() int64 {
	if size, constant := r.lookups[0].Arg(1).(ssa.Int); constant {
		return size.Int64()
	}
	return 0
}

// newChunk returns nil if the loop has more than one strand. A callee's tasks do not count: they end
// before it returns, and their views are reduced into the one that the caller holds.
func newChunk(header, frame *ssa.Block, calls *callgraph.Graph, outer map[*ssa.Instr]bool) *chunk {
	l := loops.Of(header.Func()).Innermost(header)
	if l == nil || l.Header != header || l.Latch() == nil || l.Entering() == nil ||
		seq.Any(l.Instrs(), func(in *ssa.Instr) bool { return in.Op.Form() == ssa.FormForkJoin }) {
		return nil
	}
	if l.Preheader() == nil {
		header.SplitPreds([]*ssa.Block{l.Entering()})
		l = loops.Of(header.Func()).Innermost(header)
	}
	c := &chunk{Loop: l, frame: frame, aliases: alias.Of(header.Func(), calls)}
	for in := range l.Instrs() {
		same := func(r *reducer) bool { return slices.Equal(r.lookups[0].CallArgs(), in.CallArgs()) }
		switch {
		case !outer[in]:
			if in.Call != nil && c.aliases.Effects(in).Views {
				c.others = append(c.others, in)
			}
		case slices.ContainsFunc(c.reducers, same):
			r := c.reducers[slices.IndexFunc(c.reducers, same)]
			r.lookups = append(r.lookups, in)
		default:
			c.reducers = append(c.reducers, &reducer{lookups: []*ssa.Instr{in}})
		}
	}
	return c
}

// doubtfulPairs lists the reducers that only a test can tell apart, where that would allow a copy.
func (c *chunk) doubtfulPairs() (pairs [][2]*reducer) {
	worthwhile := false
	for i, r := range c.reducers {
		for _, other := range c.reducers[:i] {
			if c.mayBeSame(r.lookups[0], other.lookups[0]) {
				pairs = append(pairs, [2]*reducer{other, r})
				worthwhile = worthwhile || c.canCopy(r) || c.canCopy(other)
			}
		}
	}
	if !worthwhile {
		return nil
	}
	return pairs
}

func (c *chunk) canVersion() bool {
	return seq.Count(c.Instrs()) <= maxCopy && !seq.Any(c.Instrs(), func(in *ssa.Instr) bool {
		return in.Op == ssa.OpUnknown || in.CallsAssembly() || in.Call != nil && in.HasCallAttr("noduplicate") || c.isLiveOut(in)
	})
}

func (c *chunk) isLiveOut(in *ssa.Instr) bool {
	return slices.ContainsFunc(in.Users(), func(user *ssa.Instr) bool { return !c.Contains(user.Block()) })
}

// version adds a copy of the loop for the case that the reducers of some pair are the same, and returns the loop anew.
func (c *chunk) version(pairs [][2]*reducer, calls *callgraph.Graph) *chunk {
	for _, exit := range c.Exits() {
		splitExit(exit) // so that the copy's exits lead to no phi
	}
	test := c.Preheader()
	usual := ssa.SplitEdge(test, 0)
	rare, cloner := test.Func().NewBlockAfter(c.Latch(), "same.reducer"), ssa.NewCloner()
	cloner.Blocks[usual] = rare
	header := cloner.CloneBlocks(c.Blocks, test.Func(), rare)[0]
	ssa.AtEnd(rare).Br(header)

	b := ssa.Before(test.Terminator())
	var same ssa.Value = ssa.False
	for _, pair := range pairs {
		same = b.Binary(ssa.OpOr, 0, same, b.Compare(ssa.EQ, pair[0].address(), pair[1].address()))
	}
	test.Terminator().Erase()
	code.Expect(ssa.AtEnd(test).CondBr(same, rare, usual), 1)

	lookups := seq.Flat(c.reducers, func(r *reducer) []*ssa.Instr { return r.lookups })
	newChunk(header, c.frame, calls, seq.Set(copiesOf(lookups, cloner))).keep()
	c = newChunk(c.Header, c.frame, calls, seq.Set(lookups))
	c.distinct = true
	return c
}

func splitExit(exit loops.Edge) *ssa.Block {
	return ssa.SplitEdge(exit.From, slices.Index(exit.From.Succs(), exit.To))
}

// keep rewrites the loop, and returns the number of views that it has copied.
func (c *chunk) keep() (copies int) {
	for _, r := range c.reducers {
		r.copied, r.lazy = c.canCopy(r) && c.isAlone(r), !c.isSurelyUsed(r)
	}
	start, canCopyLoop := c.Preheader().Terminator(), c.canVersion()
	var ends []*ssa.Instr
	if slices.ContainsFunc(c.reducers, func(r *reducer) bool { return r.copied }) {
		ends = seq.Map(c.Exits(), func(exit loops.Edge) *ssa.Instr { return splitExit(exit).Terminator() })
	}
	var switchOver *ssa.Instr
	if slices.ContainsFunc(c.reducers, func(r *reducer) bool { return r.copied && r.lazy }) && canCopyLoop {
		switchOver = c.addSteadyLoop()
	}
	for _, r := range c.reducers {
		c.rewrite(r, start, ends, switchOver)
		if r.copied {
			copies++
		}
	}
	return copies
}

// addSteadyLoop adds a copy of the loop with no tests for a first use, so that it can get vectors. It returns
// the branch by which an iteration goes on there; the caller ands its condition with each view's being taken.
func (c *chunk) addSteadyLoop() *ssa.Instr {
	latch, cloner := c.Latch(), ssa.NewCloner()
	back := latch.Func().NewBlockAfter(latch, "views.taken")
	cloner.Blocks[c.Preheader()] = back
	header := cloner.CloneBlocks(c.Blocks, latch.Func(), back)[0]
	ssa.AtEnd(back).Br(header)
	for phi := range c.Header.Phis() {
		copied := cloner.Value(phi).(*ssa.Instr)
		copied.SetArg(slices.Index(copied.Incoming(), back), phi.ValueFrom(latch))
	}
	for _, r := range c.reducers {
		r.steady = copiesOf(r.lookups, cloner)
	}
	test := ssa.SplitEdge(latch, slices.Index(latch.Succs(), c.Header))
	test.Terminator().Erase()
	return ssa.AtEnd(test).CondBr(ssa.True, back, c.Header)
}

func copiesOf(list []*ssa.Instr, c *ssa.Cloner) []*ssa.Instr {
	return seq.Map(list, func(in *ssa.Instr) *ssa.Instr { return c.Value(in).(*ssa.Instr) })
}

// isSurelyUsed reports whether the view may be looked up before the loop. A lookup may create a view, and
// to reduce even an untouched one can show: -0.0 + 0.0 is 0.0.
func (c *chunk) isSurelyUsed(r *reducer) bool {
	tree := dom.Of(c.Header.Func())
	return len(c.Exits()) == 1 && !seq.Any(c.Instrs(), c.mayLeave) &&
		slices.ContainsFunc(r.lookups, func(in *ssa.Instr) bool { return tree.Dominates(in.Block(), c.Latch()) })
}

func (c *chunk) mayLeave(in *ssa.Instr) bool { return in.Call != nil && c.aliases.Effects(in).MayExit }

// rewrite takes the view at start, or at its first use if it is lazy, and gives a copy back at each of ends.
func (c *chunk) rewrite(r *reducer, start *ssa.Instr, ends []*ssa.Instr, switchOver *ssa.Instr) {
	var local *ssa.Instr
	size := r.size()
	if r.copied {
		local = c.variable(ssa.ArrayType(size, ssa.I8), "view.copy")
		local.Align = size & -size // a type's alignment divides its size
	} else {
		ends = nil
	}
	pattern := ssa.NewCloner().CloneInstr(r.lookups[0], start.Block().Func())
	ssa.Before(start).Insert(pattern)
	defer pattern.Erase()
	take := func(b *ssa.Builder) ssa.Value {
		view := b.Insert(ssa.NewCloner().CloneInstr(pattern, b.Func()))
		if local != nil {
			code.CopyBytes(b, local, view, code.I64(size))
		}
		return view
	}
	giveBack := func(b *ssa.Builder, view ssa.Value) { code.CopyBytes(b, view, local, code.I64(size)) }
	replace := func(lookup *ssa.Instr, view ssa.Value) {
		if local != nil {
			view = local
		}
		lookup.ReplaceWith(view)
	}

	if !r.lazy {
		view := take(ssa.Before(start))
		for _, lookup := range slices.Concat(r.lookups, r.steady) {
			replace(lookup, view)
		}
		for _, end := range ends {
			giveBack(ssa.Before(end), view)
		}
		return
	}
	taken := c.variable(ssa.Ptr, "view") // null until the first use
	ssa.Before(start).Store(ssa.Zero(ssa.Ptr), taken)
	for _, lookup := range r.lookups {
		whenBefore(lookup, taken, ssa.EQ, func(b *ssa.Builder) { b.Store(take(b), taken) })
	}
	for _, lookup := range slices.Concat(r.lookups, r.steady) {
		replace(lookup, ssa.Before(lookup).Load(ssa.Ptr, taken))
	}
	if switchOver != nil {
		b := ssa.Before(switchOver)
		switchOver.SetArg(0, b.Binary(ssa.OpAnd, 0, switchOver.Arg(0), b.Compare(ssa.NE, b.Load(ssa.Ptr, taken), ssa.Zero(ssa.Ptr))))
	}
	for _, end := range ends {
		whenBefore(end, taken, ssa.NE, func(b *ssa.Builder) { giveBack(b, b.Load(ssa.Ptr, taken)) })
	}
}

// whenBefore emits code before at, for when the pointer in a variable compares so with null.
func whenBefore(at, variable *ssa.Instr, p ssa.Predicate, then func(*ssa.Builder)) {
	b, rest := code.CutBefore(at)
	w := code.At(b)
	w.If(w.Compare(p, w.Load(ssa.Ptr, variable), ssa.Zero(ssa.Ptr)), func() { then(w.Builder) }, nil)
	w.Br(rest)
}

func (c *chunk) variable(t *ssa.Type, name string) *ssa.Instr {
	alloca := ssa.Before(c.frame.InsertionPoint()).Alloca(t)
	alloca.Name = name
	return alloca
}
