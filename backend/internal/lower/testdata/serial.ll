; PASSES: serial
; Without a runtime there is one worker. A task's fixed variables join the frame, and the others are
; given back when it ends.
; CHECK: define i64 @f(
; CHECK: %fixed = alloca i32
; CHECK: task:
; CHECK-NEXT: @llvm.stacksave
; CHECK: @llvm.stackrestore
; CHECK-NOT: weft_rt
; CHECK: ret i64 1
define i64 @f(i64 %n) {
entry:
  %region = call token @llvm.syncregion.start()
  detach within %region, label %task, label %rest
task:
  %fixed = alloca i32
  %variable = alloca i32, i64 %n
  reattach within %region, label %rest
rest:
  sync within %region, label %done
done:
  %workers = call i64 @weft.workers()
  ret i64 %workers
}

declare i64 @weft.workers()
declare token @llvm.syncregion.start()
