package depend

// A loop may run ahead of the calls that add its results to a container. Each is replayed as it is, on a copy of
// its element.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// LargestElement bounds the bytes that are copied.
const LargestElement = 256

// An Append is such a call.
type Append struct {
	*callgraph.Append
	Call *ssa.Instr
	// Copied has the bytes that it reads of each argument that leads to a variable of the iteration.
	Copied map[ssa.Value]int64
	// Hull is the one that must hold its spare room, or -1.
	Hull int

	room *Access
}

// AppendOf returns the one that an instruction is, or nil.
func (a *Ahead) AppendOf(in *ssa.Instr) *Append {
	return seq.Find(slices.Values(a.Appends), func(p *Append) bool { return p.Call == in })
}

// findAppends reports whether all of them can be replayed.
func (a *Ahead) findAppends(aa *alias.Analysis) bool {
	for in := range a.Instrs() {
		if in.Call == nil || aa.Calls().Appends(in) == nil {
			continue
		}
		p := &Append{Append: aa.Calls().Appends(in), Call: in, Copied: map[ssa.Value]int64{}, Hull: -1}
		container := in.Arg(0)
		if len(in.Uses()) > 0 || a.Defines(container) || !aa.Dereferenceable(container, p.Fields, 1) || in.IsFoldable() ||
			in.Op == ssa.OpInvoke && a.feedsHandler(in) || slices.ContainsFunc(a.Appends, p.differs) {
			return false
		}
		a.Appends, a.accounted = append(a.Appends, p), append(a.accounted, in)
	}
	return true
}

// differs reports whether two calls lay out what may be one container in different ways.
func (p *Append) differs(other *Append) bool {
	return p.End != other.End || p.Limit != other.Limit || p.Call.Arg(0) == other.Call.Arg(0) && p.Stride != other.Stride
}

// feedsHandler reports whether the handler of an invoke uses anything that the loop computes, or is not the only one.
func (a *Ahead) feedsHandler(invoke *ssa.Instr) bool {
	pad := invoke.Targets()[1]
	after := seq.Set(flood.From((*ssa.Block).Succs, pad))
	for phi := range pad.Phis() {
		if a.Defines(phi.ValueFrom(invoke.Block())) {
			return true
		}
	}
	other := func(in *ssa.Instr) bool { return in.Op == ssa.OpInvoke && in.Targets()[1] != pad }
	return slices.ContainsFunc(a.accounted, other) || seq.Any(a.Instrs(), func(in *ssa.Instr) bool {
		return slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return !a.Defines(u.User) && after[u.Block()] })
	})
}

// appendedAccesses adds what the calls do to shared memory, and reports whether nothing else may move their ends.
func (a *Ahead) appendedAccesses(shared []*Access) ([]*Access, bool) {
	aa, others := a.Scope.Alias, seq.Keep(shared, isWrite)
	for _, p := range a.Appends {
		call := p.Call
		fields := alias.Location{Ptr: call.Arg(0), Size: p.Fields}
		if a.private(&Access{Location: fields}) || slices.ContainsFunc(others, func(w *Access) bool {
			return !aa.NeverSees(w.Location, alias.Location{Ptr: call.Arg(0), Size: p.Fields, Tag: p.FieldTag})
		}) {
			return nil, false
		}
		p.room = &Access{Instr: call, Location: alias.Location{Ptr: call, Size: alias.UnknownSize, Tag: p.ElementTag}, Write: true, Anywhere: true}
		shared = append(shared, p.room,
			&Access{Expr: a.Scope.Signed(call.Arg(0), call.Block()), Instr: call, Location: fields, Write: true, Size: scev.Const(p.Fields)})
		for i, arg := range call.CallArgs()[1:] {
			if !arg.Type().IsPtr() || !slices.ContainsFunc(aa.Objects(arg), a.isLocal) {
				continue
			}
			bytes, known := aa.Calls().Reach(call, i+1)
			if p.Copied[arg] = max(bytes, p.Copied[arg]); !known || bytes > LargestElement || !aa.Dereferenceable(arg, bytes, 1) {
				return nil, false
			}
		}
	}
	if len(a.Appends) > 0 {
		a.Checks.Others = append(a.Checks.Others, libraryNew{})
	}
	return shared, true
}
