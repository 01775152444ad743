; A varying branch leads to the barrier, so the instances run in rounds.
; PASSES: graph-lower,graph-clear
; CHECK: store atomic i32 1

declare ptr @llvm.hpvm.launch(ptr, ptr, i1)
declare ptr @llvm.hpvm.createNode1D(ptr, i64)
declare void @llvm.hpvm.bind.input(ptr, i32, i32, i1)
declare ptr @llvm.hpvm.getNode()
declare i64 @llvm.hpvm.getNodeInstanceID.x(ptr)
declare void @llvm.hpvm.barrier()

define internal void @leaf(ptr %a, i64 %n) {
  %self = call ptr @llvm.hpvm.getNode()
  %i = call i64 @llvm.hpvm.getNodeInstanceID.x(ptr %self)
  %p = getelementptr i64, ptr %a, i64 %i
  %waits = icmp sgt i64 %i, 4
  br i1 %waits, label %wait, label %end
wait:
  call void @llvm.hpvm.barrier()
  store i64 %i, ptr %p
  br label %end
end:
  ret void
}

define internal void @root(ptr %a, i64 %n) {
  %leaf = call ptr @llvm.hpvm.createNode1D(ptr @leaf, i64 %n)
  call void @llvm.hpvm.bind.input(ptr %leaf, i32 0, i32 0, i1 false)
  call void @llvm.hpvm.bind.input(ptr %leaf, i32 1, i32 1, i1 false)
  ret void
}

define void @f(ptr %args) {
  %graph = call ptr @llvm.hpvm.launch(ptr @root, ptr %args, i1 false)
  ret void
}
