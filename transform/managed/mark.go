package managed

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// A marker proves that instructions touch only what the device can follow a pointer to.
type marker struct {
	*plan
	managed func(ssa.Value) bool
	changed map[*ssa.Global]bool // these will no longer be constants, or no longer be there
	callees map[*ssa.Func]bool
}

// A scope is a kernel, or a function that it calls: the code whose allocas are on the thread's stack.
type scope struct {
	contains func(*ssa.Block) bool
	isCallee bool // its callers answer for its parameters
}

// mark attaches ssa.ManagedAccess wherever it will hold once the chosen objects have moved.
func (p *plan) mark(changed map[*ssa.Global]bool) {
	k := marker{p, p.flow.Within(func(object ssa.Value) bool { return p.moves[object] }), changed, map[*ssa.Func]bool{}}
	mark := ssa.Tuple()
	for _, kernel := range p.device.kernels {
		for in := range kernel.Instrs() {
			callee := in.CalledFunc()
			matters := len(addresses(in)) > 0 || callee != nil && !callee.IsDeclaration()
			if matters && k.isSafe(in, scope{contains: kernel.Contains}) {
				in.Meta = in.Meta.With(ssa.ManagedAccess, mark)
			}
		}
	}
}

func (k *marker) isSafe(in *ssa.Instr, s scope) bool {
	if in.Op == ssa.OpUnknown || in.Op == ssa.OpVAArg || in.Call != nil && !k.keepsToArguments(in) {
		return false
	}
	seen := map[ssa.Value]bool{}
	return !slices.ContainsFunc(addresses(in), func(p ssa.Value) bool { return !k.isReachable(p, s, seen) })
}

// keepsToArguments reports whether a call is safe provided that the pointers that it passes are.
func (k *marker) keepsToArguments(call *ssa.Instr) bool {
	f := call.CalledFunc()
	switch {
	case f == nil || f.Sig.Variadic || k.module.Interposable(&f.Symbol):
		return false
	case f.IsDeclaration():
		e := k.Calls.Of(call)
		return e.Other == 0 && len(e.Globals) == 0 && !e.Opaque && !e.Allocates && !e.ThreadLocal && (!e.Ordered || f.IsIntrinsic())
	}
	if _, known := k.callees[f]; !known {
		k.callees[f] = false // for recursion
		k.callees[f] = k.isSafeCallee(f)
	}
	return k.callees[f]
}

func (k *marker) isSafeCallee(f *ssa.Func) bool {
	body := scope{contains: func(*ssa.Block) bool { return true }, isCallee: true}
	for in := range f.Instrs() {
		// The address of a moved global is in a variable of the host.
		if slices.ContainsFunc(in.Args(), func(v ssa.Value) bool { return mentions(v, k.changed) }) || !k.isSafe(in, body) {
			return false
		}
	}
	return true
}

// isReachable reports whether the device can use a pointer as it is.
func (k *marker) isReachable(p ssa.Value, s scope, seen map[ssa.Value]bool) bool {
	if seen[p] || k.managed(p) {
		return true
	}
	seen[p] = true
	switch v := p.(type) {
	case *ssa.Param:
		return s.isCallee
	case *ssa.Global:
		return v.Kind == ssa.Constant && v.Init != nil && v.ThreadLocal == "" && !k.module.Interposable(&v.Symbol) && !k.changed[v]
	case *ssa.Instr:
		if inside := s.contains(v.Block()); !inside || v.Op == ssa.OpAlloca {
			return inside
		}
	}
	bases := pointer.Bases(p)
	return len(bases) > 0 && !slices.ContainsFunc(bases, func(base ssa.Value) bool { return !k.isReachable(base, s, seen) })
}
