package pointer

import (
	"strings"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// An invocation is a direct call of a declared function, or all the calls through its address.
type invocation struct {
	callee *ssa.Func
	site   ssa.Value
	arg    func(int) node
	result node
}

// library adds the flows of an invocation, and reports whether they are known.
func (f *Flow) library(c invocation) bool {
	switch {
	case c.callee.IsIntrinsic():
		return f.intrinsic(c)
	case c.callee.Name == "weft_rt_scratch":
		f.foreign = append(f.foreign, c.result)
		return true
	case c.callee.Name == "weft_rt_release", c.callee.Name == "weft_rt_apart", c.callee.Name == "weft_rt_choose", c.callee.Name == "weft_rt_chosen":
		return true
	}
	row := libc.Declared(c.callee)
	if format := row.Param(libc.Scanned); format >= 0 {
		call, direct := c.site.(*ssa.Instr)
		return direct && !libc.MayConvert(call.Arg(format), libc.ScansPointer)
	}
	if row.Name == "" {
		return false
	}
	for i := range row.Params {
		f.libraryParam(c, row, i)
	}
	if call, direct := c.site.(*ssa.Instr); direct && row.Does(libc.Frees) && mayBeAnotherCopy(call.Block().Func()) {
		f.flow(c.arg(0), outside)
	}
	f.libraryResult(c, row)
	return true
}

// mayBeAnotherCopy reports whether the linker may keep another module's copy of a definition, as of a C++ inline
// function. That behaves alike, but a change to the way in which this one frees memory does not reach it.
func mayBeAnotherCopy(fn *ssa.Func) bool { return fn.Linkage != "" && !fn.IsLocal() }

// libraryParam adds what becomes of an argument. Bytes that leave or arrive may be addresses.
func (f *Flow) libraryParam(c invocation, row libc.Func, i int) {
	switch row.Params[i] {
	case libc.Copied:
		f.copyCall(c)
	case libc.Sent:
		f.flow(f.rest(c.arg(i)), outside)
	case libc.Received:
		f.flow(outside, f.rest(c.arg(i)))
	case libc.End:
		f.flow(c.arg(0), f.pointee(c.arg(i), ssa.Ptr))
		f.index(c.arg(0), 1)
	case libc.Compare: // the array is the last pointer before the two sizes, and a key comes first
		f.callsBack(c.arg(i), c.arg(0), c.arg(i-3))
		f.index(c.arg(i-3), 1)
	case libc.Start:
		f.callsBack(c.arg(i), c.arg(i+1))
		f.flow(f.slot(c.arg(i), resultRole), outside)
	}
}

// copyCall is for memcpy and its like.
func (f *Flow) copyCall(c invocation) {
	size := uint64(unbounded)
	if call, direct := c.site.(*ssa.Instr); direct {
		if n, constant := call.Arg(2).(ssa.Int); constant {
			size = min(size, n.Uint64())
		}
	}
	f.copyBytes(c.arg(0), c.arg(1), int64(size))
}

func (f *Flow) libraryResult(c invocation, row libc.Func) {
	switch {
	case row.Does(libc.Allocates) && (row.Does(libc.Family) || row.Has(libc.Replaceable)):
		f.allocates(c, row)
	case row.Result == libc.Fresh:
		f.foreign = append(f.foreign, c.result)
	case !ssa.IsConst(c.site) && len(ssa.UsesOf(c.site)) == 0: // an unused result, such as that of strcpy, merges no fields
	case row.Result == libc.IntoFirst:
		f.flow(c.arg(0), c.result)
		f.index(c.result, 1)
	case row.Result == libc.IntoSecond:
		f.flow(c.arg(1), c.result)
		f.index(c.result, 1)
	case c.callee.Sig.Elem.IsPtr():
		f.flow(outside, c.result)
	}
}

func (f *Flow) allocates(c invocation, row libc.Func) {
	object := f.add()
	f.objects[c.site], f.sites = object, append(f.sites, c.site)
	if place := row.Param(libc.Block); place >= 0 {
		f.flow(object, f.pointee(c.arg(place), ssa.Ptr))
		return
	}
	f.flow(object, c.result)
	if row.Does(libc.Frees) {
		f.flow(c.arg(0), c.result)
	}
}

func (f *Flow) intrinsic(c invocation) bool {
	call, direct := c.site.(*ssa.Instr)
	if !direct {
		return false
	}
	switch name, _, _ := strings.Cut(strings.TrimPrefix(c.callee.Name, "llvm."), "."); name {
	case "lifetime", "memset", "assume", "prefetch", "objectsize", "is", "invariant", "stackrestore":
		if call.Type().IsPtr() {
			f.flow(outside, c.result)
		}
	case "masked":
		f.masked(c)
	case "memcpy", "memmove":
		f.copyCall(c)
	default:
		if c.callee.Attrs.Value("memory") != "none" && name != "threadlocal" {
			return false
		}
		f.flowAll(call.CallArgs(), c.result)
		f.index(c.result, 1)
		if call.Type().IsPtr() && (len(call.CallArgs()) == 0 || !call.Arg(0).Type().IsPtr()) { // such as the address of the frame
			f.flow(outside, c.result)
		}
	}
	return true
}

// masked is for the loads and stores of some lanes of a vector. Those that give a value take the address
// first, and the value of the other lanes last.
func (f *Flow) masked(c invocation) {
	sig := c.callee.Sig
	switch {
	case sig.Elem == ssa.Void && f.holdsAddress(sig.Fields[0].Scalar()):
		f.flow(c.arg(0), f.rest(c.arg(1)))
	case f.holdsAddress(sig.Elem.Scalar()):
		f.flow(f.rest(c.arg(0)), c.result)
		f.flow(c.arg(len(sig.Fields)-1), c.result)
	}
}

func (f *Flow) callsBack(function node, args ...node) {
	for i, arg := range args {
		f.flow(arg, f.slot(function, firstParamRole+i))
	}
}
