; shared
define void @g() !dbg !2 {
  ret void
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11)
!1 = distinct !DISubprogram(name: "f", unit: !0)
!2 = distinct !DISubprogram(name: "g", unit: !0)
!3 = !DILocation(line: 1, scope: !1)
!4 = !DILocation(line: 2, scope: !2)
!5 = !DILocalVariable(name: "x", arg: 1, scope: !1, type: !DIBasicType(size: 32))

define void @f() !dbg !1 {
  ret void, !dbg !4 ; error: the DISubprogram of another function
}

define void @f() !dbg !1 {
  ret void, !dbg !DILocation(scope: !1, inlinedAt: !4) ; error: the DISubprogram of another function
}

define void @f() !dbg !1 {
  ret void, !dbg !DILocation(scope: !0) ; error: does not end in a DISubprogram
}

define void @f() !dbg !1 {
  ret void, !dbg !DILocation(scope: !9) ; error: is a cycle
}
!9 = distinct !DILexicalBlock(scope: !9)

define void @f() !dbg !1 {
  ret void, !dbg !9 ; error: is a cycle
}
!9 = distinct !DILocation(scope: !1, inlinedAt: !9)

define void @f() !dbg !1 {
  ret void, !dbg !DILocation(scope: !1, atomGroup: 1, atomRank: 1) ; error: no keyInstructions
}

define void @f(ptr) !dbg !1 {
  br label %a
a:
  br label %a, !llvm.loop !9 ; error: the DISubprogram of another function
}
!9 = distinct !{!9, !4}

define void @f() !dbg !1 {
  call void @g() ; error: needs a !dbg location
  ret void
}

define void @f() !dbg !2 { ; error: also belongs to @g
  ret void
}

define void @f() !dbg !9 { ; error: must be distinct
  ret void
}
!9 = !DISubprogram(unit: !0)

define void @f() !dbg !9 { ; error: not listed in !llvm.dbg.cu
  ret void
}
!9 = distinct !DISubprogram(unit: !DICompileUnit())

define void @f() !dbg !9 { ; error: retains a variable or label of another
  ret void
}
!9 = distinct !DISubprogram(unit: !0, retainedNodes: !{!5})

define void @f() !dbg !1 {
    #dbg_value(i32 0, !DILocalVariable(scope: !2), !DIExpression(), !3)
  ret void ; error: belong to different DISubprograms
}

define void @f() !dbg !1 {
    #dbg_value(i32 0, !5, !DIExpression(), !3)
    #dbg_value(i32 0, !DILocalVariable(name: "y", arg: 1, scope: !1), !DIExpression(), !3)
  ret void ; error: two debug variables describe argument 1
}

define void @f() !dbg !1 {
    #dbg_value(i32 0, !5, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !3)
  ret void ; error: a proper part of its variable
}

define void @f() !dbg !1 {
    #dbg_assign(i32 0, !5, !DIExpression(), !9, ptr null, !DIExpression(), !3)
  ret void
}
define void @h() {
  store i32 0, ptr null, !DIAssignID !9 ; error: also in a debug record of @f
  ret void
}
!9 = distinct !DIAssignID()
