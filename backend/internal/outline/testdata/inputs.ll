; PASSES: cilk
@table = global [100 x i64] zeroinitializer, align 64

; CHECK-LABEL: define void @kept(
; CHECK: %context = alloca { ptr, i32, ptr, ptr }
; CHECK-NOT: @llvm.lifetime
; CHECK: call void @weft_rt_parallel_for(ptr @kept.loop, ptr %context, i64 %count, i64 16)
; CHECK-NOT: @llvm.lifetime
; CHECK: ret void
define void @kept(ptr noalias nonnull align 32 dereferenceable(64) %a, i32 %n) {
entry:
  %local = alloca [100 x i64], align 16
  %fresh = call ptr @malloc(i64 800)
  %count = zext i32 %n to i64
  %shifted = getelementptr i64, ptr %a, i64 %count
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %private = alloca i64
  call void @llvm.lifetime.start.p0(i64 800, ptr %local)
  %p = getelementptr i64, ptr %shifted, i64 %i
  %q = getelementptr i64, ptr %a, i64 %i
  %r = getelementptr i64, ptr %fresh, i64 %i
  %s = getelementptr i64, ptr @table, i64 %i
  store i64 %i, ptr %p
  %t = getelementptr i64, ptr %local, i64 %i
  store i64 %i, ptr %t
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, %count
  br i1 %i.more, label %i.head, label %i.exit, !llvm.loop !0
i.exit:
  sync within %i.region, label %i.done
i.done:
  call void @llvm.lifetime.end.p0(i64 800, ptr %local)
  ret void
}

; CHECK-LABEL: define internal void @kept.loop(ptr %context, i64 %lo, i64 %hi)
; CHECK: %a = load ptr, {{.*}}!nonnull {{.*}}!align {{.*}}!dereferenceable
; CHECK-LABEL: define internal void @kept.loop.code(ptr noalias nonnull align 32 dereferenceable(64) %a, i32 %n, ptr noalias %fresh, ptr noalias nonnull align 16 dereferenceable(800) %local, i64 %lo, i64 %hi)
; CHECK-NEXT: entry:
; CHECK-NEXT: %private = alloca i64
; CHECK-NEXT: %count = zext i32 %n to i64
; CHECK-NEXT: %shifted = getelementptr i64, ptr %a, i64 %count
; CHECK-NOT: call void @llvm.lifetime
; CHECK: getelementptr i64, ptr @table
; CHECK: icmp ult i64 %i.next, %hi
; CHECK-NEXT: !llvm.loop
; CHECK-NOT: tapir
; CHECK: !"llvm.loop.vectorize.enable"
; CHECK-NOT: tapir

!0 = distinct !{!0, !1, !2}
!1 = !{!"tapir.loop.grainsize", i32 16}
!2 = !{!"llvm.loop.vectorize.enable", i1 true}

declare noalias ptr @malloc(i64)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare token @llvm.syncregion.start()
