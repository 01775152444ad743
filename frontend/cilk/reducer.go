package cilk

// Each use of a reducer's address becomes a look-up of the current view, right where it is used:
// a view holds only until the next detach or sync.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// globalReducers maps each reducer of static storage to the operands of its intrinsics.
func globalReducers(m *ssa.Module) (map[ssa.Value][]ssa.Value, error) {
	reducers := map[ssa.Value][]ssa.Value{}
	for _, f := range m.Funcs() {
		for _, marker := range callsOf(f, reducerMarker) {
			if !ssa.IsConst(marker.Arg(2)) || !ssa.IsConst(marker.Arg(3)) {
				return nil, misuse(marker, "the identity and reduce of a reducer must be functions, not variables")
			}
			global, ok := marker.Arg(0).(*ssa.Global)
			if !ok {
				continue
			}
			if slices.ContainsFunc(m.Globals(), func(g *ssa.Global) bool { return !strings.HasPrefix(g.Name, "llvm.") && mentions(g.Init, global) }) {
				return nil, misuse(marker, "the address of this reducer is in a constant initialiser, but each strand has its own view; "+
					"assign the address where it is needed")
			}
			reducers[global] = slices.Clone(marker.CallArgs())
			marker.Erase()
		}
	}
	return reducers, nil
}

func mentions(constant, symbol ssa.Value) (found bool) {
	ssa.VisitSymbols(constant, func(v ssa.Value) { found = found || v == symbol })
	return found
}

func viewGlobals(f *ssa.Func, reducers map[ssa.Value][]ssa.Value) {
	if len(reducers) == 0 {
		return
	}
	for in := range f.Instrs() {
		if in.Calls(ssa.ReducerView) {
			continue
		}
		for i, arg := range in.Args() {
			if viewed := withViews(ssa.Before(ssa.Use{User: in, Index: i}.Point()), arg, reducers); viewed != arg {
				in.SetArg(i, viewed)
			}
		}
	}
}

// withViews computes v, which may be a constant expression, with views in place of the reducers in it.
func withViews(b *ssa.Builder, v ssa.Value, reducers map[ssa.Value][]ssa.Value) ssa.Value {
	if operands := reducers[v]; operands != nil {
		return code.CallRuntime(b, ssa.ReducerView, ssa.Ptr, operands...)
	}
	expr, ok := v.(*ssa.ConstExpr)
	if !ok || expr.Op == ssa.OpUnknown {
		return v
	}
	args := seq.Map(expr.Args, func(arg ssa.Value) ssa.Value { return withViews(b, arg, reducers) })
	if slices.Equal(args, expr.Args) {
		return v
	}
	return b.Compute(expr, args...)
}

// localReducers turns the markers of a function's own reducers into intrinsics, and returns those that begin one.
func localReducers(f *ssa.Func) (begins []*ssa.Instr) {
	operands := map[ssa.Value][]ssa.Value{}
	for _, marker := range callsOf(f, reducerMarker) {
		begin := code.CallRuntime(ssa.Before(marker), ssa.ReducerBegin, ssa.Void, marker.CallArgs()...)
		begins, operands[begin.Arg(0)] = append(begins, begin), begin.CallArgs()
		marker.Erase()
	}
	var guards []*ssa.Instr
	for _, marker := range callsOf(f, reducerCleanupMarker) {
		guard := marker.Arg(0).(*ssa.Instr)
		code.CallRuntime(ssa.Before(marker), ssa.ReducerEnd, ssa.Void, operands[storedIn(guard)]...)
		guards = append(guards, guard)
	}
	eraseWithUsers(guards...)
	return begins
}

// viewLocal leaves alone the initialiser, which comes before begin, and the destructor, after the end.
func viewLocal(begin *ssa.Instr) {
	if begin.Block() == nil {
		return
	}
	reducer := begin.Arg(0)
	var uses []ssa.Use
	flood.From(func(b *ssa.Block) []*ssa.Block {
		for in := range b.Instrs() {
			if (in.Calls(ssa.ReducerEnd) || in == begin) && in.Arg(0) == reducer {
				return nil
			}
			for i, arg := range in.Args() {
				if arg == reducer && in.LifetimeObject() == nil {
					uses = append(uses, ssa.Use{User: in, Index: i})
				}
			}
		}
		return b.Succs()
	}, ssa.SplitBefore(begin.Next()))
	for _, use := range uses {
		use.User.SetArg(use.Index, code.CallRuntime(ssa.Before(use.Point()), ssa.ReducerView, ssa.Ptr, begin.CallArgs()...))
	}
}
