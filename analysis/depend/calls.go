package depend

// The reasons that blame a call. Where weft sees the callee's body, they name what in it is at fault.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

const (
	adviseLinking   = "if weft compiles that code too, the link looks at this loop again, and so does weft explain when it gets both files"
	advisePresizing = "give the container its size first, and assign to its elements"
	adviseCounting  = "if they do no harm after a failure, count the failures in the loop, and act on them after it"
)

// theCall starts a reason with "the call of 'f' on line N".
func theCall(call *ssa.Instr, rest ...any) *finding.Finding {
	return finding.New(append([]any{"the call of ", finding.Callee(call), finding.Line(call, "called here"), " "}, rest...)...)
}

// orderedCall says why a call is Ordered.
func orderedCall(call *ssa.Instr, effects callgraph.Effects, causes callgraph.Causes) error {
	switch callee := call.CalledFunc(); {
	case call.CallsAssembly():
		return finding.New("the assembly", finding.Line(call, "it is here"), " may have effects that must keep their order")
	case callee == nil:
		reason := finding.New("the call", finding.Line(call, "called here"), " goes through a pointer, so weft cannot see what it does").
			Advise("call the function by its name")
		return &doubt{Finding: reason, premise: "the function computes its result from its arguments alone", call: call}
	case callee.IsDeclaration() && effects.MayExit && !isUnseen(effects):
		return mayNotReturn(call)
	case callee.IsDeclaration(), streamFunction().MatchString(callee.Name):
		return disorder(theCall(call), callee, effects)
	case causes.Order != nil && causes.Order.Callee == nil:
		return theCall(call, "leads to a call through a pointer", finding.At(causes.Order.Loc, "that call is here"),
			", so weft cannot see what it does").Advise("call the function by its name")
	case causes.Order != nil:
		name := srcname.Func(causes.Order.Callee)
		return disorder(theCall(call, "leads to ", name, finding.At(causes.Order.Loc, name+" is called here"), ", which "),
			causes.Order.Callee, causes.Order.Effects)
	case causes.OrdersItself:
		return theCall(call, "makes a volatile or atomic access, which must keep its order").Advise("move that out of the loop")
	case causes.Allocation != nil || causes.Exit != nil:
		return mayFail(call, causes)
	}
	return theCall(call, "may do anything, as the linker may put another function in its place").Advise("make that function static")
}

func isUnseen(effects callgraph.Effects) bool { return effects.Opaque && effects.FloatEnv }

// streamFunction matches the members of C++'s streams, and the functions that take one.
var streamFunction = lazy.Regexp(`^_ZNS[io]|^_ZN?St.*basic_[io]stream`)

var (
	clockFunction = lazy.Regexp(`^(clock|clock_gettime|gettimeofday|getrusage|time|times)$`)
	inputFunction = lazy.Regexp(`^(__isoc\d+_)?(f?scanf|fgets|f?getc|getchar|getline|f?read)$`)
)

// disorder ends a sentence about a function with no body.
func disorder(start *finding.Finding, callee *ssa.Func, effects callgraph.Effects) error {
	does, advice := orderedEffect(callee, effects)
	reason := finding.New(start, does).Advise(advice)
	reason.Unseen = isUnseen(effects) && !libc.Reserved(callee.Name)
	return reason
}

// orderedEffect tells from the other effects of such a function why it is Ordered, and what would help.
func orderedEffect(callee *ssa.Func, effects callgraph.Effects) (does, advice string) {
	switch {
	case strings.HasPrefix(callee.Name, "__kmpc_"), strings.HasPrefix(callee.Name, "weft_rt_region_"):
		return "belongs to an OpenMP construct", ""
	case strings.HasPrefix(callee.Name, "weft.gpu."):
		return "sends a loop to the GPU", ""
	case clockFunction().MatchString(callee.Name):
		return "reads a clock", "move it out of the loop"
	case inputFunction().MatchString(callee.Name):
		return "does input or output that must keep its order", "read into an array first, in a loop of its own"
	case streamFunction().MatchString(callee.Name), effects.Errno && !effects.MayExit:
		return "does input or output that must keep its order", "keep the values in an array, and move the call to a loop of its own"
	case isUnseen(effects) && libc.Reserved(callee.Name):
		return "may do anything, as its library comes compiled", "move it out of the loop"
	case isUnseen(effects):
		return "may do anything, as weft cannot see that function's body",
			adviseLinking + "; if it computes a value from its arguments and touches no memory, declare it __attribute__((const))"
	case effects.FloatEnv:
		return "uses the rounding mode or the exception flags, which each thread has for itself", "move it out of the loop"
	case libc.Declared(callee).Has(libc.Sequence):
		return "takes the next of one sequence of random numbers",
			"draw them into an array first, or, if other numbers will do, seed a generator from the loop's counter in each iteration"
	}
	return "has effects that must keep their order", "move it out of the loop"
}

// mayFail is the reason for a call whose only ordered effects are those of a failure or an allocation.
func mayFail(call *ssa.Instr, causes callgraph.Causes) error {
	takesPointer := slices.ContainsFunc(call.CallArgs(), func(arg ssa.Value) bool { return arg.Type().IsPtr() })
	switch exit := causes.Exit; {
	case causes.Allocation != nil && takesPointer:
		return mayGrow(call)
	case exit == nil || exit.Callee == nil:
		return mayNotReturn(call)
	case exit.Callee.Name == assertion:
		return theCall(call, "has an assertion", finding.At(exit.Loc, "asserted here"), " that may end the program before the later iterations run").
			Advise("-DNDEBUG leaves it out")
	case exit.MayThrow:
		return theCall(call, "may throw before the later iterations run", finding.At(exit.Loc, "it may throw here")).Advise(adviseCounting)
	}
	name := srcname.Func(causes.Exit.Callee)
	return theCall(call, "leads to ", name, finding.At(causes.Exit.Loc, name+" is called here"),
		", which may end the program before the later iterations run").Advise(adviseCounting)
}

// A growth is the reason that a library allocates. It is the cause of all else that the library does there.
type growth struct{ *finding.Finding }

func (g growth) Unwrap() error { return g.Finding }

func mayGrow(call *ssa.Instr) error {
	return growth{theCall(call, "allocates memory, as when it adds to a container, and that must keep its order").
		Advise("if it does add to one, " + advisePresizing)}
}

const assertion = "__assert_fail"

func mayThrow(call *ssa.Instr) error {
	switch {
	case call.Calls("__cxa_throw") && call.Loc.Node("inlinedAt") == srcname.InOwnFile(call.Loc).Node("inlinedAt"):
		return finding.New("the throw", finding.Line(call, "thrown here"), " may leave it before the later iterations run").Advise(adviseCounting)
	case libc.Called(call).Sizes(call) != nil && srcname.InOwnFile(call.Loc) != call.Loc:
		return mayGrow(call)
	case call.HasCallAttr("noreturn"):
		return theCall(call, "may throw before the later iterations run").Advise(adviseCounting)
	}
	return theCall(call, "may throw before the later iterations run").Advise("move it out of the loop")
}

func mayNotReturn(call *ssa.Instr) error {
	if f := call.CalledFunc(); f != nil && f.Name == assertion {
		return finding.New("the assertion", finding.Line(call, "asserted here"), " may end the program before the later iterations run").
			Advise("-DNDEBUG leaves it out")
	}
	if !call.HasCallAttr("nounwind") {
		return mayThrow(call)
	}
	return theCall(call, "may end the program before the later iterations run").Advise(adviseCounting)
}
