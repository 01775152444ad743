package callgraph

// This file turns a row of package libc into the effects of a call.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// libraryCall summarises a direct call, if it is one of the library's.
func (g *Graph) libraryCall(in *ssa.Instr) (summary, bool) {
	row := libc.Called(in)
	if row.Name == "" || row.Has(libc.Unlisted) || g.leadsBack(row) {
		return summary{}, false
	}
	n := len(row.Params)
	s := summary{Effects: effectsOf(row), fresh: row.Result == libc.Fresh, sharing: make([]sharing, n)}
	s.Args = make([]ModRef, n)
	for i, kind := range row.Params {
		s.addParam(i, kind, in.Arg(i))
	}
	if row.Result == libc.IntoFirst && len(in.Uses()) > 0 {
		s.sharing[0] = kept
	}
	if row.Has(libc.Signgam) {
		g.setsSigngam(&s)
	} else if memoryOf(in.Call.Attrs) == (memory{}) || in.Call.Attrs.Has("nounwind") && g.node(in.CalledFunc()).summary.Repeatable() {
		s.Errno = false
	}
	return s, true
}

// leadsBack reports whether a function may run the module's code, or write memory that it can see.
// Streams get their buffers from malloc.
func (g *Graph) leadsBack(row libc.Func) bool {
	return row.Has(libc.IO) && (g.openStreams || g.ownAllocator) || row.Heap != 0 && g.ownAllocator
}

func effectsOf(row libc.Func) Effects {
	e := Effects{
		Errno:     row.Errors != 0,
		Ordered:   row.Has(libc.Sequence | libc.IO | libc.FloatEnv | libc.Exits),
		FloatEnv:  row.Has(libc.FloatEnv),
		Allocates: row.Does(libc.Allocates) || row.Does(libc.Frees),
		MayExit:   row.Has(libc.Exits | libc.Throws),
	}
	// Ordered calls stay on their thread, and in their place among the calls that change the locale.
	if row.Has(libc.Locale) && !e.Ordered {
		e.include(Effects{Other: Ref, ThreadLocal: true})
	}
	if row.Has(libc.Thread) {
		e.ThreadLocal = true
	}
	if row.Has(libc.UserBuffer) {
		e.Other = readWrite
	}
	if row.Has(libc.Exits) {
		e.include(Effects{Other: Ref, Opaque: true})
	}
	return e
}

func (s *summary) addParam(i int, kind libc.Param, arg ssa.Value) {
	switch kind {
	case libc.Read, libc.Copied, libc.Sent:
		s.Args[i] = Ref
	case libc.Written, libc.Received, libc.Block:
		s.Args[i] = Mod
	case libc.Updated:
		s.Args[i] = readWrite
	case libc.End:
		s.Args[i] = Mod
		if !pointer.IsNothing(arg) {
			s.sharing[0] = kept
		}
	case libc.Stream:
		if !isStandardStream(arg) { // it may lead to the program's memory, or to its code
			s.Args[i] = readWrite
			s.include(Effects{Other: readWrite, Opaque: true})
		}
	case libc.Printed:
		s.Args[i], s.rest.access = Ref, Ref
		if libc.MayConvert(arg, libc.PrintsCount) {
			s.rest.access = readWrite
		}
		if libc.MayConvert(arg, libc.PrintsPointer) {
			s.rest.sharing = kept
		}
	case libc.Scanned:
		s.Args[i], s.rest.access = Ref, Mod
	}
}

func isStandardStream(v ssa.Value) bool {
	load, ok := v.(*ssa.Instr)
	if !ok || load.Op != ssa.OpLoad {
		return false
	}
	g, ok := load.Address().(*ssa.Global)
	return ok && g.Init == nil && (g.Name == "stdin" || g.Name == "stdout" || g.Name == "stderr")
}

// exposesStreams reports whether the module looks into a FILE, as the inline putc_unlocked does, or
// makes one that leads back to the program.
func exposesStreams(m *ssa.Module) bool {
	return slices.ContainsFunc(m.Types, func(t *ssa.Type) bool { return t.String() == "%struct._IO_FILE" }) ||
		slices.ContainsFunc([]string{
			"__overflow", "__uflow", "fmemopen", "open_memstream", "fopencookie", "setbuf", "setvbuf",
			"register_printf_specifier", "register_printf_function",
		}, func(name string) bool { return m.Lookup(name) != nil })
}

// setsSigngam adds the global in which lgamma leaves a sign. Who reads it sees the last call's.
func (g *Graph) setsSigngam(s *summary) {
	if signgam, ok := g.module.Lookup("signgam").(*ssa.Global); ok {
		s.addGlobal(signgam, Mod)
	} else {
		s.Ordered = true
	}
}
