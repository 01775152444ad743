// Package managed moves the memory that kernels reach into CUDA's managed memory, and marks the
// accesses that then touch no other.
//
// A points-to analysis gives the objects that kernels reach. Each kind of object has a file that
// decides which may move, and moves them. What stays behind is never wrong, only slower: an access
// that may touch it gets no mark, and its data is copied.
package managed

import (
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is the transform.
var Pass = transform.Pass{Name: "managed-memory", Summary: "move the heap, and the variables that kernels reach, to managed memory", Module: run}

const runtimePrefix = "weft_rt_managed_"

// A plan is what is known of a module, and what has been decided, before any of it changes.
type plan struct {
	*transform.Context
	module  *ssa.Module
	device  *device
	flow    *pointer.Flow
	reached func(object ssa.Value) bool
	early   map[ssa.Value]string // see runsEarly
	forks   bool
	moves   map[ssa.Value]bool // by object
}

func newPlan(c *transform.Context, m *ssa.Module) *plan {
	p := &plan{Context: c, module: m, device: findDevice(m), flow: pointer.FlowOf(m), early: runsEarly(m), moves: map[ssa.Value]bool{}}
	p.reached = p.flow.Targets(p.device.pointers())
	p.forks = libc.Mentioned(m, libc.Forks) != ""
	return p
}

func run(c *transform.Context, m *ssa.Module) {
	scratchToHeap(m)
	p := newPlan(c, m)
	p.chooseHeap()
	globals := p.chooseGlobals()
	frames := p.chooseLocals()
	p.mark(globals.changed)

	p.moveHeap()
	globals.move()
	moveLocals(m, frames)
}

const forkReason = "the program may fork, and each child would need a copy of all managed memory"

// decide records and reports whether an object moves, which it does if there is no reason against it.
func (p *plan) decide(object ssa.Value, f *ssa.Func, loc *ssa.Node, what, reason string) bool {
	if p.forks {
		reason = forkReason
	}
	if reason != "" {
		p.Missed(f, loc, "%s stays in host memory: %s", what, reason)
		return false
	}
	p.Applied(f, loc, "moved %s to managed memory", what)
	p.moves[object] = true
	return true
}

// declaredAt returns the place of a variable's declaration, or nil.
func declaredAt(variable *ssa.Node) *ssa.Node {
	if variable == nil {
		return nil
	}
	return ssa.NewLocation(variable.Int("line"), 1, variable, nil)
}

// newVariable calls the runtime for storage, which it never fails to give.
func newVariable(b *ssa.Builder, bytes ssa.Value, align int64) *ssa.Instr {
	call := b.CallNamed(runtimePrefix+"variable", ssa.Ptr, ssa.NewAttrs("nounwind"), bytes, ssa.ConstInt(bytes.Type(), align))
	call.Call.RetAttrs = ssa.NewAttrs("noalias", "nonnull")
	return call
}

// minAlign is what LLVM may presume of an array that states no alignment.
const minAlign = 16

// newHelper adds an internal function, and returns a builder for its entry.
func newHelper(m *ssa.Module, name string, params ...*ssa.Type) (*ssa.Func, *ssa.Builder) {
	f := m.NewFunc(name, ssa.FuncType(ssa.Void, false, params...))
	f.Linkage, f.Attrs = "internal", ssa.NewAttrs("noinline", "nounwind")
	m.AddFunc(f)
	return f, ssa.AtEnd(f.NewBlock(""))
}
