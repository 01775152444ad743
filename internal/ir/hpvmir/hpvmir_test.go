package hpvmir_test

import (
	"testing"

	"github.com/weft-compiler/weft/internal/ir/hpvmir"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

func TestWhatNeedsANode(t *testing.T) {
	f := irtest.Func(t, `
declare void @llvm.hpvm.barrier()
declare void @llvm.hpvm.init()
define void @helper() {
  call void @llvm.hpvm.barrier()
  ret void
}
define void @host() {
  call void @llvm.hpvm.init()
  ret void
}
define void @f() {
  call void @helper()
  call void @host()
  ret void
}`)
	m := f.Module()
	if got := hpvmir.Contextual(m); len(got) != 2 || !got[f] || !got[m.Lookup("helper").(*ssa.Func)] {
		t.Errorf("the contextual functions are %v", got)
	}
}
