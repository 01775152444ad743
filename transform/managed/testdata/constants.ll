; PASSES: managed-memory,audit
; FLAGS: -lsupport
@a = internal global [8 x i64] [i64 0, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7]
@host = global [2 x i64] [i64 10, i64 11]
@format = private constant [13 x i8] c"%ld %ld %ld\0A\00"

declare token @llvm.syncregion.start()
declare i32 @printf(ptr, ...)

; A phi names one block twice, and mixes a moved global with another.
; CHECK-LABEL: define internal ptr @pick
; CHECK: %a = load ptr, ptr @a
; CHECK: test:
; CHECK-NEXT: %0 = getelementptr i64, ptr %a, i64 2
; CHECK-NEXT: switch
; CHECK: other:
; CHECK-NEXT: %1 = getelementptr i64, ptr %a, i64 3
; CHECK: phi ptr [ %0, %test ], [ %0, %test ], [ %1, %other ], [ getelementptr (i64, ptr @host, i64 1), %last ]
define internal ptr @pick(i32 %n) {
entry:
  br label %test
test:
  switch i32 %n, label %last [
    i32 0, label %join
    i32 1, label %join
    i32 2, label %other
  ]
other:
  br label %join
last:
  br label %join
join:
  %p = phi ptr [ getelementptr (i64, ptr @a, i64 2), %test ], [ getelementptr (i64, ptr @a, i64 2), %test ], [ getelementptr (i64, ptr @a, i64 3), %other ], [ getelementptr (i64, ptr @host, i64 1), %last ]
  ret ptr %p
}

; The loop keeps its form although its count and the phi after it mention the global.
; CHECK-LABEL: define internal ptr @kernel
; CHECK: header:
; CHECK-NEXT: phi
; CHECK-NEXT: detach
; CHECK-NOT: @a
; CHECK: store i64 %twice, {{.*}} !weft.managed
; CHECK: latch:
; CHECK-NEXT: add
; CHECK-NEXT: icmp
; CHECK: exit:
; CHECK-NEXT: sync
define internal ptr @kernel() {
entry:
  %region = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  detach within %region, label %body, label %latch
body:
  %p = getelementptr i64, ptr @a, i64 %i
  %v = load i64, ptr %p
  %twice = add i64 %v, %v
  store i64 %twice, ptr %p
  reattach within %region, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, sub (i64 ptrtoint (ptr getelementptr (i8, ptr @a, i64 8) to i64), i64 ptrtoint (ptr @a to i64))
  br i1 %more, label %header, label %exit, !llvm.loop !0
exit:
  sync within %region, label %after
after:
  %last = phi ptr [ getelementptr (i64, ptr @a, i64 7), %exit ]
  ret ptr %last
}

; A continuation has one value from the task and from the detach, and here it is in a struct.
define internal ptr @spawn() {
entry:
  %region = call token @llvm.syncregion.start()
  detach within %region, label %task, label %rest
task:
  reattach within %region, label %rest
rest:
  %pair = phi { i32, <2 x ptr> } [ { i32 1, <2 x ptr> <ptr null, ptr @a> }, %entry ], [ { i32 1, <2 x ptr> <ptr null, ptr @a> }, %task ]
  sync within %region, label %after
after:
  %vector = extractvalue { i32, <2 x ptr> } %pair, 1
  %p = extractelement <2 x ptr> %vector, i32 1
  ret ptr %p
}

define i32 @main() {
  %last = call ptr @kernel()
  %picked = call ptr @pick(i32 1)
  %first = call ptr @spawn()
  %x = load i64, ptr %last
  %y = load i64, ptr %picked
  %z = load i64, ptr %first
  call i32 (ptr, ...) @printf(ptr @format, i64 %x, i64 %y, i64 %z)
  ret i32 0
}

!0 = distinct !{!0, !1}
!1 = !{!"weft.gpu.kernel"}
