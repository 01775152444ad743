package managed

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// globals is the choice of the globals to move.
type globals struct {
	module  *ssa.Module
	moved   map[*ssa.Global]bool
	changed map[*ssa.Global]bool // those, and those whose initialisers hold their addresses
}

func (p *plan) chooseGlobals() *globals {
	chosen := &globals{module: p.module, moved: map[*ssa.Global]bool{}, changed: map[*ssa.Global]bool{}}
	holders, fixed := map[*ssa.Global][]*ssa.Global{}, needConstantAddress(p.module)
	for _, holder := range p.module.Globals() {
		visitGlobals(holder.Init, func(g *ssa.Global) { holders[g] = append(holders[g], holder) })
	}
	work := slices.DeleteFunc(slices.Clone(p.module.Globals()), func(g *ssa.Global) bool { return g.Kind != ssa.Variable })
	for i := 0; i < len(work); i++ {
		g := work[i]
		if !p.reached(g) {
			continue
		}
		user := p.device.kernels[0].Entry.Func()
		if !p.decide(g, user, declaredAt(g.Meta.Get("dbg").Node("var")), srcname.Of(g, ""), p.whyGlobalStays(g, fixed)) {
			continue
		}
		chosen.moved[g], chosen.changed[g] = true, true
		for _, holder := range holders[g] {
			// Such a constant is filled in as main starts, and so is a variable like the others.
			if holder.Kind == ssa.Constant && !chosen.changed[holder] {
				work = append(work, holder)
			}
			chosen.changed[holder] = true
		}
	}
	return chosen
}

func (p *plan) whyGlobalStays(g *ssa.Global, fixed map[*ssa.Global]bool) string {
	switch {
	case g.ThreadLocal != "":
		return "each thread has its own"
	case g.Init == nil:
		return "it is defined in another module"
	case g.Section() != "" || g.AddrSpace != 0 || g.ExternallyInitialized:
		return "it has a place of its own, such as a section"
	case !g.IsLocal():
		return "other modules can name it; make it static, or use -fweft-whole-program"
	case fixed[g]:
		return "its address must be a constant, for assembly, an alias or the initialiser of a thread-local"
	case mainOf(p.module) == nil:
		return "main, which would move it, is in another module; use -fweft-whole-program"
	}
	return p.early[g]
}

// needConstantAddress finds the globals that are mentioned where no instruction can take their place.
func needConstantAddress(m *ssa.Module) map[*ssa.Global]bool {
	fixed := map[*ssa.Global]bool{}
	fix := func(g *ssa.Global) { fixed[g] = true }
	visit := func(rigid bool, values ...ssa.Value) {
		for _, v := range values {
			if rigid {
				visitGlobals(v, fix)
			}
			visitStuck(v, fix)
		}
	}
	for _, g := range m.Globals() {
		visit(g.Kind == ssa.Alias || g.ThreadLocal != "" || g.Linkage == "appending", g.Init)
	}
	for _, f := range m.Funcs() {
		visit(true, f.PrefixData, f.Prologue)
		for in := range f.Instrs() {
			visit(in.CallsAssembly() || in.Op.IsPad() || in.Op == ssa.OpUnknown, in.Args()...)
		}
	}
	return fixed
}

// move makes each chosen global a pointer to its storage, which main sets up first of all.
func (c *globals) move() {
	if len(c.moved) == 0 {
		return
	}
	for _, f := range c.module.Funcs() {
		if !f.IsDeclaration() {
			c.redirect(f)
		}
	}
	ssa.Before(mainOf(c.module).Entry().First()).Call(c.emitStart())
}

// redirect loads each pointer once, as the function starts, which is outside all of its kernels.
func (c *globals) redirect(f *ssa.Func) {
	entry, loaded := ssa.Before(f.Entry().First()), map[*ssa.Global]ssa.Value{}
	e := expander{c.moved, func(g *ssa.Global) ssa.Value {
		if loaded[g] == nil {
			load := ssa.Before(f.Entry().First()).Load(ssa.Ptr, g)
			load.Name, loaded[g] = g.Name, load
		}
		return loaded[g]
	}}
	for _, in := range slices.Collect(f.Instrs()) {
		e.rewrite(in, entry)
		for _, r := range in.Debug() {
			r.Forget(func(v ssa.Value) bool { return mentions(v, c.moved) })
		}
	}
}
