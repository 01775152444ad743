package device

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/system/cache"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/ssa"
)

// What becomes of a call of a function that the module only declares: it is native, it is dropped,
// or it goes to a routine of the library.

// native lists the intrinsics that every supported LLVM compiles for NVPTX with the host's results,
// but for the choice between two zeros.
var native = strings.Fields(`
	abs smin smax umin umax scmp ucmp ctpop ctlz cttz bswap bitreverse fshl fshr
	sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat fptosi.sat fptoui.sat
	sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow
	fabs copysign sqrt fma fmuladd floor ceil trunc rint nearbyint round minnum maxnum minimumnum maximumnum is.fpclass
	memcpy memcpy.inline memmove memset memset.inline masked.load masked.store masked.gather masked.scatter ptrmask
	vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor
	vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax
	vector.reduce.fadd vector.reduce.fmul vector.reduce.fmin vector.reduce.fmax
	assume expect expect.with.probability is.constant objectsize experimental.noalias.scope.decl`)

// hints lists the intrinsics that the device does without.
var hints = strings.Fields(`lifetime.start lifetime.end prefetch donothing sideeffect var.annotation fake.use`)

var typeSuffixes = regexp.MustCompile(`(\.(v\d+)?[ifp]\d+)+$`)

// stem returns the name of an intrinsic of LLVM without "llvm." and its types, or else "".
func stem(f *ssa.Func) string {
	name, ok := strings.CutPrefix(f.Name, "llvm.")
	if !ok {
		return ""
	}
	return typeSuffixes.ReplaceAllString(name, "")
}

func isNative(f *ssa.Func) bool {
	return strings.HasPrefix(f.Name, "llvm.nvvm.") || slices.Contains(native, stem(f))
}

func isHint(f *ssa.Func) bool { return slices.Contains(hints, stem(f)) }

var errHostOnly = errors.New("which exists only on the host")

// routineFor returns the library's function that does the work of an frem or of a call, for one
// element if that has vectors. Its error is a clause that follows the name of the function.
func (c *Compiler) routineFor(in *ssa.Instr) (*ssa.Func, error) {
	args := in.Operands()
	if len(args) == 0 || args[0].Type().IsPtr() {
		return nil, errHostOnly // no need to load the library
	}
	if f := in.CalledFunc(); f != nil && !f.IsIntrinsic() && libc.Declared(f).Name == "" {
		return nil, errHostOnly // it may be the program's own, whatever its name
	}
	lib, err := c.library()
	if err != nil {
		return nil, fmt.Errorf("but %w", err)
	}
	name := routineName(in)
	if reportsDomainError(in) {
		name = "checked_" + name
	}
	routine := lib.routine(name)
	switch {
	case routine == nil || !fits(routine.Sig, in):
		return nil, errHostOnly
	case complete(routine):
		return routine, nil
	case lib.noLibm != nil:
		return nil, fmt.Errorf("but %w", lib.noLibm)
	}
	return nil, errors.New("which the GPU's libm lacks")
}

// routineName returns what C calls the function that an frem or a call computes.
func routineName(in *ssa.Instr) string {
	name := "fmod"
	if f := in.CalledFunc(); f != nil {
		if name = stem(f); name == "" {
			return f.Name
		}
	}
	if args := in.Operands(); len(args) > 0 && args[0].Type().Scalar() == ssa.F32 {
		name += "f"
	}
	return name
}

// fits reports whether a routine has the types of an instruction. Where an intrinsic returns a pair,
// as llvm.frexp does, the routine gives results through further parameters.
func fits(sig *ssa.Type, in *ssa.Instr) bool {
	if isComplexProduct(in) {
		return in.Type().Kind == ssa.StructKind || in.Type().Kind == ssa.VectorKind
	}
	if f := in.CalledFunc(); f != nil && !f.IsIntrinsic() {
		return sig == f.Sig
	}
	params := seq.Map(in.Operands(), func(arg ssa.Value) *ssa.Type { return arg.Type().Scalar() })
	if t := in.Type(); t.Kind == ssa.StructKind {
		second := t.Member(1)
		return len(sig.Fields) > len(params) && sig.Fields[0] == t.Member(0) && (second == ssa.I32 || second == t.Member(0))
	}
	return sig == ssa.FuncType(in.Type().Scalar(), false, params...)
}

// isComplexProduct reports whether a call is of the compiler's routine for that, as x86-64 has it. Others may fuse its arithmetic.
func isComplexProduct(in *ssa.Instr) bool {
	return (in.Calls("__muldc3") || in.Calls("__mulsc3")) && strings.HasPrefix(in.CalledFunc().Module().Triple, "x86_64")
}

//go:embed src
var sources embed.FS

// A library is the device's C library: src/libm.c, with what it needs of libclc or libdevice. It is
// kept as IR, and its functions are copied like the program's own, because clang 16 cannot link
// bitcode into an input that is IR.
type library struct {
	module *ssa.Module
	// noLibm says why only the exact functions are there.
	noLibm error
}

// routine returns the device's version of a function of the C library, or nil.
func (l *library) routine(name string) *ssa.Func {
	f, _ := l.module.Lookup("weft_" + name).(*ssa.Func)
	return f
}

// complete reports whether the library defines f and all that it calls.
func complete(f *ssa.Func) bool {
	return !slices.ContainsFunc(flood.From(pointer.Callees, f), func(g *ssa.Func) bool { return g.IsDeclaration() && !g.IsIntrinsic() })
}

func loadLibrary(clang toolchain.Clang, read Reader) (*library, error) {
	libm, noLibm := clang.FindDeviceLibm()
	text, err := libraryIR(clang, libm)
	if err != nil {
		return nil, err
	}
	// Its types will share a module with the program's.
	m, err := read("the GPU's libm", bytes.ReplaceAll(text, []byte("%struct."), []byte("%weft.libm.")))
	return &library{module: m, noLibm: noLibm}, err
}

// libraryIR compiles the library, unless it is cached.
func libraryIR(clang toolchain.Clang, libm toolchain.DeviceLibm) ([]byte, error) {
	const file = "libm.ll"
	flags := []string{"-O2", "-fno-math-errno", "-fno-vectorize", "-fno-slp-vectorize", "-S", "-emit-llvm"}
	settings := []string{clang.Path, clang.Version}
	if info, err := os.Stat(libm.Path); err == nil {
		flags = append(flags, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libm.Path)
		settings = append(settings, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
	}
	if libm.Libdevice {
		flags = append(flags, "-DLIBDEVICE")
	}
	name, err := cache.Name("gpulibm", sources, slices.Concat(settings, targetFlags, flags)...)
	if err != nil {
		return nil, err
	}
	dir, err := cache.Folder(context.Background(), name, func(dir string) error {
		source, err := sources.ReadFile("src/libm.c")
		if err != nil {
			return err
		}
		text, err := run(clang, source, append(flags, "-x", "c", "-")...)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, file), text, 0o644)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, file))
}
