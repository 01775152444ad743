package loops_test

import (
	"fmt"
	"log"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/ssa"
)

func ExampleOf() {
	m, err := llvm.Read("nest.ll", []byte(`
define void @nest(i1 %again) {
entry:
  br label %rows
rows:
  br label %columns
columns:
  br i1 %again, label %columns, label %next
next:
  br i1 %again, label %rows, label %done
done:
  ret void
}`))
	if err != nil {
		log.Fatal(err)
	}
	f := m.Lookup("nest").(*ssa.Func)
	for l := range loops.Of(f).All() {
		fmt.Printf("%s: blocks %v, after %s\n", l.Header, l.Blocks, dom.Of(f).Idom(l.Header))
	}
	// Output:
	// %rows: blocks [%rows %columns %next], after %entry
	// %columns: blocks [%columns], after %rows
}
