package planner

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// A planner runs one row of the table on one function.
type planner struct {
	*planning.Facts
	row
	rivals   []*planning.Candidate
	gains    map[*loops.Loop]float64 // of the rivals' best plan for each loop that they were asked about
	doubtful map[*loops.Loop]float64 // the same, of the plans whose checks may well fail
	taken    int                     // nests
	copied   int                     // instructions, for drafts
	changed  bool
	keys     []uint64 // of the sites so far
}

// maxTaken keeps compile time linear, since each change has the whole function analysed again.
const maxTaken = 256

var (
	errTooMany     = errors.New("its function has too many loops to change them all; split it up")
	errNoGain      = planning.Final{Reason: errors.New("it would be no faster than what else can be made of it")}
	errInnerBetter = errors.New("a loop inside it is the better one")
	errOuterBetter = errors.New("a loop around it is the better one")
)

func run(c *transform.Context, f *ssa.Func, r row, table []row) {
	gpu := r.candidate != nil && r.candidate.GPU
	if gpu && !c.GPU || f.Attrs.Has(ssa.OutlinedAttr) || !c.Calls.Live(f) {
		return
	}
	p := &planner{Facts: &planning.Facts{Context: c, Func: f, Machine: machine.Of(f)}, row: r}
	p.gains, p.doubtful = map[*loops.Loop]float64{}, map[*loops.Loop]float64{}
	for _, later := range table {
		if rival := later.candidate; rival != nil && rival != r.drafts && c.Precedes(later.name) && !gpu && !rival.GPU && !rival.Refines {
			p.rivals = append(p.rivals, rival)
		}
	}
	if r.candidate != nil {
		if r.candidate.Remarks != nil {
			r.candidate.Remarks(p.Facts)
		}
		p.write(p.among(loops.Of(f).Roots))
	}
	if r.form != nil {
		p.normalise(loops.Of(f).Roots)
	}
	if p.changed {
		emit.Finish(f)
		c.Improved(f)
	}
}

// open lists those of some loops that the row may still take.
func (p *planner) open(siblings []*loops.Loop) []*loops.Loop {
	c := cmp.Or(p.candidate, &planning.Candidate{})
	return slices.DeleteFunc(p.wanted(siblings), func(l *loops.Loop) bool {
		switch {
		case l.Property(ssa.GPUKernel) != nil, c.GPU && emit.Offered.On(l):
			return true
		case c.Refines:
			return emit.Settled.On(l) && !emit.Scalar.On(l)
		}
		// A function that spawns itself has parallelism enough, and must stay small to be inlined.
		return emit.Settled.On(l) || task.Of(p.Func).Innermost(l.Header).Parent != nil || p.Calls.Recursive(p.Func) && task.Spawns(p.Func)
	})
}

// wanted returns a copy of some loops, less those that the context leaves out. The loops inside stand in for those.
func (p *planner) wanted(siblings []*loops.Loop) []*loops.Loop {
	return seq.Flat(siblings, func(l *loops.Loop) []*loops.Loop {
		if p.Only == "" || l.Property(p.Only) != nil || emit.Settled.On(l) {
			return []*loops.Loop{l}
		}
		return p.wanted(l.Children)
	})
}

// among returns the plans that win for some sibling loops and those inside them.
func (p *planner) among(siblings []*loops.Loop) (plans []*planning.Plan) {
	for open := p.open(siblings); len(open) > 0; {
		n := 1
		for p.candidate.Fuse != nil && n < len(open) && p.Adjacent(open[n-1], open[n]) {
			n++
		}
		plans, open = append(plans, p.together(open[:n])...), open[n:]
	}
	return plans
}

// together plans adjacent nests as a whole if that wins, and else each half.
func (p *planner) together(nests []*loops.Loop) []*planning.Plan {
	if len(nests) == 1 {
		return p.within(nests[0])
	}
	if fused, err := p.propose(p.candidate, nests...); err == nil {
		return []*planning.Plan{fused}
	}
	return slices.Concat(p.together(nests[:len(nests)/2]), p.together(nests[len(nests)/2:]))
}

// within chooses between a plan for a loop and plans for those inside it.
func (p *planner) within(l *loops.Loop) []*planning.Plan {
	if p.candidate.Takes != nil && !p.candidate.Takes(p.Facts, l) {
		return p.among(l.Children)
	}
	own, err := p.propose(p.candidate, l)
	if err != nil {
		p.decline(l, err)
		if _, final := errors.AsType[planning.Final](err); final || len(l.Children) == 0 || p.rivalGain(l) > 0 {
			return nil
		}
		return p.among(l.Children)
	}
	if own.Doubtful { // it is written first, while those loops are still as it knows them
		return append(p.among(l.Children), own)
	}
	if !p.candidate.Refines || p.candidate.GPU {
		return []*planning.Plan{own}
	}
	const margin = 1.25 // an inner loop leaves the outer one's iterations to the threads
	inner, gains := p.among(l.Children), map[*loops.Loop]float64{}
	for _, q := range inner {
		gains[q.Nests[0]] = q.Gain
	}
	if len(inner) > 0 && own.Gain < margin*gainOf(own.Work, func(l *loops.Loop) float64 { return gains[l] }) {
		p.decline(l, errInnerBetter)
		return inner
	}
	for _, q := range inner {
		p.decline(q.Nests[0], errOuterBetter)
	}
	return []*planning.Plan{own}
}

// propose returns a candidate's plan for some nests, if it beats its rivals'.
func (p *planner) propose(c *planning.Candidate, nests ...*loops.Loop) (proposed *planning.Plan, err error) {
	var unpaid error
	for _, l := range nests {
		unpaid = cmp.Or(unpaid, unfunded(l))
	}
	switch {
	case p.taken >= maxTaken:
		return nil, errTooMany
	case unpaid != nil && (!c.Quick || claimedAlone(nests[0])):
		return nil, planning.Final{Reason: unpaid}
	case len(nests) > 1:
		proposed, err = c.Fuse(p.Facts, nests)
	default:
		proposed, err = p.ask(c, nests[0])
	}
	if err = cmp.Or(err, unpaid); err != nil {
		return nil, err
	}
	if !p.NoCostModel && !c.GPU && p.loses(proposed) {
		return nil, errNoGain
	}
	if proposed.Complete != nil {
		err = proposed.Complete()
	}
	if err == nil {
		err = p.Admit(p.Func, nests[0].Loc())
	}
	if err == nil {
		p.taken += len(nests)
	}
	return proposed, err
}

// A question is a loop that is put to a candidate.
type question struct {
	candidate *planning.Candidate
	loop      *loops.Loop
}

var refusals = ssa.NewAnalysis(ssa.Instructions, func(*ssa.Func) map[question]error { return map[question]error{} })

// ask is Propose. Several rows ask a quick candidate, so its refusals are kept until the function changes.
func (p *planner) ask(c *planning.Candidate, l *loops.Loop) (*planning.Plan, error) {
	if err := refusals.Of(p.Func)[question{c, l}]; err != nil {
		return nil, err
	}
	proposed, err := c.Propose(p.Facts, l)
	if c.Quick && !p.NoCostModel {
		refusals.Of(p.Func)[question{c, l}] = err
	}
	return proposed, err
}

// loses reports whether a plan gains too little more than its rivals would, or than the programmer's threads.
func (p *planner) loses(proposed *planning.Plan) bool {
	if p.Declared(proposed.Nests[0]) {
		return proposed.Gain < cost.Margin*proposed.Work[0].ThreadGain()
	}
	for outer := proposed.Nests[0].Parent; outer != nil; outer = outer.Parent { // a version here would stand in its way
		if p.rivalGain(outer); proposed.Gain < cost.Margin*p.doubtful[outer] {
			return true
		}
	}
	return len(p.rivals) > 0 && proposed.Gain < cost.Margin*gainOf(proposed.Work, p.rivalGain)
}

// rivalGain returns the best speed-up that a candidate still to run offers for a loop, or 0.
func (p *planner) rivalGain(l *loops.Loop) float64 {
	if _, asked := p.gains[l]; !asked {
		p.gains[l] = 0
		for _, rival := range p.rivals {
			if rival.Takes != nil && !rival.Takes(p.Facts, l) {
				continue
			}
			switch other, err := p.ask(rival, l); {
			case err != nil:
			case other.Doubtful:
				p.doubtful[l] = max(p.doubtful[l], other.Gain)
			default:
				p.gains[l] = max(p.gains[l], other.Gain)
			}
		}
	}
	return p.gains[l]
}

// gainOf returns the speed-up of some nests, given those of some of their loops.
func gainOf(nests []cost.Work, gain func(*loops.Loop) float64) float64 {
	var before, after float64
	for _, w := range nests {
		before, after = before+w.Cycles(nil), after+w.Cycles(gain)
	}
	return before / after
}

func (p *planner) write(plans []*planning.Plan) {
	var ready []*planning.Plan
	for _, chosen := range withoutLoneSmall(plans) {
		if chosen.Normalise != nil {
			normal, err := chosen.Normalise()
			if err != nil {
				p.decline(chosen.Nests[0], err)
				continue
			}
			chosen = normal
		}
		p.announce(chosen)
		ready = append(ready, chosen)
	}
	// A loop may use what an earlier one computes, so its code must exist when those uses are replaced.
	for _, chosen := range slices.Backward(ready) {
		p.writeVersion(&chosen.Version)
	}
	if p.changed = len(ready) > 0; p.changed {
		for _, tidy := range p.candidate.Tidy {
			tidy.Func(p.Context, p.Func)
		}
	}
}

// withoutLoneSmall drops the small plans, but for those that take turns with a large one: a border, say, for
// which the data should not have to come back from the GPU. The loops of any function but main may do so in a caller's loop.
func withoutLoneSmall(plans []*planning.Plan) []*planning.Plan {
	outermost := func(p *planning.Plan) *loops.Loop {
		l := p.Nests[0]
		if l.Header.Func().Name != "main" {
			return nil
		}
		for l.Parent != nil {
			l = l.Parent
		}
		return l
	}
	busy := map[*loops.Loop]bool{}
	for _, p := range plans {
		root := outermost(p)
		beside := loops.Of(p.Nests[0].Header.Func()).All()
		if root != nil {
			beside = root.Nest()
		}
		busy[root] = busy[root] || !p.Small || seq.Any(beside, emit.Offered.On)
	}
	return slices.DeleteFunc(plans, func(p *planning.Plan) bool { return !busy[outermost(p)] })
}

func (p *planner) announce(chosen *planning.Plan) {
	for _, l := range chosen.Nests {
		if chosen.Verdict != nil && !spare(l) {
			p.Applied(p.Func, l.Loc(), "%v", chosen.Verdict(l))
		}
	}
}

func (p *planner) decline(l *loops.Loop, reason error) {
	if p.candidate.Declined != nil && !spare(l) {
		p.Missed(p.Func, l.Loc(), "%v", p.candidate.Declined(reason))
	}
}

func spare(l *loops.Loop) bool { return l != nil && (emit.Spare.On(l) || spare(l.Parent)) }
