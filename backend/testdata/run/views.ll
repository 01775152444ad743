; Two reducers behind pointers, which may be the same. The second is used only in iterations below %used.
define void @both(ptr %p, ptr %q, i64 %n, i64 %used) {
entry:
  %region = call token @llvm.syncregion.start()
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  detach within %region, label %task, label %latch
task:
  %v = call ptr @weft.reducer.view(ptr %p, i64 8, ptr @zero, ptr @plus)
  %old = load i64, ptr %v
  %new = add i64 %old, %i
  store i64 %new, ptr %v
  %wanted = icmp ult i64 %i, %used
  br i1 %wanted, label %second, label %end
second:
  %w = call ptr @weft.reducer.view(ptr %q, i64 8, ptr @zero, ptr @plus)
  %count = load i64, ptr %w
  %more.count = add i64 %count, 1
  store i64 %more.count, ptr %w
  br label %end
end:
  reattach within %region, label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %head, label %exit
exit:
  sync within %region, label %done
done:
  ret void
}

declare void @zero(ptr)
declare void @plus(ptr, ptr)
declare ptr @weft.reducer.view(ptr, i64, ptr, ptr)
declare token @llvm.syncregion.start()
