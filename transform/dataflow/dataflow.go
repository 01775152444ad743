// Package dataflow turns HPVM's dataflow graphs into fork-join IR, which every target serves.
// The passes run in the order Prepare, Fuse, Lower, Clear, on graphs that have been verified after
// the first.
package dataflow

import (
	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/promote"
)

// mustFind returns graphs that are known to be valid.
func mustFind(m *ssa.Module) *dataflow.Graphs {
	graphs, err := dataflow.Find(m)
	if err != nil {
		panic(err)
	}
	return graphs
}

// promoteVariables applies at every level, to optnone functions too: the passes here need values.
func promoteVariables(f *ssa.Func) { promote.Pass.Func(&transform.Context{}, f) }

func callRuntime(b *ssa.Builder, name string, result *ssa.Type, args ...ssa.Value) *ssa.Instr {
	return b.CallNamed(name, result, ssa.NewAttrs("nounwind"), args...)
}

func copyMemory(b *ssa.Builder, to, from ssa.Value, t *ssa.Type) {
	callRuntime(b, "llvm.memcpy.p0.p0.i64", ssa.Void, to, from, ssa.ConstInt(ssa.I64, b.Func().Module().Layout.Size(t)), ssa.False)
}

func params(f *ssa.Func) []ssa.Value {
	values := make([]ssa.Value, len(f.Params))
	for i, p := range f.Params {
		values[i] = p
	}
	return values
}
