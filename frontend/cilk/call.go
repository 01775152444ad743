package cilk

// A spawned call is split where its operands are ready: the parent runs what comes before, and the
// task the call, the conversion, the store and the destructors. The temporaries that both touch
// must outlive the statement.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

func (r *raiser) raiseCall(c *construct) error {
	spawned := c.spawnedCall()
	if spawned == nil {
		return nil // it cannot return, or clang expanded it in line: the parent runs it
	}
	copyByValue(c, spawned)
	start := ssa.SplitBefore(c.begin)
	entry := ssa.SplitBefore(spawned)
	statement, child := seq.Set(c.blocksFrom(start)), seq.Set(c.blocksFrom(entry))
	findTargetEarly(entry, statement, child)
	shared := slices.DeleteFunc(c.variables(), func(temporary *ssa.Instr) bool {
		if !confined(temporary, statement) {
			return true
		}
		r.temporaries[temporary] = true
		stackvar.DropLifetime(temporary)
		return confined(temporary, child) || isPlain(temporary) && readEarly(temporary, entry, child)
	})
	// The frame will do for a statement that runs once between syncs.
	switch {
	case len(shared) == 0 || !r.repeats(c):
	case libc.OwnAllocator(r.f.Module()): // it need not be safe for threads
		syncBefore(c.end.Next(), r.region(constant(c.begin, 2)))
	default:
		for _, temporary := range shared {
			r.moveToHeap(c, temporary)
		}
	}
	r.guardDestructors(c, child)
	return r.spawn(c, entry)
}

// spawnedCall returns the last call before the marker that follows it, or nil.
func (c *construct) spawnedCall() *ssa.Instr {
	if c.end == nil {
		return nil
	}
	in, dominators := c.end, dom.Of(c.end.Block().Func())
	if c.called != nil {
		in = c.called
	}
	for {
		if prev := in.Prev(); prev != nil {
			in = prev
		} else {
			in = dominators.Idom(in.Block()).Terminator()
		}
		callee := in.CalledFunc()
		switch {
		case in == c.begin:
			return nil
		case in.Meta.Get("nosanitize") != nil, in.LifetimeObject() != nil:
		case in.Call != nil && (callee == nil || !callee.IsIntrinsic()):
			return in
		case c.called == nil: // in C, whatever follows the call converts and stores its result
		case in.Calls("llvm.memcpy") && copiesResult(in):
		case in.Calls("llvm.memcpy"), in.Calls("llvm.memmove"), in.Calls("llvm.memset"):
			return in
		case in.Call != nil || in.Op == ssa.OpSelect || in.Op == ssa.OpPhi || in.Op.Form() == ssa.FormBinary:
			return nil
		}
	}
}

// copiesResult recognises how clang moves a struct that came back in registers wider than itself.
func copiesResult(memcpy *ssa.Instr) bool {
	from, ok := memcpy.Arg(1).(*ssa.Instr)
	return ok && isVariable(from) && coerced().MatchString(from.Name)
}

var coerced = lazy.Regexp(`\.coerce\d*$`)

// copyByValue has the parent copy each argument that the call would copy from the parent's memory.
func copyByValue(c *construct, spawned *ssa.Instr) {
	layout := spawned.Block().Func().Module().Layout
	for i, arg := range spawned.CallArgs() {
		byval, ok := spawned.ArgAttr(i, "byval")
		if !ok {
			continue
		}
		own := ssa.Before(c.anchor().Next()).Alloca(byval.Type)
		align, _ := spawned.ArgAttr(i, "align")
		own.Name, own.Loc, own.Align = "argument", nil, max(own.Align, ssa.Attrs{align}.Int("align"))
		size := ssa.ConstInt(ssa.I64, layout.Size(byval.Type))
		ssa.Before(spawned).CallNamed("llvm.memcpy.p0.p0.i64", ssa.Void, nil, own, arg, size, ssa.False)
		spawned.SetArg(i, own)
	}
}

// findTargetEarly has the parent find a target that is a thread-local or a reference. The rewrite
// leaves a plain name in place, where clang evaluates it after the call.
func findTargetEarly(entry *ssa.Block, statement, child map[*ssa.Block]bool) {
	isReference := func(v ssa.Value) bool {
		variable, ok := v.(*ssa.Instr)
		return ok && isVariable(variable) && variable.ElemType.IsPtr() && !slices.Contains(sharedSlots, variable.Name) &&
			!confined(variable, statement)
	}
	for b := range entry.Func().Blocks() {
		if !child[b] || !dom.Of(b.Func()).Dominates(entry, b) {
			continue
		}
		for in := range b.Instrs() {
			if findsThreadLocal(in) || in.Op == ssa.OpLoad && in.IsPlainAccess() && isReference(in.Address()) {
				in.MoveBefore(entry.Preds()[0].Terminator())
			}
		}
	}
}

func findsThreadLocal(in *ssa.Instr) bool {
	const wrapper = "_ZTW" // of a thread_local that may need initialising
	f := in.CalledFunc()
	return in.Op == ssa.OpCall && f != nil && (in.Calls("llvm.threadlocal.address") || strings.HasPrefix(f.Name, wrapper))
}

// repeats reports whether the statement can run again before its task is synced.
func (r *raiser) repeats(c *construct) bool {
	region := r.region(constant(c.begin, 2))
	syncs := func(b *ssa.Block) bool {
		return b.Terminator().Op == ssa.OpSync && b.Terminator().Arg(0) == ssa.Value(region)
	}
	return slices.Contains(flood.Until((*ssa.Block).Succs, syncs, c.end.Block()), c.begin.Block())
}

// isPlain reports whether a variable is only loaded, stored and copied, so that no pointer to it is kept.
func isPlain(address *ssa.Instr) bool {
	return !slices.ContainsFunc(address.Uses(), func(u ssa.Use) bool {
		in := u.User
		return in.Op != ssa.OpLoad && (in.Op != ssa.OpStore || u.Index == 0) && !in.Calls("llvm.memcpy") && !in.Calls("llvm.memset")
	})
}

// readEarly has the parent load a variable for the task, if the task does nothing else with it.
func readEarly(variable *ssa.Instr, entry *ssa.Block, child map[*ssa.Block]bool) bool {
	var loads []*ssa.Instr
	for _, use := range variable.Uses() {
		if child[use.User.Block()] {
			if use.User.Op != ssa.OpLoad || !dom.Of(entry.Func()).Dominates(entry, use.User.Block()) {
				return false
			}
			loads = append(loads, use.User)
		}
	}
	for _, load := range loads {
		load.MoveBefore(entry.Preds()[0].Terminator())
	}
	return true
}

// moveToHeap gives each run of the statement a temporary of its own. If there is no memory for one, the
// frame's serves, and the parent waits for the task.
func (r *raiser) moveToHeap(c *construct, temporary *ssa.Instr) {
	layout := temporary.Block().Func().Module().Layout
	align := max(temporary.Align, layout.Align(ssa.Ptr))
	size := (layout.Size(temporary.ElemType)/align + 1) * align
	build := ssa.Before(c.begin)
	memory := code.CallRuntime(build, "aligned_alloc", ssa.Ptr, ssa.ConstInt(layout.IntPtr(), align), ssa.ConstInt(layout.IntPtr(), size))
	refused := build.Compare(ssa.EQ, memory, ssa.Zero(ssa.Ptr))
	place := build.Emit(ssa.OpSelect, ssa.Ptr, refused, memory, memory)
	temporary.ReplaceUses(place)
	place.SetArg(1, temporary)
	syncBefore(ifThen(c.end.Next(), refused), r.region(constant(c.begin, 2)))
	c.heap = append(c.heap, memory)
	for _, use := range c.anchor().Uses() {
		if c.ends(use.User) { // the operands threw
			code.CallRuntime(ssa.Before(use.User.Next()), "free", ssa.Void, memory)
		}
	}
}

// ifThen adds a block that runs just before at, if the condition holds, and returns its terminator.
func ifThen(at *ssa.Instr, condition ssa.Value) *ssa.Instr {
	head := at.Block()
	tail := ssa.SplitBefore(at)
	then := ssa.SplitEdge(head, 0)
	replaceTerminator(head, at.Loc).CondBr(condition, then, tail)
	return then.Terminator()
}

var destructorName = lazy.Regexp(`^_Z.*D[12](B\d+\w+?)?Ev$`)

// destroys returns the object that in calls the destructor of, or nil.
func destroys(in *ssa.Instr) ssa.Value {
	if f := in.CalledFunc(); f != nil && len(f.Params) == 1 && destructorName().MatchString(f.Name) {
		return in.Arg(0)
	}
	return nil
}

// guardDestructors keeps the parent from destroying a variable whose spawned initialiser threw.
func (r *raiser) guardDestructors(c *construct, child map[*ssa.Block]bool) {
	if c.catch == nil {
		return
	}
	for _, use := range slices.Clone(ssa.UsesOf(c.end.Arg(1))) {
		destructor := use.User
		if destroys(destructor) == nil || child[destructor.Block()] {
			continue
		}
		if c.failed == nil {
			c.failed = ssa.Before(c.anchor().Next()).Alloca(ssa.I1)
			c.failed.Name, c.failed.Loc = "threw", nil
			ssa.Before(c.begin).Store(ssa.False, c.failed)
		}
		r.destructors = append(r.destructors, guarded{destructor, c.failed})
	}
}

// A guarded is a call of a destructor that must not run if the flag is set.
type guarded struct{ destructor, flag *ssa.Instr }

// apply comes after the syncs are placed, so that the flag is read when the task is over.
func (g guarded) apply() {
	if g.destructor.Block() == nil {
		return
	}
	head := g.destructor.Block()
	body := ssa.SplitBefore(g.destructor)
	var rest *ssa.Block
	if g.destructor.Op == ssa.OpInvoke {
		rest = g.destructor.Targets()[0]
	} else {
		rest = ssa.SplitBefore(g.destructor.Next())
	}
	build := replaceTerminator(head, g.destructor.Loc)
	build.CondBr(build.Load(ssa.I1, g.flag), rest, body)
}
