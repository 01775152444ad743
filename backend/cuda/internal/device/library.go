package device

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-compiler/weft/internal/system/cache"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/ssa"
)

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
	for in := range f.Instrs() {
		if callee := in.CalledFunc(); callee != nil && !callee.IsIntrinsic() && !complete(callee) {
			return false
		}
	}
	return !f.IsDeclaration()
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
