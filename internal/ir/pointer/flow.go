package pointer

// A Flow follows addresses through a module, without regard to order or callers.
//
// It is Das's one-level flow (PLDI 2000). Copies between values keep their direction, so two pointers
// that are passed to one function stay apart; what they point to is unified field by field: see graph.
// The graph is thus linear in the module, and a question is a search of it: forwards from objects to the
// values that may point to them, or backwards. No set of objects is ever built.
//
// Numbers are followed like pointers, since unions, atomics and byte-wise copies move addresses as
// numbers. One that is too narrow for an address is not followed out of the module, nor into memory
// that C's rules forbid to be read as a pointer. Arithmetic on a number may lead to any field.

import "github.com/weft-compiler/weft/ssa"

// Flow is what is known of a module. Its objects are globals, allocas and allocation sites. A site
// is a direct call of the malloc family or of operator new, or the function itself for all calls through its address.
type Flow struct {
	*graph
	module  *ssa.Module
	values  map[ssa.Value]node
	objects map[ssa.Value]node
	sites   []ssa.Value
	foreign []node // addresses of memory that is no object: code, and what libraries allocate
	escaped []bool
}

// FlowOf analyses a module.
func FlowOf(m *ssa.Module) *Flow {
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

func isVisible(s *ssa.Symbol) bool { return !s.IsLocal() || s.Section() != "" }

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
		f.initialise(address, 0, g.Init)
	}
}

func (f *Flow) initialise(address node, offset int64, c ssa.Value) {
	if whole, ok := c.(*ssa.Aggregate); ok {
		for i, member := range whole.Elems {
			f.initialise(address, offset+f.module.Layout.FieldOffset(whole.Typ, i), member)
		}
	} else if from := f.value(c); from != nothing {
		f.flow(from, f.field(address, offset, f.sizeOf(c.Type())))
	}
}

const (
	// maxOffset bounds the offsets that are taken at face value, so that their sums cannot overflow.
	maxOffset = 1 << 32
	// unbounded is the size of an access that may run to the end of its object.
	unbounded = 1 << 60
)

func (f *Flow) sizeOf(t *ssa.Type) int64 {
	if !f.module.Layout.Sized(t) {
		return unbounded
	}
	return max(f.module.Layout.StoreSize(t), 1)
}

// pointee returns the node for the value of type t that n points to.
func (f *Flow) pointee(n node, t *ssa.Type) node { return f.field(n, 0, f.sizeOf(t)) }

// rest returns the node for all that lies where n points, or after it.
func (f *Flow) rest(n node) node { return f.field(n, 0, unbounded) }

// copyBytes follows a short copy word by word, so that a copy of a struct keeps its fields apart.
func (f *Flow) copyBytes(to, from node, size int64) {
	const longest = 256
	if size > longest {
		f.flow(f.rest(from), f.rest(to))
		return
	}
	for offset, word := int64(0), f.sizeOf(ssa.Ptr); offset < size; offset += word {
		part := min(word, size-offset)
		f.flow(f.field(from, offset, part), f.field(to, offset, part))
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
		f.compute(v, v.Op, v.Args)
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
func (f *Flow) compute(v ssa.Value, op ssa.Op, args []ssa.Value) {
	switch result := f.value(v); op {
	case ssa.OpICmp, ssa.OpFCmp, ssa.OpFAdd, ssa.OpFSub, ssa.OpFMul, ssa.OpFDiv, ssa.OpFRem, ssa.OpFNeg:
	case ssa.OpGEP:
		if _, isNull := args[0].(ssa.Literal); isNull {
			f.compute(v, ssa.OpIntToPtr, args)
		}
		f.advance(f.value(args[0]), v)
	case ssa.OpIntToPtr:
		f.flow(outside, result)
		f.flowAll(args, result)
	case ssa.OpSelect:
		f.flowAll(args[1:], result)
	default:
		if op != ssa.OpSub || ssa.Match(args[0], ssa.OpPtrToInt) == nil || ssa.Match(args[1], ssa.OpPtrToInt) == nil {
			f.flowAll(args, result)
		}
		if op.Form() == ssa.FormBinary || op == ssa.OpUnknown {
			f.index(result, 1)
		}
	}
}

// advance follows a getelementptr.
func (f *Flow) advance(base node, gep ssa.Value) {
	address, ok := f.module.Layout.AddressOf(gep)
	if !ok || address.Offset < -maxOffset || address.Offset > maxOffset {
		address = ssa.Address{Terms: []ssa.Term{{Scale: 1}}}
	}
	f.move(base, f.value(gep), address.Offset)
	for _, term := range address.Terms {
		f.index(f.value(gep), term.Scale)
	}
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
		cell := f.pointee(f.value(in.Arg(0)), in.Arg(1).Type())
		f.index(cell, 1)
		f.flowAll(in.Args()[1:], cell)
		f.flow(cell, f.value(in))
	case op == ssa.OpRet:
		f.flowAll(in.Args(), f.returned(in.Block().Func()))
	case op.IsPure(), op == ssa.OpPhi:
		f.compute(in, op, in.Args())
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
	cell := f.pointee(address, in.AccessType())
	if in.Op == ssa.OpLoad {
		f.flow(cell, f.value(in))
		return
	}
	f.flow(f.value(in.Arg(0)), cell)
	if !f.holdsAddress(in.AccessType()) { // it may change a part of one
		f.index(cell, 1)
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
