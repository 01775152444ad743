; PASSES: promote,licm,gvn
declare token @llvm.syncregion.start()
declare ptr @weft.reducer.view(ptr, i64, ptr, ptr)
declare void @lock()
declare void @use(i64)
declare void @identity(ptr)
declare void @reduce(ptr, ptr)
@x = global i64 0, align 8
@y = global i64 0, align 8
@sum = global i64 0, align 8

; CHECK-LABEL: @across(
; CHECK: task:
; CHECK-NEXT: store i64 %x0, ptr @y
; CHECK: done:
; CHECK-NEXT: %y2 = load
; CHECK-NEXT: add i64 %x0, %y2
define i64 @across() {
  %r = call token @llvm.syncregion.start()
  %x0 = load i64, ptr @x
  detach within %r, label %task, label %rest
task:
  %x1 = load i64, ptr @x
  store i64 %x1, ptr @y
  reattach within %r, label %rest
rest:
  %speculated = load i64, ptr @y
  sync within %r, label %done
done:
  %x2 = load i64, ptr @x
  %y2 = load i64, ptr @y
  %s = add i64 %x2, %y2
  ret i64 %s
}

; The task that the sync awaits may be one of an earlier iteration, with another index.
; CHECK-LABEL: @earlier_iteration(
; CHECK: %after = load
define i64 @earlier_iteration(ptr %a, i64 %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %rest]
  %own = getelementptr i64, ptr %a, i64 %i
  %previous = getelementptr i64, ptr %own, i64 -1
  detach within %r, label %task, label %rest
task:
  store i64 1, ptr %own
  reattach within %r, label %rest
rest:
  %speculated = load i64, ptr %previous
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  sync within %r, label %done
done:
  %after = load i64, ptr %previous
  ret i64 %after
}

; CHECK-LABEL: @locked(
; CHECK: %shared = alloca
; CHECK-NOT: %settled = alloca
; CHECK: %first = load
; CHECK: %second = load
; CHECK: @use(i64 7)
define void @locked() {
  %shared = alloca i64
  %settled = alloca i64
  %r = call token @llvm.syncregion.start()
  store i64 0, ptr %shared
  store i64 7, ptr %settled
  detach within %r, label %task, label %rest
task:
  call void @lock()
  %first = load i64, ptr %shared
  call void @use(i64 %first)
  %second = load i64, ptr %shared
  call void @use(i64 %second)
  %seven = load i64, ptr %settled
  call void @use(i64 %seven)
  reattach within %r, label %rest
rest:
  call void @lock()
  store i64 1, ptr %shared
  call void @lock()
  sync within %r, label %done
done:
  store i64 8, ptr %settled
  ret void
}

; CHECK-LABEL: @invariant(
; CHECK: %step = load
; CHECK-NEXT: %ratio = udiv
; CHECK: task:
; CHECK-NEXT: @weft.reducer.view
; CHECK-NOT: @weft.reducer.view
define void @invariant(ptr noalias %p, i64 %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [0, %entry], [%next, %latch]
  detach within %r, label %task, label %latch
task:
  %step = load i64, ptr %p
  %ratio = udiv i64 %n, %step
  %v = call ptr @weft.reducer.view(ptr @sum, i64 8, ptr @identity, ptr @reduce)
  store i64 %ratio, ptr %v
  %w = call ptr @weft.reducer.view(ptr @sum, i64 8, ptr @identity, ptr @reduce)
  store i64 %i, ptr %w
  reattach within %r, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %header, label %exit
exit:
  sync within %r, label %done
done:
  ret void
}

; CHECK-LABEL: @strands(
; CHECK: %a = call
; CHECK: %b = call
; CHECK: %c = call
; CHECK: %d = call
; CHECK: %e = call
; CHECK: %hoisted = call
; CHECK: loop:
define void @strands(i1 %go) {
  %r = call token @llvm.syncregion.start()
  %a = call ptr @weft.reducer.view(ptr @sum, i64 8, ptr @identity, ptr @reduce)
  detach within %r, label %task, label %rest
task:
  %b = call ptr @weft.reducer.view(ptr @sum, i64 8, ptr @identity, ptr @reduce)
  reattach within %r, label %rest
rest:
  %c = call ptr @weft.reducer.view(ptr @sum, i64 8, ptr @identity, ptr @reduce)
  sync within %r, label %after
after:
  %d = call ptr @weft.reducer.view(ptr @sum, i64 8, ptr @identity, ptr @reduce)
  call i64 @across()
  %e = call ptr @weft.reducer.view(ptr @sum, i64 8, ptr @identity, ptr @reduce)
  call void @lock()
  br label %loop
loop:
  br i1 %go, label %body, label %done
body:
  %hoisted = call ptr @weft.reducer.view(ptr @sum, i64 8, ptr @identity, ptr @reduce)
  store i64 1, ptr %hoisted
  br label %loop
done:
  ret void
}
