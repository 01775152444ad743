; Scopes, variables, a label, an inlined call and loop locations, in two nested loops.
define void @grid(ptr %out, i64 %n, i64 %unused) !dbg !10 {
entry:
    #dbg_value(ptr %out, !20, !DIExpression(), !30)
    #dbg_value(i64 %unused, !21, !DIExpression(), !30)
  %i.region = call token @llvm.syncregion.start()
  br label %i.head
i.head:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  detach within %i.region, label %i.task, label %i.latch, !dbg !31
i.task:
  %slot = alloca i64
    #dbg_declare(ptr %slot, !22, !DIExpression(), !31)
    #dbg_value(i64 %unused, !21, !DIExpression(), !31)
    #dbg_label(!24, !31)
  store i64 %i, ptr %slot, !dbg !31
  %j.region = call token @llvm.syncregion.start()
  br label %j.head
j.head:
  %j = phi i64 [ 0, %i.task ], [ %j.next, %j.latch ]
  detach within %j.region, label %j.task, label %j.latch
j.task:
    #dbg_value(i64 %j, !23, !DIExpression(), !33)
  %row = load i64, ptr %slot, !dbg !32
  %base = call i64 @times(i64 %row, i64 %n), !dbg !32
  %index = add i64 %base, %j, !dbg !33
  %cell = getelementptr i64, ptr %out, i64 %index, !dbg !32
  store i64 %index, ptr %cell, !dbg !32
  reattach within %j.region, label %j.latch
j.latch:
  %j.next = add i64 %j, 1
  %j.more = icmp ult i64 %j.next, %n
  br i1 %j.more, label %j.head, label %j.exit, !dbg !32, !llvm.loop !41
j.exit:
  sync within %j.region, label %j.done
j.done:
  reattach within %i.region, label %i.latch
i.latch:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, %n
  br i1 %i.more, label %i.head, label %i.exit, !dbg !31, !llvm.loop !40
i.exit:
  sync within %i.region, label %i.done
i.done:
  ret void, !dbg !30
}

define internal i64 @times(i64 %a, i64 %b) !dbg !11 {
  %product = mul i64 %a, %b, !dbg !34
  ret i64 %product, !dbg !34
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "grid.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DISubroutineType(types: !6)
!6 = !{null}
!7 = !{!20, !21, !22, !24}
!10 = distinct !DISubprogram(name: "grid", scope: !1, file: !1, line: 3, type: !5, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !7)
!11 = distinct !DISubprogram(name: "times", scope: !1, file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = distinct !DISubprogram(name: "plus", scope: !1, file: !1, line: 2, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!13 = distinct !DILexicalBlock(scope: !10, file: !1, line: 4, column: 3)
!14 = distinct !DILexicalBlock(scope: !13, file: !1, line: 5, column: 5)
!20 = !DILocalVariable(name: "out", arg: 1, scope: !10, file: !1, line: 3, type: !4)
!21 = !DILocalVariable(name: "unused", arg: 3, scope: !10, file: !1, line: 3, type: !4)
!22 = !DILocalVariable(name: "slot", scope: !13, file: !1, line: 4, type: !4)
!23 = !DILocalVariable(name: "addend", arg: 2, scope: !12, file: !1, line: 2, type: !4)
!24 = !DILabel(scope: !13, name: "again", file: !1, line: 4)
!30 = !DILocation(line: 3, column: 1, scope: !10)
!31 = !DILocation(line: 4, column: 3, scope: !13)
!32 = !DILocation(line: 5, column: 5, scope: !14)
!33 = !DILocation(line: 2, column: 9, scope: !12, inlinedAt: !35)
!34 = !DILocation(line: 1, column: 9, scope: !11)
!35 = distinct !DILocation(line: 6, column: 7, scope: !14)
!40 = distinct !{!40, !31, !42}
!41 = distinct !{!41, !32, !42}
!42 = !{!"llvm.loop.mustprogress"}

declare token @llvm.syncregion.start()
