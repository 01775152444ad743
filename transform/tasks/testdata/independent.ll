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

; CHECK-LABEL: @filter(
; CHECK-NOT: !llvm.access.group
define void @filter(ptr %p, ptr %taps, ptr %places, i64 %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [0, %entry], [%next, %latch]
  detach within %r, label %task, label %latch
task:
  br label %inner
inner:
  %k = phi i64 [0, %task], [%k.next, %inner]
  %s = phi i64 [%i, %task], [%sum, %inner]
  %tap.at = getelementptr i64, ptr %taps, i64 %k
  %tap = load i64, ptr %tap.at
  %sum = mul i64 %s, %tap
  %k.next = add i64 %k, 1
  %again = icmp ult i64 %k.next, 8
  br i1 %again, label %inner, label %summed
summed:
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %sum, ptr %at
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

; CHECK-LABEL: @scattered_filter(
; CHECK: store {{.*}} !llvm.access.group
define void @scattered_filter(ptr %p, ptr %taps, ptr %places, i64 %n) {
entry:
  %r = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [0, %entry], [%next, %latch]
  detach within %r, label %task, label %latch
task:
  br label %inner
inner:
  %k = phi i64 [0, %task], [%k.next, %inner]
  %s = phi i64 [%i, %task], [%sum, %inner]
  %tap.at = getelementptr i64, ptr %taps, i64 %k
  %tap = load i64, ptr %tap.at
  %sum = mul i64 %s, %tap
  %k.next = add i64 %k, 1
  %again = icmp ult i64 %k.next, 8
  br i1 %again, label %inner, label %summed
summed:
  %place.at = getelementptr i64, ptr %places, i64 %i
  %place = load i64, ptr %place.at
  %at = getelementptr i64, ptr %p, i64 %place
  store i64 %sum, ptr %at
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
