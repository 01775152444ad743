package cilktool

// A nest that calls nothing and spawns nothing is part of one strand, so the order of its checks does not matter. An
// access that runs in each iteration, at an affine address, is checked for all of them before the nest starts.
//
//	for (i = 0; i < m; i++)              strided(a, 8, {8*ld, m}, {8, n}); strided(x, 8, {8, n});
//	  for (j = 0; j < n; j++)       →    for (i = 0; i < m; i++)
//	    s += a[i*ld + j] * x[j];           for (j = 0; j < n; j++) s += a[i*ld + j] * x[j];

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A batch is the checks before one loop. Unless its conditions hold, each access is checked by itself after all.
type batch struct {
	scope      *scev.Scope
	entry      *ssa.Instr // the branch into the loop
	conditions []scev.Poly
	boxes      []*box
}

// A box is the addresses of one access in all iterations.
type box struct {
	*access
	base       *scev.Atom
	offset     scev.Poly
	dimensions []dimension
	repeats    []scev.Poly // the counts of the loops in which the address stays the same
	needs      []scev.Need
}

type dimension struct{ stride, count scev.Poly }

const maxDimensions = 2

// batchesOf gives each access to the outermost loop that can take it.
func batchesOf(f *ssa.Func, accesses []*access, calls *callgraph.Graph) (batches []*batch) {
	if transform.Untouchable(f) != "" || f.Module().Layout.IntPtr() != ssa.I64 {
		return nil
	}
	forest, waiting := loops.Of(f), map[*loops.Loop][]*access{}
	for _, a := range accesses {
		if _, fixed := a.size.(ssa.Int); fixed {
			for l := forest.Innermost(a.instr.Block()); l != nil; l = l.Parent {
				waiting[l] = append(waiting[l], a)
			}
		}
	}
	taken := map[*access]bool{}
	for l := range forest.All() {
		left := seq.Keep(waiting[l], func(a *access) bool { return !taken[a] })
		if len(left) == 0 || l.Preheader() == nil || seq.Any(l.Instrs(), concernsDetector) {
			continue
		}
		b := batchBefore(l, left, alias.Of(f, calls))
		for _, x := range b.boxes {
			taken[x.access] = true
		}
		if len(b.boxes) > 0 {
			batches = append(batches, b)
		}
	}
	return batches
}

var errOverwritten = errors.New("the loop may overwrite what it loads")

// batchBefore loads the pointers and bounds that the loop loads, such as a vector's, if it overwrites none of them.
func batchBefore(l *loops.Loop, accesses []*access, aa *alias.Analysis) *batch {
	gather := func(s *scev.Scope, conditions []scev.Poly) *batch {
		b := &batch{scope: s, entry: l.Preheader().Terminator(), conditions: conditions}
		for _, a := range accesses {
			b.add(a)
		}
		return b
	}
	s := scev.New(l.Blocks, aa)
	b := gather(s, s.ValidateCounts())
	err := s.Seal(func(load *ssa.Instr) error {
		if seq.Any(l.Instrs(), func(in *ssa.Instr) bool { return in.Op.MayWrite() && aa.Clobbers(in, load) }) {
			return errOverwritten
		}
		return nil
	})
	if err != nil {
		return gather(scev.Of(l, aa), nil)
	}
	return b
}

// concernsDetector reports whether an instruction may change the strand, its locks, or what lies at an address.
func concernsDetector(in *ssa.Instr) bool {
	return callsOut(in) || in.Op.Form() == ssa.FormForkJoin || in.Atomic != nil || in.Op == ssa.OpAlloca ||
		in.Calls("llvm.lifetime.start") || in.Calls(ssa.ReducerView) || in.Calls(ssa.ReducerEnd)
}

func (b *batch) add(a *access) {
	x := boxOf(b.scope, a)
	if x == nil {
		return
	}
	if conditions, ok := b.scope.Require(x.needs); ok {
		b.boxes, b.conditions = append(b.boxes, x), seq.Union(b.conditions, conditions)
	}
}

// boxOf returns nil unless the access touches just the addresses of a box.
func boxOf(s *scev.Scope, a *access) *box {
	block := a.instr.Block()
	address := s.Signed(a.address, block)
	if address.Base == nil || !address.Base.Invariant() {
		return nil
	}
	x := &box{access: a, base: address.Base, offset: address.Poly, needs: address.Needs}
	for _, l := range slices.Backward(s.LoopsAround(block)) {
		count := s.Count(l)
		if count == nil || len(count.Early) > 0 || !count.Trips.Invariant() || !s.Dominates(block, l.Latch()) {
			return nil
		}
		var d dimension
		if d.count = count.Trips; !s.AfterTest(count, block) {
			d.count = s.Max(count.Trips, scev.Poly{}).Plus(1)
		}
		switch d.stride, x.offset = x.offset.Split(s.Counter(l)); {
		case d.stride.IsZero():
			x.repeats = append(x.repeats, d.count)
		case d.stride.Invariant() && len(x.dimensions) < maxDimensions:
			x.dimensions = append(x.dimensions, d)
		default:
			return nil
		}
		block, x.needs = l.Header, seq.Union(x.needs, count.Needs)
	}
	if !x.offset.Invariant() {
		return nil
	}
	return x
}

func (c *checker) checkBatch(b *batch) {
	e := emit.Before(b.entry, b.scope, b.entry.Loc)
	e.RequireAll(b.conditions...)
	for _, x := range b.boxes {
		shape := []ssa.Value{code.I64(0), code.I64(1), code.I64(0), code.I64(1)}
		for i, d := range x.dimensions {
			shape[2*i], shape[2*i+1] = e.Poly(d.stride), e.Poly(d.count)
		}
		for _, count := range x.repeats {
			shape[1] = e.Select(e.Compare(ssa.SGT, e.Poly(count), code.I64(0)), shape[1], code.I64(0))
		}
		start := []ssa.Value{e.Address(x.base, x.offset), e.Resize(x.size, ssa.I64, false), code.I64(x.kind)}
		c.tell(e.Builder, "strided", x.instr, x.by, append(start, shape...)...)
	}
	e.Br(e.Fallback)
	var covered ssa.Value = ssa.True
	if preds := e.Fallback.Preds(); len(preds) > 1 {
		phi := ssa.Before(e.Fallback.First()).Phi(ssa.I1)
		for _, pred := range preds {
			phi.AddIncoming(map[bool]ssa.Value{true: ssa.True, false: ssa.False}[pred == e.Block()], pred)
		}
		covered = phi
	}
	for _, x := range b.boxes {
		x.covered = covered
	}
}
