; Loops of detaches in the shapes that Tapir leaves. Each adds to a total what its iterations see.
; prints: 499500 1000 | 1683 -2 | 0 0 | 1426 44 | 360 0 | 4950 0 | 1215 0 |
; parallel loops: 15
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"

@total = global i64 0
@numbers = global [8 x i64] [i64 10, i64 20, i64 30, i64 40, i64 50, i64 60, i64 70, i64 80]
@format = constant [10 x i8] c"%ld %d | \00"

define void @add(i64 %x) noinline nounwind {
  atomicrmw add i64* @total, i64 %x seq_cst
  ret void
}

define void @report(i32 %last) noinline {
  %total = atomicrmw xchg i64* @total, i64 0 seq_cst
  call i32 (i8*, ...) @printf(i8* bitcast ([10 x i8]* @format to i8*), i64 %total, i32 %last)
  ret void
}

; Tested at the bottom, with no preheader, and its variable is used afterwards.
define i32 @rotated(i32 %n) noinline {
entry:
  %r = tail call token @llvm.syncregion.start()
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %head, label %done
head:
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  %wide = sext i32 %i to i64
  detach within %r, label %body, label %step
body:
  %own = alloca i64
  store volatile i64 %wide, i64* %own
  %x = load volatile i64, i64* %own
  call void @add(i64 %x)
  reattach within %r, label %step
step:
  %next = add nuw nsw i32 %i, 1
  %end = icmp eq i32 %next, %n
  br i1 %end, label %done, label %head, !llvm.loop !0
done:
  %last = phi i32 [ 0, %entry ], [ %next, %step ]
  sync within %r, label %after
after:
  ret i32 %last
}

; Tested at the top, and counts down by a step that is not known.
define i32 @downwards(i32 %from, i32 %by) noinline {
entry:
  %r = call token @llvm.syncregion.start()
  br label %head
head:
  %i = phi i32 [ %from, %entry ], [ %next, %step ]
  %more = icmp sgt i32 %i, 1
  br i1 %more, label %spawn, label %done
spawn:
  detach within %r, label %body, label %step
body:
  %wide = sext i32 %i to i64
  call void @add(i64 %wide)
  reattach within %r, label %step
step:
  %next = sub nsw i32 %i, %by
  br label %head, !llvm.loop !1
done:
  sync within %r, label %after
after:
  ret i32 %i
}

; Its variable wraps, so only running its control gives the count.
define i32 @wrapping(i8 %from, i8 %to) noinline {
entry:
  %r = call token @llvm.syncregion.start()
  br label %head
head:
  %i = phi i8 [ %from, %entry ], [ %next, %step ]
  detach within %r, label %body, label %step
body:
  %wide = zext i8 %i to i64
  call void @add(i64 %wide)
  reattach within %r, label %step
step:
  %next = add i8 10, %i
  %more = icmp ne i8 %next, %to
  br i1 %more, label %head, label %done, !llvm.loop !2
done:
  sync within %r, label %after
after:
  %last = zext i8 %next to i32
  ret i32 %last
}

; Steps a pointer, and leaves the sync to the return.
define void @pointers(i64* %begin, i64* %end) noinline {
entry:
  %r = call token @llvm.syncregion.start()
  br label %head
head:
  %p = phi i64* [ %begin, %entry ], [ %next, %step ]
  detach within %r, label %body, label %step
body:
  %x = load i64, i64* %p
  call void @add(i64 %x)
  reattach within %r, label %step
step:
  %next = getelementptr inbounds i64, i64* %p, i64 1
  %more = icmp ult i64* %next, %end
  br i1 %more, label %head, label %done, !llvm.loop !3
done:
  ret void
}

define void @nested(i64 %n) noinline {
entry:
  %r = call token @llvm.syncregion.start()
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %rows.step ]
  %base = mul i64 %i, %n
  detach within %r, label %row, label %rows.step
row:
  %inner = call token @llvm.syncregion.start()
  br label %columns
columns:
  %j = phi i64 [ %base, %row ], [ %j.next, %columns.step ]
  %k = phi i64 [ 0, %row ], [ %k.next, %columns.step ]
  detach within %inner, label %cell, label %columns.step
cell:
  call void @add(i64 %j)
  reattach within %inner, label %columns.step
columns.step:
  %j.next = add i64 %j, 1
  %k.next = add i64 %k, 1
  %j.more = icmp ult i64 %k.next, %n
  br i1 %j.more, label %columns, label %row.done, !llvm.loop !4
row.done:
  sync within %inner, label %row.end
row.end:
  reattach within %r, label %rows.step
rows.step:
  %i.next = add i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %rows, label %done, !llvm.loop !5
done:
  sync within %r, label %after
after:
  ret void
}

; Its variable has no fixed step, so it stays a loop of spawns.
define void @doubling(i64 %n) noinline {
entry:
  %r = call token @llvm.syncregion.start()
  br label %head
head:
  %i = phi i64 [ 405, %entry ], [ %next, %step ]
  detach within %r, label %body, label %step
body:
  call void @add(i64 %i)
  reattach within %r, label %step
step:
  %next = mul i64 %i, 2
  %more = icmp slt i64 %next, %n
  br i1 %more, label %head, label %done, !llvm.loop !6
done:
  sync within %r, label %after
after:
  ret void
}

define i32 @main() {
  %a = call i32 @rotated(i32 1000)
  call void @report(i32 %a)
  %b = call i32 @downwards(i32 99, i32 3)
  %b.shifted = sub i32 %b, 2
  call void @report(i32 %b.shifted)
  %c = call i32 @downwards(i32 0, i32 3)
  call void @report(i32 %c)
  %d = call i32 @wrapping(i8 200, i8 44)
  call void @report(i32 %d)
  call void @pointers(i64* getelementptr ([8 x i64], [8 x i64]* @numbers, i64 0, i64 0), i64* getelementptr ([8 x i64], [8 x i64]* @numbers, i64 1, i64 0))
  call void @report(i32 0)
  call void @nested(i64 10)
  call void @report(i32 0)
  call void @doubling(i64 1000)
  call void @report(i32 0)
  ret i32 0
}

declare i32 @printf(i8*, ...)
declare token @llvm.syncregion.start() argmemonly nounwind

!0 = distinct !{!0, !7}
!1 = distinct !{!1, !7, !8}
!2 = distinct !{!2, !7}
!3 = distinct !{!3, !7}
!4 = distinct !{!4, !7}
!5 = distinct !{!5, !7}
!6 = distinct !{!6, !7}
!7 = !{!"tapir.loop.spawn.strategy", i32 1}
!8 = !{!"tapir.loop.grainsize", i32 4}
