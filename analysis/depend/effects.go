package depend

import (
	"regexp"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

var errHasTasks = finding.New("it already has parallel code inside").Weakly()

var errHasVersion = finding.New("a loop inside it has been given new code of its own").Weakly()

func callsRuntime(in *ssa.Instr) bool {
	return in.CalledFunc() != nil && strings.HasPrefix(in.CalledFunc().Name, "weft_rt_")
}

// Reorderable reports why an instruction must keep its turn or its thread, whatever it accesses.
func Reorderable(in *ssa.Instr, aa *alias.Analysis) error {
	if err := immovable(in); err != nil {
		return err
	}
	if in.Call != nil && aa.Calls().Appends(in) != nil {
		return theCall(in, "adds to a container in order, which only a loop with much other work can run ahead of").
			Advise("give the container its size first, and assign to its elements")
	}
	switch in.Op {
	case ssa.OpBr, ssa.OpCondBr, ssa.OpSwitch, ssa.OpPhi:
	case ssa.OpDetach, ssa.OpReattach, ssa.OpSync:
		return errHasTasks
	case ssa.OpLoad, ssa.OpStore:
		if !in.IsPlainAccess() {
			return orderedAccess(in, in.Address())
		}
	case ssa.OpCall:
		return reorderableCall(in, aa.Effects(in))
	case ssa.OpInvoke:
		return mayThrow(in)
	case ssa.OpAtomicRMW, ssa.OpCmpXchg:
		return orderedAccess(in, in.Arg(0))
	case ssa.OpAlloca:
		return growsStack(in)
	default:
		if !in.Op.IsPure() {
			return finding.New("the operation", finding.Line(in, "it is here"), " has effects that must keep their order")
		}
	}
	return nil
}

// immovable reports why an instruction must stay in its place or on its thread, whatever its effects.
func immovable(in *ssa.Instr) error {
	if mark, ok := in.Foldable(); ok {
		return mayFold(mark)
	}
	for _, arg := range in.Args() {
		var err error
		ssa.VisitSymbols(arg, func(symbol ssa.Value) {
			if g, ok := symbol.(*ssa.Global); ok && g.ThreadLocal != "" {
				err = finding.New("it uses the thread-local ", srcname.Of(g, "variable"), finding.Line(in, "used here"),
					", and other threads have their own").
					Advise("if the loop only reads it, copy it to a local variable first")
			}
		})
		if err != nil {
			return err
		}
		if t := arg.Type(); t.Scalar().IsPtr() && t != ssa.Ptr {
			return finding.New("it uses a pointer into another address space", finding.Line(in, "used here"))
		}
	}
	return nil
}

func orderedAccess(in *ssa.Instr, address ssa.Value) error {
	what, line := finding.Access(in, srcname.At(address, in, "memory")), finding.Line(in, "accessed here")
	if in.Flags.Has(ssa.Volatile) && in.Address() != nil {
		return finding.New(what, line, " is volatile, so its accesses must keep their order").
			Advise("if nothing else changes or watches it meanwhile, use a plain copy of it in the loop")
	}
	return finding.New(what, line, " is atomic, so its accesses must keep their order").
		Advise("if no other thread uses it meanwhile, use a plain variable in the loop")
}

func growsStack(in *ssa.Instr) error {
	if l := loops.Of(in.Block().Func()).Innermost(in.Block()); l != nil && managesScope(in, l) {
		return finding.New("it declares an array of variable length", finding.Line(in, "declared here"))
	}
	return finding.New("it allocates on the stack", finding.Line(in, "allocated here"), ", for longer than the iteration").
		Advise("use a variable-length array that the loop's body declares")
}

func reorderableCall(call *ssa.Instr, effects callgraph.Effects) error {
	switch {
	case call.Calls(ssa.SyncRegionStart):
		return errHasTasks
	case call.Calls("llvm.stacksave"), call.Calls("llvm.stackrestore"):
		return growsStack(call)
	case effects.Ordered:
		return orderedCall(call, effects)
	case effects.MayExit:
		return mayNotReturn(call)
	case libc.Called(call).Has(libc.Locale):
		return theCall(call, "depends on the locale, and each thread may have its own")
	case effects.ThreadLocal && effects.Opaque:
		return theCall(call, "reads memory that weft cannot see, which may differ from thread to thread")
	case effects.ThreadLocal, call.HasCallAttr("convergent") && !call.Calls("llvm.is.constant"), call.HasCallAttr("noduplicate"):
		return theCall(call, "depends on the thread that runs it, as errno, thread-locals and reducers do")
	case effects.Other&callgraph.Mod != 0:
		return theCall(call, "writes through pointers that weft cannot follow")
	}
	return nil
}

// streamFunction matches the members of C++'s streams, and the functions that take one.
var streamFunction = regexp.MustCompile(`^_ZNS[io]|^_ZN?St.*basic_[io]stream`)

const adviseLinking = "if weft compiles that code too, the link looks at this loop again, " +
	"and weft explain shows about the same if it gets both files and -fweft-whole-program"

// orderedCall tells from the other effects of a call why it is Ordered.
func orderedCall(call *ssa.Instr, effects callgraph.Effects) error {
	const adviseShowing = adviseLinking + "; " +
		"if it computes a value from its arguments and touches no memory, declare it __attribute__((const))"
	callee, unseen := call.CalledFunc(), effects.Opaque && effects.FloatEnv
	switch {
	case call.CallsAssembly():
		return finding.New("the assembly", finding.Line(call, "it is here"), " may have effects that must keep their order")
	case callee == nil:
		reason := finding.New("the call", finding.Line(call, "called here"), " goes through a pointer, so weft cannot see what it does").
			Advise("call the function by its name")
		return &doubt{Finding: reason, premise: "the function computes its result from its arguments alone", call: call}
	case streamFunction.MatchString(callee.Name), effects.Errno && callee.IsDeclaration() && !effects.MayExit:
		return theCall(call, "does input or output, which must keep its order").
			Advise("keep the values in an array, and move the call to a loop of its own")
	case unseen && callee.IsDeclaration():
		return theCall(call, "may do anything, as weft cannot see that function's body").Advise(adviseShowing)
	case unseen:
		return theCall(call, "leads to code that weft cannot see, which may do anything").
			Advise(adviseLinking)
	case effects.FloatEnv:
		return theCall(call, "uses the rounding mode or the exception flags, which each thread has for itself").Advise("move it out of the loop")
	case !callee.IsDeclaration():
		return theCall(call, "has effects that must keep their order, such as output, rand or a volatile access").Advise("move those out of the loop")
	case effects.MayExit:
		return mayNotReturn(call)
	case libc.Called(call).Has(libc.Sequence):
		return theCall(call, "takes the next of one sequence of random numbers").
			Advise("draw them into an array first, or, if other numbers will do, seed a generator from the loop's counter in each iteration")
	}
	return theCall(call, "has effects that must keep their order").Advise("move it out of the loop")
}

// TouchesErrno reports why accesses cannot be reordered with calls that set errno. It is a single
// int, so an access that moves is not to it.
func TouchesErrno(accesses []*Access, aa *alias.Analysis) error {
	for _, a := range accesses {
		if a.Poly.Invariant() && aa.MayBeErrno(a.Location) {
			reason := finding.New(a.mention(), a.line(), " may be errno, which a call in the loop sets")
			if a.Instr.Call != nil {
				reason = theCall(a.Instr, "gets a pointer that may lead to errno, which a call in the loop sets")
			}
			return reason.Advise("-fno-math-errno keeps the calls of libm from setting it")
		}
	}
	return nil
}
