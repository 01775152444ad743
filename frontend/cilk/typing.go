package cilk

// This file gives the addresses of reducers the types that they would have if clang knew of reducers. The IR is
// unoptimised, so a type flows only through loads, offsets and conditionals, and into what is deduced: a variable
// declared auto, the capture of a lambda, or the parameter of a template. The last gets a copy of its function, as
// it would get another instantiation.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// The markers that return their first operands. In C++ they are templates.
const (
	typedMarker    = "typed"    // a cast to a pointer to a reducer, or a new-expression
	leftmostMarker = "leftmost" // __builtin_addressof
	pointeeMarker  = "pointee"  // the operand of a *
)

var identityName = lazy.Regexp(`^(?:__weft_|_ZN6__weft\d)(typed|leftmost|pointee)(?:$|I)`)

func identityNamed(f *ssa.Func) string {
	if f != nil && strings.Contains(f.Name, "__weft") {
		if match := identityName().FindStringSubmatch(f.Name); match != nil {
			return match[1]
		}
	}
	return ""
}

func identityOf(in *ssa.Instr) string { return identityNamed(in.CalledFunc()) }

// A typing holds the types of a module's addresses.
type typing struct {
	*reducers
	types     map[ssa.Value]hyper
	captures  map[field]bool // the fields of closures that have deduced their types
	instances map[instance]*ssa.Func
	aware     map[*ssa.Func]bool // the functions for which a view will not do in place of its reducer
	changed   bool
}

// An instance is a function with a type for one of its deduced parameters.
type instance struct {
	of    *ssa.Func
	param int
	hyper
}

func (r *reducers) findTypes() *typing {
	t := &typing{reducers: r, types: map[ssa.Value]hyper{}, captures: map[field]bool{}, instances: map[instance]*ssa.Func{}}
	t.aware = pointer.LeadingTo(r.m, seq.Keep(r.m.Funcs(), func(f *ssa.Func) bool {
		return seq.Any(f.Instrs(), func(in *ssa.Instr) bool {
			_, typed := r.declared[in]
			return in.Op == ssa.OpDetach || typed && in.Op == ssa.OpAlloca || len(awareArguments(in)) > 0 ||
				in.Op == ssa.OpAlloca && isClosure(in.ElemType) && !standardName().MatchString(f.Name)
		})
	}))
	for t.changed = true; t.changed; {
		t.changed = false
		for _, in := range slices.Collect(r.m.Instrs()) {
			t.visit(in)
		}
	}
	t.dropUnusedInstances()
	return t
}

func isClosure(t *ssa.Type) bool { return t.Named && strings.HasPrefix(t.String(), "%class.anon") }

// isAware recognises what clang makes of noescape, with which the rewrite marks a parameter.
func isAware(attrs ssa.Attrs) bool {
	return attrs.Has("nocapture") || attrs.Has("captures") && !attrs.Has("sret")
}

// awareArguments lists the arguments of a call whose parameters have reducers in their types.
func awareArguments(call *ssa.Instr) (list []int) {
	if call.Call == nil || call.CalledFunc() != nil && call.CalledFunc().IsIntrinsic() {
		return nil
	}
	for i, attrs := range call.Call.ArgAttrs {
		if isAware(attrs) {
			list = append(list, i)
		}
	}
	return list
}

func (t *typing) set(in *ssa.Instr, h hyper) { t.types[in], t.changed = h, true }

func (t *typing) visit(in *ssa.Instr) {
	if _, known := t.types[in]; !known && in.Type().IsPtr() {
		if h, ok := t.derive(in); ok {
			t.set(in, h)
		}
	}
	if in.Op == ssa.OpStore {
		t.deduce(in)
	}
	if callee := in.CalledFunc(); t.aware[callee] {
		for i, arg := range in.CallArgs() {
			if h, ok := t.types[arg]; ok && i < len(callee.Params) {
				t.instantiate(in, i, h)
			}
		}
	}
}

// derive returns the type of an instruction, as far as those of its operands are known.
func (t *typing) derive(in *ssa.Instr) (hyper, bool) {
	if h, ok := t.declared[in]; ok {
		return h, true
	}
	if h, ok := t.results[in.CalledFunc()]; ok {
		return h, true
	}
	if at, ok := fieldAt(in); ok && t.fields[at].shape != "" && !isCoercion(in) {
		return t.fields[at], true
	}
	if in.Op == ssa.OpPhi {
		return t.merge(in.Args())
	}
	if in.Op == ssa.OpSelect {
		return t.merge(in.Args()[1:])
	}
	if len(in.Args()) == 0 {
		return hyper{}, false
	}
	h, ok := t.types[in.Arg(0)]
	switch marker := identityOf(in); {
	case !ok:
	case in.Op == ssa.OpLoad && h.shape != "":
		h = valueOf(h.monoid, h.shape)
		// A range-based for only ever dereferences its iterator.
		h.lvalue = h.lvalue || iteratorName().MatchString(nameOf(in.Address()))
		return h, true
	case in.CalledFunc() != nil && beginOfArray().MatchString(in.CalledFunc().Name):
		h.lvalue = false
		return h, h.array || h.shape != ""
	case in.Op == ssa.OpGEP && h.shape == "":
		return t.step(in, h)
	case marker == leftmostMarker, marker == pointeeMarker:
		h.lvalue = marker == pointeeMarker
		h.array = h.array || !h.lvalue
		return h, true
	case in.Op == ssa.OpGEP:
		return h, true
	}
	return hyper{}, false
}

// These are how a range-based for or cilk_for holds its place, and how the latter finds the start of an array.
var (
	iteratorName = lazy.Regexp(`^(__begin|__weft_element)`)
	beginOfArray = lazy.Regexp(`^_ZN6__weft5beginI.*RAT0_`)
)

// isCoercion recognises the address through which clang moves a whole struct of one member to or from a register.
func isCoercion(address ssa.Value) bool { return strings.HasPrefix(nameOf(address), "coerce.dive") }

func nameOf(v ssa.Value) string {
	if in, ok := v.(*ssa.Instr); ok {
		return in.Name
	}
	return ""
}

// merge is for a conditional. A pointer may be null on one side, but a reducer may be a plain variable there.
func (t *typing) merge(arms []ssa.Value) (hyper, bool) {
	for _, arm := range arms {
		h, ok := t.types[arm]
		if ok && h.array && !h.lvalue || ok && !slices.ContainsFunc(arms, func(other ssa.Value) bool { return t.types[other] != h }) {
			return h, true
		}
	}
	return hyper{}, false
}

// step is for a getelementptr, which leads either to another reducer of an array or into a view.
func (t *typing) step(gep *ssa.Instr, h hyper) (hyper, bool) {
	reached := gep.ElemType
	for range gep.Args()[min(2, len(gep.Args())):] {
		if reached.Kind != ssa.ArrayKind {
			return h, false
		}
		reached = reached.Elem
	}
	size := t.m.Layout.Size(reached)
	if !h.array || size == 0 || size%max(h.bytes(), 1) != 0 {
		return h, false
	}
	h.lvalue = strings.HasPrefix(gep.Name, "arrayidx") && size == h.bytes()
	h.array = !h.lvalue
	return h, true
}

// holding returns the type of the address of a deduced variable that gets a value. A pointer does not deduce
// &reducer, which is the address of a view.
func holding(h hyper, shape string) (_ hyper, ok bool) {
	switch {
	case shape == "*" && !h.array && h.shape == "":
		return h, false
	case h.array && shape != "&":
		shape = "*"
	case h.array:
		shape = "&["
	default:
		shape = "&"
	}
	return hyper{monoid: h.monoid, shape: shape + h.shape, lvalue: true}, true
}

// deducedShape says how a variable deduces its type, if it does. Those that clang and the rewrite add take any.
func (t *typing) deducedShape(variable *ssa.Instr) (shape string, ok bool) {
	if variable == nil {
		return "", false
	}
	if shape, ok := t.deduced[variable]; ok {
		return shape, true
	}
	return "", slices.ContainsFunc([]string{"__weft_", "__range", "__begin", "__end"}, func(prefix string) bool {
		return strings.HasPrefix(variable.Name, prefix)
	})
}

func (t *typing) deduce(store *ssa.Instr) {
	value, ok := t.types[store.Arg(0)]
	if _, known := t.types[store.Address()]; !ok || known {
		return
	}
	if at, ok := fieldAt(store.Address()); ok && isClosure(at.of) {
		t.fields[at], _ = holding(value, "")
		t.captures[at], t.changed = true, true
	} else if shape, ok := t.deducedShape(asAlloca(store.Address())); ok {
		if h, ok := holding(value, shape); ok {
			t.set(asAlloca(store.Address()), h)
		}
	}
}

// variableOf returns the variable in which a function keeps a parameter, or nil.
func variableOf(param *ssa.Param) *ssa.Instr {
	for _, use := range param.Uses() {
		if use.User.Op == ssa.OpStore && use.Index == 0 {
			return asAlloca(use.User.Address())
		}
	}
	return nil
}

// receiver returns the variable that a use copies a value to, in its own function or in a callee, or nil.
func receiver(use ssa.Use) *ssa.Instr {
	if use.User.Op == ssa.OpStore && use.Index == 0 {
		return asAlloca(use.User.Address())
	}
	if callee := use.User.CalledFunc(); callee != nil && use.Index >= 0 && use.Index < len(callee.Params) {
		return variableOf(callee.Params[use.Index])
	}
	return nil
}

// instantiate redirects a call whose argument i has a type, if the callee deduces that.
func (t *typing) instantiate(call *ssa.Instr, i int, argument hyper) {
	callee := call.CalledFunc()
	variable := variableOf(callee.Params[i])
	shape, deduced := t.deduced[variable]
	h, ok := holding(argument, shape)
	if _, known := t.declared[variable]; !deduced || !ok || known {
		return
	}
	call.SetArg(len(call.Args())-1, seq.Memo(t.instances, instance{callee, i, h}, func() *ssa.Func {
		copied, cloner := t.copyOf(callee)
		t.declared[cloner.Value(variable).(*ssa.Instr)] = h
		return copied
	}))
	t.changed = true
}

func (t *typing) copyOf(f *ssa.Func) (*ssa.Func, *ssa.Cloner) {
	copied := t.m.NewFunc(fmt.Sprintf("%s.reducer.%d", f.Name, len(t.instances)), f.Sig)
	copied.Linkage, copied.Attrs, copied.RetAttrs, copied.Conv, copied.Personality = "internal", f.Attrs, f.RetAttrs, f.Conv, f.Personality
	t.m.AddFunc(copied)
	cloner := ssa.NewCloner()
	cloner.Node = code.Remapper(func(n *ssa.Node, mapped func(*ssa.Node) *ssa.Node) *ssa.Node {
		if n == f.Subprogram() {
			return n.With("retainedNodes", nil)
		}
		if scope := n.Node("scope"); n.Kind != "DISubprogram" && mapped(scope) != scope {
			return n.With("scope", mapped(scope))
		}
		return n
	})
	if f.Subprogram() != nil {
		copied.Meta = copied.Meta.With("dbg", cloner.Node(f.Subprogram()))
	}
	cloner.CloneBody(f, copied)
	for in := range f.Instrs() {
		twin := cloner.Value(in).(*ssa.Instr)
		if h, ok := t.declared[in]; ok {
			t.declared[twin] = h
		}
		if shape, ok := t.deduced[in]; ok {
			t.deduced[twin] = shape
		}
	}
	if h, ok := t.results[f]; ok {
		t.results[copied] = h
	}
	t.aware[copied] = true
	return copied, cloner
}

// dropUnusedInstances removes the templates that only reducers were passed to. Their bodies would be misuses.
func (t *typing) dropUnusedInstances() {
	doubtful := map[*ssa.Func]bool{}
	for of, copied := range maps.All(t.instances) {
		doubtful[of.of], doubtful[copied] = of.of.IsLocal() || strings.HasPrefix(of.of.Linkage, "linkonce"), true
	}
	if len(doubtful) == 0 {
		return
	}
	var found []*ssa.Func
	note := func(symbol ssa.Value) {
		if f, ok := symbol.(*ssa.Func); ok && doubtful[f] {
			found = append(found, f)
		}
	}
	for _, g := range t.m.Globals() {
		ssa.VisitSymbols(g.Init, note)
	}
	roots := slices.Concat(found, seq.Keep(t.m.Funcs(), func(f *ssa.Func) bool { return !doubtful[f] }))
	used := seq.Set(flood.From(func(f *ssa.Func) []*ssa.Func {
		found = nil
		for in := range f.Instrs() {
			in.VisitSymbols(note)
		}
		return found
	}, roots...))
	t.m.RemoveFuncs(func(f *ssa.Func) bool { return !used[f] })
}
