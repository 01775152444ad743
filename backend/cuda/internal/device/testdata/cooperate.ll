; What only the author of a kernel writes, for a block of 64 threads.
target triple = "x86_64-pc-linux-gnu"

@tile.a = internal addrspace(3) global [64 x i64] undef, align 8
@dynamic = external addrspace(3) global [0 x i64], align 8

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
declare <2 x double> @llvm.minimum.v2f64(<2 x double>, <2 x double>)

define internal void @wait() {
  call void @llvm.nvvm.barrier0()
  ret void
}

define void @test(i64 %out, i64 %fresh, i64 %freed) "weft-max-threads"="64" {
  %generic = inttoptr i64 %out to ptr
  %words = addrspacecast ptr %generic to ptr addrspace(1)
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %me = zext i32 %t to i64
  %other = sub i64 63, %me

  ; out[0] is the sum of (63 - t) * (63 - t), passed through both kinds of shared memory.
  %mine = getelementptr i64, ptr addrspace(3) @tile.a, i64 %me
  %mine2 = getelementptr i64, ptr addrspace(3) @dynamic, i64 %me
  store i64 %me, ptr addrspace(3) %mine
  store i64 %me, ptr addrspace(3) %mine2
  call void @wait()
  %theirs = getelementptr i64, ptr addrspace(3) @tile.a, i64 %other
  %theirs2 = getelementptr i64, ptr addrspace(3) @dynamic, i64 %other
  %a = load i64, ptr addrspace(3) %theirs
  %b = load i64, ptr addrspace(3) %theirs2
  %square = mul i64 %a, %b
  %old = atomicrmw add ptr addrspace(1) %words, i64 %square seq_cst, align 8

  ; out[1] is 64 of the least float, and out[2] has the one thread that found it zero.
  %p1 = getelementptr i64, ptr %generic, i64 1
  %sum = atomicrmw fadd ptr %p1, float 0x36A0000000000000 syncscope("singlethread") acq_rel, align 4
  %p2 = getelementptr i64, ptr %generic, i64 2
  %pair = cmpxchg weak ptr %p2, i64 0, i64 1 seq_cst acquire, align 8
  fence seq_cst

  ; out[3] is a copy of that.
  %flag = load atomic i8, ptr %p2 acquire, align 1
  %p3 = getelementptr i64, ptr %generic, i64 3
  store atomic i8 %flag, ptr %p3 seq_cst, align 1

  ; out[4] is the greatest of min(t mod 7.5, 100), which is 7.
  %x = uitofp i64 %me to double
  %xs = insertelement <2 x double> zeroinitializer, double %x, i32 1
  %rests = frem <2 x double> %xs, <double 1.0, double 7.5>
  %least = call <2 x double> @llvm.minimum.v2f64(<2 x double> %rests, <2 x double> <double 0.0, double 100.0>)
  %rest = extractelement <2 x double> %least, i32 1
  %p4 = getelementptr i64, ptr %generic, i64 4
  %most = atomicrmw fmax ptr %p4, double %rest monotonic, align 8
  ret void
}
