package cilk

// This file finds who may get the address of a variable. The IR is unoptimised, so every pointer
// passes through variables; the search counts the loads that lead back from each. It follows the
// address into the callees that the module defines, and presumes that others keep it.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// A pointer leads to the variable after so many loads.
type lead struct {
	value ssa.Value
	loads int
}

// maxLoads ends the search in structures that point to themselves.
const maxLoads = 6

// A reach is what one function does with the address of its own variable, or with a parameter.
type reach struct {
	users      []*ssa.Instr
	publishers []*ssa.Instr // these may put the address where any code could find it

	// For a parameter, these say what the caller gets back.
	holders []lead // the parameters through which it may find the address afterwards
	results []int  // the loads that lead from the result to the variable

	origin  ssa.Value
	owns    bool // the variable has a destructor, so what it points to may die with it
	seen    map[lead]bool
	callees summaries
}

// summaries holds the reach of each parameter that was asked about, or nil while that is being found.
type summaries map[lead]*reach

func (s summaries) search(origin lead, owns bool) *reach {
	r := &reach{origin: origin.value, owns: owns, seen: map[lead]bool{}, callees: s}
	r.follow(origin)
	return r
}

// of returns nil for a parameter that a recursive call passes on.
func (s summaries) of(param lead) *reach {
	if _, asked := s[param]; !asked {
		s[param] = nil
		s[param] = s.search(param, false)
	}
	return s[param]
}

func (r *reach) follow(p lead) {
	if r.seen[p] {
		return
	}
	r.seen[p] = true
	for _, use := range ssa.UsesOf(p.value) {
		in := use.User
		r.users = append(r.users, in)
		switch {
		case in.Op == ssa.OpStore && use.Index == 0:
			r.storeIn(in, lead{in.Address(), p.loads + 1})
		case in.Op == ssa.OpAtomicRMW, in.Op == ssa.OpCmpXchg:
			if use.Index > 0 || p.loads > 0 {
				r.publish(in)
			}
		case in.Op == ssa.OpLoad && p.loads > 0 && mayLoadAddress(in):
			r.follow(lead{in, p.loads - 1})
		case in.Op == ssa.OpLoad:
			if r.owns && in.Type().IsPtr() && baseOf(in.Address()) == r.origin {
				r.follow(lead{in, 0})
			}
		case in.Call != nil:
			if use.Index >= 0 && use.Index < len(in.CallArgs()) {
				r.pass(in, use.Index, p.loads)
			}
		case in.Op == ssa.OpRet:
			r.results = append(r.results, p.loads)
		case in.Op.IsPure() && in.Type() != ssa.I1 && !isDistance(in), in.Op == ssa.OpPhi:
			r.follow(lead{in, p.loads})
		}
	}
}

func (r *reach) publish(by *ssa.Instr) { r.publishers = append(r.publishers, by) }

// storeIn notes that an instruction makes memory lead to the variable.
func (r *reach) storeIn(by *ssa.Instr, memory lead) {
	memory.value = baseOf(memory.value)
	_, isParam := memory.value.(*ssa.Param)
	_, inCallee := r.origin.(*ssa.Param)
	switch {
	case memory.loads > maxLoads:
		r.publish(by)
	case r.owns && memory.value == r.origin: // as a short string does; an owner's pointers are followed anyway
	case asAlloca(memory.value) != nil:
		r.follow(memory)
	case isParam && inCallee:
		r.holders = seq.Add(r.holders, memory)
		if memory.value != r.origin {
			r.follow(memory)
		}
	default:
		r.publish(by)
	}
}

// pass follows argument i of a call.
func (r *reach) pass(call *ssa.Instr, i, loads int) {
	f := call.CalledFunc()
	if r.owns && returnsPointer(call) {
		r.follow(lead{call, 0})
	}
	_, byValue := call.ArgAttr(i, "byval")
	switch row := libc.Declared(f); {
	case byValue && loads == 0, destroys(call) != nil, markerOf(call) != "":
	case f == nil:
		r.publish(call)
	case f.IsIntrinsic():
		r.passToIntrinsic(call, i, loads)
	case row.Name != "":
		r.passToLibc(call, row, i, loads)
	case f.IsDeclaration():
		r.passUnseen(call, i, loads)
	case i >= len(f.Params) || f.Module().Interposable(&f.Symbol):
		r.publish(call)
	default:
		r.apply(call, r.callees.of(lead{f.Params[i], loads}))
	}
}

// apply takes over what a callee does with a parameter.
func (r *reach) apply(call *ssa.Instr, callee *reach) {
	if callee == nil || len(callee.publishers) > 0 {
		r.publish(call)
	}
	if callee == nil {
		return
	}
	for _, holder := range callee.holders {
		r.storeIn(call, lead{call.Arg(holder.value.(*ssa.Param).Index()), holder.loads})
	}
	for _, loads := range callee.results {
		r.follow(lead{call, loads})
	}
}

func (r *reach) passToIntrinsic(call *ssa.Instr, i, loads int) {
	if (call.Calls("llvm.memcpy") || call.Calls("llvm.memmove")) && i == 1 && loads > 0 {
		r.storeIn(call, lead{call.Arg(0), loads})
	}
	if call.Type().HoldsPointer() {
		r.follow(lead{call, loads})
	}
}

func (r *reach) passToLibc(call *ssa.Instr, row libc.Func, i, loads int) {
	switch end := row.Param(libc.End); {
	case row.Has(libc.UserBuffer), row.Param(libc.Start) >= 0:
		r.publish(call)
	case i == row.Param(libc.Copied) && loads > 0:
		r.storeIn(call, lead{call.Arg(0), loads})
	case i == 0 && end >= 0 && !ssa.IsConst(call.Arg(end)):
		r.storeIn(call, lead{call.Arg(end), loads + 1})
	}
	if i == 0 && row.Result == libc.IntoFirst || i == 1 && row.Result == libc.IntoSecond {
		r.follow(lead{call, loads})
	}
}

// standardName matches the functions of namespace std.
var standardName = lazy.Regexp(`^_Z(NK?)?S[abdiost]`)

// passUnseen is for a function of another file. One in C has no way to name the place of its result.
// Those that C++'s library keeps out of line hold on to pointers in their object, and to no references.
func (r *reach) passUnseen(call *ssa.Instr, i, loads int) {
	name := call.CalledFunc().Name
	_, isResult := call.ArgAttr(i, "sret")
	_, isReference := call.ArgAttr(i, "dereferenceable")
	switch {
	case isResult && !strings.HasPrefix(name, "_Z"):
	case !standardName().MatchString(name):
		r.publish(call)
	case i > 0 && (!isReference || loads > 0):
		r.storeIn(call, lead{call.Arg(0), loads + 1})
	case returnsPointer(call):
		r.follow(lead{call, loads})
	}
}

// baseOf strips the offsets from an address, and sees through the variable that holds a parameter.
func baseOf(address ssa.Value) ssa.Value {
	in, ok := address.(*ssa.Instr)
	switch {
	case ok && in.Op == ssa.OpGEP:
		return baseOf(in.Arg(0))
	case ok && in.Op == ssa.OpLoad:
		if param := paramIn(asAlloca(in.Address())); param != nil {
			return param
		}
	}
	return address
}

// paramIn returns the parameter that a variable always holds, or nil. The variable may be nil.
func paramIn(variable *ssa.Instr) (param *ssa.Param) {
	if variable == nil {
		return nil
	}
	for _, use := range variable.Uses() {
		if use.User.Op == ssa.OpLoad {
			continue
		}
		stored, ok := use.User.Arg(0).(*ssa.Param)
		if use.User.Op != ssa.OpStore || !ok || param != nil {
			return nil
		}
		param = stored
	}
	return param
}

// mayLoadAddress also counts an integer that is a whole variable, such as a uintptr_t.
func mayLoadAddress(load *ssa.Instr) bool {
	variable := asAlloca(load.Address())
	return load.Type().IsPtr() || load.Type().IsAggregate() ||
		variable != nil && (variable.ElemType.HoldsPointer() || variable.ElemType.IsInt())
}

// isDistance reports whether in subtracts one pointer from another.
func isDistance(in *ssa.Instr) bool {
	return in.Op == ssa.OpSub && ssa.Match(in.Arg(0), ssa.OpPtrToInt) != nil && ssa.Match(in.Arg(1), ssa.OpPtrToInt) != nil
}

// returnsPointer also counts a small struct that comes back in registers, such as a slice of an array.
// Some ABIs, AArch64's among them, spell it as integers, and then only where it goes tells.
func returnsPointer(call *ssa.Instr) bool {
	words := call.Type().Kind == ssa.ArrayKind && call.Type().Elem.IsInt()
	return call.Type().HoldsPointer() || slices.ContainsFunc(call.Uses(), func(u ssa.Use) bool {
		return u.User.Op == ssa.OpIntToPtr || u.User.Op == ssa.OpStore && (words || isRecord(u.User.Address()))
	})
}

// isRecord reports whether an address is that of a whole local struct or union with a pointer in it.
func isRecord(address ssa.Value) bool {
	variable := asAlloca(address)
	return variable != nil && variable.ElemType.IsAggregate() && variable.ElemType.HoldsPointer()
}

func asAlloca(v ssa.Value) *ssa.Instr { return ssa.Match(v, ssa.OpAlloca) }
