; OpenCilk's task frames in a loop that is far too long for the stack to grow in it.
; prints: 89999700000 2048 1
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"

@total = global i64 0
@format = constant [11 x i8] c"%ld %d %d\0A\00"

define void @add(ptr %x) noinline nounwind stealable {
  %n = load i64, ptr %x
  atomicrmw add ptr @total, i64 %n seq_cst
  ret void
}

define i32 @main() sanitize_cilk {
entry:
  %r = call token @llvm.syncregion.start()
  %runtime = call token @llvm.tapir.runtime.start()
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %frame = call token @llvm.taskframe.create()
  %argument = alloca [16 x i64], align 64
  %scratch = alloca [16 x i64]
  call void @llvm.lifetime.start.p0(i64 128, ptr %argument)
  store i64 %i, ptr %argument
  detach within %r, label %task, label %inlined
task:
  call void @llvm.taskframe.use(token %frame)
  %x = load i64, ptr %argument
  store i64 %x, ptr %scratch
  call void @add(ptr %scratch) nounwind
  %broken = icmp ne i64 %x, %i
  br i1 %broken, label %fail, label %task.end
task.end:
  call void @llvm.lifetime.end.p0(i64 128, ptr %argument)
  reattach within %r, label %inlined
inlined:
  %scope = call token @llvm.taskframe.create()
  %local = alloca [16 x i64]
  store i64 %i, ptr %local
  call void @add(ptr %local)
  call void @llvm.taskframe.end(token %scope)
  %negative = icmp slt i64 %i, 0
  br i1 %negative, label %fail, label %step
fail: ; shared by the task and its parent
  %status = phi i32 [ 1, %task ], [ 2, %inlined ]
  call void @exit(i32 %status)
  unreachable
step:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 300000
  br i1 %more, label %head, label %done
done:
  sync within %r, label %after
after:
  call void @llvm.sync.unwind(token %r)
  call void @llvm.tapir.runtime.end(token %runtime)
  %coarse = call i32 @llvm.tapir.loop.grainsize.i32(i32 2000000000)
  %fine = call i32 @llvm.tapir.loop.grainsize.i32(i32 3)
  %total = load i64, ptr @total
  call i32 (ptr, ...) @printf(ptr @format, i64 %total, i32 %coarse, i32 %fine)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare void @exit(i32) nounwind
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare token @llvm.syncregion.start() nounwind willreturn memory(argmem: readwrite)
declare token @llvm.taskframe.create()
declare void @llvm.taskframe.use(token)
declare void @llvm.taskframe.end(token)
declare void @llvm.sync.unwind(token)
declare token @llvm.tapir.runtime.start()
declare void @llvm.tapir.runtime.end(token)
declare i32 @llvm.tapir.loop.grainsize.i32(i32)
