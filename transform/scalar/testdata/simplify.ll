; PASSES: simplify
declare i64 @llvm.expect.i64(i64, i64)
declare i32 @may_throw()
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @identities(
; CHECK-NEXT: %d = mul nsw i32 %x, 8
; CHECK-NEXT: %e = icmp sgt i32 %d, 5
; CHECK-NEXT: ret i1 %e
define i1 @identities(i32 %x) {
  %a = add nsw i32 0, %x
  %z = sub i32 %a, %x
  %b = or i32 %a, %z
  %c = sdiv i32 %b, 1
  %d = mul nsw i32 8, %c
  %e = icmp slt i32 5, %d
  ret i1 %e
}

; CHECK-LABEL: @casts(
define i64 @casts(i8 %x) {
  %a = zext i8 %x to i16
  %b = sext i16 %a to i64 ; CHECK-NEXT: %b = zext i8 %x to i64
  %c = sext i8 %x to i64
  %d = trunc i64 %c to i16 ; CHECK-NEXT: %d = sext i8 %x to i16
  %e = zext i16 %d to i64  ; CHECK-NEXT: %e = zext i16 %d to i64
  %r = add i64 %b, %e
  ret i64 %r
}

; CHECK-LABEL: @booleans(
; CHECK-NEXT: icmp sge i32 %x, %y
; CHECK-NEXT: ret
define i1 @booleans(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %wide = zext i1 %less to i32
  %same = icmp ne i32 %wide, 0
  %pick = select i1 %same, i32 7, i32 9
  %not = icmp eq i32 %pick, 9
  ret i1 %not
}

; CHECK-LABEL: @hint(
; CHECK-NEXT: br i1 %c, label %rare, label %usual, !prof
define i32 @hint(i1 %c) {
  %wide = zext i1 %c to i64
  %hinted = call i64 @llvm.expect.i64(i64 %wide, i64 0)
  %zero = icmp eq i64 %hinted, 0
  br i1 %zero, label %usual, label %rare
usual:
  ret i32 0
rare:
  ret i32 1
}

; CHECK-LABEL: @members(
; CHECK-NEXT: ret ptr %p
define ptr @members(ptr %p, i1 %c) {
  %q = getelementptr [4 x i32], ptr %p, i64 0, i64 0
  %a = insertvalue { ptr, i32 } undef, ptr %q, 0
  %b = insertvalue { ptr, i32 } %a, i32 1, 1
  %m = extractvalue { ptr, i32 } %b, 0
  %r = select i1 %c, ptr %m, ptr %p
  ret ptr %r
}

; CHECK-LABEL: @phi_cycle(
; CHECK-NOT: phi
; CHECK: ret i32 %x
define i32 @phi_cycle(i32 %x, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %l = phi i32 [ %x, %entry ], [ %r, %right ]
  br label %right
right:
  %r = phi i32 [ %x, %entry ], [ %l, %left ]
  br i1 %c, label %left, label %done
done:
  ret i32 %r
nowhere:
  %self = add i32 %self, 0
  br label %nowhere
}

; CHECK-LABEL: @invoke_result(
define i32 @invoke_result(i1 %c) personality ptr @__gxx_personality_v0 {
entry:
  %v = invoke i32 @may_throw() to label %loop unwind label %pad
loop:
  %p = phi i32 [ %v, %entry ], [ %p, %loop ] ; CHECK: phi
  br i1 %c, label %loop, label %done
done:
  ret i32 %p
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; CHECK-LABEL: @floats(
define double @floats(double %x) {
  %a = fadd double 1.0, 2.0   ; CHECK-NEXT: fadd
  %b = fmul double 1.0, %x    ; CHECK-NEXT: fmul double 1.000000e+00, %x
  %c = fcmp oeq double %b, %b ; CHECK-NEXT: fcmp
  %r = select i1 %c, double %a, double %b
  ret double %r
}

; CHECK: !{!"branch_weights", i32 1, i32 2000}
