package device

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// The errors of this file are predicates, such as "calls 'puts', which exists only on the host", so
// that they can follow "it", or the "which" after the name of a callee.

// Obstacle says why an instruction of a would-be kernel cannot run on the device, as the tail of a
// remark. It looks into callees. Forks, joins, allocas and the globals that the instruction itself
// names are the caller's concern.
func (c *Compiler) Obstacle(in *ssa.Instr) error {
	if isForkJoin(in) {
		return nil
	}
	if err := cmp.Or(c.instrumentation(in.Block().Func()), c.instrObstacle(in)); err != nil {
		return fmt.Errorf("it %w", err)
	}
	_, err := c.clang()
	return err
}

func isForkJoin(in *ssa.Instr) bool {
	return in.Op.Form() == ssa.FormForkJoin || in.Calls(ssa.SyncRegionStart)
}

var sanitizers = []string{"sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_thread", "sanitize_type"}

func (c *Compiler) instrumentation(f *ssa.Func) error {
	switch {
	case slices.ContainsFunc(sanitizers, f.Attrs.Has):
		return errors.New("is checked by a sanitizer")
	case c.host.HasCoverage():
		return errCounted
	}
	return nil
}

var errCounted = errors.New("is instrumented for coverage or profiling")

// instrObstacle holds the rules that kernels and their callees share.
func (c *Compiler) instrObstacle(in *ssa.Instr) error {
	for _, t := range valueTypes(in) {
		if err := typeObstacle(t); err != nil {
			return err
		}
	}
	if in.ElemType != nil && !sameLayout(c.host.Layout, in.ElemType) {
		return errors.New("uses a type that the GPU lays out differently")
	}
	return cmp.Or(c.operationObstacle(in), c.environmentObstacle(in))
}

func (c *Compiler) operationObstacle(in *ssa.Instr) error {
	wide := slices.ContainsFunc(valueTypes(in), isWideInt)
	switch in.Op {
	case ssa.OpCall:
		return c.callObstacle(in)
	case ssa.OpInvoke, ssa.OpResume, ssa.OpLandingPad, ssa.OpCatchSwitch, ssa.OpCatchRet, ssa.OpCleanupRet, ssa.OpCatchPad, ssa.OpCleanupPad:
		return errors.New("may throw or catch an exception")
	case ssa.OpCallBr:
		return errAssembly
	case ssa.OpIndirectBr:
		return errors.New("has a computed goto")
	case ssa.OpVAArg:
		return errVariadic
	case ssa.OpUnknown:
		return errors.New("has an instruction that weft does not know")
	case ssa.OpUDiv, ssa.OpSDiv, ssa.OpURem, ssa.OpSRem:
		if wide {
			return errors.New("divides integers of more than 64 bits")
		}
	case ssa.OpFPToSI, ssa.OpFPToUI, ssa.OpSIToFP, ssa.OpUIToFP:
		if wide {
			return errors.New("converts between floating point and integers of more than 64 bits")
		}
	case ssa.OpFRem:
		return c.routineObstacle(in)
	case ssa.OpLoad, ssa.OpStore, ssa.OpAtomicRMW, ssa.OpCmpXchg:
		return c.accessObstacle(in)
	}
	return nil
}

var (
	errAssembly    = errors.New("has inline assembly")
	errVariadic    = errors.New("takes a variable number of arguments")
	errVolatile    = errors.New("has a volatile access")
	errThreadLocal = errors.New("uses a thread-local variable")
	errDynamic     = errors.New("has an array of variable length")
)

func (c *Compiler) accessObstacle(in *ssa.Instr) error {
	if in.Atomic == nil {
		if in.Flags.Has(ssa.Volatile) {
			return errVolatile
		}
		return nil
	}
	var size int64
	if in.Address() != nil {
		if size = c.host.Layout.Size(in.AccessType()); size <= 8 && in.Align >= size {
			return nil
		}
	} else if size = c.host.Layout.Size(in.Arg(1).Type()); size == 4 || size == 8 {
		return nil
	}
	return fmt.Errorf("has an atomic operation on %d bits that the GPU lacks", 8*size)
}

func (c *Compiler) callObstacle(in *ssa.Instr) error {
	f := in.CalledFunc()
	switch {
	case in.CallsAssembly():
		return errAssembly
	case f == nil:
		return errors.New("calls a function through a pointer")
	case f.IsIntrinsic():
		return c.intrinsicObstacle(in, f)
	case f.Name == errnoLocation:
		return errors.New("uses errno")
	case strings.HasPrefix(f.Name, "weft_rt_"):
		return errors.New("has a loop that uses the CPU's threads")
	case f.IsDeclaration():
		return c.routineObstacle(in)
	}
	switch err := c.examine(f).obstacle; {
	case err == nil:
		return nil
	case f.Linkage == "available_externally": // the insides of a library's inline function would tell the user nothing
		return fmt.Errorf("calls %s, %w", srcname.Callee(in), errHostOnly)
	default:
		return fmt.Errorf("calls %s, which %w", srcname.Callee(in), err)
	}
}

func (c *Compiler) intrinsicObstacle(in *ssa.Instr, f *ssa.Func) error {
	name := stem(f)
	switch {
	case isHint(f), f.Name == ssa.GPUWanted:
		return nil
	case strings.HasPrefix(name, "mem") && in.Arg(len(in.CallArgs())-1) == ssa.True:
		return errVolatile
	case isNative(f):
		if slices.ContainsFunc(valueTypes(in), isWideInt) && (strings.Contains(name, "mul") || strings.HasPrefix(name, "fpto")) {
			return errors.New("checks the range of integers of more than 64 bits")
		}
		return bitsObstacle(in)
	case name == "threadlocal.address":
		return errThreadLocal
	case name == "stacksave", name == "stackrestore":
		return errDynamic
	case name == "trap", name == "ubsantrap", name == "debugtrap":
		return errors.New("may stop the program")
	case strings.HasPrefix(name, "instrprof."):
		return errCounted
	case strings.HasPrefix(name, "experimental.constrained."):
		return errors.New("depends on the floating-point environment")
	case strings.HasPrefix(f.Name, "weft.reducer."):
		return errors.New("uses a reducer")
	case f.Name == ssa.Workers, f.Name == ssa.WorkerNumber:
		return errors.New("asks about the CPU's workers")
	}
	return c.routineObstacle(in)
}

func (c *Compiler) routineObstacle(in *ssa.Instr) error {
	name := routineName(in)
	if _, err := c.routineFor(in); err != nil {
		if f := in.CalledFunc(); f != nil && f.IsIntrinsic() && errors.Is(err, errHostOnly) {
			name = f.Name
		}
		return fmt.Errorf("calls '%s', %w", name, err)
	}
	return cmp.Or(bitsObstacle(in), c.errnoObstacle(in))
}

var deviceLayout = sync.OnceValue(func() *ssa.Layout {
	layout, _ := ssa.ParseLayout("e-i64:64-i128:128-v16:16-v32:32-n16:32:64")
	return layout
})

// typeObstacle says why the device cannot hold a value of type t.
func typeObstacle(t *ssa.Type) error {
	switch {
	case t == ssa.X86F80, t == ssa.PPCF128:
		return errors.New("computes with long double")
	case t == ssa.F128:
		return errors.New("computes with 128-bit floating point")
	case t == ssa.Half, t == ssa.BFloat:
		return errors.New("computes with 16-bit floating point")
	case t.IsInt() && t.Bits > 128:
		return fmt.Errorf("computes with %d-bit integers", t.Bits)
	case t.IsPtr() && !slices.Contains([]int{0, GlobalSpace, SharedSpace}, t.AddrSpace):
		return fmt.Errorf("uses address space %d", t.AddrSpace)
	case t.Scalable, t.Kind == ssa.OtherKind && t != ssa.Token && t != ssa.MetadataType:
		return fmt.Errorf("computes with the host's type %s", t)
	case t.Elem != nil:
		return typeObstacle(t.Elem)
	}
	return cmp.Or(seq.Map(t.Fields, typeObstacle)...)
}

// sameLayout reports whether the host and the device agree on where each part of a t lies.
func sameLayout(host *ssa.Layout, t *ssa.Type) bool {
	device := deviceLayout()
	if !host.Sized(t) {
		return false
	}
	for i, field := range t.Fields {
		if host.FieldOffset(t, i) != device.FieldOffset(t, i) || !sameLayout(host, field) {
			return false
		}
	}
	return host.Size(t) == device.Size(t) && (t.Elem == nil || sameLayout(host, t.Elem))
}

// valueTypes lists the types of an instruction's result and operands.
func valueTypes(in *ssa.Instr) []*ssa.Type {
	return append([]*ssa.Type{in.Type()}, seq.Map(in.Args(), ssa.Value.Type)...)
}

func isWideInt(t *ssa.Type) bool { return t.Scalar().IsInt() && t.Scalar().Bits > 64 }
func isFloat(t *ssa.Type) bool   { return t.Scalar().IsFloat() }
