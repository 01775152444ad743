; A task has a way out that never returns. The function's name must not make its helpers intrinsics.
define void @weft(ptr %a, i64 %n, i64 %bad) {
entry:
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 %i, ptr %p
  %found = icmp eq i64 %i, %bad
  br i1 %found, label %fail, label %i.end
fail:
  call void @stop(i64 %i, i64 %n)
  unreachable
dead:
  br label %i.end
i.end:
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

declare void @stop(i64, i64) noreturn
declare token @llvm.syncregion.start()
