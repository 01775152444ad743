; What LLVM 5 spelled otherwise, and clang 14 no longer writes.
; prints: 7 7 0 -1 3 1
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"

%pair = type { i32, %pair* }
%text = type i8*

@format = constant [21 x i8] c"%d %d %d %ld %ld %d\0A\00"
@aligned = global i64 0, align 8, !dbg !8

define internal void @copy(%pair* noalias sret, %pair* byval align 8) #0 !dbg !3 {
  %3 = bitcast %pair* %0 to i8*
  %4 = bitcast %pair* %1 to i8*
  call void @llvm.dbg.value(metadata %pair* %1, i64 0, metadata !6, metadata !7), !dbg !10
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %3, i8* %4, i64 16, i32 8, i1 false)
  call void @llvm.memset.p0i8.i64(i8* %4, i8 0, i64 16, i32 0, i1 false)
  ret void
}

define i32 @main(i32 %argc, i8** %argv) {
entry:
  %from = alloca %pair
  %to = alloca %pair
  %bytes = bitcast %pair* %to to i8*
  call void @llvm.lifetime.start.p0i8(i64 16, i8* %bytes)
  call void @llvm.lifetime.start.p0s_pairs(i64 16, %pair* %from)
  store %pair { i32 7, %pair* null }, %pair* %from
  call void @copy(%pair* sret %to, %pair* byval align 8 %from)
  %a.at = bitcast %pair* %from to i32*
  %a = load i32, i32* %a.at
  %b.at = bitcast %pair* %to to i32*
  %b = load i32, i32* %b.at
  %unknown = bitcast i8** %argv to i8*
  %size = call i64 @llvm.objectsize.i64.p0i8(i8* %unknown, i1 false)
  switch i32 %argc, label %other [ i32 1, label %join
                                   i32 2, label %join ]
other:
  br label %join
join:
  %low = phi i64 [ or (i64 and (i64 ptrtoint (i64* @aligned to i64), i64 7), i64 3), %entry ], [ or (i64 and (i64 ptrtoint (i64* @aligned to i64), i64 7), i64 3), %entry ], [ urem (i64 ptrtoint (i64* @aligned to i64), i64 8), %other ]
  %one = extractvalue { i32, i8 } { i32 select (i1 icmp ne (i64* @aligned, i64* null), i32 1, i32 2), i8 0 }, 0
  call i32 (%text, ...) @printf(%text getelementptr ([21 x i8], [21 x i8]* @format, i64 0, i64 0), i32 %a, i32 %b, i32 zext (i1 trunc (i64 ptrtoint (i64* @aligned to i64) to i1) to i32), i64 %size, i64 %low, i32 %one)
  ret i32 0
}

declare i32 @printf(%text, ...)
declare void @llvm.dbg.value(metadata, i64, metadata, metadata) readnone
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture writeonly, i8* nocapture readonly, i64, i32, i1) argmemonly nounwind
declare void @llvm.memset.p0i8.i64(i8* nocapture writeonly, i8, i64, i32, i1) argmemonly nounwind
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
declare void @llvm.lifetime.start.p0s_pairs(i64, %pair* nocapture)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1)

attributes #0 = { argmemonly noinline nounwind "no-frame-pointer-elim"="true" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !{!8}, gnuPubnames: true)
!1 = !DIFile(filename: "old.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "copy", scope: !1, file: !1, line: 1, type: !4, isLocal: true, isDefinition: true, flags: DIFlagPrototyped | DIFlagTrivial, unit: !0, variables: !{!6})
!4 = !DISubroutineType(types: !{null})
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "p", arg: 1, scope: !3, file: !1, line: 1, type: !5)
!7 = !DIExpression()
!8 = !DIGlobalVariableExpression(var: !9)
!9 = distinct !DIGlobalVariable(name: "aligned", scope: !0, file: !1, line: 1, type: !5, isLocal: false, isDefinition: true)
!10 = !DILocation(line: 1, scope: !3)
