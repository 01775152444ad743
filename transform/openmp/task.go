package openmp

// This file makes spawns of tasks. clang has libomp allocate a record, fills it with the task's private
// variables and the addresses of the shared ones, and hands it back with a function to call on it.
//
//	t = task_alloc(entry); t->n = n; task(t);   →   cilk_spawn { record r; r.n = n; entry(&r); }
//	taskwait();                                     cilk_sync;

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/rounding"
)

// The flags of a task that can be raised.
const tied, final, mergeable, priority = 1, 2, 4, 0x20

func isTaskEntry(f *ssa.Func) bool { return strings.HasPrefix(f.Name, ".omp_task_entry.") }

func (c *copier) raiseTasks(f *ssa.Func) error {
	allocs := callsIn(f, taskAlloc)
	if err := c.checkLocks(f); err != nil {
		return err
	}
	var region ssa.Value
	if len(callsIn(f, taskStart)) > 0 {
		region = ssa.Before(code.PastFrame(f)).SyncRegion()
	}
	c.waits.note(f, c.callsTasks)
	for _, in := range seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpRet || waitsForOwn(in) }) {
		if region != nil {
			b, rest := code.CutBefore(in)
			b.Loc = in.Loc
			b.Sync(region, rest)
		}
	}
	for _, call := range callsIn(f, taskWait, "taskgroup", endTaskGroup, endSingle, endMaster,
		"omp_taskyield", "omp_task_begin_if0", "omp_task_complete_if0") {
		call.Erase()
	}
	for _, alloc := range allocs {
		if err := c.raiseTask(alloc, region); err != nil {
			return err
		}
	}
	return nil
}

// waitsForOwn reports whether the tasks that a function has spawned end by an instruction.
var waitsForOwn = calling(taskWait, endTaskGroup, endSingle, endMaster)

// checkLocks refuses a wait in a critical section, since a worker that waits runs other tasks, which may want the lock.
func (c *copier) checkLocks(f *ssa.Func) error {
	for _, lock := range callsIn(f, critical) {
		if slices.ContainsFunc(following(lock, calling(endCritical)), func(in *ssa.Instr) bool {
			return calling(taskAlloc, taskWait, endTaskGroup)(in) || c.callsTasks(in)
		}) {
			return finding.New("its critical section", finding.Line(lock, "entered here"), " has tasks in it")
		}
	}
	return nil
}

func (c *copier) raiseTask(alloc *ssa.Instr, region ssa.Value) error {
	entry, _ := alloc.Arg(5).(*ssa.Func)
	if !canRaise(alloc.Arg(2)) {
		return finding.New("its task", finding.Line(alloc, "created here"), " is detached, or has private objects with destructors")
	}
	c.waits.of[alloc.Block().Func()].final = c.waits.of[alloc.Block().Func()].final || mayBeFinal(alloc.Arg(2))
	r := recordOf(alloc)
	if entry == nil || r == nil {
		return errShape
	}
	starts := seq.Keep(alloc.Users(), func(in *ssa.Instr) bool { return in.Call != nil && (in.CalledFunc() == entry || entryPoint(in) != "") })
	if len(starts) == 1 && entryPoint(starts[0]) == taskLoop {
		return c.raiseTaskLoop(starts[0], entry, r)
	}
	if other := slices.IndexFunc(starts, func(in *ssa.Instr) bool { return in.CalledFunc() != entry && entryPoint(in) != taskStart }); other >= 0 {
		return sees(starts[other], false)
	}
	body := c.copy(entry, resumeInPlace)
	if c.refused[body] != nil {
		return c.refused[body]
	}
	if r.size > largestInFrame || !r.takeStores(starts) {
		r.onHeap()
	} else if !c.serial {
		r.hideConstants(entry, body)
	}
	for _, start := range starts {
		c.startTask(start, body, r, region)
	}
	r.erase()
	return nil
}

func canRaise(flags ssa.Value) bool {
	if known, ok := flags.(ssa.Int); ok {
		return known.Int64()&^(tied|final|mergeable|priority) == 0
	}
	in := ssa.Match(flags, ssa.OpOr, ssa.OpSelect)
	return in != nil && canRaise(in.Arg(len(in.Args())-1)) && canRaise(in.Arg(len(in.Args())-2))
}

func mayBeFinal(flags ssa.Value) bool {
	known, ok := flags.(ssa.Int)
	return !ok || known.Int64()&final != 0
}

// startTask replaces a call that defers a task, or one that runs it at once as its if clause is false.
func (c *copier) startTask(start *ssa.Instr, body *ssa.Func, r *record, region ssa.Value) {
	b, rest := code.CutBefore(start)
	b.Loc = r.alloc.Loc
	frame, deferred := rest.Func().Entry(), entryPoint(start) == taskStart
	if deferred {
		frame = b.NewBlock("task")
		b.Detach(region, frame, rest)
		b.MoveToEnd(frame)
		b = ssa.Before(b.Reattach(region, rest))
	} else {
		b = ssa.Before(b.Br(rest))
	}
	address := r.fill(b, frame)
	call := b.Call(body, ssa.Zero(ssa.I32), address)
	r.release(b)
	start.Erase()
	inline(call)
	c.waits.absorb(rest.Func(), body)
}

// resumeInPlace ties an untied task. That ends at each point where it could move to another thread, after asking to
// be called again, and starts with a switch that leads back there.
func resumeInPlace(f *ssa.Func) error {
	var resume *ssa.Instr
	for _, again := range callsIn(f, taskStart) {
		if allocated := ssa.Match(again.Arg(2), ssa.OpCall); allocated != nil {
			continue
		}
		if resume == nil {
			resume = seq.Find(ssa.InstrsOf(f.ReversePostorder()), func(in *ssa.Instr) bool { return in.Op == ssa.OpSwitch })
		}
		var part ssa.Value
		for in := again; in != nil && part == nil; in = in.Prev() {
			if in.Op == ssa.OpStore {
				part = in.Arg(0)
			}
		}
		if resume == nil || !slices.Contains(resume.Args(), part) {
			return errShape
		}
		code.BranchTo(again.Block(), resume.Targets()[slices.Index(resume.Args(), part)])
		again.Erase()
	}
	if resume != nil {
		resume.Block().FoldTerminator(resume.Targets()[1])
	}
	return nil
}

// hideConstants keeps from LLVM what it cannot see in libomp's record, where that could change a bit.
func (r *record) hideConstants(entry, body *ssa.Func) {
	var sensitive, converts bool
	for _, f := range flood.From(functionsIn, entry) {
		for in := range f.Instrs() {
			sensitive, converts = sensitive || rounding.Sensitive(in), converts || in.Op == ssa.OpSIToFP || in.Op == ssa.OpUIToFP
		}
	}
	for i, s := range r.stores {
		if t := s.value.Type(); sensitive && (t.IsFloat() || converts && t.IsInt() && t.Bits <= 64 || t == ssa.Ptr && !s.isResultOf(body)) {
			r.stores[i].value = rounding.Hide(ssa.Before(s.instr), s.value)
		}
	}
}

// isResultOf reports whether a store gives a task the address of a shared variable that it only assigns.
func (s fieldStore) isResultOf(body *ssa.Func) bool {
	loadsFrom := func(in *ssa.Instr, test func(base ssa.Value) bool, offset int64) bool {
		if in == nil || in.Op != ssa.OpLoad {
			return false
		}
		base, at := split(in.Address())
		return at == offset && test(base)
	}
	isRecord := func(v ssa.Value) bool { return v == ssa.Value(body.Params[1]) }
	isShared := func(v ssa.Value) bool { return loadsFrom(ssa.Match(v, ssa.OpLoad), isRecord, 0) }
	addresses := seq.Filter(body.Instrs(), func(in *ssa.Instr) bool { return loadsFrom(in, isShared, s.offset) })
	return s.shared && len(addresses) > 0 && !slices.ContainsFunc(seq.Flat(addresses, (*ssa.Instr).Uses), func(use ssa.Use) bool {
		return use.User.Op != ssa.OpStore || use.Index == 0
	})
}

// raiseTaskLoop runs the whole of a taskloop as one task, at once, whose loop is then shared like any other.
func (c *copier) raiseTaskLoop(start *ssa.Instr, entry *ssa.Func, r *record) error {
	if start.Arg(3) != ssa.Value(ssa.ConstInt(ssa.I32, 1)) || !isZero(start.Arg(10)) || r.size > largestInFrame {
		return finding.New("its taskloop", finding.Line(start, "it is here"), " has an if or a lastprivate clause, or copies objects or arrays")
	}
	body := c.copy(entry, func(f *ssa.Func) error { return c.shareTaskLoop(f, r, !isZero(start.Arg(8))) })
	b := ssa.Before(start)
	b.Call(body, ssa.Zero(ssa.I32), r.inFrame())
	start.Erase()
	r.erase()
	return nil
}

// The offsets of a taskloop's bounds in its record.
const lowerBound, upperBound = 40, 48

func (c *copier) shareTaskLoop(f *ssa.Func, r *record, chunked bool) error {
	// In a record of the function's own, Finish can tell the private variables from the shared ones.
	own, given := r.variable(f.Entry(), r.size), f.Params[1]
	given.ReplaceUses(own)
	w := code.At(ssa.Before(code.PastFrame(f)))
	code.CopyBytes(w.Builder, own, given, code.I64(r.size))
	highest := w.Load(ssa.I64, w.Offset(given, code.I64(upperBound)))
	f.Attrs = f.Attrs.With(ssa.Attr{Name: "noinline"})

	// The entry has passed the lower bound to its helper, which keeps it in a variable.
	spill := seq.Find(f.Instrs(), func(in *ssa.Instr) bool {
		if in.Op != ssa.OpStore || ssa.Match(in.Arg(0), ssa.OpLoad) == nil {
			return false
		}
		_, offset := split(in.Arg(0).(*ssa.Instr).Address())
		return offset == lowerBound && in.Arg(0).Type() == ssa.I64
	})
	if spill == nil {
		return errShape
	}
	s := findShare(copyOfVariable(spill.Address()), highest, false)
	if s == nil {
		return errShape
	}
	s.chunked = chunked
	s.rewrite()
	return nil
}
