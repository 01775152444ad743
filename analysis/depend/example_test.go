package depend_test

import (
	"fmt"
	"log"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/frontend/llvm"
)

// The loop is a[i] = a[i + distance], for i below 100.
func ExampleIndependent() {
	const ir = `
define void @shift(ptr %%a) {
entry:
  br label %%test
test:
  %%i = phi i64 [ 0, %%entry ], [ %%next, %%body ]
  %%more = icmp slt i64 %%i, 100
  br i1 %%more, label %%body, label %%done
body:
  %%to = getelementptr inbounds double, ptr %%a, i64 %%i
  %%from = getelementptr inbounds double, ptr %%to, i64 %d
  %%x = load double, ptr %%from
  store double %%x, ptr %%to
  %%next = add nsw i64 %%i, 1
  br label %%test
done:
  ret void
}`
	for _, distance := range []int{99, 100} {
		m, err := llvm.Read("shift.ll", fmt.Appendf(nil, ir, distance))
		if err != nil {
			log.Fatal(err)
		}
		f := m.Funcs()[0]
		_, reason := depend.Independent(loops.Of(f).Roots[0], alias.Of(f, callgraph.Build(m)), false)
		fmt.Println(distance, "independent:", reason == nil)
	}
	// Output:
	// 99 independent: false
	// 100 independent: true
}
