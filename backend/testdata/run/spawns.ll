; Spawns in the shapes that the outliner must take. Each function that calls @meet hangs, with several
; workers, unless its task runs beside its continuation.
%big = type { [40 x i64] }

; Divide and conquer, with a result in memory and an argument by value: it gets a twin.
define void @sums(ptr sret(%big) %out, ptr byval(%big) %in, i64 %depth) nounwind {
entry:
  %left = alloca %big
  %right = alloca %big
  %region = call token @llvm.syncregion.start()
  %leaf = icmp eq i64 %depth, 0
  br i1 %leaf, label %base, label %split
base:
  %copy = load %big, ptr %in
  store %big %copy, ptr %out
  ret void
split:
  %less = sub i64 %depth, 1
  %argument = load %big, ptr %in
  detach within %region, label %task, label %continue
task:
  %private = alloca %big
  store %big %argument, ptr %private
  call void @sums(ptr sret(%big) %left, ptr byval(%big) %private, i64 %less)
  reattach within %region, label %continue
continue:
  call void @sums(ptr sret(%big) %right, ptr byval(%big) %in, i64 %less)
  sync within %region, label %join
join:
  call void @add(ptr %out, ptr %left, ptr %right)
  ret void
}

; A variadic parent, an over-aligned input, a dynamic alloca in the task, and no sync before the return.
define void @variadic(ptr %out, i64 %size, ...) nounwind {
entry:
  %list = alloca [4 x ptr], align 16
  %region = call token @llvm.syncregion.start()
  call void @llvm.va_start(ptr %list)
  %x = va_arg ptr %list, i64
  call void @llvm.va_end(ptr %list)
  %wide = insertelement <16 x i64> zeroinitializer, i64 %x, i32 15
  detach within %region, label %task, label %continue
task:
  %scratch = alloca i64, i64 %size
  %same = extractelement <16 x i64> %wide, i32 15
  call void @meet()
  call void @slowly_store(ptr %scratch, i64 %same)
  %stored = load i64, ptr %scratch
  store i64 %stored, ptr %out
  reattach within %region, label %continue
continue:
  call void @meet()
  ret void
}

; Two regions that overlap, a nested task, and an unwind edge that only ends the program.
define void @regions(ptr %a, ptr %b) personality ptr @__gcc_personality_v0 {
entry:
  %first = call token @llvm.syncregion.start()
  %second = call token @llvm.syncregion.start()
  detach within %first, label %outer, label %middle unwind label %terminate
outer:
  %own = call token @llvm.syncregion.start()
  detach within %own, label %inner, label %outer.rest
inner:
  call void @slowly_store(ptr %a, i64 1) nounwind
  reattach within %own, label %outer.rest
outer.rest:
  invoke void @meet() to label %outer.end unwind label %terminate
outer.end:
  reattach within %first, label %middle
middle:
  invoke void @meet() to label %met unwind label %terminate
met:
  detach within %second, label %other, label %last
other:
  call void @slowly_store(ptr %b, i64 2) nounwind
  reattach within %second, label %last
last:
  sync within %first, label %one.synced
one.synced:
  %one = load i64, ptr %a
  sync within %second, label %done
done:
  %two = load i64, ptr %b
  %three = add i64 %one, %two
  store i64 %three, ptr %a
  ret void
terminate:
  %status = phi i32 [ 3, %entry ], [ 3, %outer.rest ], [ 4, %middle ]
  %pad = landingpad { ptr, i32 } cleanup
  call void @exit(i32 %status)
  unreachable
}

; The continuation unwinds, through a plain call, while the task is at work.
define void @unwinds(ptr %out) uwtable {
entry:
  %region = call token @llvm.syncregion.start()
  detach within %region, label %task, label %continue
task:
  call void @slowly_store(ptr %out, i64 5) nounwind
  reattach within %region, label %continue
continue:
  call void @pthread_exit(ptr null)
  sync within %region, label %done
done:
  ret void
}

; Each iteration of a parallel loop spawns, with no sync, and both sides use a reducer.
define void @in_order(ptr %reducer, i64 %n) nounwind {
entry:
  call void @weft.reducer.begin(ptr %reducer, i64 16, ptr @identity, ptr @reduce)
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %even = alloca i64
  %region = call token @llvm.syncregion.start()
  %twice = shl i64 %i, 1
  store i64 %twice, ptr %even
  detach within %region, label %task, label %continue
task:
  %early = call ptr @weft.reducer.view(ptr %reducer, i64 16, ptr @identity, ptr @reduce)
  %loaded = load i64, ptr %even
  %worker = call i64 @weft.worker.number()
  call void @append(ptr %early, i64 %loaded, i64 %worker)
  reattach within %region, label %continue
continue:
  %late = call ptr @weft.reducer.view(ptr %reducer, i64 16, ptr @identity, ptr @reduce)
  %odd = or i64 %twice, 1
  call void @append(ptr %late, i64 %odd, i64 0)
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, %n
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  call void @weft.reducer.end(ptr %reducer, i64 16, ptr @identity, ptr @reduce)
  ret void
}

declare void @add(ptr, ptr, ptr)
declare void @meet()
declare void @slowly_store(ptr, i64)
declare void @identity(ptr)
declare void @reduce(ptr, ptr)
declare void @append(ptr, i64, i64)
declare void @exit(i32) nounwind
declare void @pthread_exit(ptr)
declare i32 @__gcc_personality_v0(...)
declare void @llvm.va_start(ptr)
declare void @llvm.va_end(ptr)
declare token @llvm.syncregion.start()
declare void @weft.reducer.begin(ptr, i64, ptr, ptr)
declare void @weft.reducer.end(ptr, i64, ptr, ptr)
declare ptr @weft.reducer.view(ptr, i64, ptr, ptr)
declare i64 @weft.worker.number()
