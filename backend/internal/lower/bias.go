package lower

import (
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// lowerBias puts a load in the place of each call. The variable changes at most once after main has begun, and either
// value gives the right result, so LLVM may hoist the load.
func lowerBias(m *ssa.Module) {
	const name = "weft_rt_size_bias"
	callee, _ := m.Lookup(code.SizeBias).(*ssa.Func)
	if callee == nil {
		return
	}
	if m.Lookup(name) == nil {
		m.AddGlobal(&ssa.Global{Symbol: ssa.Symbol{Name: name, Linkage: "external"}, Kind: ssa.Variable, ValueType: ssa.I64})
	}
	for _, call := range seq.Filter(m.Instrs(), func(in *ssa.Instr) bool { return in.CalledFunc() == callee }) {
		load := ssa.Before(call).Load(ssa.I64, m.Lookup(name))
		load.Meta = ssa.Attachments{{Kind: "invariant.load", Node: ssa.Tuple()}}
		call.ReplaceUses(load)
		call.Erase()
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return f == callee })
}
