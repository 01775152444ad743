; PASSES: cilk
; A recursive function tests the flag after its base case, and is otherwise its serial elision.
; CHECK: define i64 @fib(
; CHECK: br i1 %small
; CHECK: load atomic i8, ptr @weft_rt_eager
; CHECK-NOT: weft_rt_
; CHECK: call i64 @fib.spawning(i64 %n)
; CHECK: define internal i64 @fib.spawning(
; CHECK: call i64 @weft_rt_spawn(ptr @fib.spawning.task
; CHECK: call void @weft_rt_sync(
define i64 @fib(i64 %n) nounwind {
entry:
  %x = alloca i64
  %region = call token @llvm.syncregion.start()
  %small = icmp slt i64 %n, 2
  br i1 %small, label %base, label %split
base:
  ret i64 %n
split:
  detach within %region, label %task, label %continue
task:
  %n1 = sub i64 %n, 1
  %left = call i64 @fib(i64 %n1)
  store i64 %left, ptr %x
  reattach within %region, label %continue
continue:
  %n2 = sub i64 %n, 2
  %right = call i64 @fib(i64 %n2)
  sync within %region, label %join
join:
  %stored = load i64, ptr %x
  %sum = add i64 %stored, %right
  ret i64 %sum
}

declare token @llvm.syncregion.start()
