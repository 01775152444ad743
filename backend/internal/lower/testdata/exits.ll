; PASSES: cilk

; A function waits for its spawns when it returns, and when an exception passes.
; CHECK-LABEL: define void @open(
; CHECK: call i64 @weft_rt_spawn(
; CHECK: invoke void @risky()
; CHECK: call void @weft_rt_sync(
; CHECK: ret void
; CHECK: landingpad
; CHECK: call void @weft_rt_sync(
; CHECK: resume
define void @open(ptr %p) {
entry:
  %region = call token @llvm.syncregion.start()
  detach within %region, label %task, label %rest
task:
  store i32 1, ptr %p
  reattach within %region, label %rest
rest:
  call void @risky()
  ret void
}

; After a sync there is nothing to wait for.
; CHECK-LABEL: define void @closed(
; CHECK: call void @weft_rt_sync(
; CHECK-NOT: weft_rt_sync
; CHECK: call void @risky()
; CHECK-NEXT: ret void
define void @closed(ptr %p) {
entry:
  %region = call token @llvm.syncregion.start()
  detach within %region, label %task, label %rest
task:
  store i32 1, ptr %p
  reattach within %region, label %rest
rest:
  sync within %region, label %done
done:
  call void @risky()
  ret void
}

declare void @risky()
declare token @llvm.syncregion.start()
