package openmp

// A taskwait is for all children of the running task, whichever function created them, and a task may outlive the
// function that created it. A sync is for those of its own function, which also syncs before it returns. This file
// finds the programs to which that makes a difference.

import (
	"slices"
	"sync"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// waits has what the copies did as OpenMP, before their tasks were raised.
type waits struct {
	of map[*ssa.Func]*waiting
	// absorbed lists the entries of the tasks that have been inlined into a copy.
	absorbed map[*ssa.Func][]*ssa.Func
}

type waiting struct {
	waits  bool // it has a taskwait
	leaves bool // it may return while a task that it has created runs
	final  bool // it may create a task whose descendants run at once
	calls  []copyCall
}

// A copyCall is a call of a copy that has tasks, outside the caller's tasks.
type copyCall struct {
	*ssa.Instr
	// last says that the caller may return after it without waiting, and busy that it may first create more tasks.
	last, busy bool
}

func newWaits() *waits { return &waits{map[*ssa.Func]*waiting{}, map[*ssa.Func][]*ssa.Func{}} }

func (w *waits) note(f *ssa.Func, callsTasks func(*ssa.Instr) bool) {
	returns := func(in *ssa.Instr) bool { return in.Op == ssa.OpRet }
	own := &waiting{waits: len(callsIn(f, taskWait)) > 0}
	for in := range f.Instrs() {
		switch {
		case entryPoint(in) == taskStart:
			own.leaves = own.leaves || slices.ContainsFunc(following(in, waitsForOwn), returns)
		case callsTasks(in):
			after := following(in, waitsForOwn)
			own.calls = append(own.calls, copyCall{
				in, slices.ContainsFunc(after, returns), slices.ContainsFunc(after, callsTasks) || slices.ContainsFunc(after, calling(taskAlloc)),
			})
		}
	}
	w.of[f] = own
}

func (w *waits) absorb(f, entry *ssa.Func) { w.absorbed[f] = seq.Add(w.absorbed[f], entry) }

// callees lists the copies that f calls, by those calls that pass a test.
func (w *waits) callees(test func(copyCall) bool) func(*ssa.Func) []*ssa.Func {
	return func(f *ssa.Func) []*ssa.Func {
		return seq.Map(seq.Keep(w.of[f].calls, test), func(call copyCall) *ssa.Func { return call.CalledFunc() })
	}
}

func always(copyCall) bool { return true }

// check is given all the copies under one region.
func (w *waits) check(family []*ssa.Func, o mode) error {
	graph := sync.OnceValue(func() *callgraph.Graph { return callgraph.Build(family[0].Module()) })
	family = flood.From(func(f *ssa.Func) []*ssa.Func { return w.absorbed[f] }, family...)
	hasFinal := !o.serial && slices.ContainsFunc(family, func(f *ssa.Func) bool { return w.of[f].final })
	for _, f := range family {
		for t := range task.Of(f).All() {
			if hasFinal && !independent(t, t.Detach.Targets()[1].First(), alias.Of(f, graph())) {
				return finding.New("under a final clause its task", finding.Line(t.Detach, "created here"),
					" runs at once, and what follows may count on that")
			}
		}
		for _, call := range w.of[f].calls {
			callee, line := call.CalledFunc(), finding.Line(call.Instr, "called here")
			if call.busy && !o.serial && w.leaves(callee) && !w.dividesByTasks(callee) {
				return finding.New(srcname.Func(originalOf(callee)), line, " returns while its tasks still run, and more are created meanwhile")
			}
			if !slices.ContainsFunc(flood.From(w.callees(always), callee), func(f *ssa.Func) bool { return w.of[f].waits }) {
				continue
			}
			for _, running := range runningAt(call.Instr) {
				if !independent(running, call.Instr, alias.Of(f, graph())) {
					return finding.New("the taskwait in ", srcname.Func(originalOf(callee)), line, " also waits for a task of its caller")
				}
			}
		}
	}
	return nil
}

func (w *waits) leaves(f *ssa.Func) bool {
	tails := flood.From(w.callees(func(call copyCall) bool { return call.last }), f)
	return slices.ContainsFunc(tails, func(f *ssa.Func) bool { return w.of[f].leaves })
}

// dividesByTasks reports whether f calls itself from its own tasks, so that one call of it keeps the workers busy.
func (w *waits) dividesByTasks(f *ssa.Func) bool {
	next := func(f *ssa.Func) []*ssa.Func { return slices.Concat(w.callees(always)(f), w.absorbed[f]) }
	entries := seq.Flat(flood.From(w.callees(always), f), func(f *ssa.Func) []*ssa.Func { return w.absorbed[f] })
	return slices.ContainsFunc(flood.From(next, entries...), func(under *ssa.Func) bool {
		return slices.Contains(flood.From(next, next(under)...), under)
	})
}

// runningAt lists the tasks that the code around a call has spawned, and may not have synced.
func runningAt(call *ssa.Instr) []*task.Task {
	return seq.Keep(task.At(call.Block()).Children, func(t *task.Task) bool { return t.Shadow().Covers(call.Block()) })
}

// independent reports whether nothing from an instruction up to the sync can tell if a task has ended.
func independent(t *task.Task, first *ssa.Instr, aa *alias.Analysis) bool {
	touched := alias.NewSets(aa)
	for in := range t.Instrs() {
		if in.Call != nil && aa.Effects(in).Ordered || in.Atomic != nil {
			return false
		}
		if in.Op != ssa.OpSync {
			touched.Add(in)
		}
	}
	syncs := func(in *ssa.Instr) bool { return in.Op == ssa.OpSync && in.Arg(0) == t.Region() }
	return syncs(first) || !slices.ContainsFunc(append(following(first, syncs), first), func(in *ssa.Instr) bool {
		return in.Op != ssa.OpSync && touched.Conflicts(in)
	})
}
