; PASSES: gvn
@mine = thread_local global i32 0
declare ptr @llvm.threadlocal.address.p0(ptr)
declare token @llvm.syncregion.start()
declare void @use(...)

; CHECK-LABEL: @promises(
; CHECK-NEXT: %a = add nsw i32 %x, %y
; CHECK-NEXT: %less = icmp slt
; CHECK-NEXT: %first = load i32, ptr %p{{(, align 4)?$}}
; CHECK-NEXT: @use(i32 %a, i1 %less, i32 %first)
define void @promises(i32 %x, i32 %y, ptr %p) {
  %a = add nuw nsw i32 %x, %y
  %b = add nsw i32 %y, %x
  %less = icmp slt i32 %x, %y
  %more = icmp sgt i32 %y, %x
  %first = load i32, ptr %p, !range !0
  %second = load i32, ptr %p
  call void (...) @use(i32 %b, i1 %more, i32 %second)
  ret void
}

; CHECK-LABEL: @different(
; CHECK: @use(i32 %a, i32 %b, float %c, float %d, i32 %e, i32 %f)
define void @different(i32 %x, i32 %y, float %z, {i32, i32} %pair) {
  %a = sub i32 %x, %y
  %b = sub i32 %y, %x
  %c = fmul contract float %z, %z
  %d = fmul float %z, %z
  %e = extractvalue {i32, i32} %pair, 0
  %f = extractvalue {i32, i32} %pair, 1
  call void (...) @use(i32 %a, i32 %b, float %c, float %d, i32 %e, i32 %f)
  ret void
}

; CHECK-LABEL: @siblings(
; CHECK: ret i32 %a
; CHECK: ret i32 %b
define i32 @siblings(i1 %c, i32 %x) {
  br i1 %c, label %left, label %right
left:
  %a = mul i32 %x, %x
  ret i32 %a
right:
  %b = mul i32 %x, %x
  ret i32 %b
}

; CHECK-LABEL: @tasks(
; CHECK: %other = call token
; CHECK: %child = call ptr @llvm.threadlocal.address
; CHECK: %after = load i32, ptr %cell
define i32 @tasks() {
  %cell = alloca i32
  %region = call token @llvm.syncregion.start()
  %other = call token @llvm.syncregion.start()
  %parent = call ptr @llvm.threadlocal.address.p0(ptr @mine)
  detach within %region, label %task, label %rest
task:
  %child = call ptr @llvm.threadlocal.address.p0(ptr @mine)
  store i32 1, ptr %child
  store i32 2, ptr %cell
  reattach within %region, label %rest
rest:
  %before = load i32, ptr %cell
  sync within %region, label %done
done:
  %after = load i32, ptr %cell
  ret i32 %after
}

!0 = !{i32 0, i32 10}
