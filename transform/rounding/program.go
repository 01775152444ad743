package rounding

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// A program is what holds for all runs on one module.
type program struct {
	calls            *callgraph.Graph
	linkTime         bool
	layout           *ssa.Layout
	sensitive        []*ssa.Instr
	leadsToSensitive map[*ssa.Func]bool
	sizes            map[*ssa.Func]int
	symbols          *pointer.Symbols
	certain          *certainty
	costs            map[*ssa.Func]int
	indirect         map[*ssa.Type][]*ssa.Instr // the calls through pointers, by signature
	returned         map[*ssa.Func]ssa.Value

	stores      map[field][]ssa.Value
	changed     map[field]bool
	initialised map[*ssa.Global][]write

	entered    map[*ssa.Func]bool
	unfollowed map[*ssa.Param]bool // given constants by a call that no run followed
	steps      int                 // that are left for runs to follow calls with

	countKept, sizeKept map[*ssa.Func]bool // see marker.keepChoice
}

const stepsPerInstr, spareSteps = 16, 400_000

func newProgram(m *ssa.Module, calls *callgraph.Graph, linkTime bool) *program {
	p := &program{
		calls: calls, linkTime: linkTime, layout: m.Layout, leadsToSensitive: map[*ssa.Func]bool{}, sizes: map[*ssa.Func]int{},
		symbols: pointer.SymbolsOf(m), costs: map[*ssa.Func]int{},
		indirect: map[*ssa.Type][]*ssa.Instr{}, returned: map[*ssa.Func]ssa.Value{},
		stores: map[field][]ssa.Value{}, changed: map[field]bool{}, initialised: map[*ssa.Global][]write{},
		entered: map[*ssa.Func]bool{}, unfollowed: map[*ssa.Param]bool{}, steps: spareSteps,
		countKept: map[*ssa.Func]bool{}, sizeKept: map[*ssa.Func]bool{},
	}
	p.certain = newCertainty(p.agreedArgument)
	for _, f := range m.Funcs() {
		live := !f.IsDeclaration() && calls.Live(f)
		for in := range f.Instrs() {
			if p.sizes[f]++; live {
				p.noteChange(in)
			}
			if in.Call != nil && in.CalledFunc() == nil {
				p.indirect[in.Call.Sig] = append(p.indirect[in.Call.Sig], in)
			}
			if kindOf(in) != insensitive {
				p.sensitive = append(p.sensitive, in)
			}
		}
		p.steps += stepsPerInstr * p.sizes[f]
	}
	for _, f := range m.Funcs() {
		if p.symbols.Taken(f) && kindOfFunc(libc.Declared(f), f.Sig.Elem) != insensitive {
			p.sensitive = append(p.sensitive, p.indirect[f.Sig]...)
		}
	}
	for _, op := range p.sensitive {
		p.leadOn(op.Block().Func())
	}
	p.runInitialisers(m)
	return p
}

func (p *program) leadOn(f *ssa.Func) {
	for work := []*ssa.Func{f}; len(work) > 0; work = work[1:] {
		if !p.leadsToSensitive[work[0]] {
			p.leadsToSensitive[work[0]] = true
			calls := p.symbols.Calls[work[0]]
			if p.symbols.Taken(work[0]) {
				calls = slices.Concat(calls, p.indirect[work[0].Sig])
				delete(p.indirect, work[0].Sig)
			}
			for _, call := range calls {
				work = append(work, call.Block().Func())
			}
		}
	}
}

// mayInline reports whether LLVM might inline f. It takes some 75 instructions at most, but counts them
// only after it has simplified them.
func (p *program) mayInline(call *ssa.Instr, f *ssa.Func) bool {
	const largest = 800
	if call.Call.Attrs.Has("noinline") || f.Attrs.Has("noinline") || f.Module().Interposable(&f.Symbol) {
		return false
	}
	return p.sizes[f] <= largest || f.Attrs.Has("alwaysinline") || f.IsLocal() && len(p.symbols.Calls[f]) <= 1
}

// isOpen reports whether LLVM may inline f into callers of other modules, with any constants.
func (p *program) isOpen(f *ssa.Func) bool { return p.linkTime && !f.IsLocal() }

// mustInline reports whether f is so small that LLVM is sure to inline it.
func (p *program) mustInline(f *ssa.Func) bool { return p.inlineCost(f) <= inlineThreshold }

// LLVM's units, with a threshold below the one that it has at -O2.
const inlineThreshold, instrCost, callCost = 200, 5, 40

func (p *program) inlineCost(f *ssa.Func) int {
	if cost, known := p.costs[f]; known {
		return cost
	}
	cost := instrCost * p.sizes[f]
	if f.Attrs.Has("noinline") || f.Module().Interposable(&f.Symbol) || p.calls.Recursive(f) || p.calls.HasLoop(f) || f.Sig.Variadic {
		cost += inlineThreshold
	}
	for in := range f.Instrs() {
		switch callee := in.CalledFunc(); {
		case in.Call == nil || cost > inlineThreshold || callee != nil && callee.IsIntrinsic():
		case callee == nil || callee.IsDeclaration():
			cost += callCost
		case !inOneUnit(f, &callee.Symbol): // it is a call for clang, and weft may inline it
			cost += max(callCost, p.inlineCost(callee))
		default:
			cost += p.inlineCost(callee)
		}
	}
	p.costs[f] = cost
	return cost
}

// agreedResult returns the constant that every return of f gives, or nil. LLVM needs no inlining to use it.
func (p *program) agreedResult(f *ssa.Func) ssa.Value {
	if result, asked := p.returned[f]; asked || f.Module().Interposable(&f.Symbol) {
		return result
	}
	var results []ssa.Value
	for b := range f.Blocks() {
		if ret := b.Terminator(); ret.Op == ssa.OpRet && len(ret.Args()) > 0 {
			results = append(results, p.certain.of(ret.Arg(0)))
		}
	}
	if p.returned[f] = nil; len(slices.Compact(results)) == 1 {
		p.returned[f] = results[0]
	}
	return p.returned[f]
}

// agreedArgument returns the constant that every call of a local function passes for a parameter, or nil.
func (p *program) agreedArgument(param *ssa.Param) ssa.Value {
	f, callers := param.Func(), p.symbols.Calls[param.Func()]
	if !f.IsLocal() || f.Attrs.Has(ssa.HiddenAttr) || p.symbols.Taken(f) || len(callers) == 0 {
		return nil
	}
	passed := func(call *ssa.Instr) ssa.Value { return p.certain.of(call.Arg(param.Index())) }
	if slices.ContainsFunc(callers, func(call *ssa.Instr) bool { return passed(call) != passed(callers[0]) }) {
		return nil
	}
	return passed(callers[0])
}
