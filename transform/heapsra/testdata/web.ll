; A cyclic web of phis and selects, on byte offsets alone. Only the columns that it reaches get phis.
; PASSES: heap-sra
; OPTIONS: no-cost-model
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

; CHECK: @g.column{{[12]}} = internal global ptr null
@g = internal global ptr null

declare ptr @malloc(i64)

; CHECK-LABEL: define void @make
; The capacity of a long array is an odd multiple of 16.
; CHECK: sub i64 16,
; CHECK: call i64 @llvm.umax.i64(i64 %bytes,
; CHECK: call ptr @malloc(
define void @make(i64 %n) {
  %bytes = shl i64 %n, 5
  %block = call ptr @malloc(i64 %bytes)
  store ptr %block, ptr @g
  ret void
}

; CHECK-LABEL: define i64 @walk
; CHECK: load ptr, ptr @g.column2
; CHECK-NOT: @g.column1
; CHECK: = phi ptr
; CHECK-NEXT: %p = phi ptr
; CHECK-NEXT: = phi ptr
; CHECK-NEXT: %q = phi ptr
; CHECK-NOT: = phi
; CHECK: getelementptr inbounds [8 x i8]
; CHECK: ret i64
define i64 @walk(i1 %c) {
entry:
  %first = load ptr, ptr @g
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %either, %loop ]
  %q = phi ptr [ null, %entry ], [ %p, %loop ]
  %next = getelementptr inbounds i8, ptr %p, i64 32
  %either = select i1 %c, ptr %next, ptr %q
  %field = getelementptr inbounds i8, ptr %p, i64 24
  %x = load i64, ptr %field, align 8
  %done = icmp eq ptr %either, null
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %x
}

; The store to offset 16 goes, as nothing reads it.
; CHECK-LABEL: define i64 @others
; CHECK-NOT: store
; CHECK: ret i64
define i64 @others(i64 %i) {
  %first = load ptr, ptr @g
  %bytes = mul nsw i64 %i, 32
  %a = getelementptr i8, ptr %first, i64 %bytes
  %b = getelementptr i8, ptr %a, i64 8
  %c = getelementptr i8, ptr %a, i64 16
  store i64 1, ptr %c, align 8
  %x = load i64, ptr %a, align 8
  %y = load i64, ptr %b, align 8
  %sum = add i64 %x, %y
  ret i64 %sum
}
