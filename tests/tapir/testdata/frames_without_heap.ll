; A task frame serves when the heap refuses to: the limit on data is one page.
; prints: 499500
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"

@total = global i64 0
@format = constant [5 x i8] c"%ld\0A\00"
@limit = constant [2 x i64] [i64 4096, i64 4096]

define i32 @main() {
entry:
  %r = call token @llvm.syncregion.start()
  call i32 @setrlimit(i32 2, ptr @limit)
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %frame = call token @llvm.taskframe.create()
  %argument = alloca [131072 x i64]
  store volatile i64 %i, ptr %argument
  detach within %r, label %task, label %step
task:
  call void @llvm.taskframe.use(token %frame)
  %x = load volatile i64, ptr %argument
  atomicrmw add ptr @total, i64 %x seq_cst
  reattach within %r, label %step
step:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %head, label %done
done:
  sync within %r, label %after
after:
  %total = load i64, ptr @total
  call i32 (ptr, ...) @printf(ptr @format, i64 %total)
  ret i32 0
}

declare i32 @setrlimit(i32, ptr)
declare i32 @printf(ptr, ...)
declare token @llvm.syncregion.start()
declare token @llvm.taskframe.create()
declare void @llvm.taskframe.use(token)
