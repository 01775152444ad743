; PASSES: sync-elim
declare token @llvm.syncregion.start()
declare i32 @putchar(i32)

; CHECK-LABEL: @nothing_spawned(
; CHECK-NOT: sync
define void @nothing_spawned() {
  %r = call token @llvm.syncregion.start()
  sync within %r, label %done
done:
  ret void
}

; CHECK-LABEL: @back_to_back(
; CHECK-NOT: %b
; CHECK: sync within %a
; CHECK-NOT: sync within
define void @back_to_back() {
  %a = call token @llvm.syncregion.start()
  %b = call token @llvm.syncregion.start()
  detach within %a, label %first, label %next
first:
  call i32 @putchar(i32 97)
  reattach within %a, label %next
next:
  detach within %b, label %second, label %inner
second:
  call i32 @putchar(i32 98)
  reattach within %b, label %inner
inner:
  sync within %b, label %outer
outer:
  sync within %a, label %done
done:
  ret void
}

; CHECK-LABEL: @work_between(
; CHECK: sync within %b
; CHECK: sync within %a
define void @work_between() {
  %a = call token @llvm.syncregion.start()
  %b = call token @llvm.syncregion.start()
  detach within %a, label %first, label %next
first:
  call i32 @putchar(i32 97)
  reattach within %a, label %next
next:
  detach within %b, label %second, label %inner
second:
  call i32 @putchar(i32 98)
  reattach within %b, label %inner
inner:
  sync within %b, label %outer
outer:
  call i32 @putchar(i32 99)
  sync within %a, label %done
done:
  ret void
}

; The first sync waits for the task of the iteration before. The parallel loop keeps its region.
; CHECK-LABEL: @loops(
; CHECK: sync within %a
; CHECK: sync within %a
; CHECK: sync within %b
define void @loops(i64 %n) {
entry:
  %a = call token @llvm.syncregion.start()
  %b = call token @llvm.syncregion.start()
  br label %loop
loop:
  %again = phi i1 [true, %entry], [false, %rest]
  sync within %a, label %spawn
spawn:
  detach within %a, label %first, label %rest
first:
  call i32 @putchar(i32 100)
  reattach within %a, label %rest
rest:
  br i1 %again, label %loop, label %wait
wait:
  sync within %a, label %before
before:
  br label %header
header:
  %i = phi i64 [0, %before], [%next, %latch]
  detach within %b, label %second, label %latch
second:
  call i32 @putchar(i32 101)
  reattach within %b, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %header, label %exit
exit:
  sync within %b, label %done
done:
  ret void
}

; CHECK-LABEL: @main(
define i32 @main() {
  call void @nothing_spawned()
  call void @back_to_back()
  call void @work_between()
  call void @loops(i64 3)
  ret i32 0
}
