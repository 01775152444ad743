package cilktool

// Reports name places in the source from tables in the program itself, so they need no debug information in it.

import (
	"cmp"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A site has the fields of struct weft_race_site.
type site struct {
	file, function, name string
	inlinedAt            ssa.Value // nil if there is none
	line, column         int
}

// sites holds one global for each site and each string of a module.
type sites struct {
	m     *ssa.Module
	made  map[site]ssa.Value
	texts map[string]ssa.Value
}

func newSites(m *ssa.Module) *sites {
	return &sites{m: m, made: map[site]ssa.Value{}, texts: map[string]ssa.Value{"": null}}
}

// add makes a global that has no name, as LLVM numbers those.
func (s *sites) add(kind ssa.GlobalKind, init ssa.Value, placement string) *ssa.Global {
	g := &ssa.Global{Symbol: ssa.Symbol{Linkage: "private", Placement: []string{placement}}, Kind: kind, ValueType: init.Type(), Init: init}
	s.m.AddGlobal(g)
	return g
}

func (s *sites) text(text string) ssa.Value {
	return seq.Memo(s.texts, text, func() ssa.Value {
		g := s.add(ssa.Constant, ssa.ConstString(text), "align 1")
		g.UnnamedAddr = "unnamed_addr"
		return g
	})
}

func (s *sites) global(at site) ssa.Value {
	return seq.Memo(s.made, at, func() ssa.Value {
		return s.add(ssa.Variable, structOf(ssa.Zero(ssa.I64), s.text(cmp.Or(at.file, s.m.SourceFile, "?")), s.text(at.function), s.text(at.name),
			cmp.Or(at.inlinedAt, null), ssa.ConstInt(ssa.I32, int64(at.line)), ssa.ConstInt(ssa.I32, int64(at.column))), "align 8")
	})
}

// at returns the site of an instruction. One that has no location is put at the next that has.
func (s *sites) at(in *ssa.Instr, name string) ssa.Value {
	located := in
	for located.Loc.Int("line") == 0 && located.Next() != nil {
		located = located.Next()
	}
	return s.located(located.Loc, in.Block().Func(), name)
}

func (s *sites) located(loc *ssa.Node, f *ssa.Func, name string) ssa.Value {
	at := site{function: functionName(cmp.Or(srcname.Function(loc), f.Subprogram()), f), name: name}
	at.file, at.line, at.column = ssa.Position(loc)
	if call := loc.Node("inlinedAt"); call != nil {
		at.inlinedAt = s.located(call, f, "")
	}
	return s.global(at)
}

func functionName(subprogram *ssa.Node, f *ssa.Func) string {
	symbol := subprogram.Text("linkageName")
	if !strings.HasPrefix(symbol, "_Z") {
		symbol = cmp.Or(srcname.Plain(subprogram.Text("name")), f.Name)
	}
	symbol, _, _ = strings.Cut(symbol, ".omp_") // clang names a region after its function, and a task after nothing
	return srcname.Demangled(symbol)
}

func declaration(variable *ssa.Node) site {
	return site{file: variable.Node("file").Text("filename"), line: variable.Int("line"), name: variable.Text("name")}
}

// declaring returns the site of an alloca, or of a parameter that is passed in memory.
func (s *sites) declaring(v ssa.Value, f *ssa.Func) ssa.Value {
	in, isAlloca := v.(*ssa.Instr)
	var records []*ssa.Record
	if isAlloca {
		records = in.Records()
	} else {
		records = v.(*ssa.Param).Records()
	}
	if len(records) == 0 && isAlloca && in.Loc != nil { // the program has called alloca
		return s.located(in.Loc, f, "")
	}
	at, subprogram := declaration(f.Subprogram()), f.Subprogram()
	if at.name = ""; len(records) > 0 {
		at, subprogram = declaration(records[0].Variable), srcname.Function(records[0].Loc)
	}
	at.function = functionName(subprogram, f)
	return s.global(at)
}

// describeGlobals returns a struct weft_race_module for the variables that the module defines, or nil if there are none.
func (s *sites) describeGlobals() ssa.Value {
	var rows []ssa.Value
	word := s.m.Layout.IntPtr()
	for _, g := range seq.Keep(s.m.Globals(), isDescribed) {
		at := declaration(g.Meta.Get("dbg").Node("var"))
		at.name = cmp.Or(at.name, srcname.Demangled(g.Name))
		rows = append(rows, structOf(g, ssa.ConstInt(word, s.m.Layout.Size(g.ValueType)), s.global(at)))
	}
	if len(rows) == 0 {
		return nil
	}
	table := s.add(ssa.Constant, arrayOf(rows[0].Type(), rows), "align 8")
	return s.add(ssa.Variable, structOf(null, table, ssa.ConstInt(word, int64(len(rows)))), "align 8")
}

// isDescribed leaves out a local symbol of a comdat, as the linker may drop it.
func isDescribed(g *ssa.Global) bool {
	inComdat := strings.Contains(strings.Join(g.Placement, " "), "comdat")
	return g.Kind == ssa.Variable && g.Init != nil && g.ThreadLocal == "" && g.AddrSpace == 0 && !strings.HasPrefix(g.Name, "llvm.") &&
		g.Linkage != "available_externally" && g.Linkage != "private" && (!g.IsLocal() || !inComdat)
}
