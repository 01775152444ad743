package rounding

// A run goes through a function once, in program order, and into each call that LLVM might inline or
// specialise. It takes both arms of every branch.

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
)

// A frame is a function as one chain of calls reaches it. It is kept from one run to the next.
type frame struct {
	fn      *ssa.Func
	machine machine.Machine
	caller  *frame
	call    *ssa.Instr
	depth   int
	inlined bool // it may be, and not just specialised

	certain *certainty
	callees map[callSite]*frame
	objects map[ssa.Value]*object
	loops   map[*loops.Loop]*loopRun

	values map[ssa.Value]value
	result value
	start  int // the time of the first write that it may see

	equalAtEntry *equality
	equal        map[*ssa.Block]*equality // at the end of each
}

type callSite struct {
	call   *ssa.Instr
	callee *ssa.Func
}

func (p *program) newFrame(fn *ssa.Func, caller *frame, call *ssa.Instr) *frame {
	f := &frame{
		fn: fn, machine: machine.Of(fn), caller: caller, call: call,
		callees: map[callSite]*frame{}, objects: map[ssa.Value]*object{}, loops: map[*loops.Loop]*loopRun{},
	}
	if caller != nil {
		f.depth = caller.depth + 1
	}
	direct := caller != nil && call.CalledFunc() == fn && !call.HasCallAttr("noinline") && inOneUnit(caller.user(), &fn.Symbol)
	if f.certain = p.certain; direct && p.mustInline(fn) && f.machine == caller.machine {
		f.certain = newCertainty(func(param *ssa.Param) ssa.Value { return caller.certain.of(call.Arg(param.Index())) })
	}
	return f
}

func commonCaller(x, y *frame) *frame {
	for x != y {
		if x.depth < y.depth {
			x, y = y, x
		}
		x = x.caller
	}
	return x
}

// firstWithFMA returns the nearest frame with that instruction into which f may be inlined, or nil.
func (f *frame) firstWithFMA() *frame {
	for ; !f.machine.FMA; f = f.caller {
		if !f.inlined {
			return nil
		}
	}
	return f
}

func (f *frame) runs(fn *ssa.Func) bool { return f != nil && (f.fn == fn || f.caller.runs(fn)) }

// step joins origins. It gives nil for none, so literals cost nothing.
func (f *frame) step(in *ssa.Instr, from []*origin) *origin {
	switch {
	case in == nil && len(from) == 0:
		return nil
	case in == nil && len(from) == 1:
		return from[0]
	}
	return &origin{frame: f, instr: in, from: from}
}

// own returns the place of a pointer that LLVM cannot see through.
func (f *frame) own(v ssa.Value) place {
	if f.objects[v] == nil {
		f.objects[v] = &object{}
		if in, ok := v.(*ssa.Instr); ssa.IsConst(v) || ok && in.Op == ssa.OpAlloca {
			f.objects[v].value = v
		}
	}
	return place{f.objects[v], 0}
}

// A runner makes one run.
type runner struct {
	*program
	root    *frame
	hazards []*hazard
	writes  map[*object][]*write
	time    int
	copies  int        // that the current load has been followed through
	loop    *loopRun   // the innermost that is running
	equal   *equality  // those that hold where it is
	loops   []*loopRun // all that have been entered
}

func (p *program) run(root *frame) *runner {
	r := &runner{program: p, root: root, writes: map[*object][]*write{}}
	args := make([]value, len(root.fn.Params))
	for i, param := range root.fn.Params {
		args[i].many = p.isOpen(root.fn) && param.Type().IsFloat() || p.unfollowed[param]
	}
	p.steps = max(p.steps, stepsPerInstr*p.sizes[root.fn])
	r.enter(root, args)
	r.addUsers()
	return r
}

func (r *runner) enter(f *frame, args []value) {
	r.entered[f.fn], f.values, f.result = true, map[ssa.Value]value{}, value{}
	f.equalAtEntry, f.equal = r.equal, map[*ssa.Block]*equality{}
	for i, param := range f.fn.Params {
		v := args[i]
		if param.Type().IsPtr() && len(v.places) == 0 {
			v.addPlace(f.own(param))
		}
		f.values[param] = v
	}
	r.blocks(f, f.fn.ReversePostorder(), nil)
	r.equal = f.equalAtEntry
}

// blocks runs those that lie directly in a loop, which is nil for none, and the loops inside.
func (r *runner) blocks(f *frame, blocks []*ssa.Block, within *loops.Loop) {
	forest := loops.Of(f.fn)
	for _, b := range blocks {
		switch l := forest.Innermost(b); {
		case l == within:
			r.assumeIn(f, b)
			for in := range b.Instrs() {
				if in.Op != ssa.OpPhi || l == nil || b != l.Header {
					r.steps--
					f.values[in] = r.instr(f, in)
				}
			}
			f.equal[b] = r.equal
		case l.Header == b && l.Parent == within:
			r.runLoop(f, l)
		}
	}
}

func (r *runner) valueOf(f *frame, v ssa.Value) value {
	switch v.(type) {
	case *ssa.Instr, *ssa.Param:
		known := f.values[v]
		if t := v.Type(); t.IsInt() && t.Bits >= 32 && len(known.sums) == 0 {
			known.sums = []place{f.own(v)}
		}
		return known
	case *ssa.Global, *ssa.Func:
		return value{places: []place{r.root.own(v)}}
	}
	if address, ok := r.layout.AddressOf(v); ok {
		return r.address(f, address)
	}
	if isNumber(v) {
		return value{numbers: []ssa.Value{v}}
	}
	opaque := value{many: !v.Type().IsPtr() && !ssa.IsUndef(v)}
	if v.Type().IsPtr() { // such as the address point of a vtable
		ssa.VisitSymbols(v, func(symbol ssa.Value) { opaque.addPlace(place{r.root.own(symbol).object, anyOffset}) })
	}
	return opaque
}

func (r *runner) valuesOf(f *frame, list []ssa.Value) []value {
	return seq.Map(list, func(v ssa.Value) value { return r.operand(f, v) })
}

func (r *runner) instr(f *frame, in *ssa.Instr) (v value) {
	if address, ok := r.layout.AddressOf(in); ok {
		return r.address(f, address)
	}
	switch operands := r.valuesOf(f, in.Operands()); {
	case in.Op == ssa.OpLoad:
		r.copies = 0
		v = r.load(f, in)
	case in.Op == ssa.OpStore && r.layout.Sized(in.AccessType()):
		r.store(f, in, operands[1], write{size: r.layout.StoreSize(in.AccessType()), typ: in.AccessType(), value: operands[0]})
	case in.Op == ssa.OpRet && len(operands) > 0:
		f.result = f.either(f.result, operands[0])
	case in.Op == ssa.OpPhi, in.Op == ssa.OpPtrToInt:
		v = f.either(operands...)
	case in.Op == ssa.OpSelect:
		v = f.either(operands[1:]...)
	case in.Op == ssa.OpInsertValue, in.Op == ssa.OpInsertElement, in.Op == ssa.OpShuffleVector:
		v = f.either(operands[:2]...)
		if v.constant() {
			v.add(nil)
		}
	case in.Op == ssa.OpSub && len(operands[0].places) > 0:
		v = f.distance(in.Type(), operands[1], operands[0])
	case in.Calls("llvm.assume"):
		r.assume(f, in.Arg(0), true)
	case in.Call != nil:
		v = r.call(f, in, operands)
	case in.Op.Form() == ssa.FormCast && in.Arg(0).Type() == ssa.I1 && !operands[0].constant():
		v = f.compute(in, []value{{numbers: []ssa.Value{ssa.False, ssa.True}}}) // LLVM makes a select of it
	case in.Op.IsPure():
		v = f.compute(in, operands)
		f.computeSums(in, operands, &v)
	}
	if in.Type().IsPtr() && (len(v.places) == 0 || in.Op == ssa.OpPhi) {
		v.addPlace(f.own(in))
	}
	return v
}

func (f *frame) either(values ...value) (v value) {
	for _, other := range values {
		v.include(other)
	}
	v.origin = f.step(nil, originsOf(values...))
	return v
}

func (f *frame) compute(in *ssa.Instr, operands []value) (v value) {
	if !allConstant(operands) || in.Type().IsPtr() {
		return v
	}
	contracts := in.Calls("llvm.fmuladd")
	if !combinations(operands, func(x []ssa.Value) {
		if v.many { // no further number changes that
			return
		}
		if v.add(evaluate(in, x)); contracts {
			v.add(ssa.ConstFloat(in.Type(), unfused(in.Type(), number(x[0]), number(x[1]), number(x[2]))))
		}
	}) {
		v.add(nil)
	}
	v.late = slices.ContainsFunc(operands, func(operand value) bool { return operand.late })
	v.origin = f.step(nil, originsOf(operands...))
	return v
}

// computeSums follows an unknown integer through the addition of constants, until a subtraction cancels it.
func (f *frame) computeSums(in *ssa.Instr, operands []value, v *value) {
	if !in.Type().IsInt() || in.Type().Bits > 64 {
		return
	}
	shift := func(base, by value, sign int64) {
		for _, p := range base.sums {
			for _, n := range by.numbers {
				v.sums = withPlace(v.sums, p.plus(sign*int64(number(n))))
			}
		}
	}
	switch in.Op {
	case ssa.OpSExt, ssa.OpZExt, ssa.OpTrunc:
		v.sums = operands[0].sums
	case ssa.OpAdd:
		shift(operands[0], operands[1], 1)
		shift(operands[1], operands[0], 1)
	case ssa.OpSub:
		shift(operands[0], operands[1], -1)
		if !v.constant() {
			v.include(f.distance(in.Type(), operands[1], operands[0]))
		}
	default:
		return
	}
	if v.origin == nil {
		v.origin = f.step(nil, originsOf(operands...))
	}
}

// distance returns the bytes from one pointer to another into the same object, or the difference of two sums.
func (f *frame) distance(t *ssa.Type, from, to value) (v value) {
	for _, p := range slices.Concat(from.places, from.sums) {
		for _, q := range slices.Concat(to.places, to.sums) {
			switch {
			case p.object != q.object:
			case p.offset == anyOffset || q.offset == anyOffset:
				v.add(nil)
			default:
				v.add(ssa.ConstInt(t, q.offset-p.offset))
			}
		}
	}
	v.origin = f.step(nil, originsOf(from, to))
	return v
}

func (r *runner) call(f *frame, in *ssa.Instr, operands []value) (v value) {
	named := in.CalledFunc()
	switch {
	case in.Calls("llvm.memcpy"), in.Calls("llvm.memmove"), in.Calls("llvm.memset"):
		r.storeBlock(f, in, operands)
		return v
	case in.Calls(fence):
		return v
	case libc.Called(in).Name == "calloc":
		v.addPlace(f.own(in))
		r.store(f, in, v, write{size: math.MaxInt32, value: r.valueOf(f, ssa.Zero(ssa.I8))})
		r.noteCall()
		return v
	case named != nil && named.IsIntrinsic(), libc.Computed(in).Accuracy != 0:
		if kind := kindOf(in); kind != insensitive {
			r.check(f, in, kind, sourceName(in), operands)
		}
		if v = f.compute(in, operands); !named.IsIntrinsic() && !v.constant() && r.calls.Of(in).Errno {
			r.noteCall()
		}
		return v
	}
	inlined := false
	for _, p := range r.valueOf(f, in.Callee()).places {
		switch callee, ok := p.value.(*ssa.Func); {
		case !ok || callee.Sig != in.Call.Sig:
		case callee.IsDeclaration():
			row := libc.Declared(callee)
			if kind := kindOfFunc(row, in.Type()); kind != insensitive && named == nil {
				r.check(f, in, kind, row.Name, operands)
			}
			if row.Name != "" && row.State&^libc.Locale == 0 {
				v = f.either(v, r.anyResult(f, in, operands))
			}
		case f.runs(callee): // LLVM may make a loop of the recursion, and unroll that
			v = f.either(v, r.anyResult(f, in, operands))
		default:
			inlined = inlined || r.mayInline(in, callee)
			v = f.either(v, r.follow(f, in, callee, operands))
		}
	}
	if !inlined {
		r.noteCall()
	}
	return v
}

// anyResult returns any number for a call that has only constants to go on, as strlen has with a literal.
func (r *runner) anyResult(f *frame, call *ssa.Instr, operands []value) value {
	isFixed := func(p place) bool {
		g, ok := p.value.(*ssa.Global)
		return ok && r.calls.Global(g).ReadOnly
	}
	for i, v := range operands {
		if arg := call.Arg(i); !v.constant() && !slices.ContainsFunc(v.places, isFixed) && arg != ssa.Zero(arg.Type()) {
			return value{}
		}
	}
	t := call.Type()
	return value{many: len(operands) > 0 && (t.IsInt() || t.IsFloat()), origin: f.step(call, originsOf(operands...))}
}

// putOff stands in for a call that there are no steps left to follow. The callee gets a run of its own,
// with any number for each parameter that is given a constant.
func (r *runner) putOff(callee *ssa.Func, operands []value) {
	for i, param := range callee.Params {
		if operands[i].constant() {
			r.unfollowed[param] = true
		}
	}
}

// follow runs a callee, if LLVM might bring it constants or take some from it.
func (r *runner) follow(caller *frame, call *ssa.Instr, callee *ssa.Func, operands []value) value {
	inlined := r.mayInline(call, callee)
	if r.steps < 0 && r.leadsToSensitive[callee] {
		r.putOff(callee, operands)
	}
	if r.steps < 0 || callee.Attrs.Has("optnone") || !inlined && (!callee.IsLocal() || !r.leadsToSensitive[callee]) {
		if result := r.agreedResult(callee); result != nil && (inlined || callee.Linkage != "available_externally") {
			return value{numbers: []ssa.Value{result}, origin: caller.step(call, nil)}
		}
		return value{}
	}
	f, args := seq.Memo(caller.callees, callSite{call, callee}, func() *frame { return r.newFrame(callee, caller, call) }), slices.Clone(operands)
	f.inlined, f.start = inlined, caller.start
	for i := range args {
		args[i].origin = caller.step(call, originsOf(args[i]))
	}
	outer, equal := r.loop, r.equal
	if !inlined {
		f.start, r.loop, r.equal = r.time+1, nil, nil
	}
	r.enter(f, args)
	r.loop, r.equal = outer, equal
	result := f.result
	result.origin = &origin{frame: f, from: append(originsOf(result), caller.step(call, nil))}
	return result
}
