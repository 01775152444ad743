package heapsra

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A family is closed in both directions: each member comes only from members, allocations and null,
// and goes only to members and to the uses that are listed here. So its allocations are reached
// through its members alone, and can all change their layout at once.
type family struct {
	*program
	members  []*member
	obstacle *obstacle // the first; the walk goes on, so that no family is walked twice

	sites       []*ssa.Instr // the allocations
	releases    []*ssa.Instr // free, realloc, delete
	assumptions []*ssa.Instr // about the alignment or the extent of a member
	accesses    []*access
	comparisons []*ssa.Instr
	differences []*ssa.Instr // subtractions of two ptrtoints
	functions   []*ssa.Func  // that take or return a member

	values    map[ssa.Value]*member
	variables map[pointer.Field]*member
	results   map[*ssa.Func]*member
	noted     map[*ssa.Func]bool // those in functions
	visited   int
}

// A member holds pointers of a family. It is one of a value, a variable and a function's result.
type member struct {
	value    ssa.Value
	variable pointer.Field
	function *ssa.Func

	at      *ssa.Instr   // where the walk came upon it
	writers []*ssa.Instr // the stores of a variable, the returns of a result, the calls of a parameter
	heirs   []*member    // the members that it flows into
	step    *step        // of a getelementptr
	place   place
}

func newFamily(p *program, site *ssa.Instr) *family {
	f := &family{
		program: p, values: map[ssa.Value]*member{}, variables: map[pointer.Field]*member{},
		results: map[*ssa.Func]*member{}, noted: map[*ssa.Func]bool{},
	}
	f.join(site, site)
	f.close()
	return f
}

func (f *family) refuse(why *obstacle) {
	if f.obstacle == nil {
		f.obstacle = why
	}
}

func admit[K comparable](f *family, table map[K]*member, key K, m member) *member {
	if table[key] == nil {
		table[key] = &m
		f.members = append(f.members, &m)
	}
	return table[key]
}

// join makes v a member. For a constant it returns nil.
func (f *family) join(v ssa.Value, at *ssa.Instr) *member {
	if !ssa.IsConst(v) {
		return admit(f, f.values, v, member{value: v, at: at})
	}
	if !pointer.IsNothing(v) {
		f.refuseMixing(at)
	}
	return nil
}

func (f *family) refuseMixing(at *ssa.Instr) {
	f.refuse(because(at, "it is mixed with a pointer to other memory"))
}

// joinVariable makes a member of what a load or store accesses. It returns nil if that is no variable.
func (f *family) joinVariable(in *ssa.Instr) *member {
	v, ok := pointer.FieldOf(in)
	if !ok {
		return nil
	}
	return admit(f, f.variables, v, member{variable: v, at: in})
}

func (f *family) joinResult(fn *ssa.Func, at *ssa.Instr) *member {
	return admit(f, f.results, fn, member{function: fn, at: at})
}

func flows(from, to *member) {
	if from != nil {
		from.heirs = append(from.heirs, to)
	}
}

// close visits each member that is new.
func (f *family) close() {
	for ; f.visited < len(f.members); f.visited++ {
		switch m := f.members[f.visited]; {
		case m.function != nil:
			f.visitResult(m)
		case m.value == nil:
			f.visitVariable(m)
		default:
			f.visitOrigin(m)
			for _, u := range ssa.UsesOf(m.value) {
				f.visitUse(m, u)
			}
		}
	}
}

func (f *family) visitVariable(m *member) {
	accesses, why := f.accessesOf(m.variable, m.at)
	f.refuse(why)
	for _, in := range accesses {
		if in.Op == ssa.OpLoad {
			f.join(in, in)
			continue
		}
		f.mayChange(in.Block().Func(), in)
		m.writers = append(m.writers, in)
		flows(f.join(in.Arg(0), in), m)
	}
}

func (f *family) visitResult(m *member) {
	f.redeclares(m.function, m.at)
	for b := range m.function.Blocks() {
		if ret := b.Terminator(); ret.Op == ssa.OpRet {
			m.writers = append(m.writers, ret)
			flows(f.join(ret.Arg(0), ret), m)
		}
	}
	for _, call := range f.callers(m.function) {
		f.join(call, call)
	}
}

func (f *family) mayChange(fn *ssa.Func, at *ssa.Instr) {
	if why := f.whyUntouchable(fn); why != "" {
		f.refuse(because(at, "%s, and uses it", strings.Replace(why, "its function", "a function", 1)))
	}
}

// redeclares notes that a definition may have to be given more parameters or results.
func (f *family) redeclares(fn *ssa.Func, at *ssa.Instr) {
	if f.noted[fn] {
		return
	}
	f.noted[fn], f.functions = true, append(f.functions, fn)
	name := cmp.Or(fn.Subprogram().Text("name"), fn.Name)
	switch {
	case !fn.IsLocal() && fn.IsInline():
		f.refuse(because(at, "'%s', which other files share and which is not inlined, takes or returns it", name))
	case !fn.IsLocal():
		f.refuse(because(at, "other files can call '%s', which takes or returns it", name).advise(wholeProgramAdvice))
	case f.hasFixedSignature(fn):
		f.refuse(because(at, "'%s', whose signature cannot change, takes or returns it", name))
	}
	f.mayChange(fn, at)
}

// visitOrigin joins what a value comes from.
func (f *family) visitOrigin(m *member) {
	in, ok := m.value.(*ssa.Instr)
	if !ok {
		f.visitParam(m, m.value.(*ssa.Param))
		return
	}
	f.mayChange(in.Block().Func(), in)
	switch callee := in.CalledFunc(); {
	case in.Type() != ssa.Ptr:
		f.refuseMixing(m.at)
	case in.Op == ssa.OpPhi, in.Op == ssa.OpSelect, in.Op == ssa.OpFreeze, in.Op == ssa.OpGEP:
		f.visitOperands(m, in)
	case in.Op == ssa.OpLoad:
		v := f.joinVariable(in)
		if v == nil {
			f.refuseMixing(m.at)
		}
		flows(v, m)
	case Allocates(in):
		f.sites = append(f.sites, in)
		if heapCallOf(in) == realloc {
			f.join(in.Arg(0), in)
		}
	case callee != nil && !callee.IsDeclaration():
		flows(f.joinResult(callee, in), m)
	default:
		f.refuseMixing(m.at)
	}
}

func (f *family) visitOperands(m *member, in *ssa.Instr) {
	if in.Op != ssa.OpPhi && !dom.Of(in.Block().Func()).Reachable(in.Block()) {
		f.refuse(because(in, "it is used in unreachable code")) // where a value may be its own operand
	}
	if in.Op == ssa.OpGEP {
		if m.step = newStep(f.Layout, in); m.step == nil || pointer.IsNothing(in.Arg(0)) {
			f.refuse(because(in, "its address is computed in an unusual way"))
		}
	}
	for _, arg := range in.Args() {
		if arg.Type().IsPtr() {
			flows(f.join(arg, in), m)
		}
	}
}

func (f *family) visitParam(m *member, p *ssa.Param) {
	if slices.ContainsFunc([]string{"byval", "byref", "inalloca", "preallocated", "nest", "swifterror"}, p.Attrs.Has) {
		f.refuseMixing(m.at)
		return
	}
	f.redeclares(p.Func(), m.at)
	m.writers = f.callers(p.Func())
	for _, call := range m.writers {
		flows(f.join(call.Arg(p.Index()), call), m)
	}
}

// visitUse joins what a value goes to.
func (f *family) visitUse(m *member, u ssa.Use) {
	switch in := u.User; in.Op {
	case ssa.OpPhi, ssa.OpSelect, ssa.OpFreeze, ssa.OpGEP:
		f.join(in, in)
	case ssa.OpLoad, ssa.OpStore:
		f.visitAccess(m, u)
	case ssa.OpAtomicRMW, ssa.OpCmpXchg:
		f.refuse(because(in, "it has a volatile or atomic access"))
	case ssa.OpICmp:
		if other := f.join(in.Arg(1-u.Index), in); other == nil || u.Index == 0 {
			f.comparisons = append(f.comparisons, in)
		}
	case ssa.OpPtrToInt, ssa.OpPtrToAddr:
		f.visitInteger(in)
	case ssa.OpRet:
		f.joinResult(in.Block().Func(), in)
	case ssa.OpCall, ssa.OpInvoke:
		f.visitArgument(m, u)
	default:
		f.refuse(because(in, "its address escapes"))
	}
}

func (f *family) visitAccess(m *member, u ssa.Use) {
	switch in := u.User; {
	case in.Op == ssa.OpStore && u.Index == 0:
		if f.joinVariable(in) == nil {
			f.refuse(because(in, "its address escapes to memory").advise("keep it in a local or static variable, " +
				"and store indices in place of pointers"))
		}
	case !in.IsPlainAccess():
		f.refuse(because(in, "it has a volatile or atomic access"))
	case !f.Layout.Sized(in.AccessType()):
		f.refuse(because(in, "it has an access of unknown size"))
	default:
		f.accesses = append(f.accesses, &access{Use: u, pointer: m, size: f.Layout.StoreSize(in.AccessType()), reads: in.Op == ssa.OpLoad})
	}
}

// visitInteger allows an address to be a number only in order to subtract another.
func (f *family) visitInteger(cast *ssa.Instr) {
	for _, u := range cast.Uses() {
		var other *ssa.Instr
		if u.User.Op == ssa.OpSub && cast.Type() == ssa.I64 {
			other = ssa.Match(u.User.Arg(1-u.Index), cast.Op)
		}
		if other == nil || f.join(other.Arg(0), u.User) == nil {
			f.refuse(because(cast, "its address is used as a number"))
		} else if u.Index == 0 {
			f.differences = append(f.differences, u.User)
		}
	}
}

func (f *family) visitArgument(m *member, u ssa.Use) {
	call, callee := u.User, u.User.CalledFunc()
	byval, isByval := call.ArgAttr(u.Index, "byval")
	switch {
	case call.Calls("llvm.assume"):
		f.assumptions = seq.Add(f.assumptions, call)
	case u.Index >= len(call.CallArgs()):
		f.refuse(because(call, "its address escapes"))
	case isByval && byval.Type != nil && !call.IsMustTail():
		f.accesses = append(f.accesses, &access{Use: u, pointer: m, size: f.Layout.Size(byval.Type), reads: true})
	case heapCallOf(call) != "":
		f.releases = append(f.releases, call)
		if heapCallOf(call) == realloc {
			f.join(call, call)
		}
	case isCopy(call), isFill(call):
		size, known := constant(call.Arg(2))
		if !known || size < 0 || size > maxOffset {
			size = unknownSize
		}
		if call.Arg(3) != ssa.Value(ssa.False) {
			f.refuse(because(call, "it has a volatile or atomic access"))
		}
		f.accesses = append(f.accesses, &access{Use: u, pointer: m, size: size, reads: u.Index == 1})
	case callee != nil && !callee.IsDeclaration() && u.Index < len(callee.Params):
		f.join(callee.Params[u.Index], call)
	default:
		f.refuse(because(call, "it is passed to %s", srcname.Callee(call)).advise("pass a copy, or show weft the function with -fweft-whole-program"))
	}
}

// siteOf returns the first allocation of that kind, or nil.
func (f *family) siteOf(kind heapCall) *ssa.Instr {
	return seq.Find(slices.Values(f.sites), func(site *ssa.Instr) bool { return heapCallOf(site) == kind })
}

// findMoveTest finds a comparison of the same spot in two blocks, if there is a realloc. A program that
// asks whether its block has moved may go on using its old pointers, but the columns move regardless.
func (f *family) findMoveTest() *obstacle {
	if f.siteOf(realloc) == nil {
		return nil
	}
	offsets, gaps := constantOffsets(f)
	moving := slices.DeleteFunc(slices.Clone(f.members), func(m *member) bool {
		return gaps[m] == nil && (m.step == nil || len(m.step.terms) == 0)
	})
	roams := seq.Set(flood.From(func(m *member) []*member { return m.heirs }, moving...))
	for _, in := range slices.Concat(f.comparisons, f.differences) {
		p, q := pointersOf(in)
		if x, y := f.values[p], f.values[q]; x != nil && y != nil && !roams[x] && !roams[y] && offsets[x] == offsets[y] {
			return because(in, "it may be tested for having been moved by 'realloc'")
		}
	}
	return nil
}

// pointersOf returns the two sides of a comparison or a difference.
func pointersOf(in *ssa.Instr) (x, y ssa.Value) {
	if in.Op == ssa.OpICmp {
		return in.Arg(0), in.Arg(1)
	}
	return in.Arg(0).(*ssa.Instr).Arg(0), in.Arg(1).(*ssa.Instr).Arg(0)
}

// structs returns the struct types that the family's arithmetic steps over, and all that it names.
func (f *family) structs() (indexed, named map[*ssa.Type]bool) {
	indexed, named = map[*ssa.Type]bool{}, map[*ssa.Type]bool{}
	for _, m := range f.members {
		if m.step == nil {
			continue
		}
		gep := m.value.(*ssa.Instr)
		t := gep.ElemType
		for t.Kind == ssa.ArrayKind {
			t = t.Elem
		}
		if t.Kind != ssa.StructKind {
			continue
		}
		if named[t] = true; len(gep.Args()) > 1 && gep.Arg(1) != ssa.Zero(gep.Arg(1).Type()) {
			indexed[t] = true
		}
	}
	return indexed, named
}
