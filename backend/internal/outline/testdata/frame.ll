; PASSES: cilk
; A loop that needs its function's own frame runs serially.
; CHECK-NOT: weft_rt_parallel_for
; CHECK: call ptr @llvm.frameaddress
; CHECK-NOT: weft_rt_parallel_for
define void @frames(ptr %a) {
entry:
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %p = getelementptr ptr, ptr %a, i64 %i
  store ptr %frame, ptr %p
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

declare ptr @llvm.frameaddress.p0(i32)
declare token @llvm.syncregion.start()
