source_filename = "printed \22as it is read\22"

%0 = type { i8, ptr }
%"a b" = type <{ %0, [2 x <4 x half>] }>
$any = comdat any
@0 = private unnamed_addr constant %0 { i8 -1, ptr @"7" }, comdat($any), align 8
@"7" = external thread_local(localexec) global %"a b"
@wide = global [2 x i128] [i128 -1, i128 18446744073709551616]
@vtable = global ptr getelementptr inbounds inrange(-8, 8) ([2 x ptr], ptr @wide, i32 0, i32 1)
@distance = global i64 sub (i64 ptrtoint (ptr dso_local_equivalent @tasks to i64), i64 1)
@inside = alias i8, getelementptr (i8, ptr @wide, i64 1)

declare token @llvm.syncregion.start()

define void @tasks(i1 %c) personality ptr null {
  %r = call token @llvm.syncregion.start()
  detach within %r, label %task, label %after unwind label %pad

task:
  br i1 %c, label %stuck, label %done

stuck:
  unreachable

done:
  reattach within %r, label %after

pad:
  %e = landingpad { ptr, i32 }
          cleanup
          filter [1 x ptr] [ptr @wide]
  resume { ptr, i32 } %e

after:
  sync within %r, label %end

end:
  ret void
}

define i32 @unknown(i32 %0, ptr %p) #0 {
  %2 = frobnicate hard i32 %0, %0, ptr @wide, !note !0
  flush ptr %p
  ret i32 %2

dead:
  %cycle = add i32 %cycle, %later
  %later = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  br label %dead
}

attributes #0 = { nounwind alignstack=16 memory(argmem: read) "key"="value" }

!0 = distinct !{!0, null, !"text", i1 true, !1}
!1 = !DITemplateValueParameter(name: "T", flags: DIFlagA | DIFlagB, value: !"list", extraData: i32 -1)
