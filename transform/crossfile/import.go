package crossfile

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Imports are what a module has taken from other files, for as long as the passes run.
type Imports struct {
	module *ssa.Module
	own    map[*ssa.Func]bool // the definitions that it came with
	types  typeTable

	lent     []loan
	private  []*ssa.Func        // the copies of what those call in their own files
	added    map[ssa.Value]bool // all the symbols that it did not have
	standIns map[ssa.Value]bool // those among them that no emitted code may mention
	// shadowed has the stand-ins for exported variables whose names mean something else in the module.
	shadowed map[string]*ssa.Global
}

// A loan is a declaration that has been given a body, and all that it takes to make it a declaration again.
type loan struct {
	fn       *ssa.Func
	symbol   ssa.Symbol
	retAttrs ssa.Attrs
	rest     *ssa.Snapshot
}

// Import gives the wanted declarations of m their bodies. The pipeline must then have the passes Confine and Shield,
// and be followed by Remove.
func Import(m *ssa.Module, sources []Source) *Imports {
	x := &Imports{
		module: m, own: map[*ssa.Func]bool{}, added: map[ssa.Value]bool{}, standIns: map[ssa.Value]bool{},
		shadowed: map[string]*ssa.Global{}, types: typeTable{map[string]*ssa.Node{}, map[*ssa.Node]*ssa.Node{}},
	}
	// LLVM cannot read a static variable whose address leaves the file, though the imports may show that nothing writes it.
	confined := confinedGlobals(m)
	for _, g := range m.Globals() {
		if isStatic(g) && !confined[g] {
			g.Attrs = g.Attrs.With(unitAttr(0))
		}
	}
	for _, f := range m.Funcs() {
		if !f.IsDeclaration() {
			x.own[f], f.Attrs = true, f.Attrs.With(unitAttr(0))
			x.types.unify(f)
		}
	}
	for i, s := range sources {
		x.importFrom(s, i+1)
	}
	return x
}

// largestInlined is well below the size up to which the pass rounding presumes that LLVM may inline any function.
const largestInlined = 600

// Confine returns the pass that must follow rounding's marks. Around a mark LLVM must get the code that it gets from
// clang, so this keeps such code from crossing between files, and any other code from crossing into it.
func (x *Imports) Confine() transform.Pass {
	return transform.Pass{Name: Name, Summary: description, Required: true, Calls: transform.NoCalls, Module: x.confine}
}

func (x *Imports) confine(_ *transform.Context, m *ssa.Module) {
	marked := func(f *ssa.Func) bool { return seq.Any(f.Instrs(), (*ssa.Instr).IsFoldable) }
	mayRoundOtherwise := func(f *ssa.Func) bool { return marked(f) || seq.Count(f.Instrs()) > largestInlined }
	private := seq.Set(x.private)
	for _, l := range x.lent {
		if slices.ContainsFunc(flood.From(calleesAmong(private), l.fn), mayRoundOtherwise) {
			keepCalled(l.fn)
		}
	}
	// A call of another file hides from LLVM the constants in memory.
	for _, f := range flood.From(calleesAmong(x.own), seq.Keep(m.Funcs(), func(f *ssa.Func) bool { return x.own[f] && marked(f) })...) {
		for in := range f.Instrs() {
			if callee := in.CalledFunc(); callee != nil && !callee.IsDeclaration() && !x.own[callee] {
				in.Call.Attrs = in.Call.Attrs.With(ssa.Attr{Name: "noinline"})
			}
		}
	}
}

func calleesAmong(set map[*ssa.Func]bool) func(*ssa.Func) []*ssa.Func {
	return func(f *ssa.Func) []*ssa.Func {
		return seq.Keep(pointer.Callees(f), func(callee *ssa.Func) bool { return set[callee] })
	}
}

// Shield returns the pass that keeps the loop optimisers off the imported bodies, whose own files have had them.
// It marks them as they do the functions that are parallel enough.
func (x *Imports) Shield() transform.Pass {
	return transform.Pass{Name: Name, Summary: description, Required: true, Calls: transform.NoCalls, Module: x.shield}
}

func (x *Imports) shield(*transform.Context, *ssa.Module) {
	for _, f := range slices.Concat(x.private, seq.Map(x.lent, func(l loan) *ssa.Func { return l.fn })) {
		f.Attrs = f.Attrs.With(ssa.Attr{Name: ssa.OutlinedAttr})
	}
}

// Remove takes out all that was imported, but for what inlined code uses. It reports whether the module is right
// without the rest. It is not if a run-time check, say, compares a pointer with another file's static variable.
func (x *Imports) Remove() bool {
	for _, l := range x.lent {
		l.rest.Restore()
		l.fn.Symbol, l.fn.RetAttrs = l.symbol, l.retAttrs
	}
	for _, f := range x.private {
		f.Linkage, f.Visibility, f.Attrs = "internal", "", f.Attrs.Without(ssa.OutlinedAttr)
	}
	var own []ssa.Value
	for _, f := range x.module.Funcs() {
		own = append(own, f)
	}
	for _, g := range x.module.Globals() {
		own = append(own, g)
	}
	reached := flood.From(mentions, slices.DeleteFunc(own, func(v ssa.Value) bool { return x.added[v] })...)
	used := seq.Set(reached)
	x.module.RemoveFuncs(func(f *ssa.Func) bool { return !used[f] })
	x.module.RemoveGlobals(func(g *ssa.Global) bool { return !used[g] })
	return !slices.ContainsFunc(reached, func(v ssa.Value) bool { return x.standIns[v] })
}

// mentions lists the symbols that a function or a global refers to.
func mentions(symbol ssa.Value) (all []ssa.Value) {
	add := func(v ssa.Value) { all = append(all, v) }
	switch s := symbol.(type) {
	case *ssa.Global:
		ssa.VisitSymbols(s.Init, add)
	case *ssa.Func:
		ssa.VisitSymbols(s.Personality, add)
		for in := range s.Instrs() {
			in.VisitSymbols(add)
		}
	}
	return all
}
