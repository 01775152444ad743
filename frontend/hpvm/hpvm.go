// Package hpvm compiles HPVM's C interface with a stock clang.
//
// To clang the calls are those of external functions. RaiseCalls turns most into llvm.hpvm.*
// intrinsics. Once the variables of node functions are values, RaisePorts turns the rest into
// signatures, attributes and metadata. The result is what HPVM's own front end makes.
package hpvm

import (
	"bytes"
	"embed"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/ssa"
)

// Headers has hpvm.h, in the same two folders as the headers of Cilk: the real one, and a stand-in.
//
//go:embed include probe
var Headers embed.FS

// ProbeMessage is in the error with which the stand-in stops clang.
const ProbeMessage = "weft compiles this hpvm file again"

const (
	prefix = "__hpvm__"

	hintCall       = prefix + "hint"
	attributesCall = prefix + "attributes"
	returnCall     = prefix + "return"
)

// Mentions reports whether preprocessed source, IR or an object may use the interface.
func Mentions(data []byte) bool {
	return slices.ContainsFunc(append([]string{prefix, hpvmir.Prefix}, hpvmir.Tracker...), func(name string) bool {
		return bytes.Contains(data, []byte(name))
	})
}

// Present reports whether a module declares a part of the interface, for C or as an intrinsic.
func Present(m *ssa.Module) bool {
	return hpvmir.Present(m) || slices.ContainsFunc(m.Funcs(), isInterface)
}

func isInterface(f *ssa.Func) bool { return f.IsDeclaration() && strings.HasPrefix(f.Name, prefix) }

// called returns the function of the interface that in calls, with or without a prototype, or "".
func called(in *ssa.Instr) string {
	if in.Call != nil {
		if f, ok := in.Callee().(*ssa.Func); ok && isInterface(f) {
			return f.Name
		}
	}
	return ""
}

// callsOf lists the calls in f of one function of the interface.
func callsOf(f *ssa.Func, name string) []*ssa.Instr {
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return called(in) == name })
}

// constant returns argument i of a call if it is a number that is not negative.
func constant(call *ssa.Instr, i int) (int, bool) {
	if i >= len(call.CallArgs()) {
		return 0, false
	}
	n, ok := call.Arg(i).(ssa.Int)
	return int(n.Int64()), ok && n.Int64() >= 0
}

// Returns reports whether f gives outputs with a call, which would end any function that it became part of.
func Returns(f *ssa.Func) bool { return len(callsOf(f, returnCall)) > 0 }
