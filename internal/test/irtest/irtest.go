// Package irtest makes IR for the tests of the SSA form and its analyses.
package irtest

import (
	"math/rand/v2"
	"testing"

	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

// Func reads a module and returns its function @f.
func Func(t testing.TB, src string) *ssa.Func {
	t.Helper()
	m, err := llvm.Read("test.ll", []byte(src))
	testenv.Check(t, err)
	f, ok := m.Lookup("f").(*ssa.Func)
	if !ok {
		t.Fatal("the module has no function @f")
	}
	return f
}

// Block returns the first block of that name, or nil.
func Block(f *ssa.Func, name string) *ssa.Block {
	return seq.Find(f.Blocks(), func(b *ssa.Block) bool { return b.Name == name })
}

// Instr returns the first instruction of that name, or nil.
func Instr(f *ssa.Func, name string) *ssa.Instr {
	return seq.Find(f.Instrs(), func(in *ssa.Instr) bool { return in.Name == name })
}

// RandomCFG returns a function that only branches. It may have irreducible cycles, endless loops,
// repeated edges and unreachable blocks.
func RandomCFG(seed uint64) *ssa.Func {
	random := rand.New(rand.NewPCG(seed, 0))
	f := ssa.NewModule().NewFunc("f", ssa.FuncType(ssa.Void, false, ssa.I32))
	blocks := make([]*ssa.Block, 2+random.IntN(30))
	for i := range blocks {
		blocks[i] = f.NewBlock("")
	}
	for i, b := range blocks {
		if i > 0 && random.IntN(8) == 0 {
			ssa.AtEnd(b).Ret()
			continue
		}
		args := []ssa.Value{f.Params[0], ssa.ConstInt(ssa.I32, 1), ssa.ConstInt(ssa.I32, 2)}[:1+random.IntN(3)]
		branch := ssa.AtEnd(b).Emit(ssa.OpSwitch, ssa.Void, args...)
		for range args {
			target := i + random.IntN(5) - 1 // mostly near, so that loops nest
			if random.IntN(6) == 0 {
				target = random.IntN(len(blocks))
			}
			branch.AddTarget(blocks[min(max(target, 1), len(blocks)-1)])
		}
	}
	return f
}

// Reach returns the blocks that paths from start reach while they stay in blocks that allow accepts.
func Reach(start *ssa.Block, allow func(*ssa.Block) bool) map[*ssa.Block]bool {
	reached := flood.Until((*ssa.Block).Succs, func(b *ssa.Block) bool { return !allow(b) }, start)
	return seq.Set(seq.Keep(reached, allow))
}
