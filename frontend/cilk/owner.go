package cilk

// The strand in which a reducer is born owns it: there the reducer is its own view. A local variable says so
// with an intrinsic, and a C++ class with a member that the rewrite adds. This file tells the runtime of the
// rest: arrays and C structs on the stack or passed in memory, and what is allocated for a pointer to a reducer or
// to such a struct.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const beginReducers, endReducers = "weft_rt_reducers_begin", "weft_rt_reducers_end"

// A run is reducers at equal distances in an object.
type run struct{ offset, count, stride int64 }

// An object is a type that has reducers.
type object struct {
	size int64
	runs []run

	// A struct may end in an array that goes on to the end of its block.
	flexible   bool    // the array has no length, so the struct is alone in the block
	tail       *object // the array's element, if that has reducers
	tailOffset int64
}

func objectOfOne(m monoid) object { return object{size: m.bytes(), runs: []run{{0, 1, m.bytes()}}} }

func (o object) hasReducers() bool { return o.runs != nil || o.tail != nil }

// shifted returns runs that lie further into an object.
func shifted(runs []run, by int64) []run {
	return seq.Map(runs, func(r run) run { return run{r.offset + by, r.count, r.stride} })
}

// beginBlock begins all the reducers in new memory.
func (o object) beginBlock(w *code.Writer, address, bytes ssa.Value) {
	if o.tail != nil {
		elements := object{size: o.tail.size, runs: shifted(o.tail.runs, o.tailOffset)}
		elements.tell(w.Builder, beginReducers, address, w.Max(w.Add(bytes, code.I64(-o.tailOffset)), code.I64(0)))
	}
	if o.flexible {
		bytes = code.I64(o.size)
	}
	o.tell(w.Builder, beginReducers, address, bytes)
}

// tell calls the runtime for the objects that fill so many bytes.
func (o object) tell(b *ssa.Builder, function string, address, bytes ssa.Value) {
	for _, r := range o.runs {
		code.CallRuntime(b, function, ssa.Void, address, bytes, code.I64(o.size), code.I64(r.offset), code.I64(r.count), code.I64(r.stride))
	}
}

// A slot is a variable that holds a pointer, a function that returns one, or one member of all the structs of a type.
type slot struct {
	variable ssa.Value
	field
}

func slotAt(address ssa.Value) slot {
	if at, ok := fieldAt(address); ok {
		return slot{field: at}
	}
	return slot{variable: rootOf(address)}
}

type owners struct {
	*typing
	objects  map[*ssa.Type]object
	loads    map[slot][]*ssa.Instr // of pointers, or the calls
	pointees map[slot]object
}

func (t *typing) findOwners(instrs []*ssa.Instr) {
	o := &owners{typing: t, objects: map[*ssa.Type]object{}, loads: map[slot][]*ssa.Instr{}, pointees: map[slot]object{}}
	for _, in := range instrs {
		if in.Op == ssa.OpLoad && in.Type().IsPtr() && len(t.fields) > 0 {
			o.loads[slotAt(in.Address())] = append(o.loads[slotAt(in.Address())], in)
		} else if callee := in.CalledFunc(); callee != nil && in.Type().IsPtr() && len(t.fields) > 0 {
			o.loads[slot{variable: callee}] = append(o.loads[slot{variable: callee}], in)
		}
	}
	for _, f := range t.m.Funcs() {
		if !f.IsDeclaration() {
			o.parameters(f)
		}
	}
	for _, in := range instrs {
		switch row := libc.Declared(in.CalledFunc()); {
		case in.Op == ssa.OpAlloca:
			o.variable(in)
		case row.Does(libc.Frees):
			freed := o.pointee(in.Arg(0))
			freed.tell(ssa.Before(in), endReducers, in.Arg(0), code.I64(freed.size))
		case in.Op == ssa.OpStore, in.Op == ssa.OpRet && len(in.Args()) > 0, identityOf(in) == typedMarker:
			o.allocation(in)
		}
	}
}

// objectOf finds the reducers in a type.
func (o *owners) objectOf(t *ssa.Type) object {
	if !t.IsAggregate() || len(o.fields) == 0 {
		return object{}
	}
	return seq.Memo(o.objects, t, func() object {
		whole := object{size: o.m.Layout.Size(t)}
		if t.Kind == ssa.ArrayKind {
			whole.runs = repeat(o.objectOf(t.Elem), t.Len)
		}
		for i := range t.Fields {
			part, offset := o.member(field{t, int64(i)}), o.m.Layout.FieldOffset(t, i)
			whole.runs = append(whole.runs, shifted(part.runs, offset)...)
			if isLast(t, i) && (part.tail != nil || part.flexible) {
				whole.flexible, whole.tail, whole.tailOffset = part.flexible, part.tail, offset+part.tailOffset
			}
		}
		return whole
	})
}

// member also takes an array of one element for a tail, as programs from before C99 mean it.
func (o *owners) member(at field) object {
	t := at.of.Fields[at.index]
	part, element := o.objectOf(t), object{}
	if h, ok := o.fields[at]; ok && h.shape == "" && h.bytes() > 0 {
		element = objectOfOne(h.monoid)
		part = object{runs: repeat(element, o.m.Layout.Size(t)/h.bytes())}
	} else if t.Kind == ssa.ArrayKind {
		element = o.objectOf(t.Elem)
	}
	if t.Kind == ssa.ArrayKind && t.Len <= 1 {
		if part.flexible = t.Len == 0; element.runs != nil {
			part.tail = &element
		}
	}
	return part
}

// isLast reports whether nothing follows a member of a struct but what may be padding.
func isLast(t *ssa.Type, i int) bool {
	rest := t.Fields[i+1:]
	return len(rest) == 0 || len(rest) == 1 && (rest[0] == ssa.I8 || rest[0].Kind == ssa.ArrayKind && rest[0].Elem == ssa.I8)
}

// parameters begins the reducers of the structs that a function takes or returns in memory. A result may be a local
// variable too, and lives on in the caller.
func (o *owners) parameters(f *ssa.Func) {
	for _, param := range f.Params {
		for _, kind := range []string{"byval", "sret"} {
			attr, ok := param.Attrs.Get(kind)
			if !ok {
				continue
			}
			found := o.objectOf(attr.Type)
			found.tell(ssa.Before(afterAllocas(f.Entry())), beginReducers, param, code.I64(found.size))
			for _, ret := range seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpRet && kind == "byval" }) {
				if ret.Prev() == nil || !ret.Prev().IsMustTail() {
					found.tell(ssa.Before(ret), endReducers, param, code.I64(found.size))
				}
			}
		}
	}
}

// repeat returns the runs of an array, as few as it can.
func repeat(element object, n int64) (runs []run) {
	for _, r := range element.runs {
		for i := range min(r.count, n) {
			if r.count <= n {
				runs = append(runs, run{r.offset + i*r.stride, n, element.size})
			} else {
				runs = append(runs, run{r.offset + i*element.size, r.count, r.stride})
			}
		}
	}
	return runs
}

// variable begins the reducers of an alloca before its initialiser. One whose end is missed does no harm.
func (o *owners) variable(alloca *ssa.Instr) {
	element := alloca.ElemType
	for element.Kind == ssa.ArrayKind {
		element = element.Elem
	}
	found := o.objectOf(element)
	if h, ok := o.declared[alloca]; ok && h.shape == "" {
		found = objectOfOne(h.monoid)
	}
	if found.runs == nil {
		return
	}
	bytes, begun := code.I64(o.m.Layout.Size(alloca.ElemType)), false
	for _, user := range slices.Clone(alloca.Users()) {
		if user.Calls("llvm.lifetime.start") {
			found.tell(ssa.Before(user.Next()), beginReducers, alloca, bytes)
			begun = true
		} else if user.Calls("llvm.lifetime.end") {
			found.tell(ssa.Before(user), endReducers, alloca, bytes)
		}
	}
	switch {
	case begun:
	case isVariable(alloca):
		found.tell(ssa.Before(afterAllocas(alloca.Block())), beginReducers, alloca, bytes)
	default:
		w := code.At(ssa.Before(alloca.Next()))
		found.tell(w.Builder, beginReducers, alloca, w.Mul(w.Resize(alloca.Arg(0), ssa.I64, false), bytes))
	}
}

// allocation is for an instruction that gives its first operand a type, if that is new memory.
func (o *owners) allocation(in *ssa.Instr) {
	memory, cookie := in.Arg(0), int64(0)
	if address, ok := o.m.Layout.AddressOf(memory); ok && identityOf(in) == typedMarker && len(address.Terms) == 0 {
		memory, cookie = address.Base, address.Offset
	}
	var sizes []ssa.Value
	if call, ok := memory.(*ssa.Instr); ok && libc.Declared(call.CalledFunc()).Does(libc.Allocates) {
		sizes = libc.Declared(call.CalledFunc()).Sizes(call)
	}
	isNew := identityOf(in) == typedMarker && !calls(in, "__weft_typed")
	if sizes == nil && !isNew {
		return
	}
	var found object
	if h, ok := o.expected(ssa.Use{User: in}); ok && h.shape == "" {
		found = objectOfOne(h.monoid)
	} else if in.Op == ssa.OpRet || in.Op == ssa.OpStore && nameOf(in.Address()) == resultSlot {
		found = o.pointeeOf(slot{variable: in.Block().Func()})
	} else if in.Op == ssa.OpStore {
		found = o.pointeeOf(slotAt(in.Address()))
	}
	if !found.hasReducers() {
		return
	}
	w := code.At(ssa.Before(in))
	bytes := code.I64(found.size) // of a placement new
	if sizes != nil {
		bytes = code.I64(1)
	}
	for _, factor := range sizes {
		bytes = w.Mul(bytes, w.Resize(factor, ssa.I64, false))
	}
	found.beginBlock(w, in.Arg(0), w.Add(bytes, code.I64(-cookie)))
}

// pointee returns what a pointer is known to point to.
func (o *owners) pointee(v ssa.Value) object {
	if o.isReducer(v) {
		return objectOfOne(o.types[v].monoid)
	}
	if load := ssa.Match(v, ssa.OpLoad); load != nil {
		return o.pointeeOf(slotAt(load.Address()))
	}
	return object{}
}

// pointeeOf finds the struct that a slot points to, by what the module does with it.
func (o *owners) pointeeOf(s slot) object {
	if known, asked := o.pointees[s]; asked {
		return known
	}
	o.pointees[s] = object{}
	for _, load := range o.loads[s] {
		for _, use := range load.Uses() {
			var found object
			if variable := receiver(use); variable != nil {
				found = o.pointeeOf(slotAt(variable))
			} else if use.User.Op == ssa.OpGEP {
				found = o.objectOf(use.User.ElemType)
			}
			if found.hasReducers() {
				o.pointees[s] = found
				return found
			}
		}
	}
	return object{}
}

var lifeConstructor = lazy.Regexp(`^_ZN6__weft4lifeI.*C[12]E`)

// isUnderConstruction reports whether the address of a member is taken before its object begins its reducers.
func isUnderConstruction(member *ssa.Instr) bool {
	f, root := member.Block().Func(), rootOf(member.Arg(0))
	return seq.Any(f.Instrs(), func(in *ssa.Instr) bool {
		callee := in.CalledFunc()
		return callee != nil && strings.HasPrefix(callee.Name, "_ZN6__weft4life") && lifeConstructor().MatchString(callee.Name) &&
			rootOf(in.Arg(0)) == root && dom.Of(f).Available(member, in)
	})
}

// rootOf strips the offsets from an address, which may be a constant.
func rootOf(address ssa.Value) ssa.Value {
	if gep := ssa.Match(address, ssa.OpGEP); gep != nil {
		return rootOf(gep.Arg(0))
	}
	if expr, ok := address.(*ssa.ConstExpr); ok && expr.Op == ssa.OpGEP {
		return rootOf(expr.Args[0])
	}
	return address
}
