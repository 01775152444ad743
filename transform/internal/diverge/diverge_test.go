package diverge_test

import (
	"slices"
	"testing"

	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/diverge"
)

func TestSpread(t *testing.T) {
	f := irtest.Func(t, `
define void @f(i64 %lane, i64 %n) {
entry:
  br label %loop
loop:
  %late = phi i64 [ 0, %entry ], [ %sum, %loop ]
  %count = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = add i64 %late, %lane
  %next = add i64 %count, 1
  %more = icmp slt i64 %late, %n
  br i1 %more, label %loop, label %exit
exit:
  %last = phi i64 [ %next, %loop ]
  %twice = add i64 %last, %last
  %same = add i64 %n, 1
  ret void
}`)
	varying := diverge.Varying{f.Params[0]: true}
	varying.Spread(f.ReversePostorder(), func(b *ssa.Block) bool {
		if b.Name == "exit" && varying[b.Preds()[0].Terminator()] {
			varying[b.First()] = true
		}
		return false
	})
	var got []string
	for in := range f.Instrs() {
		if varying[in] && in.Name != "" {
			got = append(got, in.Name)
		}
	}
	if want := []string{"late", "sum", "more", "last", "twice"}; !slices.Equal(got, want) {
		t.Errorf("%q vary, want %q", got, want)
	}
}
