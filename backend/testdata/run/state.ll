; The iterations see the caller's rounding mode, and the caller sees their flags and errno.
define void @logs(ptr %out, ptr %in, i64 %n) {
entry:
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr double, ptr %in, i64 %i
  %x = load double, ptr %p
  %y = call double @log(double %x)
  %third = fdiv double %x, 3.0
  %q = getelementptr double, ptr %out, i64 %i
  store double %third, ptr %q
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, %n
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

declare double @log(double) nobuiltin
declare token @llvm.syncregion.start()
