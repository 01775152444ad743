package pointer

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Symbols stands in for the use lists that globals and functions lack. All lists are in module order.
type Symbols struct {
	Calls map[*ssa.Func][]*ssa.Instr // the direct calls of each function
	Uses  map[ssa.Value][]ssa.Use    // the other operands that are a symbol, or a constant that mentions it
	Held  map[ssa.Value]bool         // the symbols that an initialiser, or the header of a function, mentions
}

// A Digest is what a walk over a module needs of one function.
type Digest struct {
	Instrs []*ssa.Instr // the calls, and the others that mention a symbol
	Size   int          // of the whole function
}

// DigestOf is cached, as most functions are the same from one walk to the next. It is not for function passes.
var DigestOf = ssa.NewAnalysis(ssa.Instructions, func(f *ssa.Func) (d Digest) {
	for in := range f.Instrs() {
		needed := in.Call != nil
		for _, v := range in.Args() {
			ssa.VisitSymbols(v, func(ssa.Value) { needed = true })
		}
		if d.Size++; needed {
			d.Instrs = append(d.Instrs, in)
		}
	}
	return d
}).Of

// SymbolsOf lists the uses in a module.
func SymbolsOf(m *ssa.Module) *Symbols {
	s := &Symbols{map[*ssa.Func][]*ssa.Instr{}, map[ssa.Value][]ssa.Use{}, map[ssa.Value]bool{}}
	hold := func(symbol ssa.Value) { s.Held[symbol] = true }
	for _, g := range m.Globals() {
		ssa.VisitSymbols(g.Init, hold)
	}
	for _, f := range m.Funcs() {
		for _, v := range []ssa.Value{f.PrefixData, f.Prologue, f.Personality} {
			ssa.VisitSymbols(v, hold)
		}
		for _, in := range DigestOf(f).Instrs {
			operands := in.Args()
			if callee := in.CalledFunc(); callee != nil {
				s.Calls[callee], operands = append(s.Calls[callee], in), operands[:len(operands)-1]
			}
			for i, v := range operands {
				ssa.VisitSymbols(v, func(symbol ssa.Value) { s.Uses[symbol] = append(s.Uses[symbol], ssa.Use{User: in, Index: i}) })
			}
		}
	}
	return s
}

// Taken reports whether the module does more with a function than call it.
func (s *Symbols) Taken(f *ssa.Func) bool { return s.Held[f] || len(s.Uses[f]) > 0 }

// Traceable reports whether each mention of g is an operand that points into it, so that Follow on its
// Uses finds all that becomes of its address.
func (s *Symbols) Traceable(g *ssa.Global) bool {
	uses := s.Uses[g]
	for i, u := range uses {
		v := u.User.Arg(u.Index)
		for ssa.IsConst(v) && Bases(v) != nil {
			v = Bases(v)[0]
		}
		if v != ssa.Value(g) || i > 0 && u == uses[i-1] { // a second mention is in an index
			return false
		}
	}
	return !s.Held[g]
}

// Ignore drops the Uses, but not the Calls, in the functions that never run.
func (s *Symbols) Ignore(runs func(*ssa.Func) bool) {
	for symbol, uses := range s.Uses {
		s.Uses[symbol] = slices.DeleteFunc(uses, func(u ssa.Use) bool { return !runs(u.User.Block().Func()) })
	}
}

// Callees lists the function of each direct call in f.
func Callees(f *ssa.Func) (callees []*ssa.Func) {
	for in := range f.Instrs() {
		if callee := in.CalledFunc(); callee != nil {
			callees = append(callees, callee)
		}
	}
	return callees
}

// LeadingTo returns some functions of m, and those from which a chain of direct calls leads to one.
func LeadingTo(m *ssa.Module, funcs []*ssa.Func) map[*ssa.Func]bool {
	if len(funcs) == 0 {
		return nil
	}
	callers := map[*ssa.Func][]*ssa.Func{}
	for _, f := range m.Funcs() {
		for _, callee := range Callees(f) {
			callers[callee] = append(callers[callee], f)
		}
	}
	return seq.Set(flood.From(func(f *ssa.Func) []*ssa.Func { return callers[f] }, funcs...))
}
