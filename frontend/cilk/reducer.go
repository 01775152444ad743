package cilk

// This file reads what the rewrite has said of reducers: markers for variables, casts and new-expressions, and
// annotations for all else. typing.go follows their addresses, and view.go puts in the look-ups.

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// ReducerAnnotation, and a shape, is the annotation of a declaration that has a reducer in its type. Its
	// arguments are the size, identity and reduce, or none if the type is deduced. A shape is what leads from
	// the name to the reducer: * for a pointer, & for a reference and [ for an array.
	ReducerAnnotation = "weft.reducer"
	// Holder, and a number, names a function that only holds markers. Each file with reducers has number 0.
	Holder = "__weft_globals"
)

// A monoid is the operands of a reducer's intrinsics, after its address.
type monoid struct{ size, identity, reduce ssa.Value }

func (m monoid) bytes() int64 { return m.size.(ssa.Int).Int64() }

// A hyper is the type of an address that leads to a reducer.
type hyper struct {
	monoid
	shape  string // the pointers and references on the way
	array  bool   // arithmetic leads to other reducers
	lvalue bool   // the source named the reducer itself, and not a pointer to it
}

// valueOf returns the type of the value of a pointer or a reference with this shape.
func valueOf(m monoid, shape string) hyper {
	rest := strings.TrimLeft(shape[1:], "[")
	array := shape[0] == '*' || len(rest) < len(shape)-1
	return hyper{monoid: m, shape: rest, array: array, lvalue: !array}
}

// A field is a member of a struct type.
type field struct {
	of    *ssa.Type
	index int64
}

// fieldAt returns the member that an address selects.
func fieldAt(address ssa.Value) (_ field, ok bool) {
	gep := ssa.Match(address, ssa.OpGEP)
	if gep == nil || gep.ElemType.Kind != ssa.StructKind || len(gep.Args()) != 3 {
		return field{}, false
	}
	return field{gep.ElemType, constant(gep, 2)}, true
}

// reducers is those of one module.
type reducers struct {
	m        *ssa.Module
	declared map[*ssa.Instr]hyper  // addresses whose types the source gives
	deduced  map[*ssa.Instr]string // variables that may take a type from what is stored in them, with their shapes
	globals  map[ssa.Value]hyper
	results  map[*ssa.Func]hyper
	fields   map[field]hyper // the types of their addresses
}

// findReducers takes out the markers and annotations that would disturb the raising of tasks. It returns nil if
// the module has no reducers.
func findReducers(m *ssa.Module) (*reducers, error) {
	if m.Lookup(Holder+"0") == nil {
		return nil, nil
	}
	r := &reducers{
		m: m, declared: map[*ssa.Instr]hyper{}, deduced: map[*ssa.Instr]string{}, globals: map[ssa.Value]hyper{},
		results: map[*ssa.Func]hyper{}, fields: map[field]hyper{},
	}
	r.findResults()
	var declarations []*ssa.Instr
	for _, in := range slices.Collect(m.Instrs()) {
		marker := identityOf(in)
		if (marker == typedMarker || calls(in, reducerMarker, declareMarker)) && (!ssa.IsConst(in.Arg(2)) || !ssa.IsConst(in.Arg(3))) {
			return nil, misuse(in, "the identity and reduce of a reducer must be functions, not variables")
		}
		switch {
		case calls(in, declareMarker):
			t := valueOf(monoidOf(in), "&"+shapeIn(in.Arg(4)))
			t.lvalue = true // clang folds &array[0] to the array
			r.globals[in.Arg(0)], declarations = t, append(declarations, in)
		case in.Calls("llvm.var.annotation") && isShape(in.Arg(1)):
			r.findVariable(in)
		case in.Calls("llvm.ptr.annotation") && isShape(in.Arg(1)):
			r.findField(in)
		}
	}
	for _, in := range declarations {
		if r.isInConstant(in.Arg(0)) {
			return nil, misuse(in, "the address of this reducer is in a constant initialiser, but each strand has its own view; "+
				"assign the address where it is needed, or to a pointer to a reducer")
		}
		in.Erase()
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return strings.HasPrefix(f.Name, Holder) || f.Name == declareMarker })
	return r, nil
}

func calls(in *ssa.Instr, names ...string) bool {
	return in.CalledFunc() != nil && slices.Contains(names, in.CalledFunc().Name)
}

func monoidOf(marker *ssa.Instr) monoid { return monoid{marker.Arg(1), marker.Arg(2), marker.Arg(3)} }

// textOf returns the string that a constant points to, if it needs no escapes.
func textOf(v ssa.Value) string {
	global, ok := v.(*ssa.Global)
	if !ok {
		return ""
	}
	text, _ := global.Init.(ssa.Literal)
	return strings.TrimSuffix(strings.TrimPrefix(text.Text, `c"`), `\00"`)
}

func isShape(v ssa.Value) bool   { return strings.HasPrefix(textOf(v), ReducerAnnotation) }
func shapeIn(v ssa.Value) string { return strings.TrimPrefix(textOf(v), ReducerAnnotation) }

// annotation reads the operands of one, which are the same in a call and in llvm.global.annotations.
func annotation(operands []ssa.Value) (_ monoid, shape string) {
	arguments, ok := operands[4].(*ssa.Global)
	if !ok {
		return monoid{}, shapeIn(operands[1])
	}
	parts := ssa.Parts(arguments.Init)
	return monoid{ssa.ConstInt(ssa.I64, parts[0].(ssa.Int).Int64()), parts[1], parts[2]}, shapeIn(operands[1])
}

func (r *reducers) findResults() {
	list, ok := r.m.Lookup("llvm.global.annotations").(*ssa.Global)
	if !ok {
		return
	}
	for _, entry := range ssa.Parts(list.Init) {
		operands := ssa.Parts(entry)
		if f, ok := operands[0].(*ssa.Func); ok && isShape(operands[1]) {
			r.results[f] = valueOf(annotation(operands))
		}
	}
}

func (r *reducers) findVariable(call *ssa.Instr) {
	m, shape := annotation(call.CallArgs())
	switch variable := asAlloca(call.Arg(0)); {
	case variable == nil:
	case m.size != nil:
		r.declared[variable] = valueOf(m, "&"+shape)
	case variable.ElemType.IsPtr():
		r.deduced[variable] = shape
	}
	call.Erase()
}

// findField notes where a member lies. For a reference, clang annotates what it has loaded from there.
func (r *reducers) findField(call *ssa.Instr) {
	m, shape := annotation(call.CallArgs())
	address := call.Arg(0)
	if load := ssa.Match(address, ssa.OpLoad); load != nil && strings.HasPrefix(shape, "&") {
		address = load.Address()
	}
	if at, ok := fieldAt(address); ok {
		r.fields[at] = valueOf(m, "&"+shape)
	}
}

// isInConstant reports whether an initialiser has the address of a global reducer where that of a view belongs.
func (r *reducers) isInConstant(reducer ssa.Value) bool {
	// A constant struct has a type of its own, so any of its members may be one that points to such a reducer.
	t := r.globals[reducer]
	inMember := seq.Any(maps.Values(r.fields), func(member hyper) bool { return member.monoid == t.monoid && member.shape != "" })
	var holds func(v ssa.Value) bool
	holds = func(v ssa.Value) bool {
		return v == reducer || (!inMember || v.Type().Kind != ssa.StructKind) && slices.ContainsFunc(ssa.Parts(v), holds)
	}
	return t.shape == "" && slices.ContainsFunc(r.m.Globals(), func(g *ssa.Global) bool {
		_, typed := r.globals[g]
		return !typed && g.Init != nil && !strings.HasPrefix(g.Name, "llvm.") && holds(g.Init)
	})
}

// alias returns a new instruction that is v with a type.
func (r *reducers) alias(b *ssa.Builder, v ssa.Value, t hyper) *ssa.Instr {
	in := b.GEP(0, ssa.I8, v, code.I64(0))
	r.declared[in] = t
	return in
}

// declareAddresses gives an instruction and a type to each use of a reducer's name. The tasks are in place by now.
func (r *reducers) declareAddresses(locals []*ssa.Instr) {
	for _, begin := range locals {
		r.declareLocal(begin)
	}
	for _, in := range slices.Collect(r.m.Instrs()) {
		for i, arg := range in.Args() {
			if !ssa.IsConst(arg) || len(r.globals) == 0 {
				continue
			}
			if named := r.withAliases(ssa.Before(ssa.Use{User: in, Index: i}.Point()), arg); named != arg {
				in.SetArg(i, named)
			}
		}
		switch {
		case identityOf(in) == typedMarker:
			r.declared[in] = valueOf(monoid{ssa.ConstInt(ssa.I64, constant(in, 1)), in.Arg(2), in.Arg(3)}, shapeIn(in.Arg(4)))
		case in.Calls("llvm.ptr.annotation") && isShape(in.Arg(1)):
			r.declareMember(in)
		}
	}
}

func (r *reducers) declareMember(call *ssa.Instr) {
	m, shape := annotation(call.CallArgs())
	if !strings.HasPrefix(shape, "&") {
		shape = "&" + shape
	}
	if t := valueOf(m, shape); t.shape != "" || !isUnderConstruction(call) {
		call.ReplaceWith(r.alias(ssa.Before(call), call.Arg(0), t))
	} else {
		call.ReplaceWith(call.Arg(0))
	}
}

// withAliases computes a constant, with an alias in place of each global that is declared.
func (r *reducers) withAliases(b *ssa.Builder, v ssa.Value) ssa.Value {
	if t, ok := r.globals[v]; ok {
		return r.alias(b, v, t)
	}
	expr, ok := v.(*ssa.ConstExpr)
	if !ok || expr.Op == ssa.OpUnknown {
		return v
	}
	// One offset may both pick an element and lead into its view.
	if address, ok := r.m.Layout.AddressOf(v); ok && r.globals[address.Base].array && r.globals[address.Base].shape == "" {
		t := r.globals[address.Base]
		inner := address.Offset % max(t.bytes(), 1)
		element := r.alias(b, b.GEP(0, ssa.I8, address.Base, code.I64(address.Offset-inner)), t)
		if inner == 0 {
			return element
		}
		return b.GEP(0, ssa.I8, element, code.I64(inner))
	}
	args := seq.Map(expr.Args, func(arg ssa.Value) ssa.Value { return r.withAliases(b, arg) })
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

// declareLocal leaves alone the initialiser, which comes before begin, and the destructor, after the end.
func (r *reducers) declareLocal(begin *ssa.Instr) {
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
		use.User.SetArg(use.Index, r.alias(ssa.Before(use.Point()), reducer, valueOf(monoidOf(begin), "&")))
	}
}
