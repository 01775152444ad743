package managed

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

func TestFiles(t *testing.T) {
	buildSupport(t)
	passtest.Run(t, "testdata/*.*", promote.Pass, scalar.DeadCode, kernelsPass, Pass, auditPass)
}

// buildSupport makes -lsupport give the allocator in testdata/support, whose memory libc cannot free.
func buildSupport(t *testing.T) {
	dir := t.TempDir()
	// To the linker, an object by the name of an archive is an object.
	build := exec.Command(testenv.Clang(t), "-c", "-fPIC", "testdata/support/support.c", "-o", filepath.Join(dir, "libsupport.a"))
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("LIBRARY_PATH", dir)
}

// kernelsPass makes a kernel of one iteration out of each KERNEL, and a task out of each TASK.
var kernelsPass = transform.Pass{Name: "kernels", Func: func(_ *transform.Context, f *ssa.Func) {
	var open []*ssa.Instr
	for _, in := range slices.Collect(f.Instrs()) {
		if in.Calls("kernel_begin") || in.Calls("task_begin") {
			open = append(open, in)
		} else if in.Calls("kernel_end") {
			spawn(open[len(open)-1], in)
			open = open[:len(open)-1]
		}
	}
}}

func spawn(begin, end *ssa.Instr) {
	region, preheader := ssa.Before(begin).SyncRegion(), begin.Block()
	body := ssa.SplitBefore(begin)
	last := end.Block()
	after := ssa.SplitBefore(end)
	f := body.Func()
	header, latch, exit := f.NewBlock("header"), f.NewBlock("latch"), f.NewBlock("exit")
	preheader.Terminator().SetTarget(0, header)
	b := ssa.AtEnd(header)
	b.Loc = begin.Loc
	index, one := b.Phi(ssa.I64), ssa.ConstInt(ssa.I64, 1)
	b.Detach(region, body, latch)
	last.Terminator().Erase()
	ssa.AtEnd(last).Reattach(region, latch)
	b.MoveToEnd(latch)
	next := b.Binary(ssa.OpAdd, 0, index, one)
	if back := b.CondBr(b.Compare(ssa.ULT, next, one), header, exit); begin.Calls("kernel_begin") {
		back.AddLoopProperties(ssa.NewProperty(ssa.GPUKernel))
	}
	index.AddIncoming(ssa.Zero(ssa.I64), preheader)
	index.AddIncoming(next, latch)
	ssa.AtEnd(exit).Sync(region, after)
	begin.Erase()
	end.Erase()
}

// auditPass says of each kernel whether all of it is marked, and has the marks tested as it runs.
var auditPass = transform.Pass{Name: "audit", Module: func(c *transform.Context, m *ssa.Module) {
	for _, kernel := range findDevice(m).kernels {
		unmarked := 0
		for _, in := range slices.Collect(kernel.Instrs()) {
			callee := in.CalledFunc()
			if in.Meta.Get(ssa.ManagedAccess) == nil {
				if len(addresses(in)) > 0 || callee != nil && !callee.IsDeclaration() {
					unmarked++
				}
			} else if address := in.Address(); address != nil && !isNamed(address) {
				ssa.Before(in).CallNamed("expect_managed", ssa.Void, nil, address)
			}
		}
		c.Applied(kernel.Entry.Func(), kernel.Detach.Loc, "%d unmarked", unmarked)
	}
}}

// isNamed reports whether an address is plainly in a constant, or on the stack.
func isNamed(address ssa.Value) bool {
	switch v := address.(type) {
	case *ssa.Instr:
		return v.Op == ssa.OpAlloca || v.Op == ssa.OpGEP && isNamed(v.Arg(0))
	case *ssa.ConstExpr:
		return isNamed(v.Args[0])
	case *ssa.Global:
		return v.Kind == ssa.Constant
	}
	return false
}
