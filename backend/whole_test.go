package backend_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/backend/openmp"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

// TestWholeFunctions shows the outliner what clang really emits, by making the whole body of each
// function that returns nothing into the one iteration of a parallel loop, or into a spawn.
func TestWholeFunctions(t *testing.T) {
	source := testenv.File(t, "/usr/include/stb/stb_image_write.h")
	for _, flags := range []string{"-O0", "-O2 -Xclang -disable-llvm-passes", "-O1 -fno-inline-functions"} {
		args := append(strings.Fields(flags), "-g", "-w", "-DSTB_IMAGE_WRITE_IMPLEMENTATION", "-S", "-emit-llvm", "-o", "-", "-x", "c", source)
		m := passtest.Read(t, source, []byte(execute(t, nil, nil, testenv.Clang(t), args...)))
		wrapped := 0
		for _, f := range m.Funcs() {
			if !f.IsDeclaration() && f.Sig.Elem == ssa.Void && !f.Sig.Variadic {
				wrap(f, wrapped%2 == 0)
				wrapped++
			}
		}
		ir := lowerModule(t, openmp.Target, m)
		if got := len(launch.FindAll(ir, -1)); got != wrapped || got == 0 {
			t.Errorf("%s: %d of %d tasks were outlined", flags, got, wrapped)
		}
		compile(t, ir, "-c", "-o", os.DevNull)
	}
}

var launch = regexp.MustCompile(`call \w+ @(GOMP_parallel_loop_runtime|weft_rt_spawn)\(`)

func wrap(f *ssa.Func, canonical bool) {
	body := slices.Collect(f.Blocks())
	b := ssa.AtEnd(f.NewBlockAfter(nil, "start"))
	start, header, latch, exit, done := b.Block(), f.NewBlock("header"), f.NewBlock("latch"), f.NewBlock("exit"), f.NewBlock("done")
	region, one := b.SyncRegion(), ssa.ConstInt(ssa.I64, 1)
	b.Br(header)
	b.MoveToEnd(header)
	index := b.Phi(ssa.I64)
	b.Detach(region, body[0], latch)
	for _, block := range body {
		if ret := block.Terminator(); ret.Op == ssa.OpRet {
			ret.Erase()
			ssa.AtEnd(block).Reattach(region, latch)
		}
	}
	b.MoveToEnd(latch)
	next := b.Binary(ssa.OpAdd, 0, index, one)
	index.AddIncoming(ssa.Zero(ssa.I64), start)
	index.AddIncoming(next, latch)
	more := ssa.ULT
	if !canonical {
		more = ssa.SLT
	}
	b.CondBr(b.Compare(more, next, one), header, exit)
	b.MoveToEnd(exit)
	b.Sync(region, done)
	b.MoveToEnd(done)
	b.Ret()
}
