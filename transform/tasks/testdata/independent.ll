; PASSES: loop-spawn
declare token @llvm.syncregion.start()
declare ptr @weft.reducer.view(ptr, i64, ptr, ptr)
@count = global i64 0

; CHECK-LABEL: @plain(
; CHECK: icmp ule
; CHECK-NOT: detach
; CHECK: store {{.*}} !llvm.access.group
; CHECK: detach
; CHECK: store {{.*}} !llvm.access.group
define void @plain(ptr %p, i64 %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [0, %entry], [%next, %latch]
  detach within %r, label %task, label %latch
task:
  %v = mul i64 %i, %i
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %v, ptr %at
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

; CHECK-LABEL: @private(
; CHECK-NOT: !llvm.access.group
define void @private(ptr %p, i64 %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [0, %entry], [%next, %latch]
  detach within %r, label %task, label %latch
task:
  %own = alloca i64
  store i64 %i, ptr %own
  %v = load i64, ptr %own
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %v, ptr %at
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

; CHECK-LABEL: @reducer(
; CHECK-NOT: !llvm.access.group
define void @reducer(ptr %p, i64 %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [0, %entry], [%next, %latch]
  detach within %r, label %task, label %latch
task:
  %view = call ptr @weft.reducer.view(ptr @count, i64 8, ptr null, ptr null)
  %v = load i64, ptr %view
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %v, ptr %at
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

; CHECK-LABEL: @atomic(
; CHECK-NOT: !llvm.access.group
define void @atomic(ptr %p, i64 %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [0, %entry], [%next, %latch]
  detach within %r, label %task, label %latch
task:
  %v = atomicrmw add ptr @count, i64 1 monotonic
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %v, ptr %at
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

; CHECK-LABEL: !0 =
; CHECK: llvm.loop.parallel_accesses
; CHECK: tapir.loop.grainsize
