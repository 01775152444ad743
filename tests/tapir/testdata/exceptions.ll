; Exceptions that leave tasks, in the spellings of OpenCilk and of old Tapir.
; prints: 1 2 3 caught 10 1 2 caught 20 1 caught 30 caught 40
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"

@_ZTIi = external constant ptr
@_ZTId = external constant ptr
@number = constant [4 x i8] c"%d \00"
@caught = constant [11 x i8] c"caught %d \00"

define void @say(i32 %n) nounwind {
  call i32 (ptr, ...) @printf(ptr @number, i32 %n)
  ret void
}

define void @raise(i32 %n) noinline {
  %thrown = call ptr @__cxa_allocate_exception(i64 4)
  store i32 %n, ptr %thrown
  call void @__cxa_throw(ptr %thrown, ptr @_ZTIi, ptr null)
  unreachable
}

define void @handle({ ptr, i32 } %exception) {
  %header = extractvalue { ptr, i32 } %exception, 0
  %thrown = call ptr @__cxa_begin_catch(ptr %header)
  %n = load i32, ptr %thrown
  call i32 (ptr, ...) @printf(ptr @caught, i32 %n)
  call void @__cxa_end_catch()
  ret void
}

; Through the task's cleanup and the frame's, to a handler that no other frame would provide.
define void @opencilk() personality ptr @__gxx_personality_v0 {
entry:
  %r = call token @llvm.syncregion.start()
  %frame = call token @llvm.taskframe.create()
  detach within %r, label %task, label %next unwind label %frame.pad
task:
  call void @llvm.taskframe.use(token %frame)
  invoke void @raise(i32 10) to label %task.end unwind label %task.pad
task.end:
  reattach within %r, label %next
task.pad:
  %inner = landingpad { ptr, i32 } cleanup
  call void @say(i32 1)
  invoke void @llvm.detached.rethrow.sl_p0i32s(token %r, { ptr, i32 } %inner) to label %never unwind label %frame.pad
frame.pad:
  %middle = landingpad { ptr, i32 } cleanup
  call void @say(i32 2)
  invoke void @llvm.taskframe.resume.sl_p0i32s(token %frame, { ptr, i32 } %middle) to label %never unwind label %pad
next:
  sync within %r, label %synced
synced:
  invoke void @llvm.sync.unwind(token %r) to label %done unwind label %pad
pad:
  %from = phi i32 [ 3, %frame.pad ], [ 4, %synced ]
  %outer = landingpad { ptr, i32 } catch ptr @_ZTId catch ptr @_ZTIi
  %selector = extractvalue { ptr, i32 } %outer, 1
  %int = call i32 @llvm.eh.typeid.for(ptr @_ZTIi)
  %matches = icmp eq i32 %selector, %int
  br i1 %matches, label %handler, label %done
handler:
  call void @say(i32 %from)
  call void @handle({ ptr, i32 } %outer)
  br label %done
done:
  ret void
never:
  unreachable
}

; A catch-all stands for a cleanup, and the pad of the rethrow is split from that of the detach.
define void @tapir() noinline personality ptr @__gxx_personality_v0 {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %next unwind label %detach.pad
task:
  %own = alloca i32
  store i32 1, ptr %own
  invoke void @raise(i32 20) to label %task.end unwind label %task.pad
task.end:
  reattach within %r, label %next
task.pad:
  %inner = landingpad { ptr, i32 } catch ptr null
  %one = load i32, ptr %own
  call void @say(i32 %one)
  invoke void @llvm.detached.rethrow.sl_p0i32s(token %r, { ptr, i32 } %inner) to label %never unwind label %rethrow.pad
never:
  unreachable
detach.pad:
  %a = landingpad { ptr, i32 } cleanup
  br label %cleanup
rethrow.pad:
  %b = landingpad { ptr, i32 } cleanup
  br label %cleanup
cleanup:
  %outer = phi { ptr, i32 } [ %a, %detach.pad ], [ %b, %rethrow.pad ]
  call void @say(i32 2)
  resume { ptr, i32 } %outer
next:
  sync within %r, label %done
done:
  ret void
}

; Two tasks share a pad. The one that cannot throw must have ended before the exception leaves.
define void @shared() noinline personality ptr @__gxx_personality_v0 {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %quiet, label %second unwind label %pad
quiet:
  call void @say(i32 1)
  reattach within %r, label %second
second:
  detach within %r, label %loud, label %third unwind label %pad
loud:
  invoke void @raise(i32 30) to label %loud.end unwind label %shared.pad
loud.end:
  reattach within %r, label %third
third:
  detach within %r, label %late, label %next unwind label %pad
late:
  invoke void @raise(i32 31) to label %late.end unwind label %shared.pad
late.end:
  reattach within %r, label %next
shared.pad:
  %inner = landingpad { ptr, i32 } cleanup
  invoke void @llvm.detached.rethrow.sl_p0i32s(token %r, { ptr, i32 } %inner) to label %never unwind label %pad
never:
  unreachable
pad:
  %outer = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %outer
next:
  sync within %r, label %done
done:
  ret void
}

; With nothing to clean up, there is no pad at all.
define void @bare() noinline {
entry:
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %next
task:
  call void @raise(i32 40)
  reattach within %r, label %next
next:
  sync within %r, label %done
done:
  call void @llvm.sync.unwind(token %r)
  ret void
}

define void @try(ptr %f) personality ptr @__gxx_personality_v0 {
entry:
  invoke void %f() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIi
  call void @handle({ ptr, i32 } %exception)
  br label %done
done:
  ret void
}

define i32 @main() {
  call void @opencilk()
  call void @try(ptr @tapir)
  call void @try(ptr @shared)
  call void @try(ptr @bare)
  ret i32 0
}

declare i32 @printf(ptr, ...) nounwind
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64) nounwind
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr) nounwind
declare void @__cxa_end_catch()
declare i32 @llvm.eh.typeid.for(ptr)
declare token @llvm.syncregion.start()
declare token @llvm.taskframe.create()
declare void @llvm.taskframe.use(token)
declare void @llvm.taskframe.resume.sl_p0i32s(token, { ptr, i32 })
declare void @llvm.detached.rethrow.sl_p0i32s(token, { ptr, i32 })
declare void @llvm.sync.unwind(token)
