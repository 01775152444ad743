package device

// A kernel must compute the host's bits, and leave the host's errno and exception flags as the loop
// would have. This file says which calls differ in their bits, and what the runtime has to see to.

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

const errnoLocation = "__errno_location"

// domainErrorFlag names the device's variable in which src/libm.c notes an EDOM for the runtime.
const domainErrorFlag = "weft_domain_error"

// bitsObstacle keeps on the host what the device may round otherwise, unless the user allows that.
func bitsObstacle(in *ssa.Instr) error {
	const advice = "-fapprox-func or -ffast-math allows that"
	switch row := libraryRow(in); {
	case row.Accuracy == libc.Approximate && !isSquare(in) && !isComplexProduct(in) && !mayApproximate(in):
		return fmt.Errorf("calls '%s', whose last bit may differ on the GPU (%s)", sourceName(in), advice)
	case row.Accuracy == libc.EitherZero && !in.Flags.Has(ssa.NoSignedZeros) && !mayApproximate(in) && !slices.ContainsFunc(in.Operands(), isNonZero):
		return fmt.Errorf("calls '%s', which may pick a zero of the other sign on the GPU (%s)", sourceName(in), advice)
	}
	return nil
}

// libraryRow also goes by the name under -fno-builtin, since the device has only the one library.
func libraryRow(in *ssa.Instr) libc.Func {
	if row := libc.Declared(in.CalledFunc()); row.Name != "" {
		return row
	}
	return libc.Computed(in)
}

func sourceName(in *ssa.Instr) string {
	if f := in.CalledFunc(); f != nil && isNative(f) {
		return libraryRow(in).Name
	}
	return routineName(in)
}

// isSquare reports whether LLVM makes a product of a power, on the host as well.
func isSquare(in *ssa.Instr) bool {
	return in.Calls("llvm.pow") && in.Arg(1) == ssa.ConstFloat(in.Type(), 2)
}

func isNonZero(v ssa.Value) bool {
	c, constant := v.(ssa.Float)
	return constant && math.Abs(c.Float64()) > 0
}

// mayApproximate reports whether the user lets a call give other bits. A call that returns no number,
// as sincos does, cannot carry the flag. Then the file must have it, and the arithmetic around the call too.
func mayApproximate(call *ssa.Instr) bool {
	if call.Type().Scalar().IsFloat() || isApproximate(call) {
		return isApproximate(call)
	}
	caller := call.Block().Func()
	return !seq.Any(caller.Instrs(), isPreciseArithmetic) &&
		slices.ContainsFunc(caller.Module().Funcs(), func(f *ssa.Func) bool { return seq.Any(f.Instrs(), isApproximate) })
}

func isApproximate(in *ssa.Instr) bool { return in.Flags.Has(ssa.ApproxFunc) }

func isPreciseArithmetic(in *ssa.Instr) bool {
	return in.Op.Form() == ssa.FormBinary && isFloat(in.Type()) && !isApproximate(in)
}

// errorsOf returns the values that a call may store in errno.
func errorsOf(in *ssa.Instr) libc.Errors {
	f := in.CalledFunc()
	if f == nil || f.Attrs.Value("memory") == "none" {
		return 0
	}
	return libc.Declared(f).Errors
}

// reportsDomainError reports whether the device's version of a call tells the host of its error.
func reportsDomainError(in *ssa.Instr) bool {
	return errorsOf(in) == libc.EDOM && libraryRow(in).Accuracy == libc.Exact
}

// errnoObstacle lets an approximation do without errno, as LLVM's own do, unless the file asks for it.
func (c *Compiler) errnoObstacle(in *ssa.Instr) error {
	if errorsOf(in) == 0 || reportsDomainError(in) || mayApproximate(in) && c.host.Lookup(errnoLocation) == nil {
		return nil
	}
	return fmt.Errorf("calls '%s', which may set errno (-fno-math-errno says that it need not)", routineName(in))
}

// environmentObstacle keeps arithmetic on the host if the file looks at its flags or changes its mode.
// The runtime finds out whether another file does.
func (c *Compiler) environmentObstacle(in *ssa.Instr) error {
	switch {
	case !raisesFlags(in):
		return nil
	case libc.Mentioned(c.host, libc.SeesFlags) != "":
		return errors.New("computes in floating point, and this file reads the exception flags")
	case libc.Mentioned(c.host, libc.SetsMode) != "":
		return errors.New("computes in floating point, and this file sets the rounding mode")
	}
	return nil
}

func raisesFlags(in *ssa.Instr) bool {
	form := in.Op.Form()
	computes := form == ssa.FormBinary || form == ssa.FormCast || in.Op == ssa.OpCall || in.Op == ssa.OpFCmp || in.Op == ssa.OpAtomicRMW
	return computes && slices.ContainsFunc(valueTypes(in), isFloat)
}

// RaisesFlags reports whether the host would raise exception flags in doing a kernel's work.
func RaisesFlags(kernel *ssa.Func) bool { return reaches(kernel, raisesFlags) }

// SetsErrno reports whether the runtime must ask the device for a domain error after a kernel.
func SetsErrno(kernel *ssa.Func) bool {
	return reaches(kernel, reportsDomainError)
}

func reaches(kernel *ssa.Func, found func(*ssa.Instr) bool) bool {
	return slices.ContainsFunc(flood.From(pointer.Callees, kernel), func(f *ssa.Func) bool { return seq.Any(f.Instrs(), found) })
}
