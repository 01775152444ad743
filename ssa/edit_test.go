package ssa_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

// collatz counts the steps from %n to 1. It has repeated edges, several latches and debug records.
const collatz = `
define i64 @f(i64 %n) !dbg !1 {
entry:
  br label %loop
loop:
  %x = phi i64 [ %n, %entry ], [ %half, %even ], [ %half, %even ], [ %up, %odd ]
  %steps = phi i64 [ 0, %entry ], [ %next, %even ], [ %next, %even ], [ %next, %odd ]
    #dbg_value(i64 %x, !2, !DIExpression(), !3)
  %next = add i64 %steps, 1
  switch i64 %x, label %step [ i64 0, label %exit i64 1, label %exit ]
step:
  %low = and i64 %x, 1
  switch i64 %low, label %odd [ i64 0, label %even ]
even:
  %half = lshr i64 %x, 1
    #dbg_value(!DIArgList(i64 %half, i64 %half), !2, !DIExpression(), !3)
  switch i64 %half, label %loop [ i64 4, label %loop ]
odd:
  %triple = mul i64 %x, 3
  %up = add i64 %triple, 1
    #dbg_value(i64 %up, !2, !DIExpression(), !3)
  br label %loop
exit:
  %result = phi i64 [ %steps, %loop ], [ %steps, %loop ]
  ret i64 %result
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit()
!1 = distinct !DISubprogram(unit: !0)
!2 = !DILocalVariable(name: "x", scope: !1)
!3 = !DILocation(line: 1, scope: !1)`

// interpret runs a function made of collatz's opcodes. It returns the value of each debug record
// that it passes, and then the result.
func interpret(f *ssa.Func, n int64) (trace []int64) {
	values := map[ssa.Value]int64{f.Params[0]: n}
	get := func(v ssa.Value) int64 {
		if c, ok := v.(ssa.Int); ok {
			return c.Int64()
		}
		return values[v]
	}
	for b := f.Entry(); ; {
		for in := b.InsertionPoint(); in != nil; in = in.Next() {
			for _, r := range in.Debug() {
				trace = append(trace, get(r.Values()[0]))
			}
			if in.Op.Form() == ssa.FormBinary {
				x, y := get(in.Arg(0)), get(in.Arg(1))
				values[in] = map[ssa.Op]int64{ssa.OpAdd: x + y, ssa.OpMul: x * y, ssa.OpAnd: x & y, ssa.OpLShr: x >> y}[in.Op]
			}
		}
		term, taken := b.Terminator(), 0
		if term.Op == ssa.OpRet {
			return append(trace, get(term.Arg(0)))
		}
		for i, c := range term.Args() {
			if get(c) == get(term.Arg(0)) {
				taken = i
			}
		}
		next, incoming := term.Targets()[taken], map[*ssa.Instr]int64{}
		for phi := range next.Phis() {
			incoming[phi] = get(phi.ValueFrom(b))
		}
		for phi, v := range incoming {
			values[phi] = v
		}
		b = next
	}
}

func mustVerify(t *testing.T, f *ssa.Func) {
	t.Helper()
	if err := f.Verify(); err != nil {
		t.Fatalf("%v\n%s", err, f.Print())
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func editAtRandom(random *rand.Rand, f *ssa.Func) {
	b := pick(random, slices.Collect(f.Blocks()))
	switch preds := b.Preds(); random.IntN(5) {
	case 0:
		if in := pick(random, slices.Collect(b.Instrs())); in.Op != ssa.OpPhi {
			ssa.SplitBefore(in)
		}
	case 1:
		if len(b.Succs()) > 0 {
			ssa.SplitEdge(b, random.IntN(len(b.Succs())))
		}
	case 2:
		if len(preds) > 0 {
			b.SplitPreds(slices.Compact([]*ssa.Block{pick(random, preds), pick(random, preds)}))
		}
	case 3:
		if len(preds) == 1 && preds[0].Terminator().Op == ssa.OpBr {
			b.MergeIntoPred()
		}
	default:
		if len(b.Succs()) == 2 && b.Succs()[0] == b.Succs()[1] {
			b.FoldTerminator(b.Succs()[0])
		}
	}
}

func TestEditsKeepTheMeaning(t *testing.T) {
	want := interpret(irtest.Func(t, collatz), 6)
	if steps := want[len(want)-1]; steps != 8 {
		t.Fatalf("6 takes %d steps", steps)
	}
	for seed := range uint64(100) {
		f, random := irtest.Func(t, collatz), rand.New(rand.NewPCG(seed, 0))
		for range 40 {
			editAtRandom(random, f)
			mustVerify(t, f)
		}
		if got := interpret(f, 6); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v, from\n%s", got, want, f.Print())
		}
	}
}

func TestEraseBlocks(t *testing.T) {
	f := irtest.Func(t, collatz)
	even := irtest.Block(f, "even")
	irtest.Block(f, "step").FoldTerminator(irtest.Block(f, "odd"))
	f.EraseBlocks(even)
	mustVerify(t, f)
	if x := irtest.Instr(f, "x"); len(x.Args()) != 2 || even.Func() != nil {
		t.Errorf("left with %s", x)
	}
}

func TestRecordsFollowTheirValues(t *testing.T) {
	f := irtest.Func(t, collatz)
	half, up := irtest.Instr(f, "half"), irtest.Instr(f, "up")
	if len(half.Records()) != 1 || len(up.Uses()) != 1 {
		t.Fatalf("%%half has %d records, and %%up has %d uses", len(half.Records()), len(up.Uses()))
	}
	half.ReplaceWith(f.Params[0])
	up.Erase()
	irtest.Instr(f, "next").MoveBefore(irtest.Block(f, "loop").Terminator())
	mustVerify(t, f)
	for _, want := range []string{"!DIArgList(i64 %n, i64 %n)", "#dbg_value(i64 poison", "#dbg_value(i64 %x"} {
		if !strings.Contains(string(f.Print()), want) {
			t.Errorf("no %s in\n%s", want, f.Print())
		}
	}
}

func TestCloneIsIndependent(t *testing.T) {
	f := irtest.Func(t, collatz)
	before := f.Print()
	g, c := f.Module().NewFunc("f", f.Sig), ssa.NewCloner()
	g.Meta, g.Params[0].Name, c.Values[f.Params[0]] = f.Meta, "n", g.Params[0]
	c.CloneBlocks(slices.Collect(f.Blocks()), g, nil)
	mustVerify(t, g)
	if !bytes.Equal(g.Print(), before) {
		t.Errorf("the copy is\n%s", g.Print())
	}
	g.EraseBlocks(slices.Collect(g.Blocks())...)
	mustVerify(t, f)
	if !bytes.Equal(f.Print(), before) {
		t.Errorf("the original became\n%s", f.Print())
	}
}

func TestSnapshotRestores(t *testing.T) {
	f, random := irtest.Func(t, collatz), rand.New(rand.NewPCG(1, 0))
	before, snapshot := f.Print(), f.Snapshot()
	for range 20 {
		editAtRandom(random, f)
	}
	irtest.Instr(f, "up").Erase()
	f.Attrs = ssa.NewAttrs("cold")
	snapshot.Restore()
	mustVerify(t, f)
	if !bytes.Equal(f.Print(), before) {
		t.Errorf("restored to\n%s", f.Print())
	}
}

func TestAnalysesLastUntilTheirBasisChanges(t *testing.T) {
	f := irtest.Func(t, collatz)
	counter := func(basis ssa.Basis) *ssa.Analysis[int] {
		runs := 0
		return ssa.NewAnalysis(basis, func(*ssa.Func) int { runs++; return runs })
	}
	flow, instrs, snapshot := counter(ssa.ControlFlow), counter(ssa.Instructions), f.Snapshot()
	up, odd := irtest.Instr(f, "up"), irtest.Block(f, "odd")
	for _, step := range []struct {
		name         string
		edit         func()
		flow, instrs int
	}{
		{"the start", func() {}, 1, 1},
		{"printing and verifying", func() { f.Print(); mustVerify(t, f) }, 1, 1},
		{"SetArg", func() { up.SetArg(1, f.Params[0]) }, 1, 2},
		{"an insertion", func() { ssa.Before(up).Binary(ssa.OpAdd, 0, f.Params[0], f.Params[0]) }, 1, 3},
		{"Erase", up.Erase, 1, 4},
		{"SetTarget", func() { odd.Terminator().SetTarget(0, odd) }, 2, 5},
		{"SplitEdge", func() { ssa.SplitEdge(f.Entry(), 0) }, 3, 6},
		{"Restore", snapshot.Restore, 4, 7},
	} {
		if step.edit(); flow.Of(f) != step.flow || instrs.Of(f) != step.instrs {
			t.Fatalf("after %s the analyses have run %d and %d times", step.name, flow.Of(f), instrs.Of(f))
		}
	}
}
