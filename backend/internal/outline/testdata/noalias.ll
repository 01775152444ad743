; PASSES: cilk
@slot = global ptr null

; Another input may point into the same object.
; CHECK: define internal void @second_input.loop.code(ptr %a, ptr %either, i64 %lo
define void @second_input(ptr noalias %a, ptr %b, i1 %which) {
entry:
  %either = select i1 %which, ptr %a, ptr %b
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  store i64 1, ptr %either
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

; The body may load the pointer back.
; CHECK: define internal void @escaped_and_loaded.loop.code(ptr %a, i64 %lo
define void @escaped_and_loaded(ptr noalias %a) {
entry:
  store ptr %a, ptr @slot
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  %found = load ptr, ptr @slot
  store i64 1, ptr %found
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

; So may the parent.
; CHECK: define internal void @escaped_and_passed.loop.code(ptr %a, ptr %found, i64 %lo
define void @escaped_and_passed(ptr noalias %a) {
entry:
  store ptr %a, ptr @slot
  %found = load ptr, ptr @slot
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  store i64 1, ptr %found
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

; So may a callee.
; CHECK: define internal void @escaped_and_called.loop.code(ptr %a, i64 %lo
define void @escaped_and_called(ptr noalias %a) {
entry:
  store ptr %a, ptr @slot
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  call void @quiet()
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

; Nothing in the body can find it.
; CHECK: define internal void @escaped_in_vain.loop.code(ptr noalias %a, ptr %b, i64 %lo
define void @escaped_in_vain(ptr noalias %a, ptr %b) {
entry:
  store ptr %a, ptr @slot
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  store i64 1, ptr %b
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

; It escapes only after the loop.
; CHECK: define internal void @escapes_later.loop.code(ptr noalias %a, i64 %lo
define void @escapes_later(ptr noalias %a) {
entry:
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  %found = load ptr, ptr @slot
  store i64 1, ptr %found
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  store ptr %a, ptr @slot
  ret void
}

; Other iterations may change the object while this one waits for a lock.
; CHECK: define internal void @locks.loop.code(ptr %a, i64 %lo
define void @locks(ptr noalias %a) {
entry:
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  call void @lock()
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

; Or for an atomic.
; CHECK: define internal void @atomic.loop.code(ptr %a, i64 %lo
define void @atomic(ptr noalias %a) {
entry:
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  %flag = load atomic i64, ptr @slot acquire, align 8
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

; The first loop's context is no escape.
; CHECK: define internal void @twice.loop.code(ptr noalias %a, i64 %lo
; CHECK: define internal void @twice.loop.1.code(ptr noalias %a, i64 %lo
define void @twice(ptr noalias %a) {
entry:
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  store i64 0, ptr %a
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  %j.region = call token @llvm.syncregion.start()
  br label %j.head
j.head:
  %j = phi i64 [ 0, %i.done ], [ %j.next, %j.latch ]
  detach within %j.region, label %j.task, label %j.latch
j.task:
  store i64 0, ptr %a
  %found = load ptr, ptr @slot
  store i64 1, ptr %found
  reattach within %j.region, label %j.latch
j.latch:
  %j.next = add i64 %j, 1
  %j.more = icmp ult i64 %j.next, 100
  br i1 %j.more, label %j.head, label %j.exit
j.exit:
  sync within %j.region, label %j.done
j.done:
  ret void
}

define void @quiet() {
  %found = load ptr, ptr @slot
  store i64 1, ptr %found
  ret void
}

declare void @lock()
declare token @llvm.syncregion.start()
