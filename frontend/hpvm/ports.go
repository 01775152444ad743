package hpvm

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// maxOutputs bounds the port that a binding can make. The verifier reports one beyond it.
const maxOutputs = 1 << 12

// RaisePorts makes each node function return its outputs, and turns hints into metadata and the
// directions of pointers into attributes. An error in the program is a *dataflow.Error.
func RaisePorts(m *ssa.Module) error {
	r := &portRaiser{nodes: map[*ssa.Func]*ssa.Func{}, inGraph: hpvmir.Mentioned(m, namesNode)}
	r.ordinary = hpvmir.Mentioned(m, func(in *ssa.Instr) bool { return !namesNode(in) })
	for _, f := range m.Funcs() {
		if _, err := r.raise(f); err != nil {
			return err
		}
	}
	for _, f := range m.Funcs() {
		for _, call := range hpvmir.Calls(f, hpvmir.CreateNode, hpvmir.Start) {
			if run, ok := call.Arg(0).(*ssa.Func); ok && r.nodes[run] != nil {
				call.SetArg(0, r.nodes[run])
			}
		}
	}
	m.RemoveFuncs(isInterface)
	return nil
}

func namesNode(in *ssa.Instr) bool {
	return hpvmir.Intrinsic(in) == hpvmir.CreateNode || hpvmir.Intrinsic(in) == hpvmir.Start
}

type portRaiser struct {
	inGraph  map[ssa.Value]bool
	ordinary map[ssa.Value]bool      // what is used other than as a node
	nodes    map[*ssa.Func]*ssa.Func // what stands for each function in a graph
}

// raise returns the function that stands for f in a graph.
func (r *portRaiser) raise(f *ssa.Func) (*ssa.Func, error) {
	if r.nodes[f] != nil {
		return r.nodes[f], nil
	}
	r.nodes[f] = f
	outputs, err := r.outputs(f)
	if err != nil {
		return nil, err
	}
	node := f
	if len(outputs) > 0 {
		sig := ssa.FuncType(ssa.StructType(true, outputs...), f.Sig.Variadic, f.Sig.Fields...)
		if r.ordinary[f] || !r.inGraph[f] {
			node = moveBody(f, sig)
		}
		node.Sig, r.nodes[f], r.nodes[node] = sig, node, node
	}
	if err := raiseAttributes(node); err != nil {
		return nil, err
	}
	if err := raiseHints(node); err != nil {
		return nil, err
	}
	raiseReturns(node, len(outputs) > 0)
	return node, nil
}

// outputs returns the types that f must be made to return.
func (r *portRaiser) outputs(f *ssa.Func) ([]*ssa.Type, error) {
	returns := callsOf(f, returnCall)
	switch {
	case len(returns) > 0 && len(hpvmir.Calls(f, hpvmir.CreateNode)) > 0:
		return nil, dataflow.Errorf(returns[0], "internal node '%s' computes an output here; bind a child's output instead", f.Name)
	case len(returns) > 0 && f.Sig.Elem != ssa.Void:
		return nil, dataflow.Errorf(returns[0], "node '%s' has outputs, so its function must return void", f.Name)
	case len(returns) > 0:
		return returnedTypes(returns)
	case f.Sig.Elem != ssa.Void:
		return nil, nil
	}
	return r.boundTypes(f)
}

func returnedTypes(returns []*ssa.Instr) (types []*ssa.Type, err error) {
	for i, call := range returns {
		if count, ok := constant(call, 0); !ok || count != len(call.CallArgs())-1 {
			return nil, dataflow.Errorf(call, "%s takes a constant, and that many values, none of them a struct", returnCall)
		}
		var own []*ssa.Type
		for j, v := range call.CallArgs()[1:] {
			if _, inMemory := call.ArgAttr(j+1, "byval"); inMemory {
				return nil, dataflow.Errorf(call, "output %d is a struct; return its members", j)
			}
			own = append(own, v.Type())
		}
		if i > 0 && !slices.Equal(own, types) {
			return nil, dataflow.Errorf(call, "this gives the outputs %v, but another return gives %v; make them equal", own, types)
		}
		types = own
	}
	return types, nil
}

// boundTypes returns the outputs of an internal node. Bindings that are wrong are left to the verifier.
func (r *portRaiser) boundTypes(f *ssa.Func) (types []*ssa.Type, err error) {
	for _, bind := range slices.Backward(hpvmir.Calls(f, hpvmir.BindOutput)) {
		from, isPort := constant(bind, 1)
		to, ok := constant(bind, 2)
		if !ok || !isPort || to >= maxOutputs || hpvmir.Intrinsic(bind.Arg(0)) != hpvmir.CreateNode {
			continue
		}
		for len(types) <= to {
			types = append(types, ssa.I8)
		}
		if child, ok := bind.Arg(0).(*ssa.Instr).Arg(0).(*ssa.Func); ok {
			if child, err = r.raise(child); err != nil {
				return nil, err
			}
			if outputs := dataflow.OutputTypes(child); from < len(outputs) {
				types[to] = outputs[from]
			}
		}
	}
	return types, nil
}

// moveBody gives the code of f to a new function, and leaves f a call of that which drops the outputs.
func moveBody(f *ssa.Func, sig *ssa.Type) *ssa.Func {
	node := f.Module().NewFunc(f.Name+".node", sig)
	node.Linkage, node.Attrs, node.Personality, node.Meta = "internal", f.Attrs, f.Personality, f.Meta.Only("dbg")
	f.Module().AddFunc(node)
	ssa.NewCloner().CloneBody(f, node)
	blocks := slices.Collect(f.Blocks())
	b := ssa.AtEnd(f.NewBlockAfter(nil, ""))
	f.EraseBlocks(blocks...)
	f.Meta = f.Meta.Without("dbg")
	code.Forward(b, node)
	b.Ret()
	return node
}

// raiseReturns ends the function after the straight-line code that holds each return, and the
// destructors that follow. A path without one gives zeros.
func raiseReturns(f *ssa.Func, outputs bool) {
	for b := range f.Blocks() {
		if term := b.Terminator(); outputs && term.Op == ssa.OpRet {
			b.SetTerminator(newReturn(term, ssa.Zero(f.Sig.Elem)))
		}
	}
	calls := callsOf(f, returnCall)
	for _, call := range calls {
		hoistDestructors(call.Block())
	}
	for _, call := range slices.Backward(calls) {
		block, result := call.Block(), []ssa.Value(nil)
		if outputs {
			result = append(result, code.Pack(ssa.Before(call), ssa.Undef(f.Sig.Elem), call.CallArgs()[1:]))
		}
		call.Erase()
		if term := block.Terminator(); outputs || f.Sig.Elem == ssa.Void {
			for _, succ := range term.Targets() {
				succ.DropIncoming(block)
			}
			block.SetTerminator(newReturn(term, result...))
		}
	}
}

func newReturn(old *ssa.Instr, result ...ssa.Value) *ssa.Instr {
	ret := old.Block().Func().NewInstr(ssa.OpRet, ssa.Void, result...)
	ret.Loc = old.Loc
	return ret
}

func raiseAttributes(f *ssa.Func) error {
	for _, call := range callsOf(f, attributesCall) {
		next := 0
		for _, direction := range []string{"in", "out"} {
			count, ok := constant(call, next)
			if !ok || next+count >= len(call.CallArgs()) {
				return dataflow.Errorf(call, "%s takes a constant and that many pointers that are read, then the same for those written",
					attributesCall)
			}
			for _, v := range call.CallArgs()[next+1 : next+1+count] {
				if p, ok := v.(*ssa.Param); ok {
					p.Attrs = p.Attrs.With(ssa.Attr{Name: direction})
				}
			}
			next += 1 + count
		}
		call.Erase()
	}
	return nil
}

// The values of enum Target that are not a dataflow.Hint.
const (
	cudnnTarget = iota + 3
	tensorTarget
	eitherTarget
)

func raiseHints(f *ssa.Func) error {
	for i, call := range callsOf(f, hintCall) {
		target, ok := constant(call, 0)
		switch {
		case !ok || target > eitherTarget:
			return dataflow.Errorf(call, "a hint must be one of the constants CPU_TARGET, GPU_TARGET and CPU_OR_GPU_TARGET")
		case target == cudnnTarget || target == tensorTarget:
			return dataflow.Errorf(call, "this hint is for HPVM's tensor operations, which weft does not support; use CPU_TARGET or GPU_TARGET")
		case i == 0 && target != eitherTarget:
			dataflow.SetHint(f, dataflow.Hint(target))
		}
		call.Erase()
	}
	return nil
}

// hoistDestructors copies to the end of a block the destructors that run next. Clang shares them among
// the ways out of a scope, and tells those apart by a number, which is a phi of constants by now.
func hoistDestructors(end *ssa.Block) {
	c, seen := ssa.NewCloner(), map[*ssa.Block]bool{end: true}
	for from, b := end, soleTarget(end, c); b != nil && !seen[b]; from, b = b, soleTarget(b, c) {
		seen[b] = true
		for in := range b.Instrs() {
			switch {
			case in.Op == ssa.OpPhi:
				c.Values[in] = c.Value(in.ValueFrom(from))
			case isDestructor(in):
				c.CloneInstr(in, end.Func()).MoveBefore(end.Terminator())
			case in.LifetimeObject() == nil && !in.Op.IsTerminator():
				return
			}
		}
	}
}

// soleTarget returns where a block is sure to go, given the values that are known, or nil.
func soleTarget(b *ssa.Block, known *ssa.Cloner) *ssa.Block {
	switch term := b.Terminator(); term.Op {
	case ssa.OpBr:
		return term.Targets()[0]
	case ssa.OpSwitch:
		return code.DecidedTarget(term, known.Value)
	}
	return nil
}

func isDestructor(in *ssa.Instr) bool {
	f := in.CalledFunc()
	return in.Op == ssa.OpCall && f != nil && strings.HasPrefix(f.Name, "_Z") &&
		(strings.HasSuffix(f.Name, "D1Ev") || strings.HasSuffix(f.Name, "D2Ev"))
}
