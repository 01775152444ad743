package llir_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/weft-compiler/weft/frontend/llir"
	"github.com/weft-compiler/weft/ssa"
)

func TestBuiltModuleGetsTheHostLayout(t *testing.T) {
	m := ir.NewModule()
	word := m.NewTypeDef("word", types.NewInt(64))
	pair := m.NewTypeDef("pair", types.NewStruct(types.I8, word))
	p := ir.NewParam("p", types.NewPointer(pair))
	entry := m.NewFunc("second", word, p).NewBlock("")
	entry.NewRet(entry.NewLoad(word, entry.NewGetElementPtr(pair, p, constant.NewInt(types.I32, 0), constant.NewInt(types.I32, 1))))

	got, err := llir.Import("built", m)
	if err != nil {
		t.Fatal(err)
	}
	load := got.Lookup("second").(*ssa.Func).Entry().Terminator().Prev()
	if size := got.Layout.Size(got.Types[0]); size != 16 || load.Type() != ssa.I64 || load.Align != 8 {
		t.Errorf("the struct has %d bytes, and the load is %s", size, load)
	}
}

func TestFaultsAreErrors(t *testing.T) {
	for want, spoil := range map[string]func(*ir.Module, *ir.Block){
		"built: error: the module is incomplete": func(*ir.Module, *ir.Block) {},
		"built:3:2: error: ":                     func(_ *ir.Module, b *ir.Block) { b.NewRet(constant.True) },
		"has no data layout": func(m *ir.Module, b *ir.Block) {
			m.TargetTriple = "avr"
			b.NewRet(nil)
		},
	} {
		m := ir.NewModule()
		spoil(m, m.NewFunc("f", types.Void).NewBlock(""))
		if _, err := llir.Import("built", m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestCommandDoesNotDependOnLlir(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", "../../cmd/weft").Output()
	if err != nil || strings.Contains(string(deps), "github.com/llir/") {
		t.Errorf("%v\n%s", err, deps)
	}
}
