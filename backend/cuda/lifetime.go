package cuda

// What the device has of an object is dropped when the object's life ends, so that it is not written
// over the next one. It is also dropped when that life begins: a footprint that was too wide may have
// left an outdated copy of those bytes, against which a kernel's stores could look like no change.

import (
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

// ended returns the object whose life an instruction ends, or nil.
func ended(in *ssa.Instr) ssa.Value {
	if row := footprint.HeapCall(in); row.Does(libc.Frees) && !row.Does(libc.Allocates) {
		return in.Arg(0)
	}
	if in.Calls("llvm.lifetime.end") {
		return in.LifetimeObject()
	}
	return nil
}

// begun returns the object whose life an instruction starts, or nil.
func begun(in *ssa.Instr) ssa.Value {
	// Of the allocators, realloc and strdup also read memory.
	row := footprint.HeapCall(in)
	if in.Op == ssa.OpAlloca || row.Sizes(in) != nil && !row.Does(libc.Frees) {
		return in
	}
	if in.Calls("llvm.lifetime.start") {
		return in.LifetimeObject()
	}
	return nil
}

// discard drops the device's copy of an object's bytes, and reports whether it could.
func (s *session) discard(object ssa.Value, before *ssa.Instr) bool {
	if object == nil || before == nil || !s.held(object) {
		return false
	}
	factors := footprint.Extent(object, s.f.Module().Layout)
	if factors == nil {
		return false
	}
	s.notices = append(s.notices, notice{before, func(w *code.Writer) {
		bytes := code.I64(1)
		for _, factor := range factors {
			bytes = w.Mul(bytes, w.Resize(factor, ssa.I64, false))
		}
		callRuntime(w.Builder, "discard", ssa.Void, s.state, object, w.Select(w.Compare(ssa.EQ, object, ssa.Zero(ssa.Ptr)), code.I64(0), bytes))
	}})
	return true
}

// following returns the instruction that runs just after in, and after nothing else, or nil.
func following(in *ssa.Instr) *ssa.Instr {
	switch {
	case in.Op == ssa.OpInvoke && len(in.Targets()[0].Preds()) == 1:
		return in.Targets()[0].InsertionPoint()
	case in.IsMustTail():
		return nil
	}
	return in.Next()
}

// savedBy returns the call whose stack pointer a llvm.stackrestore goes back to, or nil.
func savedBy(restore *ssa.Instr) *ssa.Instr {
	if save, ok := restore.Arg(0).(*ssa.Instr); ok && save.Calls("llvm.stacksave") {
		return save
	}
	return nil
}

// discardStack drops all that has been put on the stack, which grows downwards, since save.
func (s *session) discardStack(w *code.Writer, save *ssa.Instr) {
	top := w.Insert(ssa.NewCloner().CloneInstr(save, s.f))
	bytes := w.Sub(w.Emit(ssa.OpPtrToInt, ssa.I64, save), w.Emit(ssa.OpPtrToInt, ssa.I64, top))
	callRuntime(w.Builder, "discard", ssa.Void, s.state, top, bytes)
}
