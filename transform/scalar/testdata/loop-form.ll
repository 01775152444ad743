; PASSES: loop-form
declare token @llvm.syncregion.start()
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @bare(
; CHECK: br i1 %skip, label %done, label %loop.preheader
; CHECK: loop.latch:
; CHECK-NEXT: phi
; CHECK-NEXT: br label %loop, !llvm.loop
; CHECK-NOT: !llvm.loop
; CHECK: br i1 %more, label %loop.latch, label %done.exit
define i32 @bare(i1 %skip) {
entry:
  br i1 %skip, label %done, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %one, %loop ], [ %two, %again ]
  %one = add i32 %i, 1
  %odd = trunc i32 %i to i1
  br i1 %odd, label %loop, label %again, !llvm.loop !0
again:
  %two = add i32 %i, 3
  %more = icmp slt i32 %two, 11
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  %r = phi i32 [ 11, %entry ], [ %two, %again ]
  ret i32 %r
}

; The inner loop leaves by the back edge of the outer one.
; CHECK-LABEL: @shared_branch(
; CHECK: outer.exit:
; CHECK-NEXT: br label %outer{{$}}
; CHECK: br i1 %c, label %inner, label %outer.exit, !llvm.loop
define void @shared_branch(i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %outer, !llvm.loop !1
}

; CHECK-LABEL: @into_pad(
; CHECK: loop.preheader:
; CHECK-NOT: pad.exit
define void @into_pad() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %loop unwind label %pad
loop:
  invoke void @may_throw() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; CHECK-LABEL: @into_continuation(
; CHECK-NOT: {{exit|latch}}
define void @into_continuation(i1 %c) {
entry:
  %region = call token @llvm.syncregion.start()
  br label %loop
loop:
  br i1 %c, label %spawn, label %wait
spawn:
  detach within %region, label %task, label %loop
task:
  reattach within %region, label %loop
wait:
  sync within %region, label %done
done:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1}
