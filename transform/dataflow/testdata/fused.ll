; Leaves that a one-to-one edge joins share a parallel loop.
; PASSES: graph-fuse,graph-lower,graph-clear
; CHECK: define internal ptr @root.graph
; CHECK: detach
; CHECK: store i64
; CHECK-NOT: detach
; CHECK-NOT: llvm.hpvm

declare ptr @llvm.hpvm.launch(ptr, ptr, i1)
declare ptr @llvm.hpvm.createNode1D(ptr, i64)
declare ptr @llvm.hpvm.createEdge(ptr, ptr, i1, i32, i32, i1)
declare void @llvm.hpvm.bind.input(ptr, i32, i32, i1)
declare ptr @llvm.hpvm.getNode()
declare i64 @llvm.hpvm.getNodeInstanceID.x(ptr)

define internal <{ i64 }> @first() {
  %self = call ptr @llvm.hpvm.getNode()
  %i = call i64 @llvm.hpvm.getNodeInstanceID.x(ptr %self)
  %out = insertvalue <{ i64 }> undef, i64 %i, 0
  ret <{ i64 }> %out
}

define internal void @second(i64 %i, ptr %a) {
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 %i, ptr %p
  ret void
}

define internal void @root(ptr %a, i64 %n) {
  %second = call ptr @llvm.hpvm.createNode1D(ptr @second, i64 %n)
  %first = call ptr @llvm.hpvm.createNode1D(ptr @first, i64 %n)
  %edge = call ptr @llvm.hpvm.createEdge(ptr %first, ptr %second, i1 false, i32 0, i32 0, i1 false)
  call void @llvm.hpvm.bind.input(ptr %second, i32 0, i32 1, i1 false)
  ret void
}

define void @f(ptr %args) {
  %graph = call ptr @llvm.hpvm.launch(ptr @root, ptr %args, i1 false)
  ret void
}
