package inline

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/ssa"
)

// The largest callee of each kind, in instructions.
const (
	tinySize         = 16
	constructorSize  = 200
	loopBodySize     = 200
	innerLoopSize    = 120
	rowSize          = 600
	rowCopiesSize    = 1800 // for all of its calls together
	spawnerSize      = 120
	kernelSize       = 2000
	kernelCopiesSize = 4000 // for all of its calls together
	spareCopiesSize  = 600  // for all but one of them, on the CPU
	deviceSize       = 1000
)

// copiedLoops bounds the promising loops in the copies of one callee, each of which may get new code of its own.
const copiedLoops = 32

// gain says what the loop optimiser gets from inlining a call, or "" if nothing.
func (i *inliner) gain(s site, p *profile) string {
	callee := s.callee()
	hasLoop := i.Calls.HasLoop(callee)
	switch {
	case !hasLoop && !p.spawns && p.size <= tinySize && !p.callsUnknown:
		return "it is tiny"
	case s.inLoop && !s.whole && i.growsOutside(s.call):
		return "" // it can be replayed as a call
	case i.Calls.Recursive(s.caller()) && (p.spawns || i.callerSpawns):
		return "" // a target copies such a function, and its entry and its frame must stay cheap
	case p.spawns && p.size <= spawnerSize && !i.Calls.Recursive(callee) && i.callerSpawns:
		return "its tasks join those of its caller"
	case i.GPU && p.spawns && p.size <= kernelSize && p.size*i.Calls.CallSites(callee) <= kernelCopiesSize && !i.Calls.Recursive(callee):
		return "its data can then stay on the device"
	case s.inLoop && !p.callsUnknown && (p.size <= innerLoopSize || !hasLoop && p.size <= loopBodySize):
		return "it is called in a loop"
	case s.inLoop && !p.callsUnknown && p.size <= rowSize && p.size*i.Calls.CallSites(callee) <= rowCopiesSize && writesThroughArgument(s, i.Calls):
		return "the loop around it needs to know which part of an array it writes"
	case i.GPU && s.inLoop && !p.callsUnknown && p.size <= deviceSize && i.Calls.Of(s.call).Access() != 0:
		return "a kernel needs to know what memory it touches"
	case p.allocates && p.storesPointer && p.size <= constructorSize && i.Calls.HasLoop(s.caller()) && !p.callsUnknown:
		return "it allocates a structure"
	case !p.hasKernel || p.size > kernelSize || p.size*i.Calls.CallSites(callee) > kernelCopiesSize:
		return ""
	case i.GPU && i.Calls.Recursive(s.caller()):
		return "" // which would keep its loops on the CPU
	case i.GPU:
		return "its data can then stay on the device"
	case p.size*(i.Calls.CallSites(callee)-1) > spareCopiesSize, p.loops*i.copiesOf(callee) > copiedLoops:
		return "" // clang would compile each copy, only to spare it a few checks
	case knowsObjects(s, p, alias.Of(s.caller(), i.Calls)):
		return "its loops work on objects that the caller knows"
	case slices.ContainsFunc(p.loopInputs(s.call), isSize):
		return "its loops may depend on a constant argument"
	case callee.IsLocal() && i.Calls.CallSites(callee) == 1 && len(callee.Params) > 0:
		return "it has loops and no other caller"
	}
	return ""
}

// copiesOf returns by how many copies of a function the module grows if all its calls are inlined.
func (i *inliner) copiesOf(f *ssa.Func) int {
	if f.IsLocal() {
		return i.Calls.CallSites(f) - 1
	}
	return i.Calls.CallSites(f)
}

// writesThroughArgument reports whether the callee writes no memory but through its arguments, and does so.
func writesThroughArgument(s site, calls *callgraph.Graph) bool {
	e := calls.Of(s.call)
	written := func(g callgraph.GlobalEffect) bool { return g.Access&callgraph.Mod != 0 }
	return e.Writes() && e.Other&callgraph.Mod == 0 && !slices.ContainsFunc(e.Globals, written)
}

func isSize(v ssa.Value) bool {
	_, ok := v.(ssa.Int)
	return ok
}

// knowsObjects reports whether the callee's loops get an object that the caller can identify, and
// that is more than a string literal.
func knowsObjects(s site, p *profile, aliases *alias.Analysis) bool {
	return slices.ContainsFunc(p.loopInputs(s.call), func(arg ssa.Value) bool {
		return arg.Type().IsPtr() && aliases.Identified(arg) && !aliases.ReadOnly(alias.Anywhere(arg))
	})
}

// losesRestrict reports whether the callee's loops know of their pointers what the caller does not.
func (i *inliner) losesRestrict(s site) bool {
	if !i.Calls.HasLoop(s.callee()) {
		return false
	}
	aliases, args := alias.Of(s.caller(), i.Calls), s.call.CallArgs()
	for n, param := range s.callee().Params {
		if !param.Attrs.Has("noalias") {
			continue
		}
		if !aliases.Identified(args[n]) {
			return true
		}
		for m, other := range args {
			if m != n && other.Type().IsPtr() && !aliases.Disjoint(alias.Anywhere(args[n]), alias.Anywhere(other)) {
				return true
			}
		}
	}
	return false
}
