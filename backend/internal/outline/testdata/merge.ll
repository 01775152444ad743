; PASSES: cilk

; Nests that differ in a factor share a function.
; CHECK-LABEL: define void @twice(
; CHECK: @twice.nest(ptr %p, double 2.0
define void @twice(ptr %p) {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  %x = load double, ptr %p
  %y = fmul double %x, 2.0
  store double %y, ptr %p
  br label %after
after:
  ret void
}

; CHECK-LABEL: define void @thrice(
; CHECK: @twice.nest(ptr %p, double 3.0
define void @thrice(ptr %p) {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  %x = load double, ptr %p
  %y = fmul double %x, 3.0
  store double %y, ptr %p
  br label %after
after:
  ret void
}

; LLVM drops a multiplication by one.
; CHECK-LABEL: define void @once(
; CHECK: @once.nest(ptr %p)
define void @once(ptr %p) {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  %x = load double, ptr %p
  %y = fmul double %x, 1.0
  store double %y, ptr %p
  br label %after
after:
  ret void
}

; With its flag, LLVM may do more for a constant.
; CHECK-LABEL: define void @loose(
; CHECK: @loose.nest(ptr %p)
define void @loose(ptr %p) {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  %x = load double, ptr %p
  %y = fmul reassoc double %x, 2.0
  store double %y, ptr %p
  br label %after
after:
  ret void
}

; CHECK-LABEL: define void @looser(
; CHECK: @looser.nest(ptr %p)
define void @looser(ptr %p) {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  %x = load double, ptr %p
  %y = fmul reassoc double %x, 3.0
  store double %y, ptr %p
  br label %after
after:
  ret void
}

; A sanitiser names lines.
; CHECK-LABEL: define void @watched(
; CHECK: @watched.nest(ptr %p)
define void @watched(ptr %p) sanitize_address {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  %x = load double, ptr %p
  %y = fmul double %x, 2.0
  store double %y, ptr %p
  br label %after
after:
  ret void
}

; CHECK-LABEL: define void @also_watched(
; CHECK: @also_watched.nest(ptr %p)
define void @also_watched(ptr %p) sanitize_address {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  %x = load double, ptr %p
  %y = fmul double %x, 2.0
  store double %y, ptr %p
  br label %after
after:
  ret void
}

; Nests that differ otherwise still share their tasks.
define void @first(ptr %p, i64 %n) {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  store i32 1, ptr %p
  %region = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [ 0, %version ], [ %next, %latch ]
  detach within %region, label %body, label %latch
body:
  %element = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %element
  reattach within %region, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %header, label %exit
exit:
  sync within %region, label %done
done:
  br label %after
after:
  ret void
}

define void @second(ptr %p, i64 %n) {
entry:
  br i1 true, label %version, label %after, !weft.fork !0
version:
  store i32 2, ptr %p
  %region = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [ 0, %version ], [ %next, %latch ]
  detach within %region, label %body, label %latch
body:
  %element = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %element
  reattach within %region, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %header, label %exit
exit:
  sync within %region, label %done
done:
  br label %after
after:
  ret void
}

; CHECK-LABEL: define internal { i32 } @twice.nest({{.*}} %p, double %0)
; CHECK: fmul double %x, %0
; CHECK-NOT: @thrice.nest
; CHECK-LABEL: define internal { i32 } @second.nest(
; CHECK: @weft_rt_parallel_for(ptr @first.loop,
; CHECK-NOT: @second.loop

declare token @llvm.syncregion.start()

!0 = !{}
