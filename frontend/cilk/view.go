package cilk

// A reducer's address stays what it is wherever a reducer is expected. Any other use gets the current view, looked
// up right there: a view holds only until the next detach or sync.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// raise puts in the look-ups, and takes out all that was there for the sake of types. The locals are the
// calls that begin local reducers.
func (r *reducers) raise(locals []*ssa.Instr) error {
	r.declareAddresses(locals)
	t := r.findTypes()
	instrs := slices.Collect(r.m.Instrs())
	var views, maybeNull []ssa.Use
	for _, in := range instrs {
		if err := t.check(in); err != nil {
			return err
		}
		for i, arg := range in.Args() {
			switch use := (ssa.Use{User: in, Index: i}); {
			case !t.isReducer(arg):
			case t.wantsView(use, t.types[arg]):
				views = append(views, use)
			case t.isTakenForView(use):
				maybeNull = append(maybeNull, use)
			}
		}
	}
	t.findOwners(instrs)
	for _, use := range views {
		use.User.SetArg(use.Index, t.lookUp(ssa.Before(use.Point()), use.User.Arg(use.Index)))
	}
	for _, use := range maybeNull {
		reducer := use.User.Arg(use.Index)
		b, rest := code.CutBefore(use.User)
		b.Loc = use.User.Loc
		w := code.At(b)
		view := w.Choose(w.Compare(ssa.NE, reducer, ssa.Zero(ssa.Ptr)),
			func() []ssa.Value { return []ssa.Value{t.lookUp(w.Builder, reducer)} }, func() []ssa.Value { return []ssa.Value{reducer} })
		w.Br(rest)
		use.User.SetArg(use.Index, view[0])
	}
	t.eraseTypes(instrs)
	return nil
}

func (t *typing) isReducer(v ssa.Value) bool {
	h, ok := t.types[v]
	return ok && h.shape == ""
}

func (t *typing) lookUp(b *ssa.Builder, reducer ssa.Value) ssa.Value {
	h := t.types[reducer]
	view := code.CallRuntime(b, ssa.ReducerView, ssa.Ptr, reducer, h.size, h.identity, h.reduce)
	if inherit := inheritorOf(h.identity); inherit != nil {
		b.Call(inherit, view, reducer)
	}
	return view
}

// inheritorOf returns the function with which a view of an ostream_reducer takes its format from the reducer, which
// identity cannot see. It returns nil for any other identity.
func inheritorOf(identity ssa.Value) *ssa.Func {
	if f, ok := identity.(*ssa.Func); ok && strings.HasPrefix(f.Name, "_ZN4cilk12ostream_view") {
		for in := range f.Instrs() {
			if callee := in.CalledFunc(); callee != nil && strings.Contains(callee.Name, "__weft_inherit") {
				return callee
			}
		}
	}
	return nil
}

// isTakenForView reports whether a pointer to a reducer is converted to a plain one, through which one object is then
// read or written. OpenCilk wants &*p for that, but clang cannot be made to ask for it.
func (t *typing) isTakenForView(conversion ssa.Use) bool {
	if receiver(conversion) == nil || destroys(conversion.User) != nil || slices.Contains(awareArguments(conversion.User), conversion.Index) {
		return false
	}
	accessed, kept := false, false
	flood.From(func(variable *ssa.Instr) (copies []*ssa.Instr) {
		_, typed := t.types[variable]
		kept = kept || typed
		for _, load := range seq.Keep(variable.Users(), func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad }) {
			for _, use := range load.Uses() {
				_, isMember := fieldAt(use.User)
				switch in := use.User; {
				case identityOf(in) == typedMarker, in.Op == ssa.OpGEP && !isMember, libc.Declared(in.CalledFunc()).Does(libc.Frees):
					kept = true
				case isMember, in.Address() == ssa.Value(load), in.Calls("llvm.memcpy") && ssa.IsConst(in.Arg(2)):
					accessed = true
				case receiver(use) != nil:
					copies = append(copies, receiver(use))
				}
			}
		}
		return copies
	}, receiver(conversion))
	return accessed && !kept
}

const resultSlot = "retval"

// expected returns the type that a use declares for its operand, if that is known here.
func (t *typing) expected(use ssa.Use) (_ hyper, ok bool) {
	in := use.User
	switch {
	case use.Index != 0:
	case in.Op == ssa.OpRet, in.Op == ssa.OpStore && nameOf(in.Address()) == resultSlot:
		h, ok := t.results[in.Block().Func()]
		return h, ok
	case in.Op == ssa.OpStore && t.types[in.Address()].shape != "":
		return valueOf(t.types[in.Address()].monoid, t.types[in.Address()].shape), true
	case identityOf(in) == typedMarker:
		return t.types[in], true
	}
	return hyper{}, false
}

func (t *typing) wantsView(use ssa.Use, h hyper) bool {
	in := use.User
	if _, ok := t.expected(use); ok {
		return false
	}
	_, typed := t.types[in]
	switch {
	case in.Op == ssa.OpLoad:
		return true
	case in.Call != nil:
		return identityOf(in) == "" && t.passesView(in, use.Index, h)
	case typed:
		return false
	case in.Op == ssa.OpGEP: // what lies before an array from new is its length
		address, _ := t.m.Layout.AddressOf(in)
		return h.lvalue || address.Offset >= 0
	case in.Op == ssa.OpRet, in.Op == ssa.OpStore && use.Index == 0 && nameOf(in.Address()) == resultSlot:
		return h.lvalue || in.Block().Func().RetAttrs.Has("dereferenceable")
	case in.Op == ssa.OpStore:
		return h.lvalue || use.Index == 1
	case in.Op == ssa.OpAtomicRMW, in.Op == ssa.OpCmpXchg:
		return h.lvalue || use.Index == 0
	case in.Op == ssa.OpICmp, in.Op == ssa.OpPtrToInt:
		return !h.array
	}
	return h.lvalue
}

// structorName matches constructors and destructors, which destroy the members of their classes.
var structorName = lazy.Regexp(`^_Z.*[CD][012](B\d+\w+?)?[EI]`)

func (t *typing) passesView(call *ssa.Instr, i int, h hyper) bool {
	callee := call.CalledFunc()
	switch {
	case slices.Contains(awareArguments(call), i), call.LifetimeObject() != nil:
		return false
	case callee != nil && i < len(callee.Params) && t.types[variableOf(callee.Params[i])].shape != "":
		return false
	case destroys(call) != nil:
		return h.lvalue && !structorName().MatchString(call.Block().Func().Name)
	case call.Calls("llvm.memcpy"), call.Calls("llvm.memmove"), call.Calls("llvm.memset"):
		// clang copies neighbouring members, or all of an array, at once.
		if bytes, ok := call.Arg(2).(ssa.Int); ok {
			return bytes.Int64() <= h.bytes()
		}
		return !h.array
	}
	if attr, ok := call.ArgAttr(i, "dereferenceable"); ok {
		return ssa.Attrs{attr}.Int(attr.Name) <= h.bytes()
	}
	return h.lvalue || slices.ContainsFunc([]string{"byval", "sret", "dereferenceable_or_null"}, func(name string) bool {
		_, ok := call.ArgAttr(i, name)
		return ok
	})
}

// check refuses to bind a reference to a reducer to anything else, which might be a view.
func (t *typing) check(in *ssa.Instr) error {
	const message = "a reference to a reducer is bound to something that is not known to be one; " +
		"pass the reducer only through pointers and references that have its type"
	for _, i := range awareArguments(in) {
		_, isReference := in.ArgAttr(i, "dereferenceable")
		passedOn, _ := baseOf(in.Arg(i)).(*ssa.Param) // by a thunk, whose parameters have no annotations
		if _, typed := t.types[in.Arg(i)]; isReference && !typed && (passedOn == nil || !isAware(passedOn.Attrs)) {
			return misuse(in, message)
		}
	}
	if in.Op != ssa.OpStore || t.types[in.Address()].shape == "" {
		return nil
	}
	slot := t.types[in.Address()]
	value, typed := t.types[in.Arg(0)]
	_, isParam := in.Arg(0).(*ssa.Param)
	if at, _ := fieldAt(in.Address()); t.captures[at] && value.monoid != slot.monoid {
		return misuse(in, "this lambda captures a reducer in one use of its template, and something else in another; "+
			"give the parameter the reducer's type")
	}
	if strings.HasPrefix(slot.shape, "&") && !typed && !isParam {
		return misuse(in, message)
	}
	return nil
}

func (t *typing) eraseTypes(instrs []*ssa.Instr) {
	for _, in := range instrs {
		if _, declared := t.declared[in]; identityOf(in) != "" || declared && in.Op == ssa.OpGEP {
			in.ReplaceWith(in.Arg(0))
			continue
		}
		for _, i := range awareArguments(in) {
			in.Call.ArgAttrs = slices.Clone(in.Call.ArgAttrs)
			in.Call.ArgAttrs[i] = in.Call.ArgAttrs[i].Without("nocapture", "captures")
		}
	}
	t.m.RemoveFuncs(func(f *ssa.Func) bool { return identityNamed(f) != "" })
	for _, f := range t.m.Funcs() {
		for _, param := range f.Params {
			if !f.IsIntrinsic() {
				param.Attrs = param.Attrs.Without("nocapture", "captures")
			}
		}
	}
}
