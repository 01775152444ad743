; PASSES: cilk
; A handler that calls unknown code may fork.
; CHECK: @weft_rt_handler_calls_out
@installed = global ptr @handler

define void @handler(i32 %signal) {
  call void @unknown()
  ret void
}

declare void @unknown()
