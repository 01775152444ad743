// Package depend decides whether memory accesses can touch the same bytes, and whether the
// iterations of a loop are independent. What it cannot prove, it turns into Checks for run time.
//
// An error from this package is a reason for the user, in the terms of the source.
package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// An Access reads or writes Size bytes, Poly bytes after Base.
type Access struct {
	scev.Expr
	Instr    *ssa.Instr
	Location alias.Location
	Write    bool
	Size     scev.Poly
	Anywhere bool    // it may touch any part of the object that Base points into
	Row      *Access // the load of Base from a table of row pointers, if that is where Base is from
}

// An Array is the accesses that have one base pointer, or take their rows from one table.
type Array struct {
	Base     *scev.Atom
	Rows     bool
	Accesses []*Access
}

// Written reports whether any access writes.
func (a *Array) Written() bool { return slices.ContainsFunc(a.Accesses, isWrite) }

// Name returns what the source calls the array.
func (a *Array) Name() string { return a.Accesses[0].Name() }

// Name returns what the function of the loop calls the array that is accessed.
func (a *Access) Name() string { return srcname.Seen(a.Location.Ptr, a.placeInLoop(), "an array") }

// placeInLoop leads out of the inlined calls between an access and its innermost loop.
func (a *Access) placeInLoop() *ssa.Node {
	if l := loops.Of(a.Instr.Block().Func()).Innermost(a.Instr.Block()); l != nil {
		for at := a.Instr.Loc; at != nil; at = at.Node("inlinedAt") {
			if at.Node("inlinedAt") == l.Loc().Node("inlinedAt") {
				return at
			}
		}
	}
	return a.Instr.Loc
}

func isWrite(a *Access) bool { return a.Write }

// AccessesOf lists what a load, a store or a call accesses through pointers that it names.
func AccessesOf(s *scev.Scope, in *ssa.Instr) []*Access { return accessesOf(s, in, false) }

// accessesOf narrows, if it is to be bounded, the access of a call to the bytes that the callee may touch.
func accessesOf(s *scev.Scope, in *ssa.Instr, bounded bool) []*Access {
	if in.Call == nil {
		return []*Access{plainAccess(s, in)}
	}
	var list []*Access
	add := func(ptr ssa.Value, how callgraph.ModRef, reach int64) {
		if how == 0 || ptr.Type() != ssa.Ptr {
			return
		}
		a := &Access{Expr: s.Signed(ptr, in.Block()), Instr: in, Location: alias.Anywhere(ptr), Write: how&callgraph.Mod != 0}
		if a.Anywhere = !in.Calls("llvm.memcpy") && !in.Calls("llvm.memmove") && !in.Calls("llvm.memset"); !a.Anywhere {
			size := s.Signed(in.Arg(2), in.Block())
			a.Size, a.Needs = size.Poly, slices.Concat(a.Needs, size.Needs)
		} else if reach > 0 {
			a.Anywhere, a.Size, a.Location.Size = false, scev.Const(reach), reach
		}
		list = append(list, withRow(s, a))
	}
	effects := s.Alias.Effects(in)
	for i, how := range effects.Args {
		var reach int64
		if bounded && (in.CalledFunc() != nil || s.Alias.IsHopeful()) {
			reach, _ = s.Alias.Calls().Reach(in, i)
		}
		add(in.Arg(i), how, reach)
	}
	for _, g := range effects.Globals {
		add(g.Global, g.Access, 0)
	}
	return list
}

func plainAccess(s *scev.Scope, in *ssa.Instr) *Access {
	where := alias.LocationOf(in)
	return withRow(s, &Access{
		Expr: s.Signed(in.Address(), in.Block()), Instr: in, Location: where, Write: in.Op == ssa.OpStore,
		Size: scev.Const(where.Size), Anywhere: where.Size == alias.UnknownSize,
	})
}

func withRow(s *scev.Scope, a *Access) *Access {
	if load, ok := a.Base.Value.(*ssa.Instr); ok && !a.Base.Invariant() && load.Op == ssa.OpLoad && load.Address().Type() == ssa.Ptr {
		if row := plainAccess(s, load); row.Base.Invariant() && row.Poly.Known() {
			a.Row = row
		}
	}
	return a
}

// Group sorts accesses into arrays, in the order of their first accesses.
func Group(accesses []*Access) []*Array {
	var arrays []*Array
	for _, a := range accesses {
		base, rows := a.Base, a.Row != nil
		if rows {
			base = a.Row.Base
		}
		i := slices.IndexFunc(arrays, func(array *Array) bool { return array.Base == base && array.Rows == rows })
		if i < 0 {
			i, arrays = len(arrays), append(arrays, &Array{Base: base, Rows: rows})
		}
		arrays[i].Accesses = append(arrays[i].Accesses, a)
	}
	return arrays
}
