package ssa_test

import (
	"fmt"

	"github.com/weft-compiler/weft/ssa"
)

func ExampleBuilder() {
	m := ssa.NewModule()
	work := m.Declare("work", ssa.FuncType(ssa.Void, false, ssa.I64), nil)
	f := m.NewFunc("both", ssa.FuncType(ssa.Void, false))
	m.AddFunc(f)
	entry, task, rest, done := f.NewBlock("entry"), f.NewBlock("task"), f.NewBlock("rest"), f.NewBlock("done")

	b := ssa.AtEnd(entry)
	region := b.SyncRegion()
	b.Detach(region, task, rest)
	b.MoveToEnd(task)
	b.Call(work, ssa.ConstInt(ssa.I64, 1))
	b.Reattach(region, rest)
	b.MoveToEnd(rest)
	b.Call(work, ssa.ConstInt(ssa.I64, 2))
	b.Sync(region, done)
	b.MoveToEnd(done)
	b.Ret()

	fmt.Printf("faults: %v\n%s", f.Verify(), f.Print())
	// Output:
	// faults: <nil>
	// define void @both() {
	// entry:
	//   %0 = call token @llvm.syncregion.start()
	//   detach within %0, label %task, label %rest
	//
	// task:
	//   call void @work(i64 1)
	//   reattach within %0, label %rest
	//
	// rest:
	//   call void @work(i64 2)
	//   sync within %0, label %done
	//
	// done:
	//   ret void
	// }
}
