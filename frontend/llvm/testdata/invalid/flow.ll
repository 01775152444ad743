define void @f() {
entry:
  br label %entry ; error: the entry block cannot be a target
}

define void @f() {
  %x = add i32 %x, 1 ; error: %x does not dominate
  ret void
}

define i32 @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = add i32 1, 1
  br label %b
b:
  ret i32 %x ; error: %x does not dominate
}

define void @f() {
  br label %a
a:
  %x = add i32 1, 1
  %y = phi i32 [ 0, %0 ] ; error: at the start of its block
  ret void
}

define void @f(i1 %c) {
  br i1 %c, label %a, label %a
a:
  %x = phi i32 [ 0, %0 ] ; error: 1 operands, but 2 edges
  ret void
}

define void @f(i1 %c) {
  br i1 %c, label %a, label %a
a:
  %x = phi i32 [ 0, %0 ], [ 1, %0 ] ; error: two different values
  ret void
}

define void @f() {
  br label %a
a:
  %x = phi i32 [ 0, %a ] ; error: matches no edge
  ret void
}

define i32 @f() personality ptr null {
  %x = invoke i32 @f() to label %a unwind label %b
b:
  %e = landingpad i32 cleanup
  br label %a
a:
  ret i32 %x ; error: %x does not dominate
}

define void @f() personality ptr null {
  invoke void @f() to label %a unwind label %a ; error: must start with an exception pad
a:
  ret void
}

define void @f() personality ptr null {
  br label %a ; error: only unwinding may reach it
a:
  %e = landingpad i32 cleanup
  ret void
}

define void @f() {
  resume i32 0 ; error: personality
}

@g = global ptr blockaddress(@f, %entry) ; error: other than the entry
define void @f() {
entry:
  ret void
}
