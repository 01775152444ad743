package vectorize

// The C library's expf errs by at most 0.502 units in the last place. So it gives the nearest float to the exact result,
// unless that is within 0.002 units of a tie. Lanes compute the result in double, by a series. Only those that end next
// to a tie, or whose argument is out of the ordinary, call the library: about one in 200.

import (
	"math"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	// expDegree leaves an error of 2^-36, which is under 0.0002 units.
	expDegree = 9
	// A double has spareBits more than a float. nearTie is 0.0024 units of the float, in those of the double.
	spareBits, nearTie = 29, 5 << 18
	// Within expLimit of zero, the result is a normal float.
	expLimit = 87
)

// exactExp is the check that the program's expf is such a one, and that the series raises no exception that anyone could see.
type exactExp struct{ module *ssa.Module }

func (exactExp) Condition() string {
	return "expf is the C library's, it rounds to nearest, and the program neither reads nor traps floating-point exceptions"
}

func (c exactExp) Require(g depend.Guard) {
	g.Ask("weft_rt_may_exp", nil, c.module.Declare("expf", ssa.FuncType(ssa.F32, false, ssa.F32), emit.RuntimeAttrs))
}

// bySeries reports whether the lanes compute a call so. The series must be left as it is written.
func (p *plan) bySeries(in *ssa.Instr) bool {
	loose := in.IsLoose() || p.Header.Func().Attrs.Value(`"unsafe-fp-math"`) == "true"
	return cost.IsExp(in) && p.varying[in] && p.inHead(in) && !p.model.Library && !loose
}

// askAboutExp adds the check, if the loop needs it.
func (p *plan) askAboutExp() {
	if seq.Any(p.Instrs(), p.bySeries) {
		p.Checks.Others = append(p.Checks.Others, exactExp{p.Header.Func().Module()})
	}
}

func (p *plan) expCycles(width int64) float64 {
	return 20*p.model.Fills(ssa.F64, width) + float64(width)/4
}

func (w *widener) exp(in *ssa.Instr) ssa.Value {
	e, doubles, words := w.e, w.vectorOf(ssa.F64), w.vectorOf(ssa.I64)
	number := func(x float64) ssa.Value { return w.splat(ssa.ConstFloat(ssa.F64, x)) }
	word := func(n int64) ssa.Value { return w.splat(ssa.ConstInt(ssa.I64, n)) }
	argument := e.Emit(ssa.OpFreeze, w.vectorOf(ssa.F32), w.vector(in.Arg(0)))

	// The series takes 0 in idle and odd lanes, and so raises no flag. Code that weft has not compiled may read those.
	magnitude := func(v ssa.Value) ssa.Value { return e.Emit(ssa.OpBitCast, w.vectorOf(ssa.I32), e.Math("llvm.fabs", v)) }
	odd := e.Compare(ssa.SGT, magnitude(argument), magnitude(w.splat(ssa.ConstFloat(ssa.F32, expLimit))))
	x := e.Emit(ssa.OpFPExt, doubles, emit.Quiet(e.Writer, w.both(w.mask, w.not(odd)), argument, false))

	// With x = n ln 2 + r, the result is 2^n e^r. The shift rounds n, and leaves it in the low bits.
	const shift = 0x1.8p52
	shifted := e.Math("llvm.fmuladd", x, number(math.Log2E), number(shift))
	r := e.Math("llvm.fmuladd", e.Binary(ssa.OpFSub, 0, shifted, number(shift)), number(-math.Ln2), x)
	series := number(1 / math.Gamma(expDegree+1))
	for i := expDegree; i > 0; i-- {
		series = e.Math("llvm.fmuladd", series, r, number(1/math.Gamma(float64(i))))
	}
	scale := e.Binary(ssa.OpShl, 0, e.Emit(ssa.OpBitCast, words, shifted), word(52))
	bits := e.Binary(ssa.OpAdd, 0, e.Emit(ssa.OpBitCast, words, series), scale)
	results := w.newVariable(e.Emit(ssa.OpFPTrunc, argument.Type(), e.Emit(ssa.OpBitCast, doubles, bits)))

	fromTie := e.Binary(ssa.OpAnd, 0, e.Binary(ssa.OpAdd, 0, bits, word(nearTie-1<<(spareBits-1))), word(1<<spareBits-1))
	doubtful := w.both(w.mask, e.Binary(ssa.OpOr, 0, odd, e.Compare(ssa.SLT, fromTie, word(2*nearTie))))
	e.If(w.anyOf(doubtful), func() {
		arguments, mended := w.spill(argument), w.spill(results.get())
		w.eachOf(w.bits(doubtful), func(k ssa.Value) {
			e.Store(w.copyOf(in, func(v ssa.Value) ssa.Value {
				if v == in.Arg(0) {
					return arguments.lane(k)
				}
				return v
			}), mended.at(k))
		})
		results.set(mended.get())
	}, nil)
	return results.get()
}
