package tapir

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

var (
	errUnevenStep = errors.New("one of its variables does not change by a fixed step")
	errUncounted  = errors.New("its control flow is not that of a counted loop")
)

// A spawnLoop spawns one task in each iteration, and does nothing else but step its variables.
type spawnLoop struct {
	*loops.Loop
	task      *task.Task
	control   []*ssa.Block // the blocks of the loop that are not the task's
	entries   []*ssa.Block
	latch     *ssa.Block
	exit      loops.Edge
	testsLast bool                      // the iteration that leaves has spawned its task
	steps     map[*ssa.Instr]*ssa.Instr // a phi of the header → its next value
	before    []*ssa.Instr              // go from after the loop to before its tasks
}

func recognize(l *loops.Loop) (*spawnLoop, error) {
	s := &spawnLoop{Loop: l, latch: l.Latch(), steps: map[*ssa.Instr]*ssa.Instr{}}
	owner := task.At(l.Header)
	s.control = slices.DeleteFunc(slices.Clone(l.Blocks), func(b *ssa.Block) bool { return task.At(b) != owner })
	if err := s.findTask(); err != nil {
		return nil, err
	}
	if err := s.findEdges(); err != nil {
		return nil, err
	}
	for phi := range l.Header.Phis() {
		next, _ := throughPhis(phi.ValueFrom(s.latch), l).(*ssa.Instr)
		if step := stepOf(phi, next); step == nil || l.Defines(step) {
			return nil, errUnevenStep
		}
		s.steps[phi] = next
	}
	return s, nil
}

func (s *spawnLoop) findTask() error {
	for _, b := range s.control {
		for in := range b.Instrs() {
			switch {
			case in.Op == ssa.OpDetach && s.task == nil && len(in.Targets()) == 2:
				s.task = task.At(in.Targets()[0])
			case in.Op == ssa.OpPhi && (b == s.Header || flow.SoleValue(in) != nil):
			case in.Op != ssa.OpBr && in.Op != ssa.OpCondBr && !in.Op.IsPure():
				return errors.New("it does more than spawn one task")
			}
		}
	}
	if s.task == nil {
		return errors.New("it spawns no task")
	}
	return nil
}

func (s *spawnLoop) findEdges() error {
	f := s.Header.Func()
	tree, spawner := dom.Of(f), s.task.Detach.Block()
	exits := slices.DeleteFunc(s.Exits(), func(e loops.Edge) bool { return !slices.Contains(s.control, e.From) || e.To == s.task.Entry })
	for _, pred := range s.Header.Preds() {
		if !s.Contains(pred) {
			s.entries = seq.Add(s.entries, pred)
		}
	}
	nested := slices.ContainsFunc(s.control, func(b *ssa.Block) bool { return loops.Of(f).Innermost(b) != s.Loop })
	if len(exits) != 1 || s.latch == nil || nested || s.Irreducible || slices.ContainsFunc(s.entries, flow.BordersTask) ||
		!tree.Dominates(spawner, s.latch) || !tree.Dominates(exits[0].From, s.latch) {
		return errUncounted
	}
	s.exit, s.testsLast = exits[0], tree.Dominates(spawner, exits[0].From)
	return nil
}

// throughPhis looks through the phis inside l, which findTask has found to have one value each.
func throughPhis(v ssa.Value, l *loops.Loop) ssa.Value {
	if phi := ssa.Match(v, ssa.OpPhi); phi != nil && l.Defines(phi) && phi.Block() != l.Header {
		return throughPhis(flow.SoleValue(phi), l)
	}
	return v
}

// stepOf returns what next adds to phi or takes from it, or nil if it does neither.
func stepOf(phi, next *ssa.Instr) ssa.Value {
	switch {
	case next == nil || len(next.Args()) != 2 || !phi.Type().IsInt() && !phi.Type().IsPtr():
	case next.Arg(0) == ssa.Value(phi) && (next.Op == ssa.OpAdd || next.Op == ssa.OpSub || next.Op == ssa.OpGEP):
		return next.Arg(1)
	case next.Arg(1) == ssa.Value(phi) && next.Op == ssa.OpAdd:
		return next.Arg(0)
	}
	return nil
}
