; PASSES: normalize,promote,tapir-loops
target datalayout = "e-i64:64"

; The control starts at its end when the bound allows, and the task leaves it.
; CHECK-LABEL: define void @counted
; CHECK: icmp sge
; CHECK: head:
; CHECK-NOT: @work
; CHECK: phi i64 [ 0,
; CHECK-NEXT: detach within
; CHECK: @work
; CHECK: icmp ult
; CHECK: "tapir.loop.grainsize", i32 8
define void @counted(i32 %n) {
entry:
  %i = alloca i32
  %r = call token @llvm.syncregion.start()
  store i32 0, ptr %i
  br label %head
head:
  %now = load i32, ptr %i
  detach within %r, label %body, label %step
body:
  call void @work(i32 %now)
  reattach within %r, label %step
step:
  %old = load i32, ptr %i
  %next = add nsw i32 %old, 1
  store i32 %next, ptr %i
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %done, !llvm.loop !0
done:
  sync within %r, label %after
after:
  ret void
}

declare void @work(i32)
declare token @llvm.syncregion.start()

!0 = distinct !{!0, !1, !2}
!1 = !{!"tapir.loop.spawn.strategy", i32 1}
!2 = !{!"tapir.loop.grainsize", i32 8}
