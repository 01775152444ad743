; PASSES: licm
@mine = thread_local global i64 0
@pointer = global ptr null, align 8
declare ptr @llvm.threadlocal.address.p0(ptr) speculatable
declare token @llvm.syncregion.start()

; CHECK-LABEL: @parallel(
; CHECK: %square = mul
; CHECK: task:
; CHECK-NEXT: @llvm.threadlocal.address
define void @parallel(i64 %n) {
  %region = call token @llvm.syncregion.start()
  br label %header
header:
  %i = phi i64 [0, %0], [%next, %latch]
  detach within %region, label %task, label %latch
task:
  %own = call ptr @llvm.threadlocal.address.p0(ptr @mine)
  %square = mul i64 %n, %n
  store i64 %square, ptr %own
  reattach within %region, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %header, label %exit
exit:
  sync within %region, label %done
done:
  ret void
}

; CHECK-LABEL: @guarded_promise(
; CHECK-NEXT: %p = load ptr, ptr @pointer, align 8{{$}}
define void @guarded_promise(i1 %c) {
  br label %header
header:
  br i1 %c, label %body, label %done
body:
  %p = load ptr, ptr @pointer, align 8, !nonnull !0, !noundef !0
  br label %header
done:
  ret void
}

; CHECK-LABEL: @sanitized(
; CHECK: body:
; CHECK-NEXT: load
define void @sanitized(i1 %c) sanitize_thread {
  br label %header
header:
  br i1 %c, label %body, label %done
body:
  %p = load ptr, ptr @pointer, align 8
  br label %header
done:
  ret void
}

; CHECK-LABEL: @no_preheader(
; CHECK: header:
; CHECK-NEXT: mul
define void @no_preheader(i1 %c, i64 %n) {
  br i1 %c, label %header, label %done
header:
  %square = mul i64 %n, %n
  br i1 %c, label %header, label %done
done:
  ret void
}

!0 = !{}
