package machine

// A build with no -march must run on any x86-64 processor, but nearly all have wider vectors than SSE2's. New code
// may have variants for those, of which the runtime picks one. They must give the bits of the build's own target.

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// A Level is a set of vector extensions that a variant may use.
type Level struct {
	// Name ends the name of a variant, and Title is for users.
	Name, Title            string
	VectorBytes, Registers int64

	features []string
	// fuses says that LLVM takes the features to imply FMA.
	fuses bool
}

// levels is narrowest first, as runtime/src/nest/vectors.c tests for them. Each includes those before it.
var levels = []Level{
	{"avx2", "AVX2", 32, 16, strings.Fields("sse3 ssse3 sse4.1 sse4.2 avx avx2"), false},
	{"avx512", "AVX-512", 64, 32, strings.Fields("avx512f avx512cd avx512bw avx512dq avx512vl"), true},
}

const (
	featuresAttr = `"target-features"`
	preferAttr   = `"prefer-vector-width"`
)

// With returns the machine that a variant is for. It has no FMA, since it must not use that.
func (m Machine) With(level Level) Machine {
	m.VectorBytes, m.Registers, m.Modern = level.VectorBytes, level.Registers, true
	return m
}

// Wider lists the levels that some code of f may have variants for, narrowest first.
func Wider(f *ssa.Func, code iter.Seq[*ssa.Instr]) []Level {
	open := openLevels(f)
	for in := range code {
		if len(open) == 0 || tiedToTarget(in) {
			return nil
		}
		if differsWithAVX512(in) {
			open = slices.DeleteFunc(open, func(l Level) bool { return l.fuses })
		}
	}
	return open
}

// openLevels lists those that the user has not ruled out. To name a processor, or any vector extension, rules out all.
// clang gives a processor to tune for unless -march has named one.
func openLevels(f *ssa.Func) (open []Level) {
	features := strings.Split(f.Attrs.Value(featuresAttr), ",")
	if !strings.HasPrefix(f.Module().Triple, "x86_64-") || f.Attrs.Value(`"target-cpu"`) != "x86-64" || !f.Attrs.Has(`"tune-cpu"`) ||
		!slices.Contains(features, "+sse2") || slices.Contains(features, "+sse3") || slices.ContainsFunc(f.Attrs, forbidsVariants) {
		return nil
	}
	refused := func(feature string) bool { return slices.Contains(features, "-"+feature) }
	preferred, err := strconv.ParseInt(f.Attrs.Value(preferAttr), 10, 64)
	for _, level := range levels {
		if slices.ContainsFunc(level.features, refused) || err == nil && preferred < 8*level.VectorBytes ||
			level.fuses && (refused("evex512") || f.Attrs.Value(`"unsafe-fp-math"`) == "true") {
			break
		}
		open = append(open, level)
	}
	return open
}

func forbidsVariants(a ssa.Attr) bool {
	return slices.Contains([]string{"noimplicitfloat", "optnone", "optsize", "minsize", "strictfp"}, a.Name) || strings.Contains(a.Name, "sanitize_")
}

// tiedToTarget reports whether an instruction may do something else in a function with other features. A callee
// could be inlined and take those on, and vectors are passed in other registers.
func tiedToTarget(in *ssa.Instr) bool {
	if t := in.Type().Scalar(); in.IsFoldable() || t.IsFloat() && t.Bits < 32 {
		return true
	}
	callee := in.CalledFunc()
	if callee == nil || !callee.IsDeclaration() {
		return in.Call != nil
	}
	return !callee.IsIntrinsic() && !strings.HasPrefix(callee.Name, "weft_rt_") && libc.Called(in).Name == ""
}

// differsWithAVX512 reports whether LLVM would fuse an instruction, or convert a negative number in another way.
func differsWithAVX512(in *ssa.Instr) bool {
	return in.Flags.Has(ssa.Contract) || in.Op == ssa.OpFPToUI && in.Type().Scalar().Bits >= 32
}

// Apply has f compiled with the level's features.
func (l Level) Apply(f *ssa.Func) {
	features := f.Attrs.Value(featuresAttr)
	for _, feature := range l.features {
		features += ",+" + feature
	}
	bits := `="` + strconv.FormatInt(8*l.VectorBytes, 10) + `"`
	f.Attrs = f.Attrs.With(ssa.Attr{Name: featuresAttr, Arg: `="` + features + `"`}).With(ssa.Attr{Name: preferAttr, Arg: bits}).
		With(ssa.Attr{Name: `"min-legal-vector-width"`, Arg: bits})
}
