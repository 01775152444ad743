package callgraph

// A reason that blames a call should name the function that is really at fault, which may lie some calls deeper.

import (
	"cmp"

	"github.com/weft-compiler/weft/ssa"
)

// A Cause is a call, in some body, of a function that has none or through a pointer.
type Cause struct {
	Callee *ssa.Func // nil for a pointer
	Loc    *ssa.Node
	Effects
}

// Causes are the first such calls that give a function some of its effects. Any may be nil.
type Causes struct {
	// Order and Allocation are met on a way that returns.
	Order, Allocation *Cause
	// Exit may throw or end the program.
	Exit *Cause
	// OrdersItself says that a body on such a way has an ordered instruction that is no call.
	OrdersItself bool
}

// CausesOf returns those of a call of a definition, and none for any other.
func (g *Graph) CausesOf(call *ssa.Instr) Causes {
	if f := call.CalledFunc(); f != nil {
		return g.node(f).causes
	}
	return Causes{}
}

func (g *Graph) causesOf(n *node) (all Causes) {
	if !n.exact || !n.summary.Ordered && !n.summary.MayExit {
		return all
	}
	returns := Returning(n.fn)
	var failure *Cause
	for in := range n.fn.Instrs() {
		if in.Call == nil {
			all.OrdersItself = all.OrdersItself || returns[in.Block()] && (in.Atomic != nil || in.Flags.Has(ssa.Volatile))
			continue
		}
		inner := g.causesAt(in)
		if !returns[in.Block()] {
			if failure == nil && in.HasCallAttr("noreturn") {
				failure = inner.Exit
			}
			continue
		}
		all.Order, all.Allocation = cmp.Or(all.Order, inner.Order), cmp.Or(all.Allocation, inner.Allocation)
		all.Exit, all.OrdersItself = cmp.Or(all.Exit, inner.Exit), all.OrdersItself || inner.OrdersItself
	}
	all.Exit = cmp.Or(all.Exit, failure)
	return all
}

// causesAt is CausesOf, but a call with no body to look into is its own cause.
func (g *Graph) causesAt(call *ssa.Instr) Causes {
	f := call.CalledFunc()
	if f != nil && g.node(f).exact {
		return g.node(f).causes
	}
	if call.Calls("llvm.stacksave") || call.Calls("llvm.stackrestore") { // they concern only the function's own frame
		return Causes{}
	}
	effects := g.Of(call)
	self := func(counts bool) *Cause {
		if !counts {
			return nil
		}
		return &Cause{f, call.Loc, effects}
	}
	allocates := effects.Allocates && call.Type().IsPtr() && g.Fresh(call)
	return Causes{Order: self(effects.Ordered && !allocates), Allocation: self(allocates), Exit: self(effects.MayExit)}
}
