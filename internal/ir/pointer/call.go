package pointer

import (
	"cmp"

	"github.com/weft-compiler/weft/ssa"
)

// A result stands for all that a definition returns.
type result struct{ *ssa.Func }

func (f *Flow) returned(fn *ssa.Func) node { return f.value(result{fn}) }

// function connects a function to the calls through its address.
func (f *Flow) function(fn *ssa.Func, address node) {
	f.foreign = append(f.foreign, address)
	param := func(i int) node { return f.slot(address, firstParamRole+i) }
	if fn.IsDeclaration() {
		if !f.library(invocation{callee: fn, site: fn, arg: param, result: f.slot(address, resultRole)}) {
			f.flow(outside, address)
		}
		return
	}
	if f.module.Interposable(&fn.Symbol) {
		f.flow(outside, address)
	}
	for i, p := range fn.Params {
		if f.holdsAddress(p.Type()) {
			f.flow(param(i), f.value(p))
		}
	}
	if f.holdsAddress(fn.Sig.Elem) {
		f.flow(f.returned(fn), f.slot(address, resultRole))
	}
}

func (f *Flow) call(in *ssa.Instr) {
	args := in.CallArgs()
	for _, arg := range args {
		f.value(arg)
	}
	if !in.Calls("llvm.assume") {
		f.flowAll(in.Args()[len(args):len(in.Args())-1], outside) // the bundles
	}
	switch callee := in.CalledFunc(); {
	case in.CallsAssembly():
		f.callThrough(outside, in)
	case callee == nil:
		f.callThrough(f.value(in.Callee()), in)
	case callee.IsDeclaration():
		if !f.library(f.invocationOf(in)) {
			f.callThrough(outside, in)
		}
	case f.module.Interposable(&callee.Symbol):
		f.callThrough(outside, in)
	default:
		f.callDefinition(callee, in)
	}
}

func (f *Flow) invocationOf(in *ssa.Instr) invocation {
	return invocation{callee: in.CalledFunc(), site: in, result: f.value(in), arg: func(i int) node {
		if i >= len(in.CallArgs()) {
			return nothing
		}
		return f.value(in.Arg(i))
	}}
}

func (f *Flow) callDefinition(callee *ssa.Func, in *ssa.Instr) {
	for i, p := range callee.Params {
		if byval, ok := p.Attrs.Get("byval"); ok {
			f.copyBytes(f.value(p), f.value(in.Arg(i)), f.sizeOf(cmp.Or(byval.Type, ssa.Void)))
		} else {
			f.flow(f.value(in.Arg(i)), f.value(p))
		}
	}
	f.passVariadic(in)
	f.flow(f.returned(callee), f.value(in))
}

func (f *Flow) callThrough(address node, in *ssa.Instr) {
	for i, arg := range in.CallArgs() {
		if f.holdsAddress(arg.Type()) {
			f.flow(f.value(arg), f.slot(address, firstParamRole+i))
		}
	}
	f.passVariadic(in)
	if f.holdsAddress(in.Type()) {
		f.flow(f.slot(address, resultRole), f.value(in))
	}
}

// passVariadic gives up on what a va_list will hold.
func (f *Flow) passVariadic(in *ssa.Instr) {
	for _, arg := range in.CallArgs()[len(in.Call.Sig.Fields):] {
		if f.holdsAddress(arg.Type()) {
			f.flow(f.value(arg), outside)
		}
	}
}
