package cuda

// An inspector's verdict holds for as long as the values that it takes are the same, and nothing writes what it has
// read. The session gets notice of all such writes anyway, so it keeps the verdict, and a time loop inspects once.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/backend/cuda/internal/kernel"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

// A verdict is the result of the check that runs between a call of ssa.GPURecall and one of ssa.GPURemember.
type verdict struct {
	recall, remember *ssa.Instr
	blocks           []*ssa.Block
	table            *footprint.Table
	steady, typed    bool
}

// findVerdicts counts what their checks read among the session's data, so that the host gives notice of writes to it.
func (s *session) findVerdicts() {
	tree := dom.Of(s.f)
	for _, remember := range seq.Filter(s.task.Instrs(), func(in *ssa.Instr) bool { return in.Calls(ssa.GPURemember) && s.owns(in.Block()) }) {
		recall := ssa.Match(remember.Arg(0), ssa.OpCall)
		if recall == nil {
			continue
		}
		for _, head := range recall.Block().Succs() {
			if len(head.Preds()) == 1 && tree.Dominates(head, remember.Block()) {
				inside := func(b *ssa.Block) bool { return tree.Dominates(head, b) }
				s.verdicts = append(s.verdicts, &verdict{recall: recall, remember: remember, blocks: seq.Keep(s.f.ReversePostorder(), inside)})
			}
		}
	}
	s.verdicts = slices.DeleteFunc(s.verdicts, func(v *verdict) bool { return !s.planVerdict(v) })
}

// planVerdict reports whether all that a check depends on is known.
func (s *session) planVerdict(v *verdict) bool {
	r := footprint.NewRegion(v.blocks, s.aliases())
	r.Steady, v.steady, v.typed = s.steady, true, true
	var inputs []ssa.Value
	var reads []footprint.Access
	for in := range ssa.InstrsOf(v.blocks) {
		for _, arg := range in.Args() {
			if !ssa.IsConst(arg) && !r.Defines(arg) && arg != ssa.Value(v.recall) && arg.Type() != ssa.Token && arg.Type() != ssa.MetadataType {
				inputs = seq.Add(inputs, arg)
			}
		}
		if in.Op == ssa.OpLoad && !r.Private(in.Address()) {
			reads, v.steady = append(reads, footprint.AccessesOf(in, s.aliases())...), v.steady && s.steady(in)
			v.typed = v.typed && (s.steady(in) || footprint.IsTypedIndex(in))
		}
	}
	areas, unbounded := r.Areas(reads)
	if unbounded != nil || slices.ContainsFunc(inputs, func(input ssa.Value) bool { return !kernel.Passable(input.Type()) }) {
		return false
	}
	v.table = r.Table(footprint.OnlyRead(areas), inputs...)
	s.read = append(s.read, seq.Map(reads, footprint.Access.Location)...)
	return true
}

func (s *session) emitVerdict(v *verdict) {
	m, b := s.f.Module(), ssa.Before(v.recall)
	layout := v.table.Footprint(m)
	described := footprint.Private(m, "weft.check", ssa.Constant,
		footprint.Struct(layout, ssa.ConstInt(ssa.I32, int64(len(v.table.Args))), flag(v.steady), flag(v.typed)))
	v.recall.ReplaceWith(callRuntime(b, "recall", ssa.I64, s.state, described, s.pass(b, v.table)))
	b = ssa.Before(v.remember)
	callRuntime(b, "remember", ssa.Void, s.state, described, s.pass(b, v.table), v.remember.Arg(1))
	v.remember.Erase()
}
