package weft_test

import (
	"fmt"
	"log"

	"github.com/weft-compiler/weft"
)

func ExampleCompile() {
	const ir = `
define i32 @twice(i32 %x) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %sum = add i32 %y, %y
  ret i32 %sum
}`
	result, err := weft.Compile("twice.ll", []byte(ir), weft.Options{Passes: []string{"promote"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.IR)
	// Output:
	// define i32 @twice(i32 %x) {
	// entry:
	//   %sum = add i32 %x, %x
	//   ret i32 %sum
	// }
}

func ExampleCompile_remarks() {
	const ir = `
define void @clear(ptr %a, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %element = getelementptr inbounds double, ptr %a, i64 %i
  store double 0.0, ptr %element
  %next = add nsw i64 %i, 1
  br label %test
done:
  ret void
}`
	result, err := weft.Compile("clear.ll", []byte(ir), weft.Options{Optimize: true, Target: "cilk"})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range result.Remarks {
		if r.Pass == "parallelize" {
			fmt.Println(r.Func, "declined:", r.Missed)
		}
	}
	// Output: clear declined: false
}
