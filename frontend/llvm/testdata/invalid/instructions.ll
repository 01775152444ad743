define i32 @f() {
  ret i64 0 ; error: the function returns i32 (in @f, at: ret i64 0)
}

define void @f() {
  %x = add double 1.0, 2.0 ; error: must be integers
  ret void
}

define void @f() {
  %x = fmul i32 1, 2 ; error: must be floating-point
  ret void
}

define void @f() {
  %x = xor nsw i32 1, 2 ; error: xor cannot be marked nsw
  ret void
}

define void @f() {
  %x = icmp olt i32 1, 2 ; error: no such predicate
  ret void
}

define void @f() {
  %x = zext i32 1 to i32 ; error: zext cannot turn i32 into i32
  ret void
}

define void @f() {
  %x = bitcast <2 x i8> undef to i32 ; error: bitcast cannot turn
  ret void
}

define void @f() {
  %x = select i8 1, i32 1, i32 2 ; error: where i1 is needed
  ret void
}

define void @f() {
  %x = load i32, i64 0 ; error: must be a pointer
  ret void
}

%opaque = type opaque
define void @f() {
  %x = alloca %opaque ; error: has a size
  ret void
}

define void @f(ptr %p, i32 %i) {
  %x = getelementptr { i8, i8 }, ptr %p, i32 0, i32 %i ; error: selects no member
  ret void
}

define void @f() {
  %x = insertelement <2 x i8> undef, i32 0, i32 0 ; error: where i8 is needed
  ret void
}

define void @f(i32 %x) {
  call void (i32, i32) @f(i32 1) ; error: has 1 arguments
  ret void
}

define void @f() {
  musttail call void @f() ; error: followed by a return
  unreachable
}

declare i8 @llvm.abs.i8(i8, i1 immarg)
define void @f(i1 %b) {
  %x = call i8 @llvm.abs.i8(i8 1, i1 %b) ; error: must be a constant
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
define void @f(ptr %p) {
  call void @llvm.lifetime.start.p0(ptr %p) ; error: must name an alloca
  ret void
}

define void @f(i8 %x) {
  switch i8 %x, label %a [ i8 255, label %a i8 -1, label %a ] ; error: same value
a:
  ret void
}

define void @f(ptr %p) {
  store i8 0, ptr %p, !tbaa !{!{}, !{}} ; error: a TBAA tag must be
  ret void
}

define void @f() {
  br label %a
a:
  br label %a, !llvm.loop !{!{}} ; error: starts with itself
}
