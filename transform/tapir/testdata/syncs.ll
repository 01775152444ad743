; PASSES: normalize

; CHECK-LABEL: define void @returns
; CHECK: @llvm.syncregion.start
; CHECK-NEXT: br i1
; CHECK: done:
; CHECK-NEXT: sync within
define void @returns(i1 %wanted) {
  br i1 %wanted, label %spawn, label %done
spawn:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %next
task:
  call void @work()
  reattach within %r, label %next
next:
  br label %done
done:
  ret void
}

; The task cannot throw, so it stays one, and ends before its parent's cleanup starts.
; CHECK-LABEL: define void @unwinds
; CHECK: detach within %r, label %task, label %next{{$}}
; CHECK: cleanup
; CHECK-NEXT: sync within
define void @unwinds() personality ptr null {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %next unwind label %pad
task:
  call void @work() nounwind
  reattach within %r, label %next
next:
  invoke void @work() to label %join unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @work()
  resume { ptr, i32 } %e
join:
  sync within %r, label %done
done:
  call void @llvm.sync.unwind(token %r)
  ret void
}

; CHECK-LABEL: define void @synced
; CHECK: sync within
; CHECK-NOT: sync within
define void @synced() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %next
task:
  call void @work()
  reattach within %r, label %next
next:
  sync within %r, label %done
done:
  ret void
}

declare void @work()
declare token @llvm.syncregion.start()
declare void @llvm.sync.unwind(token)
