; PASSES: cilk
; A handler that only writes cannot fork.
; CHECK-NOT: @weft_rt_handler_calls_out
@installed = global ptr @handler

define void @handler(i32 %signal) {
  call void @write()
  ret void
}

declare void @write()
