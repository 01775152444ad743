package openmp

// This file gives a region to a team of one. It works while all variables are still in memory, where
// code can be moved with no regard for phis.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// libomp's numbers for schedules, which may have modifiers in their top bits.
const (
	staticChunked, static, dynamic, guided, fromEnvironment, automatic = 33, 34, 35, 36, 37, 38

	scheduleMask = 1<<29 - 1
	// sectionsFlag is in the location of a loop that deals out sections.
	sectionsFlag = 0x400
)

func (c *copier) elideTeam(f *ssa.Func) error {
	if err := c.elideSingles(f); err != nil {
		return err
	}
	var shares []*share
	for _, init := range callsIn(f, staticInit, dispatchInit) {
		s, err := c.shareOf(init)
		if err != nil {
			return err
		}
		shares = append(shares, s)
	}
	for _, call := range callsIn(f, reduce) {
		if err := c.attachReduction(call, shares); err != nil {
			return err
		}
	}
	for _, s := range shares {
		s.rewrite()
	}
	flow.Prune(f)
	for _, call := range callsIn(f, barrier, "for_static_fini", "dispatch_deinit", endReduce) {
		call.Erase()
	}
	return nil
}

// elideSingles leaves the calls that end them, which wait for their tasks.
func (c *copier) elideSingles(f *ssa.Func) error {
	for _, end := range callsIn(f, endSingle) {
		if !c.serial && slices.ContainsFunc(following(end, calling(barrier)), calling(single, master, staticInit, dispatchInit)) {
			return finding.New("its single construct", finding.Line(end, "it ends here"), " runs beside what follows it")
		}
	}
	for _, begin := range callsIn(f, single, master) {
		b := ssa.Before(begin)
		begin.ReplaceWith(b.Resize(askOnce(b, ssa.False), begin.Type(), false))
	}
	return nil
}

func askOnce(b *ssa.Builder, last ssa.Value) ssa.Value {
	return b.CallNamed(once, ssa.I1, code.OwnStateAttrs(), last)
}

// shareOf hands the whole of a loop to the thread, and finds the loop over its share.
func (c *copier) shareOf(init *ssa.Instr) (*share, error) {
	number, _ := init.Arg(2).(ssa.Int)
	schedule := number.Int64() & scheduleMask
	switch {
	case schedule < staticChunked || schedule > automatic:
		return nil, finding.New("its loop", finding.Line(init, "it is here"), " is ordered, or has a schedule that weft does not know")
	case isSections(init):
		return nil, finding.New("its sections may wait for each other")
	}
	var s *share
	if entryPoint(init) == staticInit {
		s = staticShare(init, schedule == staticChunked)
	} else {
		s = dispatchedShare(init)
	}
	if s == nil || !guardLast(s.isLast) {
		return nil, errShape
	}
	s.uneven, s.ragged = schedule != static, schedule == dynamic || schedule == staticChunked
	s.chunked = schedule == staticChunked || schedule == fromEnvironment ||
		(schedule == dynamic || schedule == guided) && init.Arg(6) != ssa.Value(ssa.ConstInt(init.Arg(6).Type(), 1))
	init.Erase()
	return s, nil
}

// guardLast marks the code that only the thread with the last iteration runs, given the variable that tells it so.
func guardLast(isLast ssa.Value) bool {
	for _, use := range slices.Clone(ssa.UsesOf(isLast)) {
		if use.User.Op != ssa.OpLoad {
			continue
		}
		branch := use.User.Next().Next()
		if branch == nil || branch.Op != ssa.OpCondBr || ssa.Match(branch.Targets()[1].First(), ssa.OpPhi) != nil {
			return false
		}
		b := ssa.AtEnd(branch.Block())
		b.Loc = branch.Loc
		b.MoveToEnd(b.NewBlock(""))
		b.CondBr(askOnce(b, ssa.True), branch.Targets()[0], branch.Targets()[1])
		branch.SetTarget(0, b.Block())
	}
	return true
}

func isSections(init *ssa.Instr) bool {
	location, _ := init.Arg(0).(*ssa.Global)
	if location == nil || len(ssa.Parts(location.Init)) < 2 {
		return false
	}
	flags, _ := ssa.Parts(location.Init)[1].(ssa.Int)
	return flags.Int64()&sectionsFlag != 0
}

func isSigned(call *ssa.Instr) bool {
	name := call.CalledFunc().Name
	return name[len(name)-1] != 'u'
}

func staticShare(init *ssa.Instr, inChunks bool) *share {
	lower, upper, stride := init.Arg(4), init.Arg(5), init.Arg(6)
	start := copyOfVariable(lower)
	// In a league of teams, a loop starts where its team's part does.
	if slices.ContainsFunc(storesTo(lower), func(store *ssa.Instr) bool { return store.Block() == init.Block() && !isZero(store.Arg(0)) }) ||
		!slices.ContainsFunc(storesTo(lower), func(store *ssa.Instr) bool { return isZero(store.Arg(0)) }) ||
		!inChunks && len(storesTo(lower)) > 1 {
		return nil
	}
	s := findShare(start, ssa.Before(init).Load(init.Arg(7).Type(), upper), isSigned(init))
	if s == nil {
		return nil
	}
	if s.isLast = init.Arg(3); !inChunks {
		return s
	}
	// A loop around it steps from one chunk to the next. Only its first round is left.
	for _, store := range storesTo(lower) {
		if add := ssa.Match(store.Arg(0), ssa.OpAdd); add != nil && isLoadOf(add.Arg(1), stride) &&
			leaveAfter(store.Block(), start.Block().Terminator()) {
			return s
		}
	}
	return nil
}

func dispatchedShare(init *ssa.Instr) *share {
	asks := slices.DeleteFunc(following(init, calling(dispatchNext)), func(in *ssa.Instr) bool { return entryPoint(in) != dispatchNext })
	if !isZero(init.Arg(3)) || len(asks) != 1 || len(asks[0].Block().Preds()) != 2 {
		return nil
	}
	next, b := asks[0], ssa.Before(asks[0])
	head := next.Block()
	b.Store(init.Arg(3), next.Arg(3))
	b.Store(init.Arg(4), next.Arg(4))
	s := findShare(copyOfVariable(next.Arg(3)), init.Arg(4), isSigned(init))
	again := slices.IndexFunc(head.Preds(), func(pred *ssa.Block) bool { return pred != init.Block() })
	if s == nil || !slices.Contains(head.Preds(), init.Block()) || !leaveAfter(head.Preds()[again], head.Terminator()) {
		return nil
	}
	s.isLast = next.Arg(2)
	next.ReplaceWith(ssa.ConstInt(ssa.I32, 1))
	return s
}

// leaveAfter makes a loop run exactly once, given its latch and its test.
func leaveAfter(latch *ssa.Block, test *ssa.Instr) bool {
	if test.Op != ssa.OpCondBr || latch.Terminator().Op != ssa.OpBr {
		return false
	}
	body, exit := test.Targets()[0], test.Targets()[1]
	code.BranchTo(latch, exit)
	test.Block().FoldTerminator(body)
	return true
}

func isLoadOf(v, variable ssa.Value) bool {
	load := ssa.Match(v, ssa.OpLoad)
	return load != nil && load.Address() == variable
}

func isZero(v ssa.Value) bool { return v == ssa.Zero(v.Type()) }
