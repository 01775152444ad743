package cilktool

import (
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// keepTaskStores keeps in memory the variables that a task assigns to and does not own. The pass promote would drop one
// that is never read, and with it a race between two writes.
var keepTaskStores = transform.Pass{Name: "cilksan-stores", Required: true, Calls: transform.NoCalls, Func: func(_ *transform.Context, f *ssa.Func) {
	tasks := task.Of(f)
	for _, t := range tasks.Root.Children {
		for in := range t.Instrs() {
			if in.Op != ssa.OpStore {
				continue
			}
			if v := ssa.Match(baseOf(in.Address()), ssa.OpAlloca); v != nil && tasks.Innermost(v.Block()) != tasks.Innermost(in.Block()) {
				in.Flags |= ssa.Volatile
			}
		}
	}
}}

// classifyVariables returns the addresses in the variables that only their own tasks can reach, and the other variables.
// A parameter that is passed in memory is a variable too.
func classifyVariables(f *ssa.Func) (private map[ssa.Value]bool, shared []ssa.Value) {
	private = map[ssa.Value]bool{}
	tasks := task.Of(f)
	classify := func(v ssa.Value, home *task.Task) {
		addresses := flood.From(offsetsFrom, v)
		for _, use := range seq.Flat(addresses, ssa.UsesOf) {
			if !isDirect(use) || tasks.Innermost(use.User.Block()) != home {
				shared = append(shared, v)
				return
			}
		}
		for _, address := range addresses {
			private[address] = true
		}
	}
	for _, p := range f.Params {
		if p.Attrs.Has("byval") {
			classify(p, tasks.Root)
		}
	}
	for in := range f.Instrs() {
		if in.Op == ssa.OpAlloca && in.Type() == ssa.Ptr && in.Flags == 0 && f.Module().Layout.Sized(in.ElemType) {
			classify(in, tasks.Innermost(in.Block()))
		}
	}
	return private, shared
}

func offsetsFrom(address ssa.Value) (list []ssa.Value) {
	for _, use := range ssa.UsesOf(address) {
		if use.User.Op == ssa.OpGEP {
			list = append(list, use.User)
		}
	}
	return list
}

// isDirect reports whether a use of an address passes it on to no other code.
func isDirect(u ssa.Use) bool {
	in := u.User
	return in.Op == ssa.OpGEP || in.Op == ssa.OpLoad || in.Op == ssa.OpStore && u.Index == 1 || in.LifetimeObject() != nil ||
		in.Calls("llvm.memcpy") || in.Calls("llvm.memmove") || in.Calls("llvm.memset")
}

// announce tells the runtime of each birth of a variable.
func (c *checker) announce(v ssa.Value) {
	born := func(at *ssa.Instr, size func(*ssa.Builder) ssa.Value) {
		b := ssa.Before(at)
		b.CallNamed("weft_rt_race_variable", ssa.Void, code.OwnStateAttrs(), c.sites.declaring(v, c.f), v, size(b))
	}
	if p, ok := v.(*ssa.Param); ok {
		byval, _ := p.Attrs.Get("byval")
		born(c.enter, func(*ssa.Builder) ssa.Value { return code.I64(c.layout.Size(byval.Type)) })
		return
	}
	alloca := v.(*ssa.Instr)
	births := seq.Keep(alloca.Users(), func(in *ssa.Instr) bool { return in.Calls("llvm.lifetime.start") })
	if len(births) == 0 {
		births = []*ssa.Instr{alloca}
	}
	for _, birth := range births {
		born(birth.Next(), func(b *ssa.Builder) ssa.Value {
			if size, known := stackvar.Size(alloca); known {
				return code.I64(size)
			}
			return code.At(b).Mul(b.Resize(alloca.Arg(0), ssa.I64, false), code.I64(c.layout.Size(alloca.ElemType)))
		})
	}
}
