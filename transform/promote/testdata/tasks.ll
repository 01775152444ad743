; PASSES: promote
declare token @llvm.syncregion.start()

; CHECK-LABEL: @spawn(
define i32 @spawn(i32 %n) {
entry:
  %input = alloca i32  ; CHECK-NOT: %input = alloca
  %result = alloca i32 ; CHECK: %result = alloca
  %region = call token @llvm.syncregion.start()
  store i32 0, ptr %input
  store i32 %n, ptr %input
  store i32 0, ptr %result
  detach within %region, label %task, label %rest
task:
  %private = alloca i32 ; CHECK-NOT: alloca
  %x = load i32, ptr %input
  store i32 %x, ptr %private
  %y = load i32, ptr %private
  store i32 %y, ptr %result ; CHECK: store i32 %n, ptr %result
  reattach within %region, label %rest
rest: ; CHECK-NOT: phi
  sync within %region, label %done
done:
  %r = load i32, ptr %result
  %i = load i32, ptr %input
  %d = sub i32 %r, %i ; CHECK: sub i32 %r, %n
  ret i32 %d
}

define i32 @main() {
  %r = call i32 @spawn(i32 5)
  ret i32 %r
}
