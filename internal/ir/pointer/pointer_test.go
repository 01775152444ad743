package pointer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/ssa"
)

// pair returns a function that puts %a and %b in the first two words of %s, runs some code, and loads
// the first word as %p.
func pair(t *testing.T, storage, code string) *ssa.Func {
	m := passtest.Read(t, "pair.ll", fmt.Appendf(nil, `
declare ptr @malloc(i64)
declare ptr @strcpy(ptr, ptr)
declare void @qsort(ptr, i64, i64, ptr)
declare void @unknown(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define internal void @put(ptr %%to, ptr %%v) {
  store ptr %%v, ptr %%to
  ret void
}
define void @f(i64 %%i, i1 %%c) {
  %%a = alloca i8
  %%b = alloca i8
  %%s = %s
  %%second = getelementptr i8, ptr %%s, i64 8
  store ptr %%a, ptr %%s
  store ptr %%b, ptr %%second
  %s
  %%p = load ptr, ptr %%s
  ret void
}`, storage, strings.ReplaceAll(code, ";", "\n")))
	return m.Lookup("f").(*ssa.Func)
}

func names(f *ssa.Func, holds func(ssa.Value) bool) string {
	list := slices.DeleteFunc([]string{"a", "b", "p"}, func(name string) bool { return !holds(irtest.Instr(f, name)) })
	return strings.Join(list, " ")
}

// Each case says what %p comes from for a Tracer, where "p" means that it is an origin itself, and
// what it may point to in a Flow.
var fieldCases = []struct{ name, code, traced, flows string }{
	{"apart", "", "a", "a"},
	{"overwritten", "store ptr %b, ptr %s", "a b", "a b"},
	{"back from the second", "%q = getelementptr i8, ptr %second, i64 -8; store ptr %b, ptr %q", "a b", "a b"},
	{"a number beside them", "%q = getelementptr i8, ptr %s, i64 16; store i32 0, ptr %q", "a", "a"},
	{"a load of both", "%v = load <2 x ptr>, ptr %s", "p", "a b"},
	{"a load across both", "%q = getelementptr i8, ptr %s, i64 4; %v = load i64, ptr %q", "p", "a b"},
	{"an array of pairs", "%q = getelementptr [16 x i8], ptr %second, i64 %i; store ptr %b, ptr %q", "p", "a"},
	{"an array of pointers", "%q = getelementptr ptr, ptr %second, i64 %i; store ptr %b, ptr %q", "p", "a b"},
	{"either field", "%q = select i1 %c, ptr %s, ptr %second; store ptr %b, ptr %q", "p", "a b"},
	{"a callee's store to the second", "call void @put(ptr %second, ptr %b)", "p", "a"},
	{"a callee's store to the first", "call void @put(ptr %s, ptr %b)", "p", "a b"},
	{"a copy there and back", `%t = alloca [2 x ptr]; call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 16, i1 false)
		call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %t, i64 16, i1 false)`, "p", "a"},
	{"a copy of the second to the first", "call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %second, i64 8, i1 false)", "p", "a b"},
	{"a copy of any length", "call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %second, i64 %i, i1 false)", "p", "a b"},
	{"a name after them", "%q = getelementptr i8, ptr %s, i64 16; %r = call ptr @strcpy(ptr %q, ptr null)", "p", "a"},
	{"sorted", "call void @qsort(ptr %s, i64 2, i64 8, ptr null)", "p", "a b"},
	{"arithmetic on the address", `%t = alloca i64; %n = ptrtoint ptr %second to i64; %m = sub i64 %n, 8; store i64 %m, ptr %t
		%q = load ptr, ptr %t; store ptr %b, ptr %q`, "p", "a b"},
}

func TestTracerTellsFieldsApart(t *testing.T) {
	for _, c := range fieldCases {
		f := pair(t, "alloca [8 x ptr]", c.code)
		var tracer pointer.Tracer
		p := irtest.Instr(f, "p")
		origins := tracer.Origins(p)
		if got := names(f, func(v ssa.Value) bool { return slices.Contains(origins, v) }); got != c.traced {
			t.Errorf("%s: the origins are %q, want %q", c.name, got, c.traced)
		}
		// Either way round, %a passes through the field or it does not.
		stored := false
		tracer.Follow(irtest.Instr(f, "a").Uses(), func(u ssa.Use) { stored = stored || u.User.Op == ssa.OpStore })
		if stored != (c.traced == "p") {
			t.Errorf("%s: Follow stops at the store: %v", c.name, stored)
		}
	}
}

func TestTracerSeesThatAStoreIsErased(t *testing.T) {
	f := pair(t, "alloca [8 x ptr]", "store ptr %b, ptr %s")
	var tracer pointer.Tracer
	p := irtest.Instr(f, "p")
	tracer.Origins(p)
	p.Prev().Erase()
	if got := tracer.Origins(p); !slices.Equal(got, []ssa.Value{irtest.Instr(f, "a")}) {
		t.Errorf("the origins are %v", got)
	}
}

func TestFlowTellsFieldsApart(t *testing.T) {
	for _, c := range fieldCases {
		f := pair(t, "call ptr @malloc(i64 64)", c.code)
		flow := pointer.FlowOf(f.Module())
		if got := names(f, flow.Targets([]ssa.Value{irtest.Instr(f, "p")})); got != c.flows {
			t.Errorf("%s: it may point to %q, want %q", c.name, got, c.flows)
		}
		if got := names(f, flow.Escapes); got != "" {
			t.Errorf("%s: %q escape", c.name, got)
		}
	}
}

func TestEscapes(t *testing.T) {
	for code, want := range map[string]string{
		"%q = load ptr, ptr %second; call void @unknown(ptr %q)": "b",
		"call void @unknown(ptr %second)":                        "a b",
	} {
		f := pair(t, "call ptr @malloc(i64 64)", code)
		if got := names(f, pointer.FlowOf(f.Module()).Escapes); got != want {
			t.Errorf("%s: %q escape, want %q", code, got, want)
		}
	}
}

func TestSymbols(t *testing.T) {
	m := passtest.Read(t, "symbols.ll", []byte(`
@plain = internal global [2 x ptr] zeroinitializer
@held = internal global i8 0
@number = internal global i8 0
@table = internal global { ptr, ptr } { ptr @held, ptr @listed }
declare void @listed()
declare void @passed()
declare void @called(ptr, i64)
define ptr @f() {
  call void @called(ptr @passed, i64 ptrtoint (ptr @number to i64))
  store ptr @held, ptr getelementptr (i8, ptr @plain, i64 8)
  %first = load ptr, ptr @table
  ret ptr null
}`))
	symbols := pointer.SymbolsOf(m)
	for name, want := range map[string]bool{"listed": true, "passed": true, "called": false} {
		if got := symbols.Taken(m.Lookup(name).(*ssa.Func)); got != want {
			t.Errorf("%s is taken: %v", name, got)
		}
	}
	for name, want := range map[string]bool{"plain": true, "held": false, "number": false} {
		if got := symbols.Traceable(m.Lookup(name).(*ssa.Global)); got != want {
			t.Errorf("%s is traceable: %v", name, got)
		}
	}
	tracer := pointer.Tracer{Symbols: symbols}
	for offset, want := range map[int64][]ssa.Value{0: nil, 8: {m.Lookup("held")}} {
		if c := tracer.Contents(pointer.Field{Variable: m.Lookup("plain"), Offset: offset}); !c.Known() || !slices.Equal(c.Written(), want) {
			t.Errorf("at %d: got %+v", offset, c)
		}
	}
	reached := pointer.FlowOf(m).Targets([]ssa.Value{irtest.Instr(m.Lookup("f").(*ssa.Func), "first")})
	if !reached(m.Lookup("held")) || reached(m.Lookup("plain")) {
		t.Error("the first field of the table does not lead just to what its initialiser has")
	}
}
