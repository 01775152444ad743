package managed

// The malloc family moves site by site. Code beyond the module may hand what it gets to libc's free
// or realloc, as getline does, so a site whose memory may get there is left to libc. Every free is
// replaced, since the runtime's takes both kinds. A realloc that is left alone is given only libc's
// memory, because what flows into it flows out, and so gets just as far.

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/managed/internal/pointsto"
)

func isDeallocator(f *ssa.Func) bool { return slices.Contains(pointsto.Deallocators, f.Name) }

func inFamily(f *ssa.Func) bool { return pointsto.Allocator(f.Name) || isDeallocator(f) }

func hasOwnAllocator(m *ssa.Module) bool {
	return slices.ContainsFunc(m.Funcs(), func(f *ssa.Func) bool { return inFamily(f) && !f.IsDeclaration() })
}

func (p *plan) chooseHeap() {
	ownAllocator := hasOwnAllocator(p.module)
	for _, site := range p.flow.Sites() {
		allocator, caller, loc := describe(site)
		var reason string
		switch {
		case ownAllocator:
			reason = "the program has an allocator of its own"
		case p.flow.Escapes(site):
			reason = "code outside the module may free it"
		case p.early[caller] == beforeMain && !p.reached(site) && !pointsto.Reallocator(allocator.Name):
			reason = "it may be allocated before main, and no kernel needs it"
		}
		p.decide(site, caller, loc, "the result of '"+allocator.Name+"'", reason)
	}
}

// describe takes an allocator whose address is used for its own caller.
func describe(site ssa.Value) (allocator, caller *ssa.Func, loc *ssa.Node) {
	if call, ok := site.(*ssa.Instr); ok {
		return call.CalledFunc(), call.Block().Func(), call.Loc
	}
	allocator, _ = site.(*ssa.Func)
	return allocator, allocator, nil
}

func (p *plan) moveHeap() {
	if !slices.ContainsFunc(p.flow.Sites(), func(site ssa.Value) bool { return p.moves[site] }) {
		return
	}
	renamed := func(v ssa.Value) ssa.Value {
		if f, ok := v.(*ssa.Func); ok && (p.moves[f] || isDeallocator(f)) {
			return managedTwin(f)
		}
		return v
	}
	for _, g := range p.module.Globals() {
		g.Init = substitute(g.Init, renamed)
	}
	for _, f := range p.module.Funcs() {
		for in := range f.Instrs() {
			for i, arg := range in.Args() {
				replacement := substitute(arg, renamed)
				if callee := in.CalledFunc(); callee != nil && i == len(in.Args())-1 && pointsto.Allocator(callee.Name) {
					if replacement = callee; p.moves[in] { // a direct call is a site of its own
						replacement = managedTwin(callee)
					}
				}
				if replacement != arg {
					in.SetArg(i, replacement)
				}
			}
		}
	}
}

func managedTwin(f *ssa.Func) *ssa.Func {
	twin := f.Module().Declare(runtimePrefix+f.Name, f.Sig, ssa.NewAttrs("nounwind"))
	twin.RetAttrs = f.RetAttrs
	return twin
}
