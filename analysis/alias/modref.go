package alias

import (
	"iter"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

const readWrite = callgraph.Ref | callgraph.Mod

// Effects returns those of a call or invoke, as the call graph has them. The slices are read-only.
func (a *Analysis) Effects(call *ssa.Instr) callgraph.Effects {
	return seq.Memo(a.effects, call, func() callgraph.Effects {
		if a.hopeful {
			return a.calls.Hoped(call)
		}
		return a.calls.Of(call)
	})
}

// ModRef says how an instruction may access a location, in the sense of Alias. A sync stands for
// the tasks of its region.
func (a *Analysis) ModRef(in *ssa.Instr, loc Location) callgraph.ModRef {
	access := a.modRef(in, loc)
	if access&callgraph.Mod != 0 && a.ReadOnly(loc) {
		access &^= callgraph.Mod
	}
	return access
}

// ReadOnly reports whether nothing ever writes the location.
func (a *Analysis) ReadOnly(loc Location) bool {
	return a.all(loc.Ptr, func(o object) bool { return o.facts.ReadOnly && o.global.ThreadLocal == "" })
}

func (a *Analysis) modRef(in *ssa.Instr, loc Location) callgraph.ModRef {
	switch {
	case in.Call != nil:
		return a.callModRef(in, loc)
	case in.Op == ssa.OpDetach:
		return 0
	case in.Op == ssa.OpSync:
		return a.syncModRef(in, loc)
	}
	if (callgraph.Synchronises(in) || in.Op == ssa.OpVAArg) && a.reachable(loc, true) {
		return readWrite
	}
	address, access := callgraph.Accessed(in)
	switch {
	case address == nil && in.Op.MayWrite() && in.Op != ssa.OpFence:
		return readWrite
	case address == nil:
		return 0
	}
	touched := Anywhere(address)
	if in.Address() != nil {
		touched = LocationOf(in)
	}
	if a.Alias(touched, loc) == No {
		return 0
	}
	if !in.IsPlainAccess() { // the value may have changed behind the program's back
		return readWrite
	}
	return access
}

func (a *Analysis) callModRef(call *ssa.Instr, loc Location) callgraph.ModRef {
	e := a.Effects(call)
	var access callgraph.ModRef
	if e.Other != 0 && a.reachable(loc, e.Opaque) {
		access = e.Other
	}
	if e.Errno && a.MayBeErrno(loc) || e.Allocates && !a.all(loc.Ptr, func(o object) bool { return o.value != ssa.Value(call) }) {
		access |= callgraph.Mod
	}
	for touched, how := range a.footprint(call) {
		if how&^access != 0 && a.Alias(touched, loc) != No {
			access |= how
		}
	}
	return access
}

// footprint yields the locations that a call reaches through its arguments, or by name.
func (a *Analysis) footprint(call *ssa.Instr) iter.Seq2[Location, callgraph.ModRef] {
	return func(yield func(Location, callgraph.ModRef) bool) {
		e := a.Effects(call)
		for i, access := range e.Args {
			if access != 0 && !yield(Location{Ptr: call.Arg(i), Size: blockSize(call)}, access) {
				return
			}
		}
		for _, g := range e.Globals {
			if !yield(Anywhere(g.Global), g.Access) {
				return
			}
		}
	}
}

// blockSize returns the constant length of a copy or a fill.
func blockSize(call *ssa.Instr) int64 {
	if call.Calls("llvm.memcpy") || call.Calls("llvm.memmove") || call.Calls("llvm.memset") {
		if n, ok := call.Arg(2).(ssa.Int); ok && n.Int64() > 0 {
			return n.Int64()
		}
	}
	return UnknownSize
}

// reachable reports whether other code can get to the location by loading pointers or, if it is
// opaque, by name or by letting another task run.
func (a *Analysis) reachable(loc Location, opaque bool) bool {
	return !a.all(loc.Ptr, func(o object) bool {
		return o.kind == local && !a.Escapes(o.value) && (!opaque || !a.Shared(o.value)) || o.facts.Private && !opaque
	})
}

// MayBeErrno reports whether the location can overlap errno.
func (a *Analysis) MayBeErrno(loc Location) bool {
	const intSize = 4
	return loc.Size <= intSize && !loc.scoped && mayBeInt(loc.Tag) && !a.all(loc.Ptr, func(o object) bool {
		return o.kind <= owned && (o.global == nil || o.global.Name != "errno")
	})
}

// OnlyComputes reports whether an instruction is there for its result alone: it is pure, a plain
// load, or a call that changes nothing and is not tied to its place. It may trap, or never return.
func (a *Analysis) OnlyComputes(in *ssa.Instr) bool {
	if in.Op != ssa.OpCall {
		return in.Op.IsPure() || in.Op == ssa.OpLoad && in.IsPlainAccess()
	}
	tied := in.Type() == ssa.Void || in.Type() == ssa.Token || in.IsMustTail() ||
		in.HasCallAttr("convergent") || in.HasCallAttr("nomerge") || a.calls.Fresh(in)
	return !tied && a.Effects(in).Repeatable()
}

// Sensitive reports whether the result of an instruction that writes nothing depends on more than
// its operands: on memory, on the floating-point environment or on the thread.
func (a *Analysis) Sensitive(in *ssa.Instr) bool {
	if in.Call != nil {
		e := a.Effects(in)
		return e.Reads() || e.ThreadLocal || Rounds(in)
	}
	return in.Op == ssa.OpLoad || Rounds(in)
}

// Disturbs reports whether an instruction can be one that Clobbers any other.
func (a *Analysis) Disturbs(in *ssa.Instr) bool {
	if in.Call != nil {
		e := a.Effects(in)
		return !e.Repeatable() || e.Forks
	}
	return in.Op.MayWrite() || isBorder(in) || in.Op == ssa.OpLoad && !in.IsPlainAccess()
}

// Clobbers reports whether it matters to a Sensitive instruction on which side of in it runs.
func (a *Analysis) Clobbers(in, reader *ssa.Instr) bool {
	switch {
	case reader.Op == ssa.OpLoad:
		return a.ModRef(in, LocationOf(reader))&callgraph.Mod != 0
	case Rounds(reader) && a.changesFloatEnv(in):
		return true
	case reader.Call == nil:
		return false
	case a.Effects(reader).ThreadLocal && isBorder(in), a.Effects(reader).Views && a.endsView(in):
		return true
	case in.Op == ssa.OpStore && in.IsPlainAccess():
		return a.callModRef(reader, LocationOf(in))&callgraph.Ref != 0
	case a.Effects(reader).Other != 0:
		return in.Op == ssa.OpSync || !isBorder(in) && a.Disturbs(in)
	}
	for read := range a.footprint(reader) {
		if a.ModRef(in, read)&callgraph.Mod != 0 {
			return true
		}
	}
	return false
}

func (a *Analysis) changesFloatEnv(in *ssa.Instr) bool {
	return in.Op == ssa.OpUnknown || in.Call != nil && a.Effects(in).FloatEnv
}

// Rounds reports whether an instruction may heed the rounding mode, or raise an exception flag.
func Rounds(in *ssa.Instr) bool {
	switch in.Op {
	case ssa.OpFAdd, ssa.OpFSub, ssa.OpFMul, ssa.OpFDiv, ssa.OpFRem, ssa.OpFCmp,
		ssa.OpFPTrunc, ssa.OpFPExt, ssa.OpFPToUI, ssa.OpFPToSI, ssa.OpUIToFP, ssa.OpSIToFP:
		return true
	case ssa.OpCall, ssa.OpInvoke:
		isFloat := func(v ssa.Value) bool { return v.Type().Scalar().IsFloat() }
		f := in.CalledFunc()
		return f == nil || !f.IsIntrinsic() || isFloat(in) || slices.ContainsFunc(in.Args(), isFloat)
	}
	return false
}
