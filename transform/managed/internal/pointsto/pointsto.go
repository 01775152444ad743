// Package pointsto follows addresses through a module, without regard to order, fields or callers.
//
// It is Das's one-level flow (PLDI 2000). Copies between values keep their direction, so two pointers
// that are passed to one function stay apart; what they point to is unified, as by Steensgaard. The
// graph is thus linear in the module, and a question is a search of it: forwards from objects to the
// values that may point to them, or backwards. No set of objects is ever built.
//
// Numbers are followed like pointers, since unions, atomics and byte-wise copies move addresses as
// numbers. One that is too narrow for an address is not followed out of the module, nor into memory
// that C's rules forbid to be read as a pointer.
package pointsto

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// Flow is what is known of a module. Its objects are globals, allocas and allocation sites. A site
// is a direct call of an Allocator, or the function itself for all calls through its address.
type Flow struct {
	*graph
	module  *ssa.Module
	values  map[ssa.Value]node
	objects map[ssa.Value]node
	sites   []ssa.Value
	foreign []node // addresses of memory that is no object: code, and what libraries allocate
	escaped []bool
}

// Of analyses a module.
func Of(m *ssa.Module) *Flow {
	f := &Flow{graph: newGraph(), module: m, values: map[ssa.Value]node{}, objects: map[ssa.Value]node{}, foreign: []node{outside}}
	for _, g := range m.Globals() {
		f.global(g)
	}
	for _, fn := range m.Funcs() {
		if !fn.IsDeclaration() && isVisible(&fn.Symbol) {
			f.flow(f.value(fn), outside)
		}
		for in := range fn.Instrs() {
			f.instr(in)
		}
	}
	f.escaped = make([]bool, len(f.parent))
	f.spread(backward, f.escaped, outside)
	return f
}

// Sites lists the allocation sites, in the order of the module.
func (f *Flow) Sites() []ssa.Value { return f.sites }

// Escapes reports whether code beyond the module may get the address of an object.
func (f *Flow) Escapes(object ssa.Value) bool { return f.escaped[f.objects[object]] }

// Targets returns a test for the objects that the pointers may get from within the module.
func (f *Flow) Targets(pointers []ssa.Value) func(object ssa.Value) bool {
	seen := make([]bool, len(f.parent))
	seen[outside] = true
	for _, p := range pointers {
		f.spread(backward, seen, f.values[p])
	}
	return func(object ssa.Value) bool { return f.objects[object] != nothing && seen[f.objects[object]] }
}

// Within returns a test for the operands that, if they point anywhere, point into a chosen object.
func (f *Flow) Within(chosen func(object ssa.Value) bool) func(pointer ssa.Value) bool {
	strays := make([]bool, len(f.parent))
	for _, n := range f.foreign {
		f.spread(forward, strays, n)
	}
	for object, n := range f.objects {
		if !chosen(object) {
			f.spread(forward, strays, n)
		}
	}
	return func(pointer ssa.Value) bool {
		n, known := f.values[pointer]
		return known && !strays[n]
	}
}

func isVisible(s *ssa.Symbol) bool {
	return !s.IsLocal() || slices.ContainsFunc(s.Placement, func(p string) bool { return strings.HasPrefix(p, "section") })
}

func (f *Flow) global(g *ssa.Global) {
	address := f.value(g)
	f.objects[g] = address
	if isVisible(&g.Symbol) || g.ExternallyInitialized {
		f.flow(address, outside)
	}
	switch {
	case g.Init == nil:
	case g.Kind == ssa.Alias:
		f.flow(f.value(g.Init), address)
	case g.Kind == ssa.IFunc:
		f.flow(f.value(g.Init), outside)
		f.flow(outside, address)
	default:
		f.flow(f.value(g.Init), f.contents(address))
	}
}

func (f *Flow) value(v ssa.Value) node {
	switch v.(type) {
	case ssa.Int, ssa.Float, ssa.Literal, ssa.MetadataArg:
		if v.Type().IsPtr() {
			f.values[v] = nothing
		}
		return nothing
	}
	n, ok := f.values[v]
	if ok {
		return n
	}
	n = f.add()
	f.values[v] = n
	switch v := v.(type) {
	case *ssa.Func:
		f.function(v, n)
	case *ssa.BlockAddress:
		f.foreign = append(f.foreign, n)
	case *ssa.Aggregate:
		f.flowAll(v.Elems, n)
	case *ssa.ConstExpr:
		f.compute(v.Op, v.Args, n)
	case *ssa.Param:
		if v.Attrs.Has("byval") { // a copy on the stack
			f.foreign = append(f.foreign, n)
		}
	}
	return n
}

func (f *Flow) flowAll(values []ssa.Value, to node) {
	for _, v := range values {
		f.flow(f.value(v), to)
	}
}

// compute follows an operation that has no effect but its result.
func (f *Flow) compute(op ssa.Op, args []ssa.Value, result node) {
	switch op {
	case ssa.OpICmp, ssa.OpFCmp, ssa.OpFAdd, ssa.OpFSub, ssa.OpFMul, ssa.OpFDiv, ssa.OpFRem, ssa.OpFNeg:
	case ssa.OpGEP:
		if _, isNull := args[0].(ssa.Literal); isNull {
			f.compute(ssa.OpIntToPtr, args, result)
		}
		f.flow(f.value(args[0]), result)
	case ssa.OpIntToPtr:
		f.flow(outside, result)
		f.flowAll(args, result)
	case ssa.OpSelect:
		f.flowAll(args[1:], result)
	default:
		if op != ssa.OpSub || !isAddress(args[0]) || !isAddress(args[1]) {
			f.flowAll(args, result)
		}
	}
}

func isAddress(number ssa.Value) bool {
	in, ok := number.(*ssa.Instr)
	return ok && in.Op == ssa.OpPtrToInt
}

func (f *Flow) instr(in *ssa.Instr) {
	switch op := in.Op; {
	case in.Call != nil:
		f.call(in)
	case op == ssa.OpAlloca:
		f.objects[in] = f.value(in)
	case op == ssa.OpLoad, op == ssa.OpStore:
		f.access(in)
	case op == ssa.OpAtomicRMW, op == ssa.OpCmpXchg:
		cell := f.contents(f.value(in.Arg(0)))
		f.flowAll(in.Args()[1:], cell)
		f.flow(cell, f.value(in))
	case op == ssa.OpRet:
		f.flowAll(in.Args(), f.returned(in.Block().Func()))
	case op.IsPure(), op == ssa.OpPhi:
		f.compute(op, in.Args(), f.value(in))
	case op == ssa.OpCondBr, op == ssa.OpSwitch, op.Form() == ssa.FormForkJoin:
	default:
		f.flowAll(in.Args(), outside)
		f.flow(outside, f.value(in))
	}
}

func (f *Flow) access(in *ssa.Instr) {
	address := f.value(in.Address())
	kind, _ := in.Meta.Get("tbaa").At(1).(*ssa.Node)
	if name, typed := kind.At(0).(ssa.MDString); typed && name != "omnipotent char" && !f.holdsAddress(in.AccessType()) {
		return
	}
	if in.Op == ssa.OpLoad {
		f.flow(f.contents(address), f.value(in))
	} else {
		f.flow(f.value(in.Arg(0)), f.contents(address))
	}
}

// holdsAddress reports whether a program may keep a whole address in a value of the type.
func (f *Flow) holdsAddress(t *ssa.Type) bool {
	switch t.Kind {
	case ssa.VoidKind, ssa.FloatKind:
		return false
	case ssa.IntKind:
		return t.Bits >= f.module.Layout.IntPtr().Bits
	}
	return true
}
