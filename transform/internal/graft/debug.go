package graft

import (
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A relocator rewrites the metadata of one copy of a callee: its locations say where it was
// inlined, and its loops and assignments get identities of their own.
type relocator struct {
	call      *ssa.Node // the location of the call; nil if the caller has no debug information
	inlinedAt *ssa.Node
	described bool // the callee has debug information
	copies    map[*ssa.Node]*ssa.Node
}

func newRelocator(call *ssa.Node, callee *ssa.Func) *relocator {
	r := &relocator{call: call, described: callee.Subprogram() != nil, copies: map[*ssa.Node]*ssa.Node{}}
	if call != nil { // distinct, as a macro may put two calls in one place
		r.inlinedAt = &ssa.Node{Kind: call.Kind, Distinct: true, Fields: call.Fields}
	}
	return r
}

func (r *relocator) node(n *ssa.Node) *ssa.Node {
	out, known := r.copies[n]
	if known {
		return out
	}
	switch {
	case n.Kind == "DILocation":
		out = r.location(n)
	case n.Kind == "DIAssignID":
		out = &ssa.Node{Kind: n.Kind, Distinct: true}
	case n.At(0) == ssa.Metadata(n):
		out = r.loopID(n)
	default:
		return n
	}
	r.copies[n] = out
	return out
}

func (r *relocator) location(loc *ssa.Node) *ssa.Node {
	if r.call == nil {
		return nil
	}
	if outer := loc.Node("inlinedAt"); outer != nil {
		return loc.With("inlinedAt", r.node(outer))
	}
	return loc.With("inlinedAt", r.inlinedAt)
}

func (r *relocator) loopID(id *ssa.Node) *ssa.Node {
	properties, _ := code.EditTuple(id, func(n *ssa.Node) *ssa.Node {
		if n.Kind == "DILocation" {
			return r.node(n)
		}
		return n
	})
	return ssa.SelfTuple(properties...)
}

// finish mends a copied instruction if only one of the two functions has debug information.
func (r *relocator) finish(in *ssa.Instr) {
	if r.call == nil {
		code.DropRecords(in)
	} else if in.Loc == nil && in.Op != ssa.OpAlloca && (!r.described || in.Call != nil) {
		in.Loc = r.call
	}
}
