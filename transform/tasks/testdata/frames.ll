; PASSES: inline,serialize,tail-sync
declare token @llvm.syncregion.start()
declare i32 @printf(ptr, ...)
@format = constant [4 x i8] c"%d\0A\00"

; CHECK-LABEL: @callee(
define void @callee(i32 %x) {
  %outer = alloca i32
  %own = call token @llvm.syncregion.start()
  store i32 %x, ptr %outer
  detach within %own, label %task, label %rest
task:
  %inner = alloca i32
  store i32 %x, ptr %inner
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  reattach within %own, label %rest
rest:
  call i32 (ptr, ...) @printf(ptr @format, i32 1)
  sync within %own, label %done
done:
  ret void
}

; CHECK-LABEL: @unsynced(
; CHECK: detach
define void @unsynced() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %rest
task:
  call i32 (ptr, ...) @printf(ptr @format, i32 2)
  reattach within %r, label %rest
rest:
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: %of_tiny = alloca
; CHECK: spawned:
; CHECK-NEXT: %outer = alloca
; CHECK: detach within %own
; CHECK: task:
; CHECK-NEXT: %inner = alloca
; CHECK: sync within %own
; CHECK: reattach within %r
; CHECK-NOT: detach
; CHECK: call void @unsynced
define void @caller() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %spawned, label %next
spawned:
  call void @callee(i32 5)
  reattach within %r, label %next
next:
  detach within %r, label %tiny, label %last
tiny:
  %of_tiny = alloca i32
  store i32 0, ptr %of_tiny
  reattach within %r, label %last
last:
  call void @unsynced()
  sync within %r, label %end
end:
  ret void
}

; The arguments trade places, and the return that had no sync gets one.
; CHECK-LABEL: @chain(
; CHECK: again:
; CHECK: detach
; CHECK-NOT: call void @chain
; CHECK: br label %again
; CHECK: leaf:
; CHECK-NEXT: sync within %r
define void @chain(i32 %n, i32 %a, i32 %b) {
  %end = icmp eq i32 %n, 0
  br i1 %end, label %leaf, label %node
node:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %rest
task:
  call i32 (ptr, ...) @printf(ptr @format, i32 %a)
  reattach within %r, label %rest
rest:
  %less = sub i32 %n, 1
  call void @chain(i32 %less, i32 %b, i32 %a)
  sync within %r, label %done
done:
  ret void
leaf:
  ret void
}

; CHECK-LABEL: @main(
define i32 @main() {
  call void @caller()
  call void @chain(i32 5, i32 10, i32 20)
  ret i32 0
}
