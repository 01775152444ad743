package planner

import (
	"cmp"
	"errors"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/internal/flow"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

// Scalar evolution and isl read instructions, so a normal form is judged on a draft: it is written beside
// its nest, and kept only if it gains. This is the one place where code is written before it is judged.

// maxCopied bounds the instructions that are drafted in one function, kept or not.
const maxCopied = 4000

// normalise tries the row's form on some sibling loops and those inside, and reports whether it kept any.
func (p *planner) normalise(siblings []*loops.Loop) (changed bool) {
	var headers []*ssa.Block
	for _, l := range p.open(siblings) {
		headers = append(headers, l.Header)
	}
	for _, header := range headers {
		if parts, kept := p.try(header, p.form.Outer); kept {
			for _, part := range parts {
				p.normalise(p.LoopAt(part).Children)
			}
			changed = true
		} else if p.normalise(p.LoopAt(header).Children) {
			changed = true
		} else if _, kept := p.try(header, p.form.Inner); kept {
			changed = true
		}
	}
	return changed
}

// try returns the headers of the new loops that are still open.
func (p *planner) try(header *ssa.Block, find func(*planning.Facts, *loops.Loop) *planning.Rewrite) (parts []*ssa.Block, kept bool) {
	if find == nil || p.copied > maxCopied || seq.Any(p.LoopAt(header).Nest(), func(l *loops.Loop) bool { return unfunded(l) != nil }) {
		return nil, false
	}
	r, loc := find(p.Facts, p.LoopAt(header)), p.LoopAt(header).Loc()
	if r == nil {
		return nil, false
	}
	err := r.Reason
	switch {
	case err != nil:
	case p.drafts != nil:
		err = p.replace(r)
	case p.Admit(p.Func, loc) != nil:
		return nil, false
	default:
		parts, err = p.simplify(header, r, find)
	}
	if err != nil && r.Declined != nil {
		p.Missed(p.Func, loc, "%v", r.Declined(err))
	}
	if err == nil && r.Verdict != nil {
		p.Applied(p.Func, loc, "%v", r.Verdict)
	}
	p.changed = p.changed || err == nil
	return parts, err == nil
}

// replace keeps a draft only in the shape that the row's candidate gives it. Where a check of that
// fails, the nest runs as it was written.
func (p *planner) replace(r *planning.Rewrite) error {
	draft := r.Draft()
	nest := p.LoopAt(draft.Headers[0])
	p.Untimed = draft.Sync == nil
	defer func() { p.Untimed = false }()
	if r.Parallel {
		p.Declare(nest)
	}
	chosen, err := p.propose(p.drafts, nest)
	if err == nil && !chosen.Parallel {
		err = errors.New("its new order would not run in parallel")
	}
	if err != nil {
		draft.Discard()
		return err
	}
	p.announce(chosen)
	chosen.Original, chosen.Sync = emit.Dropped, draft.Sync
	p.writeVersion(&chosen.Version).SetTarget(0, draft.Fallback)
	if draft.Keep != nil {
		draft.Keep()
	}
	flow.Prune(p.Func)
	return nil
}

// simplify keeps a draft as it is, for the passes that follow, unless that costs a loop its independence.
func (p *planner) simplify(header *ssa.Block, r *planning.Rewrite, find func(*planning.Facts, *loops.Loop) *planning.Rewrite) ([]*ssa.Block, error) {
	var around *ssa.Block // the outermost loop that has independent iterations
	for outer := p.LoopAt(header).Parent; outer != nil; outer = outer.Parent {
		if p.Independent(outer) {
			around = outer.Header
		}
	}
	draft := r.Draft()
	err := p.judge(header, around, r, draft)
	if err == nil && !code.InVersion(header) { // the user's loop is to stay as it was
		draft.Discard()
		p.fork(p.LoopAt(cmp.Or(around, header)))
		if r = find(p.Facts, p.LoopAt(header)); r == nil {
			return nil, errors.New("its new copy is not in that form")
		}
		return p.simplify(header, r, find)
	}
	if p.copied += r.Size; err != nil {
		draft.Discard()
		return nil, err
	}
	draft.Keep()
	return draft.Headers, nil
}

func (p *planner) judge(header, around *ssa.Block, r *planning.Rewrite, draft *planning.Draft) error {
	if around != nil && !p.Independent(p.LoopAt(around)) {
		return errors.New("a loop around it could then no longer run in parallel")
	}
	if !r.ForIndependence && !p.Independent(p.LoopAt(header)) {
		return nil
	}
	for _, part := range draft.Headers {
		if _, err := p.Dependences(p.LoopAt(part), depend.Independent); err != nil {
			return err
		}
	}
	return nil
}

// fork makes a nest new code, and leaves a copy to run where it is small.
func (p *planner) fork(l *loops.Loop) {
	scope := scev.New(l.Blocks, p.Alias())
	version := emit.Version{
		Nests: []*loops.Loop{l}, Scope: scope, Work: []cost.Work{cost.OfLoop(scope, l, p.Calls)}, Original: emit.Used,
		Least: emit.AtLeast(cost.Call),
		Code:  func(e *emit.Emitter) { e.Br(e.Fallback) },
	}
	p.writeVersion(&version)
}
