package alias_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/promote"
)

func TestPairs(t *testing.T) {
	const path = "testdata/pairs.c"
	m := passtest.Read(t, path, passtest.Lower(t, path))
	passtest.Apply(t, &transform.Manager{}, m, promote.Pass)
	calls := callgraph.Build(m)
	for _, f := range calls.BottomUp() {
		want, _, isCase := strings.Cut(f.Name, "_")
		if !isCase {
			continue
		}
		var stores []alias.Location
		for in := range f.Instrs() {
			if in.Op == ssa.OpStore && !in.AccessType().IsPtr() {
				stores = append(stores, alias.LocationOf(in))
			}
		}
		a, x, y := alias.Of(f, calls), stores[len(stores)-2], stores[len(stores)-1]
		got := a.Alias(x, y).String()
		if a.Alias(y, x) != a.Alias(x, y) || a.Disjoint(x, y) != a.Disjoint(y, x) {
			got = "asymmetric"
		} else if a.Disjoint(x, y) {
			got = "disjoint"
		}
		if got != want {
			t.Errorf("%s: got %s", f.Name, got)
		}
	}
}

func analyse(t *testing.T, ir string) (*alias.Analysis, *ssa.Func, []*ssa.Instr) {
	m := passtest.Read(t, "test.ll", []byte(ir))
	f := m.Lookup("f").(*ssa.Func)
	return alias.Of(f, callgraph.Build(m)), f, slices.Collect(f.Instrs())
}

func TestModRef(t *testing.T) {
	a, f, instrs := analyse(t, `
@private = internal global i32 0
@fixed = constant i32 0
declare void @unknown()
declare double @sqrt(double)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define void @indirect(ptr %p) {
  %q = load ptr, ptr %p
  store i32 0, ptr %q
  ret void
}
define void @f(ptr %p) {
  %local = alloca i32
  call void @unknown()
  call void @indirect(ptr %p)
  %root = call double @sqrt(double 2.0)
  call void @llvm.memset.p0.i64(ptr %local, i8 0, i64 4, i1 false)
  fence seq_cst
  %x = load i32, ptr %p
  store i32 1, ptr @private
  ret void
}`)
	places := []ssa.Value{instrs[0], f.Params[0], f.Module().Lookup("private"), f.Module().Lookup("fixed")}
	for i, want := range []string{"- rw rw r", "- rw - r", "- w - -", "w - - -", "- rw rw r", "- r - r", "- - w -"} {
		var got []string
		for _, p := range places {
			got = append(got, []string{"-", "r", "w", "rw"}[a.ModRef(instrs[i+1], alias.Location{Ptr: p, Size: 4})])
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("instruction %d: got %q, want %q", i+1, got, want)
		}
	}
}

func TestDereferenceable(t *testing.T) {
	a, f, instrs := analyse(t, `
@weak = extern_weak global i64, align 8
define void @f(ptr %p, ptr align 8 dereferenceable(8) %ref) {
  %v = alloca [4 x i32], align 8
  %last = getelementptr i32, ptr %v, i64 3
  %before = getelementptr i32, ptr %v, i64 -1
  ret void
}`)
	for i, c := range []struct {
		p           ssa.Value
		size, align int64
		want        bool
	}{
		{instrs[1], 4, 4, true}, {instrs[1], 8, 4, false}, {instrs[1], 4, 8, false}, {instrs[2], 4, 4, false},
		{f.Params[0], 1, 1, false}, {f.Params[1], 8, 8, true}, {f.Module().Lookup("weak"), 8, 8, false},
		{instrs[0], alias.UnknownSize, 1, false},
	} {
		if got := a.Dereferenceable(c.p, c.size, c.align); got != c.want {
			t.Errorf("case %d: got %v", i, got)
		}
	}
}

func TestSets(t *testing.T) {
	for _, c := range []struct {
		globals, sets int
		saturated     bool
	}{{10, 10, false}, {1000, 1, true}} {
		head, body := "@untouched = global i32 0\n", ""
		for i := range c.globals {
			head += fmt.Sprintf("@g%d = global i32 0\n", i)
			body += fmt.Sprintf("%%v%d = load i32, ptr @g%[1]d\nstore i32 0, ptr @g%[1]d\n", i)
		}
		a, _, instrs := analyse(t, head+"define void @f() {\n"+body+"store i32 0, ptr @untouched\nret void\n}")
		sets := alias.NewSets(a)
		for _, in := range instrs[:2*c.globals] {
			sets.Add(in)
		}
		untouched, touched := sets.Conflicts(instrs[2*c.globals]), sets.Conflicts(instrs[0])
		if len(sets.All()) != c.sets || untouched != c.saturated || !touched {
			t.Errorf("%d globals: %d sets, untouched %v, touched %v", c.globals, len(sets.All()), untouched, touched)
		}
	}
}

func TestCachedUntilSomethingChanges(t *testing.T) {
	m := passtest.Read(t, "test.ll", []byte("declare void @keep(ptr)\ndefine void @f() {\n  %x = alloca i32\n  ret void\n}"))
	f, calls := m.Lookup("f").(*ssa.Func), callgraph.Build(m)
	x, first := f.Entry().First(), alias.Of(f, calls)
	if first.Escapes(x) || alias.Of(f, calls) != first {
		t.Error("an unchanged function does not get the same result, in which x stays private")
	}
	if alias.Of(f, callgraph.Build(m)) == first {
		t.Error("the result outlives its call graph")
	}
	alias.Of(f, calls).Escapes(x)
	ssa.Before(x.Next()).Call(m.Lookup("keep").(*ssa.Func), x)
	if !alias.Of(f, calls).Escapes(x) {
		t.Error("the result outlives a change that lets x escape")
	}
}
