package llvm

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

var (
	debugAttachments = []string{"dbg", "DIAssignID", "heapallocsite"}
	debugFlags       = []ssa.MDString{"Dwarf Version", "DWARF64", "CodeView", "Debug Info Version", "debug-info-assignment-tracking"}
)

// StripDebug removes all debug information, as if clang had not been given -g. That includes the
// locations that clang tracks for --coverage and for its own remarks.
func StripDebug(m *ssa.Module) {
	for _, g := range m.Globals() {
		g.Meta = g.Meta.Without("dbg")
	}
	loops := loopStripper{}
	for _, f := range m.Funcs() {
		f.Meta = f.Meta.Without("dbg")
		for in := range f.Instrs() {
			code.DropRecords(in)
			in.Loc, in.Meta = nil, in.Meta.Without(debugAttachments...)
			if id := in.Meta.Get("llvm.loop"); id != nil {
				in.Meta = in.Meta.With("llvm.loop", loops.strip(id))
			}
		}
		f.Changed()
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return strings.HasPrefix(f.Name, "llvm.dbg.") })
	stripNamedMetadata(m)
}

func stripNamedMetadata(m *ssa.Module) {
	var kept []ssa.NamedMetadata
	for _, list := range m.NamedMeta {
		switch list.Name {
		case "llvm.dbg.cu", "llvm.gcov":
			continue
		case "llvm.module.flags":
			list.Nodes = slices.DeleteFunc(slices.Clone(list.Nodes), func(flag *ssa.Node) bool {
				name, _ := flag.At(1).(ssa.MDString)
				return slices.Contains(debugFlags, name)
			})
		}
		kept = append(kept, list)
	}
	m.NamedMeta = kept
}

// A loopStripper maps the nodes of loop IDs to what replaces them, so that the latches of one loop
// keep sharing its ID. IDs nest: a follow-up property holds the ID of the loop that a pass will make.
type loopStripper map[*ssa.Node]*ssa.Node

// strip returns n without locations: n itself if it has none, nil if it has nothing else.
func (s loopStripper) strip(n *ssa.Node) *ssa.Node {
	if n.Kind == "DILocation" {
		return nil
	}
	if stripped, ok := s[n]; ok {
		return stripped
	}
	s[n] = n
	switch kept, changed := code.EditTuple(n, s.strip); {
	case !changed:
	case len(kept) == 0:
		s[n] = nil
	case n.At(0) == ssa.Metadata(n):
		s[n] = ssa.SelfTuple(kept...)
	default:
		s[n] = ssa.Tuple(kept...)
	}
	return s[n]
}

// StripReassoc takes the flag reassoc off the module's arithmetic. The reductions of vectors keep it,
// as there it selects the operation: without it they add their lanes in order.
func StripReassoc(m *ssa.Module) {
	for in := range m.Instrs() {
		if !in.Calls("llvm.vector.reduce.fadd") && !in.Calls("llvm.vector.reduce.fmul") {
			in.Flags &^= ssa.Reassoc
		}
	}
}
