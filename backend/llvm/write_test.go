package llvm_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/backend/llvm"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

func TestWriteRefusesWhatIsNotLowered(t *testing.T) {
	for body, refused := range map[string]bool{
		"":                         false,
		"call i64 @weft.workers()": true,
		"%r = call token @llvm.syncregion.start()\n sync within %r, label %end\nend:": true,
	} {
		f := irtest.Func(t, "declare i64 @weft.workers()\ndeclare token @llvm.syncregion.start()\ndefine void @f() {\n"+body+"\n ret void\n}")
		if _, err := llvm.Write(f.Module()); (err != nil) != refused || refused && !strings.Contains(err.Error(), "in @f") {
			t.Errorf("%q: got %v", body, err)
		}
	}
}

func TestWriteVerifies(t *testing.T) {
	f := irtest.Func(t, "define void @f() { ret void }")
	f.NewBlock("empty")
	_, err := llvm.Write(f.Module())
	if _, ok := errors.AsType[*ssa.VerifyError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestStripDebugKeepsLoopIDsShared(t *testing.T) {
	f := irtest.Func(t, `
define void @f(i1 %c, ptr %opaque) {
  br label %a
a:
  br i1 %c, label %a, label %b, !llvm.loop !0
b:
  br i1 %c, label %a, label %bare, !llvm.loop !0
bare:
  br label %bare, !llvm.loop !1
}
!0 = distinct !{!0, !2, !{!"llvm.loop.parallel_accesses", !3}}
!1 = distinct !{!1, !2, !2}
!2 = !DILocation(line: 1, scope: !DISubprogram())
!3 = distinct !{}`)
	id := func(block string) *ssa.Node { return irtest.Block(f, block).Terminator().Meta.Get("llvm.loop") }
	property := id("a").At(2)
	llvm.StripDebug(f.Module())
	if id("a") != id("b") || len(id("a").Fields) != 2 || id("a").At(1) != property || id("bare") != nil {
		t.Errorf("got\n%s", f.Module().Print())
	}
}
