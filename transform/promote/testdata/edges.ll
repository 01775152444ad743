; PASSES: promote
declare i32 @may_throw()
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @unwinds(
define i32 @unwinds() personality ptr @__gxx_personality_v0 {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  %a = invoke i32 @may_throw() to label %next unwind label %pad
next:
  store i32 %a, ptr %x
  %b = invoke i32 @may_throw() to label %done unwind label %pad
done:
  ret i32 %b
pad: ; CHECK: %x = phi i32 [ 1, %entry ], [ %a, %next ]
  %e = landingpad { ptr, i32 } cleanup
  %r = load i32, ptr %x
  ret i32 %r
}

; CHECK-LABEL: @dead_store(
; CHECK-NOT: phi
define i32 @dead_store() {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  br label %done
nowhere:
  %old = load i32, ptr %x
  %new = add i32 %old, 1
  store i32 %new, ptr %x
  br i1 true, label %nowhere, label %done
done:
  %r = load i32, ptr %x
  ret i32 %r ; CHECK: ret i32 1
}

; CHECK-LABEL: @out_of_bounds(
define i32 @out_of_bounds() {
  %x = alloca i32 ; CHECK: %x = alloca i32
  %p = getelementptr i8, ptr %x, i64 2
  %r = load i32, ptr %p
  ret i32 %r
}
