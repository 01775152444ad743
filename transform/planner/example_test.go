package planner

import (
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

var unroll = &planning.Candidate{
	Takes:    func(_ *planning.Facts, l *loops.Loop) bool { return len(l.Children) == 0 },
	Declined: planning.Because("loop not unrolled"),
	Propose: func(f *planning.Facts, l *loops.Loop) (*planning.Plan, error) {
		if err := finding.All(depend.Shape(l), planning.Directed(l)); err != nil {
			return nil, err
		}
		scope := scev.Of(l, f.Alias())
		return &planning.Plan{Gain: 1.2, Version: emit.Version{
			Nests: []*loops.Loop{l}, Scope: scope, Work: []cost.Work{cost.OfLoop(scope, l, f.Calls)},
			Least: emit.AtLeast(cost.Call), Marks: []emit.Mark{emit.Settled},
			Code: func(e *emit.Emitter) {
				results, c := depend.Results(l), e.Copy(l)
				c.Block(l.Latch()).Terminator().AddLoopProperties(ssa.NewProperty("llvm.loop.unroll.enable"))
				e.Join(results, c.Value)
			},
		}}, nil
	},
}
