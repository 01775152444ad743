; Nested loops, loops in a row, a loop without inputs, and inputs of many types.
@marks = global [1000 x i32] zeroinitializer

define void @table(ptr noalias %out, i32 %rows, i32 %columns, double %scale, i32 %extra, i1 zeroext %negate) {
entry:
  %pair = insertelement <2 x i32> zeroinitializer, i32 %extra, i32 1
  %n = zext i32 %rows to i64
  %m = zext i32 %columns to i64
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %j.region = call token @llvm.syncregion.start()
  %offset = mul i64 %i, %m
  %row = getelementptr i64, ptr %out, i64 %offset
  br label %j.head
j.head:
  %j = phi i64 [ 0, %i.task ], [ %j.next, %j.latch ]
  detach within %j.region, label %j.task, label %j.latch
j.task:
  %factor = fptosi double %scale to i64
  %second = extractelement <2 x i32> %pair, i32 1
  %bias = sext i32 %second to i64
  %scaled = mul i64 %i, %factor
  %biased = add i64 %scaled, %bias
  %x = add i64 %biased, %j
  %minus = sub i64 0, %x
  %y = select i1 %negate, i64 %minus, i64 %x
  %cell = getelementptr i64, ptr %row, i64 %j
  store i64 %y, ptr %cell
  reattach within %j.region, label %j.latch
j.latch:
  %j.next = add i64 %j, 1
  %j.more = icmp ult i64 %j.next, %m
  br i1 %j.more, label %j.head, label %j.exit
j.exit:
  sync within %j.region, label %j.done
j.done:
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, %n
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  %k.region = call token @llvm.syncregion.start()
  br label %k.head
k.head:
  %k = phi i64 [ 0, %i.done ], [ %k.next, %k.latch ]
  detach within %k.region, label %k.task, label %k.latch
k.task:
  %mark = getelementptr i32, ptr @marks, i64 %k
  %old = atomicrmw add ptr %mark, i32 1 monotonic
  reattach within %k.region, label %k.latch
k.latch:
  %k.next = add i64 %k, 1
  %k.more = icmp ult i64 %k.next, 1000
  br i1 %k.more, label %k.head, label %k.exit, !llvm.loop !0
k.exit:
  sync within %k.region, label %k.done
k.done:
  ret void
}

define i64 @workers() {
  %n = call i64 @weft.workers()
  ret i64 %n
}

!0 = distinct !{!0, !1}
!1 = !{!"tapir.loop.grainsize", i32 7}

declare i64 @weft.workers()
declare token @llvm.syncregion.start()
