; PASSES: cilk
; CHECK: @weft_rt_uses_signals = weak global i8 0
; CHECK-NOT: weft_rt_sets_memory_limit
; CHECK: @weft_rt_sets_stack_limit = weak global i8 0

define void @set_up(ptr %limit) {
entry:
  %old = call ptr @signal(i32 2, ptr null)
  %stack = call i32 @setrlimit(i32 3, ptr %limit)
  %files = call i32 @prlimit(i32 9, i32 7, ptr %limit, ptr null)
  ret void
}

; CHECK-LABEL: define void @allocates(
; CHECK: call void @weft_rt_parallel_for({{.*}}, i64 100, i64 -9223372036854775808)
define void @allocates(ptr %rows) {
entry:
  %region = call token @llvm.syncregion.start()
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  detach within %region, label %task, label %latch
task:
  %row = call ptr @malloc(i64 800)
  %place = getelementptr ptr, ptr %rows, i64 %i
  store ptr %row, ptr %place
  reattach within %region, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %head, label %exit
exit:
  sync within %region, label %done
done:
  ret void
}

declare ptr @signal(i32, ptr)
declare i32 @setrlimit(i32, ptr)
declare i32 @prlimit(i32, i32, ptr, ptr)
declare noalias ptr @malloc(i64)
declare token @llvm.syncregion.start()
