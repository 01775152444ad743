package scalar_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/promote"
	"github.com/weft-compiler/weft/transform/scalar"
)

var pipeline = []transform.Pass{
	promote.Pass, scalar.Constants, scalar.Simplify, scalar.CFG, scalar.Simplify, scalar.DeadCode, scalar.Loops,
}

func TestFiles(t *testing.T) { passtest.Run(t, "testdata/*", pipeline...) }

func cleanUp(t *testing.T, name string, ir []byte) *ssa.Module {
	t.Helper()
	m := passtest.Read(t, name, ir)
	passtest.Apply(t, &transform.Manager{VerifyEach: true}, m, pipeline...)
	return m
}

const parallelLoop = `
declare token @llvm.syncregion.start()
define void @f(ptr %%a, i64 %%n) {
entry:
  %%region = call token @llvm.syncregion.start()
  br label %%header
header:
  %%i = phi i64 [ 0, %%entry ], [ %%next, %%latch ]
  detach within %%region, label %%body, label %%latch
body:
  %s
latch:
  %%next = add nuw i64 %%i, 1
  %%more = icmp ult i64 %%next, %s
  br i1 %%more, label %%header, label %%exit, !llvm.loop !0
exit:
  sync within %%region, label %%after
after:
  br label %%end
end:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"tapir.loop.grainsize", i32 8}
`

func TestParallelLoopsStayCanonical(t *testing.T) {
	const reattach = "reattach within %region, label %latch"
	for _, body := range []string{reattach, "store i64 %i, ptr %a\nbr label %last\nlast:\n" + reattach, "unreachable"} {
		for _, count := range []string{"%n", "1", "100"} {
			f := cleanUp(t, "loop.ll", fmt.Appendf(nil, parallelLoop, body, count)).Lookup("f").(*ssa.Func)
			if l := task.Of(f).Root.Children[0].Loop(); l == nil || l.Grain != 8 {
				t.Errorf("the loop has lost its form:\n%s", f.Print())
			}
		}
	}
}

// TestFoldingMatchesTheMachine prints each integer operation on awkward constants, folded and not.
func TestFoldingMatchesTheMachine(t *testing.T) {
	var ir strings.Builder
	ir.WriteString("@format = constant [5 x i8] c\"%ld\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @main() {\n")
	n := 0
	show := func(expr, typ string) {
		n++
		fmt.Fprintf(&ir, "%%v%d = %s\n", n, expr)
		widen := map[bool]string{false: "zext", true: "bitcast"}[typ == "i64"]
		fmt.Fprintf(&ir, "%%w%d = %s %s %%v%[1]d to i64\ncall i32 (ptr, ...) @printf(ptr @format, i64 %%w%[1]d)\n", n, widen, typ)
	}
	for _, bits := range []int{5, 32, 64} {
		typ, least := "i"+strconv.Itoa(bits), int64(-1)<<(bits-1)
		values := []int64{0, 1, -1, 3, -7, least, ^least}
		for _, x := range values {
			for _, y := range values {
				ops := "add sub mul and or xor"
				if y != 0 && (x != least || y != -1) {
					ops += " sdiv udiv srem urem"
				}
				if y >= 0 && y < int64(bits) {
					ops += " shl lshr ashr"
				}
				for op := range strings.FieldsSeq(ops) {
					show(fmt.Sprintf("%s %s %d, %d", op, typ, x, y), typ)
				}
				for p := range strings.FieldsSeq("eq ne slt sle sgt sge ult ule ugt uge") {
					show(fmt.Sprintf("icmp %s %s %d, %d", p, typ, x, y), "i1")
				}
			}
		}
	}
	ir.WriteString("ret i32 0\n}\n")
	folded := cleanUp(t, "fold.ll", []byte(ir.String()))
	for in := range folded.Lookup("main").(*ssa.Func).Instrs() {
		if in.Op.IsPure() {
			t.Fatalf("%s is not folded", in)
		}
	}
	if passtest.Output(t, folded) != passtest.Output(t, passtest.Read(t, "fold.ll", []byte(ir.String()))) {
		t.Error("folding changes a result")
	}
}

func TestRandomPrograms(t *testing.T) {
	csmith, include := testenv.Tool(t, "csmith"), "-I"+testenv.File(t, "/usr/include/csmith")
	for _, seed := range []string{"1", "2", "3", "4"} {
		t.Run(seed, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "random.c")
			generate := exec.Command(csmith, "--seed", seed, "--output", path)
			generate.Dir = filepath.Dir(path) // it leaves a file where it runs
			if out, err := generate.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			ir := passtest.Lower(t, path, include)
			m := cleanUp(t, path, ir)
			passtest.SameCode(t, m, cleanUp(t, path, passtest.Lower(t, path, include, "-g")))
			checkLoopForm(t, m)
			if got, want := passtest.Output(t, m), passtest.Output(t, passtest.Read(t, path, ir)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func checkLoopForm(t *testing.T, m *ssa.Module) {
	for _, f := range m.Funcs() {
		if f.IsDeclaration() {
			continue
		}
		for l := range loops.Of(f).All() {
			if l.Preheader() == nil || l.Latch() == nil {
				t.Errorf("%s: loop %s lacks a preheader or a latch", f.Name, l.Header)
			}
			for _, exit := range l.Exits() {
				for _, pred := range exit.To.Preds() {
					if !l.Contains(pred) {
						t.Errorf("%s: loop %s shares its exit %s", f.Name, l.Header, exit.To)
					}
				}
			}
		}
	}
}
