package callgraph

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// declared summarises a function by its attributes alone. For nil it gives the worst case.
func declared(f *ssa.Func) summary {
	s := summary{Effects: worst, rest: anyUsage}
	if f == nil {
		return s
	}
	s.fresh = f.RetAttrs.Has("noalias")
	s.Args, s.sharing = make([]ModRef, len(f.Params)), make([]sharing, len(f.Params))
	for i, p := range f.Params {
		s.Args[i], s.sharing[i] = paramAccess(p.Attrs), kept
		if notCaptured(p.Attrs) {
			s.sharing[i] = lent
		}
		if s.sharing[i] == lent && f.IsIntrinsic() {
			s.sharing[i] = 0
		}
	}
	s.narrow(f.Attrs, f.Sig)
	if f.IsIntrinsic() && !s.Ordered && len(f.Params) > 0 && !f.Sig.Elem.IsPtr() {
		s.ThreadLocal = false
	}
	return s
}

func notCaptured(attrs ssa.Attrs) bool {
	return attrs.Has("nocapture") || attrs.Value("captures") == "none"
}

func paramAccess(attrs ssa.Attrs) ModRef {
	switch {
	case attrs.Has("readnone"):
		return 0
	case attrs.Has("readonly"):
		return Ref
	case attrs.Has("writeonly"):
		return Mod
	}
	return readWrite
}

// narrow takes away the effects that function attributes rule out.
func (s *summary) narrow(attrs ssa.Attrs, sig *ssa.Type) {
	if attrs.Has("willreturn") {
		s.MayLoop, s.MaySpin = false, false
		s.MayExit = s.MayExit && !attrs.Has("nounwind")
	}
	m := memoryOf(attrs)
	if m == anyMemory {
		return
	}
	s.Args = slices.Clone(s.Args)
	for i := range s.Args {
		s.Args[i] &= m.args
	}
	s.rest.access &= m.args
	s.Other &= m.other
	s.Other |= m.errno & Ref
	s.Opaque = s.Other != 0
	s.Errno = s.Errno && m.errno&Mod != 0
	// To read hidden state is to be ordered after those who write it, unless all memory is read.
	s.Ordered = s.Ordered && (m.hidden&Mod != 0 || m.hidden&^m.other != 0)
	s.FloatEnv = s.FloatEnv && s.Ordered
	s.Allocates = s.Allocates && m.hidden&Mod != 0
	// Libraries declare the functions that find a thread's own data as if they read nothing.
	findsThread := len(sig.Fields) == 0 || sig.Elem.IsPtr()
	s.ThreadLocal = s.ThreadLocal && (s.Opaque || s.Ordered || findsThread)
	s.Views, s.Forks = s.Views && s.ThreadLocal, s.Forks && s.Ordered
}

// memory is LLVM's attribute of that name.
type memory struct{ args, hidden, errno, other ModRef }

var (
	anyMemory   = memory{readWrite, readWrite, readWrite, readWrite}
	accessNamed = map[string]ModRef{"none": 0, "read": Ref, "write": Mod, "readwrite": readWrite}
)

func memoryOf(attrs ssa.Attrs) memory {
	if !attrs.Has("memory") {
		return legacyMemoryOf(attrs)
	}
	var m memory
	for part := range strings.SplitSeq(attrs.Value("memory"), ",") {
		place, name, placed := strings.Cut(part, ":")
		if !placed {
			name = place
		}
		access, known := accessNamed[strings.TrimSpace(name)]
		switch place = strings.TrimSpace(place); {
		case !known:
			return anyMemory
		case !placed:
			m = memory{access, access, access, access}
		case place == "argmem":
			m.args = access
		case place == "errnomem":
			m.errno = access
		default:
			m.hidden |= access
		}
	}
	return m
}

// legacyMemoryOf reads the attributes that said the same before LLVM 16.
func legacyMemoryOf(attrs ssa.Attrs) memory {
	access := paramAccess(attrs)
	if attrs.Has("argmemonly") {
		return memory{args: access}
	}
	return memory{access, access, access, access}
}

// intrinsic summarises the intrinsics whose attributes say too much or too little.
func intrinsic(in *ssa.Instr) (summary, bool) {
	var s summary
	name, _, _ := strings.Cut(strings.TrimPrefix(in.CalledFunc().Name, "llvm."), ".")
	switch {
	case name == "lifetime", name == "va_end":
		s.rest.access = Mod
	case (name == "memcpy" || name == "memmove" || name == "memset") && len(in.CallArgs()) == 4:
		s.Args, s.sharing = []ModRef{Mod, Ref}, make([]sharing, 2)
		if in.Arg(3) != ssa.Value(ssa.False) { // volatile, or atomic by element
			s.Ordered = true
		}
	case name == "assume", name == "prefetch", name == "donothing", name == "dbg", name == "pseudoprobe",
		name == "experimental" && in.Calls("llvm.experimental.noalias.scope.decl"):
		s.Hint = true
	case name == "objectsize", in.Calls("llvm.is.constant"), name == "syncregion", in.Calls(ssa.Workers):
	case in.Calls(ssa.WorkerNumber):
		s.ThreadLocal = true
	case in.Calls(ssa.ReducerView): // a new view is new memory, so to fill it in disturbs nothing
		s.ThreadLocal, s.Views, s.rest.sharing = true, true, kept
	case in.Calls(ssa.ReducerBegin), in.Calls(ssa.ReducerEnd):
		s.Effects, s.rest = reducing, anyUsage
	case name == "threadlocal":
		s.ThreadLocal, s.rest.sharing = true, kept
	case name == "stacksave", name == "stackrestore":
		s.Ordered = true
	case name == "trap", name == "ubsantrap":
		s.Ordered, s.MayExit = true, true
	default:
		return s, false
	}
	return s, true
}
