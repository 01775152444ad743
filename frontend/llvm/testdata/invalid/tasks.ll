; shared
declare token @llvm.syncregion.start()

define void @f() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after
task:
  ret void ; error: a task cannot leave the function
after:
  ret void
}

define void @f() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after
task:
  br label %after ; error: reached from two different tasks
after:
  ret void
}

define void @f() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after ; error: entered by its detach alone
task:
  reattach within %r, label %after
after:
  br label %task
}

define void @f() {
  %r = call token @llvm.syncregion.start()
  reattach within %r, label %after ; error: a reattach must be in a task
after:
  ret void
}

define void @f() {
  %r = call token @llvm.syncregion.start()
  %other = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after
task:
  reattach within %other, label %after ; error: the sync region of its detach
after:
  ret void
}

define void @f() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after
task:
  %inner = call token @llvm.syncregion.start()
  detach within %inner, label %subtask, label %rest
subtask:
  reattach within %inner, label %after ; error: the continuation of its detach
rest:
  reattach within %r, label %after
after:
  ret void
}

define void @f() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after
task:
  sync within %r, label %rest ; error: started in the task that uses it
rest:
  reattach within %r, label %after
after:
  ret void
}

define void @f() {
  sync within none, label %after ; error: must be the result of llvm.syncregion.start
after:
  ret void
}

define i32 @f() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after
task:
  %x = add i32 1, 1
  reattach within %r, label %after
after:
  %y = phi i32 [ 0, %0 ], [ %x, %task ] ; error: a value of a task is used after it
  ret i32 %y
}

define i32 @f() {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after
task:
  reattach within %r, label %after
after:
  %y = phi i32 [ 0, %0 ], [ 1, %task ] ; error: the same value from the task as from its detach
  ret i32 %y
}

declare void @llvm.detached.rethrow(token, i32)
define void @f() personality ptr null {
  %r = call token @llvm.syncregion.start()
  invoke void @llvm.detached.rethrow(token %r, i32 0) to label %after unwind label %pad ; error: must be in a task
pad:
  %e = landingpad i32 cleanup
  resume i32 %e
after:
  ret void
}

declare void @llvm.taskframe.resume(token, i32)
define void @f() {
  call void @llvm.taskframe.resume(token none, i32 0) ; error: must be invoked
  ret void
}
