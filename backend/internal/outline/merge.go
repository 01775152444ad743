package outline

// Nests often differ only in the arrays that they work on, and then so does all or most of their new code:
// the kernel of a product, say, or the tasks of a function that was inlined twice. LLVM takes its time over
// every copy, so equal functions are merged before it sees them.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// versionAttr marks a nest, and all that is outlined from one.
const versionAttr = `"weft-version"`

// mergeable leaves out the programmer's own tasks, and code for which a sanitiser must name the right line.
func mergeable(f *ssa.Func) bool {
	return f.Attrs.Has(versionAttr) && !slices.ContainsFunc(f.Attrs, func(a ssa.Attr) bool { return strings.Contains(a.Name, "sanitize_") })
}

// Merge keeps the first of each set of equal functions that have come from nests, and then gives those their variants.
func Merge(m *ssa.Module) {
	kept, first := map[*ssa.Func]*ssa.Func{}, map[string]*ssa.Func{}
	var redirect func(f *ssa.Func)
	redirect = func(f *ssa.Func) {
		for in := range f.Instrs() {
			for i, arg := range in.Args() {
				callee, ok := arg.(*ssa.Func)
				if !ok || !mergeable(callee) {
					continue
				}
				if kept[callee] == nil {
					kept[callee] = callee
					redirect(callee)
					if key := callee.Fingerprint(); first[key] == nil {
						first[key] = callee
					} else {
						kept[callee] = first[key]
					}
				}
				in.SetArg(i, kept[callee])
			}
		}
	}
	for _, f := range m.Funcs() {
		if f.Attrs.Has(versionAttr) && kept[f] == nil {
			redirect(f)
		}
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return kept[f] != nil && kept[f] != f })
	copyForVectors(m)
}

// A twin is the call of a nest, with the operands in which that nest may differ from those that share its code.
type twin struct {
	call *ssa.Instr
	open []ssa.Use
}

// mergeNests gives nests one function if they are equal but for constants that may as well be arguments.
func mergeNests(m *ssa.Module, calls []*ssa.Instr) {
	var sets [][]twin
	index := map[string]int{}
	for _, call := range calls {
		if !mergeable(call.CalledFunc()) {
			continue
		}
		key, open := shapeOf(call.CalledFunc())
		if _, seen := index[key]; !seen {
			index[key], sets = len(sets), append(sets, nil)
		}
		sets[index[key]] = append(sets[index[key]], twin{call, open})
	}
	unused := map[*ssa.Func]bool{}
	for _, set := range sets {
		for _, t := range set[1:] {
			unused[t.call.CalledFunc()] = true
		}
		share(set)
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return unused[f] })
}

// shapeOf returns a nest's fingerprint without its open operands, and those.
func shapeOf(f *ssa.Func) (key string, open []ssa.Use) {
	var places []int
	var constants []ssa.Value
	place, exact := 0, !seq.Any(f.Instrs(), roundsByConstants)
	for in := range f.Instrs() {
		for i, arg := range in.Args() {
			if place++; code.IsSite(arg) || exact && isPlainNumber(arg) && onlyComputes(in) {
				open, places, constants = append(open, ssa.Use{User: in, Index: i}), append(places, place), append(constants, arg)
				in.SetArg(i, ssa.Poison(arg.Type()))
			}
		}
	}
	key = fmt.Sprint(places, f.Fingerprint())
	for i, use := range open {
		use.User.SetArg(use.Index, constants[i])
	}
	return key, open
}

// roundsByConstants reports whether LLVM may give a call other bits when it knows an argument.
func roundsByConstants(in *ssa.Instr) bool {
	if callee := in.CalledFunc(); callee != nil && !callee.IsDeclaration() {
		return true
	}
	return in.Call != nil && in.Type().Scalar().IsFloat() && !in.Calls("llvm.fma") && !in.Calls("llvm.fabs") && !in.Calls("llvm.sqrt")
}

// isPlainNumber leaves out the numbers for which LLVM drops an operation, and with it the flushing of a denormal.
func isPlainNumber(v ssa.Value) bool {
	c, ok := laneOf(v).(ssa.Float)
	size := math.Abs(c.Float64())
	return ok && size > 0 && size != 1 && size <= math.MaxFloat64
}

// laneOf returns the constant that a vector has in all its lanes, or else v.
func laneOf(v ssa.Value) ssa.Value {
	if vector, ok := v.(*ssa.Aggregate); ok && v.Type().Kind == ssa.VectorKind && allSame(vector.Elems) {
		return vector.Elems[0]
	}
	return v
}

func allSame(values []ssa.Value) bool {
	return !slices.ContainsFunc(values, func(v ssa.Value) bool { return v != values[0] })
}

// onlyComputes reports whether an instruction is as fast, and gives the same bits, with a variable as with a constant.
// With a constant, LLVM may do arithmetic on a widened float in the narrower type.
func onlyComputes(in *ssa.Instr) bool {
	widened := slices.ContainsFunc(in.Args(), func(v ssa.Value) bool {
		operand, ok := v.(*ssa.Instr)
		return ok && operand.Op == ssa.OpFPExt
	})
	return (in.Op == ssa.OpFAdd || in.Op == ssa.OpFSub || in.Op == ssa.OpFMul || in.Calls("llvm.fma")) && in.Flags == 0 && !widened
}

// share makes all calls of a set go to the first one's nest, which gets a parameter for each constant that differs.
func share(set []twin) {
	f := set[0].call.CalledFunc()
	own := len(f.Params)
	var added [][]ssa.Value // for each new parameter, the argument of each call
	for n, use := range set[0].open {
		var constants []ssa.Value
		for _, t := range set {
			constants = append(constants, laneOf(t.open[n].User.Arg(t.open[n].Index)))
		}
		if allSame(constants) {
			continue
		}
		i := slices.IndexFunc(added, func(other []ssa.Value) bool { return slices.Equal(other, constants) })
		if i < 0 {
			i, added = len(added), append(added, constants)
			f.AddParam(constants[0].Type())
		}
		var param ssa.Value = f.Params[own+i]
		if t := use.User.Arg(use.Index).Type(); t.Kind == ssa.VectorKind {
			param = code.At(ssa.Before(use.User)).Splat(param, t.Len)
		}
		use.User.SetArg(use.Index, param)
	}
	for n, t := range set {
		args := slices.Clone(t.call.CallArgs())
		for _, constants := range added {
			args = append(args, constants[n])
		}
		t.call.ReplaceWith(ssa.Before(t.call).Call(f, args...))
	}
}
