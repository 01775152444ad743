; PASSES: cilk
; A task that may unwind into its parent, by an edge or by a plain call, runs where it is spawned.
; CHECK-NOT: weft_rt_
; CHECK: invoke void @risky()
; CHECK-NOT: weft_rt_
; CHECK: call void @risky()
; CHECK-NOT: weft_rt_
define void @throws() personality ptr @__gxx_personality_v0 {
entry:
  %region = call token @llvm.syncregion.start()
  detach within %region, label %first, label %middle unwind label %cleanup
first:
  invoke void @risky() to label %first.end unwind label %cleanup
first.end:
  reattach within %region, label %middle
middle:
  detach within %region, label %second, label %last
second:
  call void @risky()
  reattach within %region, label %last
last:
  sync within %region, label %done
done:
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare void @risky()
declare i32 @__gxx_personality_v0(...)
declare token @llvm.syncregion.start()
