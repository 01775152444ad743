; PASSES: cilk

; A version leaves with the variable that only it uses, and returns the value that its exit's phi takes.
; CHECK-LABEL: define i32 @moves(
; CHECK-NOT: alloca
; CHECK: call i1 @llvm.is.constant
; CHECK: icmp sgt i32 %n, 1000
; CHECK: call { i32, i32 } @moves.nest(
; CHECK-NOT: mul
define i32 @moves(i32 %n) {
entry:
  %scratch = alloca i32
  br i1 true, label %test, label %original, !weft.fork !0
test:
  %large = icmp sgt i32 %n, 1000
  br i1 %large, label %version, label %original, !weft.size.test !0
version:
  %twice = mul i32 %n, 2
  store i32 %twice, ptr %scratch
  br label %after
original:
  %sum = add i32 %n, %n
  br label %after
after:
  %result = phi i32 [ %twice, %version ], [ %sum, %original ]
  ret i32 %result
}

; One that returns from its function stays.
; CHECK-LABEL: define i32 @stays(
; CHECK-NOT: @stays.nest
; CHECK: mul i32
define i32 @stays(i32 %n) {
entry:
  br i1 true, label %version, label %original, !weft.fork !0
version:
  %twice = mul i32 %n, 2
  ret i32 %twice
original:
  ret i32 %n
}

; CHECK-LABEL: define internal { i32, i32 } @moves.nest(i32 %n)
; CHECK: %scratch = alloca i32
; CHECK: mul i32 %n, 2

!0 = !{}
