package footprint

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/ir/ranges"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

var (
	firstSeed = flag.Uint64("first", 0, "the seed of the first random function")
	functions = flag.Uint64("functions", 400, "how many random functions to try")
)

// TestRangesHoldEveryValue runs random functions on a grid of arguments, and holds each value that they
// compute against the range that the runtime's own arithmetic gives for it, and against the interval
// that scalar evolution finds by the same rules.
func TestRangesHoldEveryValue(t *testing.T) {
	code, tables, list := []string{declarations()}, []string{}, []string{}
	for seed := *firstSeed; seed < *firstSeed+*functions; seed++ {
		name := fmt.Sprint("seed", seed)
		code, list = append(code, generate(name, seed)), append(list, "&"+name+"_case")
		tables = append(tables, describe(name, irtest.Func(t, generate("f", seed)+declarations())))
	}
	tables = append(tables, fmt.Sprintf("static const struct test_case *const cases[] = {%s};\n", strings.Join(list, ", ")))
	dir := t.TempDir()
	for name, lines := range map[string][]string{"functions.ll": code, "cases.h": tables} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(lines, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const gpu = "../../../runtime/src/gpu"
	oracle := filepath.Join(dir, "oracle")
	run(t, testenv.Clang(t), "-w", "-I", gpu, "-I", dir, "testdata/oracle.c", gpu+"/range.c", filepath.Join(dir, "functions.ll"), "-o", oracle)
	var checked, bounded int
	if _, err := fmt.Sscan(run(t, oracle), &checked, &bounded); err != nil || bounded*4 < checked || checked == 0 {
		t.Errorf("only %d of %d values had a range narrower than their type: %v", bounded, checked, err)
	}
	if t.Failed() && *functions == 1 {
		t.Log(code[1])
	}
}

func run(t *testing.T, program string, args ...string) string {
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v; -first SEED -functions 1 shows a function\n%s", filepath.Base(program), err, out)
	}
	return string(out)
}

// describe returns the struct test_case of f, in C.
func describe(name string, f *ssa.Func) string {
	r := NewRegion(slices.Collect(f.Blocks()), alias.Of(f, callgraph.Build(f.Module())))
	table := r.Table(nil, f.Params[0], f.Params[1], f.Params[2], f.Module().Lookup("table"))
	scope := scev.New([]*ssa.Block{f.Entry()}, r.aa)
	var probes, steps []string
	for b := range f.Blocks() {
		for in := range b.Instrs() {
			if in.Calls("see") {
				bounds := r.At(in.Arg(1), b)
				if i := scope.Opaque(in.Arg(1)).Interval(); i.Magnitude() < 0x1p63 {
					bounds = r.Meet(bounds, r.Between(r.Const(int64(i.Lo)), r.Const(int64(i.Hi))))
				}
				probes = append(probes, fmt.Sprintf("[%d] = %d", in.Arg(0).(ssa.Int).Int64(), table.keep(bounds)))
			}
		}
	}
	for _, s := range table.steps {
		steps = append(steps, fmt.Sprintf("{%d, %d, 0, %d, %d, %#x}", s.op, s.bytes, s.a, s.b, uint64(s.k)))
	}
	return fmt.Sprintf("CASE(%s, %d, %d, ((struct weft_step[]){%s}), ((uint16_t[]){%s}))",
		name, ranges.Bits(f.Params[0]), len(steps), strings.Join(steps, ", "), strings.Join(probes, ", "))
}
