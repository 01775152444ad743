; PASSES: cilk
; CHECK: define void @caller(ptr %a) #0
; CHECK-NEXT: {{call void @parent\(ptr %a\)$}}
; CHECK: define void @parent(ptr %a) #1
; CHECK: define internal void @parent.loop({{.*}}) #2
; CHECK: define internal void @parent.loop.code({{.*}}) #3
; CHECK: attributes #0 = { nounwind }
; CHECK: attributes #1 = { alwaysinline norecurse nounwind sanitize_address willreturn "target-cpu"="haswell" "dontcall-warn"="slow" }
; CHECK: attributes #2 = { nounwind sanitize_address "target-cpu"="haswell" "weft-outlined" }
; CHECK: attributes #3 = { nounwind sanitize_address "target-cpu"="haswell" "weft-outlined" alwaysinline }
define void @caller(ptr %a) nosync nounwind memory(argmem: write) {
  call void @parent(ptr %a) nosync
  ret void
}

define void @parent(ptr %a) #0 {
entry:
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch
i.task:
  %p = getelementptr i64, ptr %a, i64 %i
  store i64 0, ptr %p
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 100
  br i1 %i.more, label %i.head, label %i.exit
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void
}

attributes #0 = { alwaysinline nofree norecurse nosync nounwind sanitize_address willreturn memory(argmem: write) "target-cpu"="haswell" "dontcall-warn"="slow" }

declare token @llvm.syncregion.start()
