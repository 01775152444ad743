package kernel

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

// parallel returns a parallel loop of %n iterations, with the index %name.
func parallel(name, body string) string {
	return strings.NewReplacer("I", name, "BODY", body).Replace(`
  br label %I.before
I.before:
  %I.region = call token @llvm.syncregion.start()
  br label %I.head
I.head:
  %I = phi i64 [ 0, %I.before ], [ %I.next, %I.latch ]
  detach within %I.region, label %I.task, label %I.latch
I.task:
  BODY
  reattach within %I.region, label %I.latch
I.latch:
  %I.next = add nsw i64 %I, 1
  %I.more = icmp ult i64 %I.next, %n
  br i1 %I.more, label %I.head, label %I.exit
I.exit:
  sync within %I.region, label %I.done
I.done:
`)
}

func sourceOf(t *testing.T, nest string) *Source {
	t.Helper()
	f := irtest.Func(t, `declare token @llvm.syncregion.start()
declare i64 @llvm.smin.i64(i64, i64)
define void @f(ptr noalias %a, ptr noalias %b, ptr noalias %c, i64 %n) {
entry:`+nest+"ret void\n}")
	l := task.Of(f).Root.Children[0].Loop()
	return &Source{Shape: ShapeOf(l, alias.Of(f, callgraph.Build(f.Module()))), Inputs: InputsOf(l)}
}

// element computes %name, the address of an element of a matrix that has the same name without the digit.
func element(name, row, column string) string {
	return fmt.Sprintf("%%%s = getelementptr inbounds [64 x float], ptr %%%s, i64 %s, i64 %s\n", name, name[:1], row, column)
}

func fill(row, column string) string {
	return element("c1", row, column) + "store float 0.0, ptr %c1\n"
}

func TestNeighbouringThreadsGetNeighbouringElements(t *testing.T) {
	for _, c := range []struct{ body, x string }{
		{fill("%i", "%j"), "j"},
		{fill("%j", "%i"), "i"},
		{"%back = sub i64 %n, %i\n" + fill("%j", "%back"), "i"},
		{"%clamped = call i64 @llvm.smin.i64(i64 %i, i64 %n)\n" + fill("%j", "%clamped"), "i"},
		{"%wrapped = urem i64 %i, %n\n" + fill("%j", "%wrapped"), "i"},
		{"%row = mul i64 %j, %n\n%flat = add i64 %row, %i\n" + fill("0", "%flat"), "i"},
		{element("a1", "0", "%i") + "%loaded = load i64, ptr %a1\n" + fill("%j", "%loaded"), "j"},
	} {
		if got := sourceOf(t, parallel("i", parallel("j", c.body))).Grid.ByAxis()[0].Index.Name; got != c.x {
			t.Errorf("%%%s has the axis x, want %%%s, for\n%s", got, c.x, c.body)
		}
	}
}

func TestShapes(t *testing.T) {
	inner := parallel("j", fill("%i", "%j"))
	for _, c := range []struct {
		name, body                     string
		grid, phases, shared, barriers int
	}{
		{"a perfect nest", inner, 2, 0, 0, 0},
		{"a variable and two phases", "%v = alloca i32\n" + inner + parallel("k", ""), 1, 2, 1, 2},
		{"a store for one thread", "store i64 %i, ptr %a\n" + inner, 1, 1, 0, 3},
		{"a result that only one thread would get", "%r = atomicrmw add ptr %a, i64 1 monotonic\n%s = add i64 %r, 1\n" + inner, 1, 0, 0, 0},
	} {
		s := sourceOf(t, parallel("i", c.body))
		f := s.Plain("k")
		barriers := seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Calls("llvm.nvvm.barrier0") })
		got, want := []int{len(s.Grid), len(s.Phases), len(s.Shared), len(barriers)}, []int{c.grid, c.phases, c.shared, c.barriers}
		if err := f.Verify(); !slices.Equal(got, want) || task.Spawns(f.Func) || err != nil {
			t.Errorf("%s: got %v, want %v; %v\n%s", c.name, got, want, err, f.Print())
		}
	}
}

func TestOnlyProductsAreTiled(t *testing.T) {
	product := parallel("i", parallel("j", element("c1", "%i", "%j")+`br label %head
head:
  %k = phi i64 [ 0, %j.task ], [ %next, %step ]
  %more = icmp slt i64 %k, %n
  br i1 %more, label %step, label %end
step:
`+element("a1", "%i", "%k")+element("b1", "%k", "%j")+`%x = load float, ptr %a1
  %y = load float, ptr %b1
  %old = load float, ptr %c1
  %term = fmul float %x, %y
  %new = fadd float %old, %term
  store float %new, ptr %c1
  %next = add nsw i64 %k, 1
  br label %head
end:`))
	for _, c := range []struct {
		name, old, edited string
		tiled             bool
	}{
		{"a matrix product", "", "", true},
		{"a transposed operand", "i64 %k, i64 %j", "i64 %j, i64 %k", true},
		{"other arithmetic", "fmul", "fsub", true},
		{"two operands of the row", "i64 %k, i64 %j", "i64 %k, i64 %i", false},
		{"an operand that does not change", "i64 %k, i64 %j", "i64 0, i64 %j", false},
		{"an operand for each result", "i64 %k, i64 %j", "i64 %i, i64 %j", false},
		{"a store elsewhere", "%new, ptr %c1", "%new, ptr %b1", false},
		{"steps that differ between rows", "slt i64 %k, %n", "slt i64 %k, %i", false},
	} {
		tiled := sourceOf(t, strings.Replace(product, c.old, c.edited, 1)).Tiled("k", LargeTile)
		if (tiled != nil) != c.tiled {
			t.Errorf("%s: tiled is %v", c.name, tiled != nil)
		} else if c.tiled {
			if err := tiled.Verify(); err != nil {
				t.Errorf("%s: %v", c.name, err)
			}
		}
	}
}

// In the loop for the last few rows, each such thread would step through all the rows that follow its own.
func TestJammedThreadPastTheEndOfARowStops(t *testing.T) {
	k := sourceOf(t, parallel("i", parallel("j", fill("%i", "%j")))).Plain("k")
	stops := func(b *ssa.Block) bool { return b.First().Op == ssa.OpRet }
	if k.Each[1] != mostJammed || !slices.ContainsFunc(k.Entry().Succs(), stops) {
		t.Errorf("a thread takes %d rows, and its first test does not lead to its end", k.Each[1])
	}
}
