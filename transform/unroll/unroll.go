// Package unroll takes apart the loops that only search a short local array, as std::min and std::max of a list do. Such a loop
// keeps the elements in memory, and makes an outer loop of the one around it.
//
//	int list[] = {a, b, c}, *least = list;
//	for (int *p = list + 1; p != list + 3; p++)    →    least = list[1] < *least ? list + 1 : least;
//	  if (*p < *least) least = p;                       least = list[2] < *least ? list + 2 : least;
package unroll

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/scalar"
)

// Lists is the pass.
var Lists = transform.Pass{
	Name: "unroll-lists", Summary: "unroll the search of a short local array, as std::min of a list leaves one", Func: run,
	Needs: transform.RoundingMarks, Spoils: transform.LoopForm, Calls: transform.NoCalls,
}

const mostTrips, mostInstrs = 7, 16

// A search is a loop that takes its back edge so many times.
type search struct {
	*loops.Loop
	trips int64
}

func run(c *transform.Context, f *ssa.Func) {
	var searches []search
	for l := range loops.Of(f).All() {
		if trips, ok := tripsOf(l); ok {
			searches = append(searches, search{l, trips})
		}
	}
	if len(searches) == 0 {
		return
	}
	for _, s := range searches {
		s.unroll()
	}
	for _, in := range seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpICmp }) {
		if gap, ok := distance(in.Arg(0), in.Arg(1)); ok && (in.Pred == ssa.EQ || in.Pred == ssa.NE) {
			in.ReplaceWith(map[bool]ssa.Value{true: ssa.True, false: ssa.False}[(gap == 0) == (in.Pred == ssa.EQ)])
		}
	}
	scalar.CFG.Func(c, f)
	scalar.DeadCode.Func(c, f)
}

// split takes the constant offset off a pointer that an instruction computes.
func split(p ssa.Value) (base ssa.Value, offset int64) {
	if in, ok := p.(*ssa.Instr); ok && p.Type() == ssa.Ptr {
		return pointer.Split(in.Block().Func().Module().Layout, p)
	}
	return p, 0
}

// distance returns how far apart two places in one local variable are.
func distance(from, to ssa.Value) (bytes int64, ok bool) {
	x, i := split(from)
	y, j := split(to)
	return j - i, x == y && ssa.Match(x, ssa.OpAlloca) != nil
}

// tripsOf counts a small loop that only loads and compares, and walks with a pointer from one place in a local variable to another.
func tripsOf(l *loops.Loop) (int64, bool) {
	searches := func(in *ssa.Instr) bool {
		plain := []ssa.Op{ssa.OpPhi, ssa.OpBr, ssa.OpCondBr, ssa.OpGEP, ssa.OpICmp, ssa.OpFCmp, ssa.OpSelect, ssa.OpSExt, ssa.OpZExt}
		return slices.Contains(plain, in.Op) || in.Op == ssa.OpLoad && in.IsPlainAccess() && !in.IsFoldable()
	}
	if len(l.Children) > 0 || l.Irreducible || l.Latch() == nil || l.Latch() == l.Header || l.Entering() == nil || len(l.Exits()) != 1 ||
		seq.Count(l.Instrs()) > mostInstrs || seq.Count(l.Instrs()) != len(seq.Filter(l.Instrs(), searches)) {
		return 0, false
	}
	branch := l.Header.Terminator()
	if l.Exits()[0].From != l.Header || len(branch.Targets()) != 2 || l.Entering().Terminator().Op != ssa.OpBr {
		return 0, false
	}
	test := ssa.Match(branch.Arg(0), ssa.OpICmp)
	if test == nil || test.Pred != map[bool]ssa.Predicate{true: ssa.NE, false: ssa.EQ}[l.Contains(branch.Targets()[0])] {
		return 0, false
	}
	walker, ahead := split(test.Arg(0))
	phi := ssa.Match(walker, ssa.OpPhi)
	if phi == nil || phi.Block() != l.Header {
		return 0, false
	}
	same, step := split(phi.ValueFrom(l.Latch()))
	bytes, ok := distance(phi.ValueFrom(l.Entering()), test.Arg(1))
	if bytes -= ahead; !ok || same != walker || step <= 0 || bytes < 0 || bytes%step != 0 {
		return 0, false
	}
	return bytes / step, bytes/step <= mostTrips
}

// unroll puts the iterations before the loop, of which only the last test is left.
func (s search) unroll() {
	exit := s.Exits()[0]
	body := emit.BodyOf(s.Loop, &scev.Count{Exit: exit})
	entering := seq.Find(slices.Values(s.Header.Preds()), func(b *ssa.Block) bool { return !s.Contains(b) })
	state := body.From(entering)
	b, enter := code.CutBefore(entering.Terminator())
	for range s.trips {
		state = body.Copy(code.At(b), ssa.NewCloner(), state)
	}
	b.Br(enter)
	for n, phi := range body.Phis {
		phi.SetArg(slices.Index(phi.Incoming(), enter), state[n])
	}
	s.Header.FoldTerminator(exit.To)
}
