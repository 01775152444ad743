package ssa_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

const numStructs, numFields = 60, 4

// randomStructs returns C that defines structs, and for each one a variable, its size and the
// addresses of its fields as clang's front end computes them.
func randomStructs() string {
	random := rand.New(rand.NewPCG(1, 0))
	types := []string{"char", "short", "int", "long", "long long", "float", "double", "long double", "void *", "_Complex double", "float2"}
	var src strings.Builder
	src.WriteString("typedef float float2 __attribute__((vector_size(8)));\nvoid f(void) {}\n")
	for i := range numStructs {
		fmt.Fprintf(&src, "struct %s s%d {", pick(random, []string{"", "", "", "__attribute__((packed))"}), i)
		facts := fmt.Sprintf("sizeof v%d", i)
		for j := range numFields {
			fmt.Fprintf(&src, " %s m%d%s;", pick(random, types), j, pick(random, []string{"", "", "[3]"}))
			facts += fmt.Sprintf(", __builtin_offsetof(struct s%d, m%d)", i, j)
		}
		fmt.Fprintf(&src, " } v%d;\nlong long facts%d[] = {%s};\n", i, i, facts)
		if i < 8 {
			types = append(types, fmt.Sprintf("struct s%d", i))
		}
	}
	return src.String()
}

func TestLayoutAgainstClang(t *testing.T) {
	for _, target := range []string{"x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf", "powerpc64-linux-gnu"} {
		clang := exec.CommandContext(t.Context(), testenv.Clang(t), "--target="+target, "-xc", "-", "-S", "-emit-llvm", "-o", "-")
		clang.Stdin = strings.NewReader(randomStructs())
		text, err := clang.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		m := irtest.Func(t, string(text)).Module()
		for i := range numStructs {
			typ := m.Lookup(fmt.Sprint("v", i)).(*ssa.Global).ValueType
			var want []int64
			for _, fact := range m.Lookup(fmt.Sprint("facts", i)).(*ssa.Global).Init.(*ssa.Aggregate).Elems {
				want = append(want, fact.(ssa.Int).Int64())
			}
			got := []int64{m.Layout.Size(typ)}
			for j := range typ.Fields {
				got = append(got, m.Layout.FieldOffset(typ, j))
			}
			if len(got) > len(want) { // clang has spelled out some padding
				got = slices.DeleteFunc(got, func(n int64) bool { return !slices.Contains(want, n) })
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: %s has size and offsets %v, want %v", target, typ, got, want)
			}
		}
	}
}

func TestAddressOf(t *testing.T) {
	f := irtest.Func(t, `
define ptr @f(ptr %p, i32 %i) {
  %q = getelementptr inbounds { i8, [5 x { i16, i32 }] }, ptr %p, i64 -1, i32 1, i32 %i, i32 1
  ret ptr %q
}`)
	a, ok := f.Module().Layout.AddressOf(irtest.Instr(f, "q"))
	if !ok || a.Base != ssa.Value(f.Params[0]) || a.Offset != -44+4+4 || !slices.Equal(a.Terms, []ssa.Term{{Index: f.Params[1], Scale: 8}}) {
		t.Errorf("got %+v", a)
	}
}
