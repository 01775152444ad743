; A cycle of empty blocks with several entries has no last block to lead an edge to.
; PASSES: cfg

declare void @effect(i32)

; CHECK-LABEL: define void @two_entries
; CHECK: call void @effect(i32 1)
; CHECK-NOT: ret void
define void @two_entries(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @effect(i32 1)
  br label %ping
right:
  call void @effect(i32 2)
  br label %pong
ping:
  br label %pong
pong:
  br label %ping
}

; CHECK-LABEL: define void @three_entries
; CHECK: ret void
define void @three_entries(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 0, label %a
                               i32 1, label %b
                               i32 2, label %c ]
a:
  br label %b
b:
  br label %c
c:
  br label %a
done:
  ret void
}
