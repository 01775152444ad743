package callgraph

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// A summary is what is known of a function, or of one call.
type summary struct {
	Effects
	sharing []sharing // by argument
	rest    usage     // of arguments beyond the parameters
	fresh   bool
}

// sharing says who else gets to see a pointer.
type sharing uint8

const (
	passed sharing = 1 << iota // a parameter of a function in the module
	lent                       // unknown code, until the call returns
	kept                       // anybody, for ever
)

// usage is what is done with a pointer.
type usage struct {
	access  ModRef
	sharing sharing
}

var anyUsage = usage{readWrite, kept}

// Of returns the effects of a call or invoke. Its Globals are read-only.
func (g *Graph) Of(in *ssa.Instr) Effects { return g.call(in).Effects }

// Fresh reports whether the instruction is a call that returns null or newly allocated memory.
func (g *Graph) Fresh(in *ssa.Instr) bool {
	return in.Call != nil && in.Type().IsPtr() && (in.Call.RetAttrs.Has("noalias") || g.callee(in).fresh)
}

// Captures reports whether a copy of argument i may outlive the call, be it as its result.
func (g *Graph) Captures(call *ssa.Instr, i int) bool { return g.call(call).sharing[i]&kept != 0 }

// callee summarises what a call calls. The slices may be shared.
func (g *Graph) callee(in *ssa.Instr) summary {
	f := in.CalledFunc()
	if f == nil {
		return declared(nil)
	}
	n := g.node(f)
	if f.IsIntrinsic() {
		if s, ok := intrinsic(in); ok {
			return s
		}
	} else if !n.defined || f.Linkage == "available_externally" {
		if s, ok := g.libraryCall(in); ok {
			return s
		}
	}
	return n.summary
}

// call fits the callee's summary to the arguments.
func (g *Graph) call(in *ssa.Instr) summary {
	s := g.callee(in)
	if len(in.Call.Bundles) > 0 && !s.Hint {
		s = declared(nil)
	} else if f := in.CalledFunc(); f != nil && s.Opaque && !g.node(f).exact {
		s.narrow(in.Call.Attrs, f.Sig)
	}
	// Of intrinsics only those throw that run other code, as the resumption of a coroutine does.
	if f := in.CalledFunc(); f == nil || !g.node(f).exact {
		s.MayThrow = f == nil || !f.IsIntrinsic() || s.Opaque
	}
	s.MayThrow = s.MayThrow && !in.HasCallAttr("nounwind")
	args := in.CallArgs()
	access, shared := make([]ModRef, len(args)), make([]sharing, len(args))
	for i, arg := range args {
		u := s.rest
		if i < len(s.Args) {
			u = usage{s.Args[i], s.sharing[i]}
		}
		var attrs ssa.Attrs
		if i < len(in.Call.ArgAttrs) {
			attrs = in.Call.ArgAttrs[i]
		}
		if notCaptured(attrs) && u.sharing&kept != 0 {
			u.sharing = lent
		}
		switch t := arg.Type(); {
		case attrs.Has("byval"):
			access[i] = Ref
		case t.IsPtr():
			access[i], shared[i] = u.access, u.sharing
		case t.Scalar().IsPtr():
			s.Other |= u.access
		}
	}
	s.Args, s.sharing = access, shared
	return s
}

// usage says what one use does with its pointer, which it does not just pass on.
func (g *Graph) usage(u ssa.Use) usage {
	in := u.User
	switch address, access := Accessed(in); {
	case in.Op == ssa.OpICmp:
		return usage{}
	case address != nil:
		isAddress := u.Index == 0
		if in.Op == ssa.OpStore {
			isAddress = u.Index == 1
		}
		if isAddress && !in.Flags.Has(ssa.Volatile) {
			return usage{access: access}
		}
	case in.Call != nil && u.Index >= 0:
		s := g.call(in)
		if u.Index < len(s.Args) {
			return usage{s.Args[u.Index], s.sharing[u.Index]}
		}
		if s.Hint {
			return usage{}
		}
	}
	return anyUsage
}

// follow sums up what becomes of the pointer in uses. It leaves out the uses that ignore picks.
func (g *Graph) follow(t *pointer.Tracer, uses []ssa.Use, ignore ...ssa.Op) usage {
	var all usage
	complete := t.Follow(uses, func(u ssa.Use) {
		if all != anyUsage && !t.OnlyMeasures(u.User) && !slices.Contains(ignore, u.User.Op) {
			one := g.usage(u)
			all.access |= one.access
			all.sharing |= one.sharing
		}
	})
	if !complete {
		return anyUsage
	}
	return all
}

// EscapeTest returns a test, for the origins of one function, of whether a copy of one may be stored or
// outlive a call. It remembers what it has traced, and is for alias analysis.
func (g *Graph) EscapeTest() func(origin ssa.Value) bool {
	var t pointer.Tracer
	return func(origin ssa.Value) bool { return g.escapes(&t, origin) }
}

func (g *Graph) escapes(t *pointer.Tracer, origin ssa.Value) bool {
	return g.follow(t, t.UsesOf(origin), ssa.OpRet).sharing&kept != 0
}
