; Allocas in tasks are private, and a million spawns do not grow the stack.
define void @private(ptr %out, i64 %n, i64 %size) {
entry:
  %shared = alloca i64
  call void @llvm.lifetime.start.p0(i64 8, ptr %shared)
  store i64 3, ptr %shared
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %fixed = alloca [64 x i64], align 64
  %varying = alloca i64, i64 %size
  call void @fill(ptr %fixed, i64 %i)
  %three = load i64, ptr %shared
  call void @fill(ptr %varying, i64 %three)
  %a = load i64, ptr %fixed
  %b = load i64, ptr %varying
  %sum = add i64 %a, %b
  %cell = getelementptr i64, ptr %out, i64 %i
  store i64 %sum, ptr %cell
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, %n
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  call void @llvm.lifetime.end.p0(i64 8, ptr %shared)
  ret void
}

; The spawn is in a loop that is not canonical, and has a parallel loop inside it.
define void @spawner(ptr %out, i32 %n) {
entry:
  %region = call token @llvm.syncregion.start()
  br label %head
head:
  %k = phi i32 [ 0, %entry ], [ %next, %continue ]
  detach within %region, label %task, label %continue
task:
  %parts = alloca [8 x i64], align 64
  %j.region = call token @llvm.syncregion.start()
  br label %j.head
j.head:
  %j = phi i64 [ 0, %task ], [ %j.next, %j.latch ]
  detach within %j.region, label %j.task, label %j.latch
j.task:
  %part = getelementptr i64, ptr %parts, i64 %j
  store i64 %j, ptr %part
  reattach within %j.region, label %j.latch
j.latch:
  %j.next = add i64 %j, 1
  %j.more = icmp ult i64 %j.next, 8
  br i1 %j.more, label %j.head, label %j.exit
j.exit:
  sync within %j.region, label %j.done
j.done:
  %last = getelementptr i64, ptr %parts, i64 7
  %seven = load i64, ptr %last
  %cell = getelementptr i64, ptr %out, i32 %k
  store i64 %seven, ptr %cell
  reattach within %region, label %continue
continue:
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %exit
exit:
  sync within %region, label %done
done:
  ret void
}

declare void @fill(ptr, i64)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare token @llvm.syncregion.start()
