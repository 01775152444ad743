package managed

// A frame, of a function or a task, keeps its moved variables on a chain that stands in for the
// stack: each block of storage starts with the address of the one before. To save the stack is then
// to read the top of the chain, to restore it is to free the chain down to there, and every exit
// frees it all. So nothing needs to be known of where a saved stack goes, or of which allocas have
// run. It takes moving all of a frame's variable-length arrays if one moves.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/ir/unwind"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// A frame is a function or a task, less the tasks inside it.
type frame struct {
	entry   *ssa.Block
	instrs  []*ssa.Instr
	moved   []*ssa.Instr // allocas
	dynamic bool         // those of no fixed size or place are among them
}

func (p *plan) chooseLocals() (chosen []*frame) {
	for _, f := range p.module.Funcs() {
		if f.IsDeclaration() {
			continue
		}
		tree := task.Of(f)
		own := map[*task.Task][]*ssa.Instr{}
		for in := range tree.Root.Instrs() {
			t := tree.Innermost(in.Block())
			own[t] = append(own[t], in)
		}
		for _, t := range slices.AppendSeq([]*task.Task{tree.Root}, tree.All()) {
			fr := &frame{entry: t.Entry, instrs: own[t]}
			if !p.device.blocks[t.Entry] && p.chooseIn(fr, t) {
				chosen = append(chosen, fr)
			}
		}
	}
	return chosen
}

func (p *plan) chooseIn(fr *frame, t *task.Task) bool {
	allocas := slices.DeleteFunc(slices.Clone(fr.instrs), func(in *ssa.Instr) bool { return in.Op != ssa.OpAlloca })
	if !slices.ContainsFunc(allocas, func(in *ssa.Instr) bool { return p.reached(in) }) {
		return false
	}
	reason := p.whyFrameStays(fr, t)
	for _, in := range allocas {
		if p.reached(in) && p.decide(in, fr.entry.Func(), placeOf(in), srcname.Of(in, "a local variable"), reason) {
			fr.dynamic = fr.dynamic || !fr.isStatic(in)
		}
	}
	fr.moved = slices.DeleteFunc(allocas, func(in *ssa.Instr) bool { return !p.moves[in] && (!fr.dynamic || fr.isStatic(in)) })
	return len(fr.moved) > 0
}

func placeOf(alloca *ssa.Instr) *ssa.Node {
	if records := alloca.Records(); len(records) > 0 {
		if _, line, _ := ssa.Position(records[0].Loc); line > 0 {
			return records[0].Loc
		}
		return declaredAt(records[0].Variable)
	}
	return alloca.Loc
}

func (p *plan) whyFrameStays(fr *frame, t *task.Task) string {
	if reason := transform.Untouchable(fr.entry.Func()); reason != "" {
		return reason
	}
	if t.Detach != nil && len(t.Detach.Targets()) > 2 {
		return "an exception may leave its task"
	}
	seen := map[*ssa.Func]bool{}
	for _, in := range fr.instrs {
		switch {
		case in.IsMustTail():
			return "its function ends in a guaranteed tail call"
		case in.Op == ssa.OpAlloca && (in.Flags != 0 || in.Type() != ssa.Ptr || !p.module.Layout.Sized(in.ElemType)):
			return "its function has a variable that only the stack can hold"
		case in.Call != nil && fr.entry.Func() != mainOf(p.module) && p.mayJumpOut(in, seen):
			return "its function calls code that may leave it by longjmp or pthread_exit, which would free nothing"
		}
	}
	return ""
}

// mayJumpOut reports whether a call may lead to unknown code that does not come back. What the runtimes
// of weft and of C++ do is known, and an exception frees the chain on its way.
func (p *plan) mayJumpOut(call *ssa.Instr, seen map[*ssa.Func]bool) bool {
	f := call.CalledFunc()
	switch {
	case !p.Calls.Of(call).MayExit, seen[f]:
		return false
	case f == nil, p.module.Interposable(&f.Symbol) && !f.IsDeclaration():
		return true
	case f.IsDeclaration():
		row := libc.Declared(f)
		known := row.Name != "" && row.Param(libc.Compare) < 0 || f.IsIntrinsic() && !call.Calls("llvm.eh.sjlj.longjmp")
		return !known && !strings.HasPrefix(f.Name, "__cxa_") && !strings.HasPrefix(f.Name, "weft_rt_")
	}
	seen[f] = true
	return seq.Any(f.Instrs(), func(in *ssa.Instr) bool { return in.Call != nil && p.mayJumpOut(in, seen) })
}

func (fr *frame) isStatic(alloca *ssa.Instr) bool {
	_, fixed := stackvar.Count(alloca)
	return fixed && alloca.Block() == fr.entry
}

// A chain is a frame's list of managed storage.
type chain struct {
	top     ssa.Value // the variable that holds the newest block
	release *ssa.Func
}

func moveLocals(m *ssa.Module, frames []*frame) {
	if len(frames) == 0 {
		return
	}
	release := emitRelease(m)
	for _, fr := range frames {
		fr.move(release)
	}
}

func (fr *frame) move(release *ssa.Func) {
	f := fr.entry.Func()
	f.Attrs = f.Attrs.Without("memory", "nofree", "nosync")
	// The variables of fixed size come first, so that no restoring of the stack frees them.
	start := fr.entry.InsertionPoint()
	for start.Op == ssa.OpAlloca && fr.isStatic(start) {
		start = start.Next()
	}
	c := chain{top: ssa.Before(fr.entry.InsertionPoint()).Alloca(ssa.Ptr), release: release}
	ssa.Before(start).Store(ssa.Zero(ssa.Ptr), c.top)
	storage := make([]ssa.Value, len(fr.moved))
	for i, alloca := range fr.moved {
		at := alloca
		if fr.isStatic(alloca) {
			at = start
		}
		storage[i] = c.push(ssa.Before(at), alloca)
	}
	for i, alloca := range fr.moved {
		stackvar.DropLifetime(alloca)
		alloca.ReplaceWith(storage[i])
	}
	fr.instrs = slices.DeleteFunc(fr.instrs, func(in *ssa.Instr) bool { return in.Block() == nil })
	if fr.entry == f.Entry() && !f.Attrs.Has("nounwind") {
		if resume := unwind.Intercept(f, fr.instrs); resume != nil {
			fr.instrs = append(fr.instrs, resume)
		}
	}
	for _, in := range fr.instrs {
		switch {
		case in.Block() == nil: // a call that has become an invoke
		case in.Op == ssa.OpRet, in.Op == ssa.OpResume, in.Op == ssa.OpReattach:
			c.releaseBefore(in, ssa.Zero(ssa.Ptr))
		case fr.dynamic && in.Calls("llvm.stacksave"):
			in.ReplaceWith(ssa.Before(in).Load(ssa.Ptr, c.top))
		case fr.dynamic && in.Calls("llvm.stackrestore"):
			c.releaseBefore(in, in.Arg(0))
			in.Erase()
		}
	}
}

// push returns storage for what an alloca holds. The link takes a whole unit of alignment.
func (c chain) push(b *ssa.Builder, alloca *ssa.Instr) ssa.Value {
	layout := b.Func().Module().Layout
	word := layout.IntPtr()
	align, size := max(alloca.Align, layout.Align(alloca.ElemType), minAlign), layout.Size(alloca.ElemType)
	var bytes ssa.Value = ssa.ConstInt(word, size+align)
	if len(alloca.Args()) > 0 {
		all := b.Binary(ssa.OpMul, 0, b.Resize(alloca.Arg(0), word, false), ssa.ConstInt(word, size))
		bytes = b.Binary(ssa.OpAdd, 0, all, ssa.ConstInt(word, align))
	}
	block := newVariable(b, bytes, align)
	b.Store(b.Load(ssa.Ptr, c.top), block)
	b.Store(block, c.top)
	storage := b.GEP(ssa.InBounds, ssa.I8, block, ssa.ConstInt(word, align))
	storage.Name = alloca.Name
	return storage
}

func (c chain) releaseBefore(in *ssa.Instr, until ssa.Value) {
	b := ssa.Before(in)
	b.Call(c.release, b.Load(ssa.Ptr, c.top), until)
	b.Store(until, c.top)
}

// emitRelease returns the function that frees a chain from its first argument down to its second.
func emitRelease(m *ssa.Module) *ssa.Func {
	f, b := newHelper(m, "weft_free_locals", ssa.Ptr, ssa.Ptr)
	test, body, end := f.NewBlock("test"), f.NewBlock("body"), f.NewBlock("end")
	b.Br(test)
	b.MoveToEnd(test)
	block := b.Phi(ssa.Ptr)
	b.CondBr(b.Compare(ssa.EQ, block, f.Params[1]), end, body)
	b.MoveToEnd(body)
	block.AddIncoming(f.Params[0], f.Entry())
	block.AddIncoming(b.Load(ssa.Ptr, block), body)
	b.CallNamed(runtimePrefix+"free", ssa.Void, ssa.NewAttrs("nounwind"), block)
	b.Br(test)
	ssa.AtEnd(end).Ret()
	return f
}
