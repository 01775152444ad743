package hpvm

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

var seeds = flag.Uint64("seeds", 1, "how many programs of random leaves to try")

// TestRandomBarriers holds random leaves against the same code run as coroutines.
func TestRandomBarriers(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := filepath.Join(t.TempDir(), "kernels.c")
			if err := os.WriteFile(source, []byte(randomKernels(seed, 8)), 0o600); err != nil {
				t.Fatal(err)
			}
			want := cprog.Clang(t, "-w", "-Itestdata", "-DREFERENCE").Build(t, source).Run(t)
			if !want.Succeeded() || want.Stdout == "" {
				t.Fatalf("the reference must print something and succeed: %s", want.Status)
			}
			for _, flags := range [][]string{{"-O0", "-g"}, {"-O2"}} {
				program := cprog.Weft(t, flags...).With("-w", "-Itestdata").Build(t, source)
				for _, threads := range []int{1, 3} {
					program.Threads(threads).Expect(t, want)
				}
			}
		})
	}
}

// A kernelWriter writes a leaf without races. The variables u0 to u2 are the same in all instances, and v0
// to v2 are not.
type kernelWriter struct {
	*rand.Rand
	*strings.Builder
	// astray puts barriers where only some instances reach them. The instances then share no memory.
	astray bool
}

// A scope says what may be written at a place.
type scope struct {
	depth          int
	parted, inLoop bool
	loopParts      bool // the innermost loop may be left by some instances alone
}

func randomKernels(seed uint64, count int) string {
	w := kernelWriter{Rand: rand.New(rand.NewPCG(seed, 0)), Builder: &strings.Builder{}}
	w.WriteString("#include \"kernels.h\"\n")
	var runs string
	for i := range count {
		w.astray = i%4 == 3
		fmt.Fprintf(w, "KERNEL(k%d) {\nunsigned u0 = k, u1 = BLOCK, u2 = lanes, v0 = lane, v1 = own, v2 = 1, a[3] = {lane};\n", i)
		if i%6 == 5 {
			w.WriteString("if (lane % 5 == k) RETURN(9);\n")
		}
		for range 3 {
			w.statements(scope{})
		}
		fmt.Fprintf(w, "out[BLOCK * MOST + lane] = u0 + 3 * u1 + 5 * u2 + 7 * v0 + 11 * v1 + a[1];\nRETURN(v2);\n}\nGRAPH(k%d)\n", i)
		runs += fmt.Sprintf("RUN(k%d, 1, 3); RUN(k%[1]d, 6, 2); RUN(k%[1]d, 3, 17);\n", i)
	}
	return w.String() + "int main(void) {\n" + runs + "}\n"
}

func (w kernelWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w kernelWriter) value(varying bool) string {
	operand := func() string {
		if varying && w.IntN(3) > 0 {
			return w.pick("v0", "v1", "v2", "lane", "own", "a[v0 % 3]")
		}
		return w.pick("u0", "u1", "u2", "k", "3u", "lanes")
	}
	return fmt.Sprintf("(%s %s %s)", operand(), w.pick("+", "-", "^", "* 5 +", "/ 3 +", "% 7 +"), operand())
}

func (w kernelWriter) statements(s scope) {
	for range 1 + w.IntN(3) {
		w.statement(s)
	}
}

func (w kernelWriter) statement(s scope) {
	varying, inner := s.parted || w.IntN(3) == 0, s
	inner.depth, inner.parted = s.depth+1, varying
	switch kind := w.IntN(10); {
	case kind < 2 && s.depth < 3:
		fmt.Fprintf(w, "if (%s %% 3) {\n", w.value(varying))
		w.statements(inner)
		w.WriteString("} else {\n")
		w.statements(inner)
		w.WriteString("}\n")
	case kind < 4 && s.depth < 3:
		inner.inLoop, inner.loopParts = true, varying
		fmt.Fprintf(w, "for (unsigned i = 0, n = %s %% 4; i < n; i++) {\nv2 += i;\n", w.value(varying))
		w.statements(inner)
		w.WriteString("}\n")
	case kind < 5 && s.inLoop && s.parted == s.loopParts:
		fmt.Fprintf(w, "if (%s %% 3 == 0) %s;\n", w.value(s.parted), w.pick("break", "continue"))
	case kind < 7 && w.astray:
		w.WriteString("BARRIER();\n")
	case kind < 7 && !s.parted:
		fmt.Fprintf(w, "shared[lane] = %s; BARRIER(); %s += shared[%s %% lanes]; BARRIER();\n", w.value(true), w.pick("v0", "v1"), w.value(true))
	case kind < 8 && !s.parted:
		fmt.Fprintf(w, "%s = %s;\n", w.pick("u0", "u1", "u2"), w.value(false))
	default:
		fmt.Fprintf(w, "%s = %s;\n", w.pick("v0", "v1", "v2", "a[v1 % 3]"), w.value(w.IntN(4) > 0))
	}
}
