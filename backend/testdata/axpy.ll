define void @axpy(ptr noalias align 64 %y, ptr noalias %x, float %a, i32 %n) {
entry:
  %count = zext i32 %n to i64
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr inbounds float, ptr %x, i64 %i
  %q = getelementptr inbounds float, ptr %y, i64 %i
  %u = load float, ptr %p
  %v = load float, ptr %q
  %product = fmul float %a, %u
  %sum = fadd float %product, %v
  store float %sum, ptr %q
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, %count
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

declare token @llvm.syncregion.start()
