package managed

// The malloc family and operator new move site by site. Code beyond the module may hand what it gets to libc's free
// or realloc, as getline does, so a site whose memory may get there is left to libc. Every free is
// replaced, since the runtime's takes both kinds. A realloc that is left alone is given only libc's
// memory, because what flows into it flows out, and so gets just as far.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// isOperator reports whether f is a form of C++'s new or delete.
func isOperator(f *ssa.Func) bool { return libc.Declared(f).Has(libc.Replaceable) }

func hasTwin(f *ssa.Func) bool { return libc.Declared(f).Does(libc.Family) || isOperator(f) }

func isAllocator(f *ssa.Func) bool { return hasTwin(f) && libc.Declared(f).Does(libc.Allocates) }

// onlyTakesMemory reports whether f is one of those that allocate nothing, as free does.
func onlyTakesMemory(f *ssa.Func) bool { return hasTwin(f) && !isAllocator(f) }

func (p *plan) chooseHeap() {
	ownAllocator := libc.OwnAllocator(p.module)
	for _, site := range p.flow.Sites() {
		allocator, caller, loc := describe(site)
		name, reason := allocator.Name, ""
		if isOperator(allocator) {
			if name = "new"; !p.reached(site) { // every node and string of the library's containers comes from there
				continue
			}
		}
		switch {
		case ownAllocator:
			reason = "the program has an allocator of its own"
		case p.flow.Escapes(site):
			reason = "code outside the module may free it"
		case p.early[caller] == beforeMain && !p.reached(site) && !libc.Declared(allocator).Does(libc.Frees):
			reason = "it may be allocated before main, and no kernel needs it"
		case p.early[caller] == beforeMain && isOperator(allocator):
			// One site serves all containers of a type, and one block on the host would keep all their loops there.
			reason = "it may be allocated before main"
		}
		p.decide(site, caller, loc, "the result of '"+name+"'", reason)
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
		if f, ok := v.(*ssa.Func); ok && (p.moves[f] || onlyTakesMemory(f)) {
			return managedTwin(f)
		}
		return v
	}
	for _, g := range p.module.Globals() {
		g.Init = ssa.Substitute(g.Init, renamed)
	}
	for in := range p.module.Instrs() {
		for i, arg := range in.Args() {
			replacement := ssa.Substitute(arg, renamed)
			if callee := in.CalledFunc(); i == len(in.Args())-1 && isAllocator(callee) {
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

func managedTwin(f *ssa.Func) *ssa.Func {
	attrs := ssa.NewAttrs("nounwind")
	if libc.Declared(f).Has(libc.Throws) {
		attrs = nil
	}
	twin := f.Module().Declare(runtimePrefix+f.Name, f.Sig, attrs)
	twin.RetAttrs = f.RetAttrs
	return twin
}
