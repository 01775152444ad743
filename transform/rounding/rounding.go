// Package rounding finds the floating-point operations whose bits depend on what LLVM can see.
//
// Given constants, LLVM folds a*b+c with a rounding of its own, makes x*x of pow(x, 2), computes sinf
// in double, and has fmax pick another zero. Which constants it sees follows from its own inlining and
// unrolling, and new code would show it others:
//
//	void power(double *y, double *x, int n, double e) { for (...) y[i] = pow(x[i], e); }
//	power(y, x, n, 2.0);    // x*x if LLVM inlines this call, and else pow
//
// So the pass runs the program on all the constants that LLVM might propagate, and tries both roundings
// on them. Where they differ it marks the operation, and the calls, accesses and loops that bring the
// constants: see ssa.Foldable. Other passes leave those as they are, so LLVM does what it does for clang.
// Where LLVM is sure to see a constant, the pass writes it into the operation, for every copy to have.
//
// LLVM folds a function of doubles by calling the C library, so that changes no bit. The exceptions are
// exp2 and exp10, for which it calls pow.
package rounding

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

const name, summary = "rounding", "keep the constants that LLVM sees where they change a result's bits"

var (
	// Mark must run before any other pass shows LLVM a constant that it would not have seen.
	Mark = transform.Pass{Name: name, Summary: summary, Required: true, Module: mark, Needs: transform.Values, Gives: transform.RoundingMarks}
	// Literals writes in the constants that inlining has brought.
	Literals = transform.Pass{Name: name, Summary: summary, Required: true, Calls: transform.NoCalls, Func: func(_ *transform.Context, f *ssa.Func) {
		certain := newCertainty(func(*ssa.Param) ssa.Value { return nil })
		for in := range f.Instrs() {
			if !in.IsFoldable() && (kindOf(in) != insensitive || in.CalledFunc() != nil && !in.CalledFunc().IsDeclaration()) {
				certain.write(in)
			}
		}
	}}
)

func mark(c *transform.Context, m *ssa.Module) {
	calls := c.Calls
	if slices.ContainsFunc(symbolsOf(m), isMerged) {
		for _, h := range newProgram(m, calls, c.LinkTime).hazards() {
			for _, f := range h.restoreBorders() {
				c.Improved(f)
			}
		}
		calls = callgraph.Build(m)
		defer ForgetUnits(m)
	}
	p := newProgram(m, calls, c.LinkTime)
	for _, h := range p.hazards() {
		p.mark(h, c.Wants)
	}
	for _, f := range m.Funcs() {
		if !p.leadsToSensitive[f] || !c.Wants(f) {
			continue
		}
		holdBack(c, f, calls)
		for in := range f.Instrs() {
			if !in.IsFoldable() && (kindOf(in) != insensitive || p.leadsToSensitive[in.CalledFunc()]) {
				p.certain.write(in)
			}
		}
	}
}

// hazards runs each function that leads to a sensitive operation, unless a caller's run has covered it.
func (p *program) hazards() (all []*hazard) {
	for _, f := range slices.Backward(p.calls.BottomUp()) {
		covered := p.entered[f] && !p.isOpen(f) && !slices.ContainsFunc(f.Params, func(param *ssa.Param) bool { return p.unfollowed[param] })
		if !p.leadsToSensitive[f] || covered || !p.calls.Live(f) {
			continue
		}
		// The first run learns what each loop overwrites, which can only take hazards away.
		root := p.newFrame(f, nil, nil)
		if len(p.run(root).hazards) > 0 {
			all = append(all, p.run(root).hazards...)
		}
	}
	return all
}
