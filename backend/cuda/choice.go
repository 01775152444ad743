package cuda

// This file gives the runtime the figures by which it decides a gate, and lets it time both ways.

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cuda/internal/kernel"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// A choice is the runtime's struct weft_choice.
type choice struct {
	gate
	table                                   *footprint.Table
	work, depth, launches, doubles, traffic footprint.Range
	scattered, repeats                      footprint.Range
	kernelCount                             int64
	always                                  bool

	exact bool       // both ways give the same bits
	end   *ssa.Block // where they meet, or nil
}

// tilingGain is by how much tiles cut a product's instructions, on either side. The CPU tiles more kinds.
const tilingGain = 4

func (s *session) planChoice(g gate) *choice {
	r := footprint.NewRegion(g.blocks(), s.aliases())
	r.Steady = s.steady
	r.OnlySteady = !slices.ContainsFunc(s.kernels, func(k *plan) bool { return g.leadsTo(k.loop.Header) && !k.region.OnlySteady })
	none := r.Const(0)
	c := &choice{gate: g, work: none, depth: none, launches: none, doubles: none, traffic: none, scattered: none, always: s.NoCostModel}
	c.exact, c.end = s.isExact(g), s.endOf(g)
	c.repeats = repeatsOf(r, c.end)
	typical := r.Typical()
	var accesses []footprint.Access
	for _, k := range s.kernels {
		if g.leadsTo(k.loop.Header) {
			s.addKernel(c, typical, k, r.Estimate(k.accesses))
			accesses = append(accesses, k.accesses...)
		}
	}
	c.table = r.Table(r.Estimate(accesses))
	return c
}

// repeatsOf returns how often the loops around a nest are sure to come to its end yet.
func repeatsOf(r *footprint.Region, end *ssa.Block) footprint.Range {
	repeats := r.Const(1)
	for each := end; each != nil; {
		l := loops.Of(each.Func()).Innermost(each)
		if l != nil && l.Header == each && each != end {
			l = l.Parent
		}
		if l == nil || l.Header == end {
			break
		}
		remaining, sure := r.Remaining(l)
		if !sure || !dom.Of(each.Func()).Dominates(each, l.Latch()) {
			break
		}
		repeats, each = r.Mul(repeats, remaining), l.Header
	}
	return repeats
}

func (s *session) addKernel(c *choice, r *footprint.Region, k *plan, areas []*footprint.Area) {
	natural, times := k.loop.Natural(), r.Const(1)
	for l := natural.Parent; l != nil && c.leadsTo(l.Header); l = l.Parent {
		times = r.Mul(times, r.Trips(l))
	}
	add := func(total *footprint.Range, each footprint.Range) { *total = r.Add(*total, r.Mul(times, each)) }
	all := func(in *ssa.Instr) int64 { return work.Of(in, s.Calls) }
	doubles := func(in *ssa.Instr) int64 {
		switch {
		case in.Type() != ssa.F64 || in.Op == ssa.OpLoad || in.Op == ssa.OpSelect:
			return 0
		case in.Calls("llvm.fmuladd") || in.Calls("llvm.fma"):
			return 1
		}
		return all(in)
	}
	whole := s.workOf(r, natural, nil, all)
	tiled := k.IsProduct()
	if tiled || k.SumsInMemory() {
		whole = r.Div(whole, r.Const(tilingGain))
	}
	if !tiled {
		scattered := k.Scattered()
		add(&c.scattered, s.workOf(r, natural, nil, func(in *ssa.Instr) int64 { return scattered[in] }))
	}
	add(&c.launches, r.Const(1))
	add(&c.work, whole)
	add(&c.depth, s.workOf(r, natural, slices.Concat(append([]kernel.Chain{k.Grid}, k.Phases...)...), all))
	add(&c.doubles, s.workOf(r, natural, nil, doubles))
	for _, area := range areas {
		add(&c.traffic, r.Length(r.Reach(area)))
	}
	c.kernelCount++
	c.always = c.always || k.loop.Has(ssa.GPUHint)
}

// workOf estimates one run of a loop, in which only one iteration of the spread loops counts.
func (s *session) workOf(r *footprint.Region, l *loops.Loop, spread kernel.Chain, weight func(*ssa.Instr) int64) footprint.Range {
	var own int64
	for in := range l.Instrs() {
		if loops.Of(s.f).Innermost(in.Block()) == l && !in.Calls(ssa.SyncRegionStart) {
			own += weight(in)
		}
	}
	each := r.Const(own)
	for _, inner := range l.Children {
		each = r.Add(each, s.workOf(r, inner, spread, weight))
	}
	if slices.ContainsFunc(spread, func(parallel *task.Loop) bool { return parallel.Header == l.Header }) {
		return each
	}
	return r.Mul(each, r.Trips(l))
}

// isExact reports whether the clock may choose. A reducer's views are grouped in another way on each side.
func (s *session) isExact(g gate) bool {
	folds := seq.Any(ssa.InstrsOf(g.blocks()), func(in *ssa.Instr) bool { return in.Calls(ssa.ReducerView) })
	floats := seq.Any(ssa.InstrsOf(g.blocks()), func(in *ssa.Instr) bool { return in.Type().Scalar().IsFloat() })
	return s.Exact(g.blocks()) && !s.Repeatable() && (!folds || !floats)
}

// endOf returns the block to which the version for the GPU goes on, if the way round it has loops and comes there too.
func (s *session) endOf(g gate) *ssa.Block {
	for _, b := range g.blocks() {
		for _, end := range b.Succs() {
			if g.leadsTo(end) || !s.owns(end) || end.IsPad() || isPartOfParallelLoop(end) {
				continue
			}
			between := flood.From(func(b *ssa.Block) []*ssa.Block {
				if b == end {
					return nil
				}
				return b.Succs()
			}, g.Next().Targets()[1])
			hasLoop := slices.ContainsFunc(between, func(b *ssa.Block) bool {
				l := loops.Of(s.f).Innermost(b)
				return l != nil && !l.Contains(g.Block()) && !l.Contains(end)
			})
			if hasLoop && slices.Contains(between, end) {
				return end
			}
		}
	}
	return nil
}

// isPartOfParallelLoop reports whether a block may be the header, the latch or the exit of one, which hold nothing else.
func isPartOfParallelLoop(b *ssa.Block) bool {
	forkJoin := func(b *ssa.Block) bool {
		return b.Terminator().Op == ssa.OpDetach || b.Terminator().Op == ssa.OpReattach
	}
	return b.Terminator().Op == ssa.OpDetach || b.Terminator().Op == ssa.OpSync || slices.ContainsFunc(b.Preds(), forkJoin)
}

// The bits of the runtime's answer.
const (
	answerGPU = 1 << iota
	answerTimed
)

func (s *session) emitChoice(c *choice) {
	m, t, b := s.f.Module(), c.table, ssa.Before(c.Instr)
	figures := seq.Map([]footprint.Range{c.work, c.depth, c.launches, c.doubles, c.traffic, c.scattered, c.repeats}, t.Index)
	const historyWords = 5
	figures = append(figures, ssa.ConstInt(ssa.I8, min(c.kernelCount, math.MaxUint8)), flag(c.always), ssa.Zero(ssa.ArrayType(historyWords, ssa.I32)))
	described := footprint.Private(m, "weft.choice", ssa.Variable, footprint.Struct(slices.Insert(figures, 0, t.Footprint(m))...))
	answer := callRuntime(b, "choose", ssa.I64, s.state, described, s.pass(b, t))
	has := func(bit int64) ssa.Value {
		return b.Compare(ssa.NE, b.Binary(ssa.OpAnd, 0, answer, code.I64(bit)), code.I64(0))
	}
	switch {
	case c.always:
	case !c.exact:
		if m.Lookup("weft_rt_gpu_unclocked") == nil {
			addMarker(m, "unclocked")
		}
	case c.end != nil:
		s.emitFinish(c, described, b, has(answerTimed))
	}
	c.ReplaceWith(has(answerGPU))
}

// emitFinish goes by a variable, since a nest that is too small to ask comes to the same end.
func (s *session) emitFinish(c *choice, described ssa.Value, atGate *ssa.Builder, timed ssa.Value) {
	entry := ssa.Before(s.state)
	running := entry.Alloca(ssa.I1)
	entry.Store(ssa.False, running)
	atGate.Store(timed, running)
	w, rest := openBefore(c.end.InsertionPoint())
	w.If(w.Load(ssa.I1, running), func() {
		w.Store(ssa.False, running)
		callRuntime(w.Builder, "finish", ssa.Void, described)
	}, nil)
	w.Br(rest)
}
