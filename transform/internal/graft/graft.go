// Package graft copies the code of one function into another, in place of a call. Whether that is legal,
// and where the variables go, is for its users to say.
package graft

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// VectorWidth is an attribute in which a caller and its callee may differ.
const VectorWidth = `"min-legal-vector-width"`

// A Copier copies the code of one call.
type Copier struct {
	*ssa.Cloner
	caller    *ssa.Func
	at        *ssa.Node // the location of the call
	described bool      // the callee has debug information
}

// NewCopier maps the callee's parameters to args, and gives the caller what the code needs of its
// function. The location of the call is nil if the caller has no debug information.
func NewCopier(caller *ssa.Func, at *ssa.Node, callee *ssa.Func, args []ssa.Value) *Copier {
	c := &Copier{ssa.NewCloner(), caller, at, callee.Subprogram() != nil}
	c.Node = inlinedAt(at)
	for i, p := range callee.Params {
		c.Values[p] = args[i]
	}
	inherit(caller, callee)
	return c
}

// CopyBlocks puts copies of the callee's blocks after one of the caller's.
func (c *Copier) CopyBlocks(blocks []*ssa.Block, after *ssa.Block) []*ssa.Block {
	copies := c.CloneBlocks(blocks, c.caller, after)
	for in := range ssa.InstrsOf(copies) {
		c.mendDebug(in)
		loosen(in)
	}
	return copies
}

// inlinedAt maps the callee's metadata, so that its locations say where it was inlined.
func inlinedAt(call *ssa.Node) func(*ssa.Node) *ssa.Node {
	if call != nil { // distinct, as a macro may put two calls in one place
		call = &ssa.Node{Kind: call.Kind, Distinct: true, Fields: call.Fields}
	}
	return code.Remapper(func(n *ssa.Node, mapped func(*ssa.Node) *ssa.Node) *ssa.Node {
		switch {
		case n.Kind != "DILocation":
			return n
		case call == nil:
			return nil
		}
		return n.With("inlinedAt", cmp.Or(mapped(n.Node("inlinedAt")), call))
	})
}

// mendDebug mends a copied instruction if only one of the two functions has debug information.
func (c *Copier) mendDebug(in *ssa.Instr) {
	if c.at == nil {
		code.DropRecords(in)
	} else if in.Loc == nil && in.Op != ssa.OpAlloca && (!c.described || in.Call != nil) {
		in.Loc = c.at
	}
}

// loosen drops what held only for one call of the callee, in its own frame.
func loosen(in *ssa.Instr) {
	if in.Calls("llvm.experimental.noalias.scope.decl") {
		in.Erase()
		return
	}
	if len(in.Meta) > 0 {
		in.Meta = in.Meta.Without("alias.scope", "noalias")
	}
	if in.Call != nil && in.Call.Tail == ssa.MayTail {
		in.Call.Tail = ""
	}
}

func inherit(caller, callee *ssa.Func) {
	if callee.Personality != nil {
		caller.Personality = callee.Personality
	}
	if !callee.Attrs.Has("mustprogress") {
		caller.Attrs = caller.Attrs.Without("mustprogress")
	}
	width, limited := callee.Attrs.Get(VectorWidth)
	if !limited {
		caller.Attrs = caller.Attrs.Without(VectorWidth)
	} else if caller.Attrs.Has(VectorWidth) && callee.Attrs.Int(VectorWidth) > caller.Attrs.Int(VectorWidth) {
		caller.Attrs = caller.Attrs.With(width)
	}
}

// Arguments returns what stands for each parameter of a call's callee. For one that is passed by value
// that is among own, which are new allocas before the call.
func Arguments(call *ssa.Instr) (args []ssa.Value, own []*ssa.Instr) {
	args = slices.Clone(call.CallArgs())
	for i, param := range call.CalledFunc().Params {
		if byval, ok := param.Attrs.Get("byval"); ok {
			alloca := ssa.Before(call).Alloca(byval.Type)
			alloca.Name, alloca.Loc, alloca.Align = param.Name, nil, max(alloca.Align, param.Attrs.Int("align"))
			args[i], own = alloca, append(own, alloca)
		}
	}
	return args, own
}

// CopyByValue fills, before the call, the allocas among its Arguments.
func CopyByValue(call *ssa.Instr, args []ssa.Value) {
	for i, param := range call.CalledFunc().Params {
		if byval, ok := param.Attrs.Get("byval"); ok {
			bytes := ssa.ConstInt(ssa.I64, param.Func().Module().Layout.Size(byval.Type))
			code.CopyBytes(ssa.Before(call), args[i], call.Arg(i), bytes)
		}
	}
}

// JoinReturns turns the returns into branches to tail, which may be empty, and gives their value.
func JoinReturns(blocks []*ssa.Block, tail *ssa.Block, t *ssa.Type) ssa.Value {
	returns := slices.DeleteFunc(slices.Clone(blocks), func(b *ssa.Block) bool { return b.Terminator().Op != ssa.OpRet })
	result := ssa.Poison(t)
	switch {
	case t == ssa.Void:
	case len(returns) == 1:
		result = returns[0].Terminator().Arg(0)
	case len(returns) > 1:
		start := ssa.AtEnd(tail)
		if tail.First() != nil {
			start = ssa.Before(tail.First())
		}
		phi := start.Phi(t)
		for _, b := range returns {
			phi.AddIncoming(b.Terminator().Arg(0), b)
		}
		result = phi
	}
	for _, b := range returns {
		code.BranchTo(b, tail)
	}
	return result
}
