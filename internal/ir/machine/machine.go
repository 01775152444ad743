// Package machine describes the processor that a function is compiled for. It reads the function's
// attributes and never asks the host, so a build gives the same code wherever it runs.
package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// A Machine is what the cost models know of a processor.
type Machine struct {
	// VectorBytes is the width of a vector register, or 0 if weft knows of none.
	VectorBytes int64
	Registers   int64
	// FMA says that llvm.fmuladd is one instruction, which rounds once. Known says that this is sure.
	FMA, Known bool
	// SplitsSums says that LLVM vectorises a sum of products in order, and then rounds each product.
	SplitsSums bool
	// Modern says that vectors have all integer operations and can be rounded, which on x86-64 takes AVX2.
	Modern bool
	// L1 and L2 are the bytes of a core's own data caches.
	L1, L2 int64
}

const kiB = 1 << 10

// caches is by the start of a processor's name. For others the least of today's sizes are assumed.
var caches = []struct {
	names  string
	l1, l2 int64
}{
	{"znver1 znver2 znver3", 32 * kiB, 512 * kiB},
	{"znver4 skylake-avx512 cascadelake cooperlake", 32 * kiB, 1024 * kiB},
	{"znver", 48 * kiB, 1024 * kiB},
	{"icelake-client rocketlake", 48 * kiB, 512 * kiB},
	{"icelake-server tigerlake alderlake raptorlake meteorlake arrowlake lunarlake", 48 * kiB, 1280 * kiB},
	{"sapphirerapids emeraldrapids graniterapids", 48 * kiB, 2048 * kiB},
	{"neoverse apple", 64 * kiB, 1024 * kiB},
}

// Of returns the machine that f is for.
func Of(f *ssa.Func) Machine {
	features := strings.Split(f.Attrs.Value(featuresAttr), ",")
	has := func(feature string) bool { return slices.Contains(features, "+"+feature) }
	m := Machine{L1: 32 * kiB, L2: 256 * kiB}
	switch arch, _, _ := strings.Cut(f.Module().Triple, "-"); arch {
	case "x86_64":
		m.FMA, m.Known, m.Registers = has("fma") || has("fma4"), true, 16
		m.Modern = m.FMA || has("avx2")
		switch {
		case has("avx512f") && !slices.Contains(features, "-evex512") && f.Attrs.Value(preferAttr) == "":
			m.VectorBytes, m.Registers = 64, 32
		case has("avx"):
			m.VectorBytes = 32
		case !slices.Contains(features, "-sse2"):
			m.VectorBytes = 16
		}
	case "aarch64":
		m.FMA, m.Known, m.SplitsSums, m.Modern, m.Registers = true, true, true, true, 32
		if !slices.Contains(features, "-neon") {
			m.VectorBytes = 16
		}
	}
	cpu := f.Attrs.Value(`"tune-cpu"`)
	if cpu == "generic" {
		cpu = ""
	}
	cpu = cmp.Or(cpu, f.Attrs.Value(`"target-cpu"`))
	for _, c := range caches {
		if slices.ContainsFunc(strings.Fields(c.names), func(name string) bool { return strings.HasPrefix(cpu, name) }) {
			m.L1, m.L2 = c.l1, c.l2
			break
		}
	}
	return m
}

// AllowVectors lets f use the widest registers if it has vectors that fill them, which LLVM may else split in two.
func AllowVectors(f *ssa.Func) {
	const widest = 64
	if Of(f).VectorBytes < widest {
		return
	}
	for in := range f.Instrs() {
		if t := in.Type(); t.Kind == ssa.VectorKind && f.Module().Layout.Size(t) >= widest {
			f.Attrs = f.Attrs.With(ssa.Attr{Name: `"min-legal-vector-width"`, Arg: `="512"`})
			return
		}
	}
}
