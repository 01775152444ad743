package crossfile

// This file copies an offered function, and all that it reaches in its own file, into the module that wants it.
// Every copy is good for analysis. Only one that would act as the original does in every way may be inlined.

import (
	"slices"
	"strconv"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// A Source is another file of the link. Its module has no debug information, and no type with the name of
// one in any other module.
type Source struct {
	Module *ssa.Module
	Terms
}

// Terms are what a link knows of a Source.
type Terms struct {
	// Wanted names the functions to import.
	Wanted []string
	// Bound names all the source's functions that the program is sure to use, and no others in their place.
	Bound []string
	// Alike says that it is compiled with the same options as the module that imports from it.
	Alike bool
}

// suffix keeps the name of a private copy apart from those of real symbols.
const suffix = ".imported"

// A copier imports from one source.
type copier struct {
	*Imports
	Source
	unit     ssa.Attr
	bound    map[string]bool
	confined map[*ssa.Global]bool // the source's static variables and constants whose addresses never escape

	copies map[ssa.Value]ssa.Value   // by the source's symbol
	uses   map[ssa.Value][]ssa.Value // the source's symbols that each copied one mentions
	pinned map[ssa.Value]bool        // the source's symbols that only its own code may use
}

func unitAttr(number int) ssa.Attr {
	return ssa.Attr{Name: ssa.UnitAttr, Arg: "=" + strconv.Quote(strconv.Itoa(number))}
}

func (x *Imports) importFrom(s Source, number int) {
	c := &copier{
		Imports: x, Source: s, unit: unitAttr(number), bound: seq.Set(s.Bound), confined: confinedGlobals(s.Module),
		copies: map[ssa.Value]ssa.Value{}, uses: map[ssa.Value][]ssa.Value{}, pinned: map[ssa.Value]bool{},
	}
	x.module.Types = append(x.module.Types, s.Module.Types...)
	for _, name := range s.Wanted {
		if f, ok := s.Module.Lookup(name).(*ssa.Func); ok && isExported(f) && c.hasTrueBody(f) {
			c.lend(f)
		}
	}
}

// confinedGlobals has the call graph take constants for variables, as it follows the addresses of those alone.
func confinedGlobals(m *ssa.Module) map[*ssa.Global]bool {
	constants := seq.Keep(m.Globals(), func(g *ssa.Global) bool { return g.IsLocal() && g.Kind == ssa.Constant })
	for _, g := range constants {
		g.Kind = ssa.Variable
	}
	calls := callgraph.Build(m)
	for _, g := range constants {
		g.Kind = ssa.Constant
	}
	return seq.Set(seq.Keep(m.Globals(), func(g *ssa.Global) bool { return calls.Global(g).Private }))
}

// hasTrueBody reports whether a call of f does what its body says, and that can be copied.
func (c *copier) hasTrueBody(f *ssa.Func) bool {
	if f.IsDeclaration() || f.Linkage == "" && !c.bound[f.Name] || libc.Declared(f).Name != "" {
		return false
	}
	return !c.Module.Interposable(&f.Symbol) && f.PrefixData == nil && f.Prologue == nil && transform.Untouchable(f) == ""
}

// lend gives the module's declaration of f a body.
func (c *copier) lend(f *ssa.Func) {
	declared, ok := c.declareFunc(f).(*ssa.Func)
	if !ok || !declared.IsDeclaration() || declared.Linkage != "" || declared.Sig != f.Sig || declared.Conv != f.Conv {
		return
	}
	c.lent = append(c.lent, loan{declared, declared.Symbol, declared.RetAttrs, declared.Snapshot()})
	declared.Symbol = ssa.Symbol{Name: f.Name, Linkage: "available_externally", Visibility: "dso_local", AddrSpace: f.AddrSpace}
	c.fill(declared, f)
	declared.Attrs = declared.Attrs.With(ssa.Attr{Name: ssa.LentAttr})
	reached := flood.From(func(v ssa.Value) []ssa.Value { return c.uses[v] }, ssa.Value(f))
	if !c.Alike || slices.ContainsFunc(reached, func(v ssa.Value) bool { return c.pinned[v] }) {
		keepCalled(declared)
	}
}

// keepCalled keeps a body from being inlined, so that it serves analysis alone.
func keepCalled(f *ssa.Func) {
	f.Attrs = f.Attrs.Without("alwaysinline").With(ssa.Attr{Name: "noinline"})
}

func (c *copier) fill(to, from *ssa.Func) {
	to.Attrs, to.RetAttrs, to.Conv = from.Attrs.With(c.unit), from.RetAttrs, from.Conv
	if from.Personality != nil {
		to.Personality = c.constant(from, from.Personality)
	}
	cloner := ssa.NewCloner()
	for in := range from.Instrs() {
		c.pinned[from] = c.pinned[from] || in.CallsAssembly() // it may name the file's own symbols
		for i, arg := range in.Args() {
			if !ssa.IsConst(arg) {
				continue
			}
			cloner.Values[arg] = c.constant(from, arg)
			if in.CalledFunc() == nil || i < len(in.Args())-1 {
				c.takesAddress(from, arg)
			}
		}
	}
	cloner.CloneBody(from, to)
	c.types.unify(to)
}

// takesAddress pins a user that would get the address of a copy, which is not that of the function.
func (c *copier) takesAddress(user, constant ssa.Value) {
	ssa.VisitSymbols(constant, func(symbol ssa.Value) {
		if f, ok := symbol.(*ssa.Func); ok && !f.IsDeclaration() {
			c.pinned[user] = true
		}
	})
}

// constant translates a constant that a symbol of the source mentions.
func (c *copier) constant(user, v ssa.Value) ssa.Value {
	return ssa.Substitute(v, func(part ssa.Value) ssa.Value {
		switch symbol := part.(type) {
		case *ssa.Func:
			if c.copies[part] == nil {
				c.copyFunc(symbol)
			}
		case *ssa.Global:
			if c.copies[part] == nil {
				c.copyGlobal(symbol)
			}
		default:
			return part
		}
		c.uses[user] = append(c.uses[user], part)
		return c.copies[part]
	})
}

// copyFunc gives even an exported function a private copy, as LLVM could inline it into the rest of its file.
func (c *copier) copyFunc(f *ssa.Func) {
	if !c.hasTrueBody(f) {
		c.pinned[f] = !f.IsDeclaration() && libc.Declared(f).Name == ""
		c.copies[f] = c.declareFunc(f)
		return
	}
	private := c.module.NewFunc(f.Name+suffix, f.Sig)
	private.Linkage, private.AddrSpace = "internal", f.AddrSpace
	c.module.AddFunc(private)
	c.copies[f], c.added[private], c.private = private, true, append(c.private, private)
	c.pinned[f] = libc.Named(f.Name).Name != "" // LLVM may go by its name
	c.fill(private, f)
	// The copy has fewer callers than the original, so nothing follows from the arguments that they agree on.
	private.Attrs = private.Attrs.With(ssa.Attr{Name: ssa.HiddenAttr})
}

// declareFunc returns the module's symbol for f. If f is local, or its name means something else there, that is a stand-in.
func (c *copier) declareFunc(f *ssa.Func) ssa.Value {
	existing := c.module.Lookup(f.Name)
	same, _ := existing.(*ssa.Func)
	if !f.IsLocal() && same != nil && !same.IsLocal() && !promisesMore(same, f) {
		// clang's build has no inlining back into the file that called.
		c.pinned[f] = c.pinned[f] || c.own[same]
		return same
	}
	declared := c.module.NewFunc(f.Name, f.Sig)
	declared.AddrSpace, declared.Attrs, declared.RetAttrs, declared.Conv = f.AddrSpace, f.Attrs, f.RetAttrs, f.Conv
	for i, param := range f.Params {
		declared.Params[i].Attrs = param.Attrs
	}
	if f.Linkage == "extern_weak" {
		declared.Linkage = f.Linkage
	}
	if f.IsLocal() || existing != nil {
		declared.Name += suffix
		c.pinned[f], c.standIns[declared] = true, true
	}
	c.module.AddFunc(declared)
	c.added[declared] = true
	return declared
}

// promisesMore reports whether the module's options make a library function purer than the source's do, as
// -fno-math-errno does.
func promisesMore(own, other *ssa.Func) bool {
	return libc.Declared(own).Name != "" && own.Attrs.Has("memory") && own.Attrs.Value("memory") != other.Attrs.Value("memory")
}

func (c *copier) copyGlobal(g *ssa.Global) {
	existing := c.module.Lookup(g.Name)
	same, _ := existing.(*ssa.Global)
	isData := g.Kind == ssa.Variable || g.Kind == ssa.Constant
	if !g.IsLocal() {
		// LLVM reads a constant in its own file, and in no other. It may also drop a variable that any file can define.
		c.pinned[g] = g.Init != nil && (g.Kind != ssa.Variable || g.Linkage != "") ||
			same != nil && same.Init != nil && same.Kind != ssa.Variable
	}
	if !g.IsLocal() && isData && same != nil && !same.IsLocal() {
		c.copies[g] = same
		return
	}
	if shared := c.shadowed[g.Name]; shared != nil && !g.IsLocal() {
		c.copies[g], c.pinned[g] = shared, true
		return
	}
	copied := &ssa.Global{Kind: g.Kind, ValueType: g.ValueType, ThreadLocal: g.ThreadLocal}
	copied.Name, copied.Linkage, copied.AddrSpace = g.Name+suffix, "external", g.AddrSpace
	if align := g.Align(); align > 0 {
		copied.Placement = []string{"align " + strconv.FormatInt(align, 10)}
	}
	c.copies[g], c.added[copied] = copied, true
	switch {
	case !g.IsLocal() && isData && existing == nil:
		copied.Name, c.standIns[copied] = g.Name, g.Init != nil && g.Linkage != ""
		if g.Linkage == "extern_weak" {
			copied.Linkage = g.Linkage
		}
	case g.IsLocal() && g.Kind == ssa.Constant && g.Section() == "":
		copied.Linkage, copied.UnnamedAddr, copied.Init = "internal", g.UnnamedAddr, c.constant(g, g.Init)
		c.takesAddress(g, g.Init)
		c.pinned[g] = c.pinned[g] || !c.confined[g]
		c.standIns[copied] = c.pinned[g]
	case isStatic(g) && c.confined[g]:
		// That no pointer leads to it is all that the passes may conclude.
		copied.Linkage, copied.Init = "internal", ssa.Zero(g.ValueType)
		c.pinned[g], c.standIns[copied] = true, true
		c.overwrite(copied)
	default:
		if copied.Kind = ssa.Variable; !isData {
			copied.ValueType = ssa.I8
		}
		if !g.IsLocal() {
			c.shadowed[g.Name] = copied
		}
		c.pinned[g], c.standIns[copied] = true, true
	}
	c.module.AddGlobal(copied)
}

// overwrite adds an exported function that may put anything in a variable. It stands for the rest of the source.
func (c *copier) overwrite(g *ssa.Global) {
	writer := c.module.NewFunc(g.Name+".write", ssa.FuncType(ssa.Void, false, ssa.Ptr))
	c.module.AddFunc(writer)
	c.added[writer] = true
	b, bytes := ssa.AtEnd(writer.NewBlock("")), ssa.ConstInt(ssa.I64, c.module.Layout.Size(g.ValueType))
	code.CopyBytes(b, g, writer.Params[0], bytes)
	b.Ret()
}
