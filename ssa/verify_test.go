package ssa_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

// These are the faults that only a pass can cause. Those that can be written down are among the
// reader's tests, in frontend/llvm/testdata/invalid.
func TestVerifyFindsFaultsOfPasses(t *testing.T) {
	other := irtest.Func(t, collatz)
	for want, spoil := range map[string]func(f *ssa.Func, up *ssa.Instr){
		"does not end in a terminator": func(f *ssa.Func, _ *ssa.Instr) { f.NewBlock("empty") },
		"at the end of its block":      func(_ *ssa.Func, up *ssa.Instr) { ssa.Before(up).Br(up.Block()) },
		"not a block of this function": func(_ *ssa.Func, up *ssa.Instr) { up.Next().SetTarget(0, irtest.Block(other, "odd")) },
		"belongs to another function":  func(_ *ssa.Func, up *ssa.Instr) { up.SetArg(0, other.Params[0]) },
		"an operand is missing":        func(_ *ssa.Func, up *ssa.Instr) { up.SetArg(0, nil) },
		"where i64 is needed":          func(_ *ssa.Func, up *ssa.Instr) { up.SetArg(0, ssa.True) },
		"takes 2 operands":             func(_ *ssa.Func, up *ssa.Instr) { ssa.Before(up).Emit(ssa.OpAdd, ssa.I64) },
		"is not in this function":      func(f *ssa.Func, up *ssa.Instr) { f.NewInstr(ssa.OpFreeze, ssa.I64, up) },
		"made for another function":    func(_ *ssa.Func, up *ssa.Instr) { other.NewInstr(ssa.OpFreeze, ssa.I1, ssa.True).MoveBefore(up) },
		"a debug record names a value": func(_ *ssa.Func, up *ssa.Instr) { up.Records()[0].SetValue(0, other.Params[0]) },
		"is not in the module":         func(_ *ssa.Func, up *ssa.Instr) { ssa.Before(up).Load(ssa.I8, other) },
		"is erased": func(f *ssa.Func, up *ssa.Instr) {
			triple := irtest.Instr(f, "triple")
			triple.Erase()
			up.SetArg(0, triple)
		},
	} {
		f := irtest.Func(t, collatz)
		spoil(f, irtest.Instr(f, "up"))
		err := f.Module().Verify()
		if broken, ok := errors.AsType[*ssa.VerifyError](err); !ok || broken.Func != f || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestBuilderMakesValidForkJoin(t *testing.T) {
	m := ssa.NewModule()
	f := m.NewFunc("f", ssa.FuncType(ssa.I64, false, ssa.I32))
	m.AddFunc(f)
	b := ssa.AtEnd(f.NewBlock("entry"))
	body, rest, end := f.NewBlock("body"), f.NewBlock("rest"), f.NewBlock("end")
	slot, region := b.Alloca(ssa.ArrayType(2, ssa.I64)), b.SyncRegion()
	b.Detach(region, body, rest)
	b.MoveToEnd(body)
	most := b.Math("llvm.smax", b.Resize(f.Params[0], ssa.I64, true), b.Workers())
	b.Store(most, b.GEP(ssa.InBounds, ssa.I64, slot, ssa.Zero(ssa.I64)))
	b.Reattach(region, rest)
	b.MoveToEnd(rest)
	b.Sync(region, end)
	b.MoveToEnd(end)
	b.Ret(b.Load(ssa.I64, slot))
	if err := m.Verify(); err != nil {
		t.Fatal(err)
	}
	if text := string(m.Print()); string(irtest.Func(t, text).Module().Print()) != text {
		t.Errorf("this does not read back:\n%s", text)
	}
}
