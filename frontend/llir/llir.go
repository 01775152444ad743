// Package llir turns a module that was built or parsed with github.com/llir/llvm into weft's SSA.
//
// That library has the typed pointers of LLVM 14. Its modules go through their text form, so they
// are upgraded and verified exactly as a file of that age is.
package llir

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/ssa"
)

// hostLayouts are the data layouts of Linux, by GOARCH.
var hostLayouts = map[string]string{
	"amd64":   "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
	"arm64":   "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
	"riscv64": "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
}

// Import returns m as a verified module. It numbers the values of m that have no name, as printing
// does, and corrects the type that llir's parser gives a cmpxchg. An error reads
// "name:line:col: error: ...", where the line is one of m.String().
//
// A module with neither a data layout nor a triple gets the layout of this machine. LLVM's default
// is that of no real one, and clang would move the fields of structs after weft had analysed them.
func Import(name string, m *ir.Module) (*ssa.Module, error) {
	text, err := spell(m)
	if err != nil {
		return nil, fmt.Errorf("%s: error: the module is incomplete: %w", name, err)
	}
	if m.DataLayout == "" {
		layout := hostLayouts[runtime.GOARCH]
		if layout == "" || m.TargetTriple != "" {
			return nil, fmt.Errorf("%s: error: the module has no data layout; set DataLayout to that of its target", name)
		}
		text += fmt.Sprintf("\ntarget datalayout = %q\n", layout)
	}
	return llvm.Read(name, []byte(text))
}

// spell catches the panic with which llir reports a fault such as a block without a terminator.
func spell(m *ir.Module) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	repairExchanges(m)
	return m.String(), nil
}

// repairExchanges undoes a fault of llir's parser, which takes the flag of a cmpxchg for an i8.
func repairExchanges(m *ir.Module) {
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, in := range b.Insts {
				switch in := in.(type) {
				case *ir.InstCmpXchg:
					in.Typ = types.NewStruct(in.New.Type(), types.I1)
				case *ir.InstExtractValue:
					if _, ok := in.X.(*ir.InstCmpXchg); ok && slices.Equal(in.Indices, []uint64{1}) {
						in.Typ = types.I1
					}
				}
			}
		}
	}
}
