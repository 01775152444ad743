; PASSES: cilk
; A chunk looks a view up once, and works on a copy.
; CHECK: define internal void @sum.loop.code(
; CHECK: %view.copy = alloca [8 x i8], align 8
; CHECK: @weft_rt_reducer_view
; CHECK-NEXT: @llvm.memcpy.p0.p0.i64(ptr %view.copy
; CHECK: head:
; CHECK-NOT: @weft_rt_reducer_view
; CHECK: store i64 %new, ptr %view.copy
; CHECK: @llvm.memcpy.p0.p0.i64(ptr %{{.*}}, ptr %view.copy
define void @sum(ptr %r, i64 %n) {
entry:
  %region = call token @llvm.syncregion.start()
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  detach within %region, label %task, label %latch
task:
  %v = call ptr @weft.reducer.view(ptr %r, i64 8, ptr @zero, ptr @plus)
  %old = load i64, ptr %v
  %new = add i64 %old, %i
  store i64 %new, ptr %v
  reattach within %region, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %head, label %exit
exit:
  sync within %region, label %done
done:
  ret void
}

; Unknown code may look the view up too, so it stays where it is. The pointer may be null if no
; iteration uses it, so the first that does looks it up.
; CHECK: define internal void @calls.loop.code(
; CHECK-NOT: view.copy
; CHECK: store ptr null, ptr %view
; CHECK: update:
; CHECK: @weft_rt_reducer_view
; CHECK-NOT: view.copy
; CHECK: ret void
define void @calls(ptr %r, i64 %n) {
entry:
  %region = call token @llvm.syncregion.start()
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  detach within %region, label %task, label %latch
task:
  %wanted = call i1 @unknown(i64 %i) nounwind
  br i1 %wanted, label %update, label %end
update:
  %v = call ptr @weft.reducer.view(ptr %r, i64 8, ptr @zero, ptr @plus)
  store i64 %i, ptr %v
  br label %end
end:
  reattach within %region, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %head, label %exit
exit:
  sync within %region, label %done
done:
  ret void
}

declare i1 @unknown(i64)
declare void @zero(ptr)
declare void @plus(ptr, ptr)
declare ptr @weft.reducer.view(ptr, i64, ptr, ptr)
declare token @llvm.syncregion.start()
