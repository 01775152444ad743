; PASSES: inline
declare token @llvm.syncregion.start()
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare i64 @strlen(ptr)

define internal void @helper(ptr %p) {
  %cell = alloca i8
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 0, ptr %cell, !alias.scope !0
  %n = tail call i64 @strlen(ptr %p)
  ret void
}

; CHECK-LABEL: @in_task(
; CHECK: task:
; CHECK-NEXT: alloca i8
; CHECK-NEXT: @llvm.lifetime.start
; CHECK-NOT: scope
; CHECK: = call i64 @strlen
; CHECK: @llvm.lifetime.end
; CHECK-NEXT: reattach
define void @in_task(ptr %p) {
  %region = call token @llvm.syncregion.start()
  detach within %region, label %task, label %rest
task:
  call void @helper(ptr %p)
  reattach within %region, label %rest
rest:
  sync within %region, label %done
done:
  ret void
}

define internal void @count(i32 %n) {
  br label %loop
loop:
  %i = phi i32 [0, %0], [%next, %loop]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !3
done:
  ret void
}

; Each copy of a loop has its own identity, and need not end if the original need not.
; CHECK-LABEL: define void @two_copies() {
; CHECK-NOT: call
; CHECK-LABEL: @keeps_frame(
; CHECK: musttail call
; CHECK: !1 = distinct !{!1, !5}
; CHECK: !2 = distinct !{!2, !5}
; CHECK: !3 = distinct !{!3, !5}
; CHECK: !5 = !{!"llvm.loop.unroll.disable"}
define void @two_copies() mustprogress {
  call void @count(i32 4)
  call void @count(i32 5)
  ret void
}

define void @keeps_frame(ptr %p) {
  musttail call void @helper(ptr %p)
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.unroll.disable"}
