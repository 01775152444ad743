package openmp

// A team of one does what any team would if the code that all threads run has no effects, and if no thread
// takes anything from one of its iterations to another.

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A plan is what has been found of one copy.
type plan struct {
	mode
	*team
	f       *ssa.Func
	aa      *alias.Analysis
	failing map[*ssa.Block]bool

	loops []*loop // each before those inside it
	// singles maps the blocks that one thread runs to the call that guards them.
	singles map[*ssa.Block]*ssa.Instr
	guards  []*ssa.Instr
}

func (x *finisher) judge(f *ssa.Func, isRegion bool) (*plan, error) {
	p := &plan{mode: x.mode, team: x.team, f: f, aa: alias.Of(f, x.Calls), failing: failingBlocks(f), singles: map[*ssa.Block]*ssa.Instr{}}
	if err := cmp.Or(checkRounding(f), p.findSingles()); err != nil {
		return nil, err
	}
	for _, header := range worksharingHeaders(f) {
		l := countedLoop(loops.Of(f).Innermost(header))
		if l == nil {
			return nil, errShape
		}
		p.loops = append(p.loops, l)
	}
	for _, l := range p.loops {
		if err := cmp.Or(p.checkCarried(l), p.checkResults(l), p.checkPartials(l), p.checkIterations(l)); err != nil {
			return nil, err
		}
	}
	if isRegion || len(p.loops) > 0 {
		if err := p.placeVariables(); err != nil {
			return nil, err
		}
	}
	if isRegion {
		return p, p.checkReplicated()
	}
	return p, nil
}

func (p *plan) findSingles() error {
	tree := dom.Of(p.f)
	for _, guard := range seq.Filter(p.f.Instrs(), func(in *ssa.Instr) bool { return in.Calls(once) }) {
		p.guards = append(p.guards, guard)
		tests := flood.From(func(in *ssa.Instr) []*ssa.Instr {
			if in == guard || in.Op == ssa.OpZExt || in.Op == ssa.OpICmp {
				return in.Users()
			}
			return nil
		}, guard)
		assigns := finding.New("only one of its threads sets a private variable", finding.Line(guard, "in this construct"))
		for _, test := range tests {
			if test.Op == ssa.OpICmp && test.Pred != ssa.NE || test != guard && ssa.Match(test, ssa.OpZExt, ssa.OpICmp, ssa.OpCondBr) == nil {
				return assigns
			}
			if test.Op != ssa.OpCondBr {
				continue
			}
			first := test.Targets()[0]
			if len(first.Preds()) > 1 && loops.Of(p.f).Innermost(first).Preheader() != test.Block() {
				return errShape
			}
			inside := seq.Keep(p.f.ReversePostorder(), func(b *ssa.Block) bool { return tree.Dominates(first, b) })
			for _, b := range inside {
				p.singles[b] = guard
			}
			if p.assignsPrivate(test.Block(), inside) {
				return assigns
			}
		}
	}
	return nil
}

// assignsPrivate reports whether a variable's value depends on having run some blocks.
func (p *plan) assignsPrivate(guard *ssa.Block, inside []*ssa.Block) bool {
	for _, b := range inside {
		for _, next := range b.Succs() {
			if !slices.Contains(inside, next) && !p.failing[next] &&
				seq.Any(next.Phis(), func(phi *ssa.Instr) bool { return phi.ValueFrom(b) != phi.ValueFrom(guard) }) {
				return true
			}
		}
	}
	return false
}

// loopAt returns the innermost worksharing loop that a block belongs to, or nil.
func (p *plan) loopAt(b *ssa.Block) *loop {
	for _, l := range slices.Backward(p.loops) {
		if l.own[b] {
			return l
		}
	}
	return nil
}

// checkReplicated looks at the code that each thread of the team would run.
func (p *plan) checkReplicated() error {
	private := func(v ssa.Value) bool {
		return !slices.ContainsFunc(p.aa.Objects(v), func(object ssa.Value) bool { return ssa.Match(object, ssa.OpAlloca) == nil })
	}
	for in := range p.f.Instrs() {
		if b := in.Block(); p.singles[b] != nil || p.loopAt(b) != nil || p.failing[b] || in.Calls(once) || in.Calls(ssa.SyncRegionStart) {
			continue
		}
		harmless := in.Op != ssa.OpDetach && (!in.Op.MayWrite() && !in.Op.MayRead() || in.Op == ssa.OpSync) ||
			in.IsPlainAccess() && (in.Op == ssa.OpLoad || private(in.Address()))
		if in.Call != nil {
			e := p.aa.Effects(in)
			for i, arg := range in.CallArgs() {
				if private(arg) {
					e.Args = slices.Concat(e.Args[:i], []callgraph.ModRef{0}, e.Args[i+1:])
				}
			}
			harmless = in.Calls(ssa.Workers) || in.Calls("llvm.stacksave") || in.Calls("llvm.stackrestore") ||
				!e.Writes() && !e.Ordered && !e.Allocates && !e.Forks
		}
		if !harmless && in.Op != ssa.OpAlloca {
			return finding.New("each of its threads runs code with effects", finding.Line(in, "it is here"), ", outside any worksharing construct")
		}
	}
	return nil
}

// checkIterations refuses a loop whose iterations may count on running at once, or in some order.
func (p *plan) checkIterations(l *loop) error {
	if in := seq.Find(l.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpDetach || in.Op == ssa.OpSync }); in != nil {
		return finding.New("its loop creates or waits for a task", finding.Line(in, "it is here"))
	}
	if p.serial {
		return nil
	}
	for in := range l.Instrs() {
		line := finding.Line(in, "it is here")
		switch waiter := p.waiter(in); {
		case waiter != nil:
			return finding.New("its loop has input, output or synchronisation", finding.Line(waiter, "it is here"),
				", by which iterations may wait for each other")
		case in.Op == ssa.OpStore && p.isSharedTemporary(l, in):
			return finding.New("all its threads write and read ", srcname.At(in.Address(), in, "one variable"), line).
				Advise("that is a race; name the variable in a private or a reduction clause")
		}
	}
	if l.Property(chunked) == nil {
		return nil
	}
	// The iterations of a chunk run in order, and a static schedule says which chunks one thread gets.
	for inner := range l.Nest() {
		if inner.Property(worksharing) == nil && inner.Property(chunk) == nil ||
			slices.ContainsFunc(inner.Children, isChunk) || !seq.Any(inner.Instrs(), p.writes) {
			continue
		}
		if found, err := depend.Independent(inner, p.aa, true); err != nil || len(found.Copies) > 0 || slices.ContainsFunc(found.Arrays, mayMeet) {
			return finding.New("its schedule gives some iterations to one thread, and they may depend on each other").
				Advise("leave the size of its chunks open")
		}
	}
	return nil
}

// mayMeet reports whether only a run-time check could tell an array's accesses apart. None is made.
func mayMeet(array *depend.Array) bool {
	return array.Written() && slices.ContainsFunc(array.Accesses, func(a *depend.Access) bool {
		_, constant := a.Poly.Sub(array.Accesses[0].Poly).Const()
		return !constant
	})
}

func (p *plan) writes(in *ssa.Instr) bool {
	if in.Call != nil {
		return p.aa.Effects(in).Writes() && in.LifetimeObject() == nil
	}
	return in.Op.MayWrite()
}

func isChunk(l *loops.Loop) bool { return l.Property(chunk) != nil }

// isSharedTemporary reports whether a store is to one variable that the loop reads as well. Such a
// program has a race, which LLVM often hides by keeping the variable in a register.
func (p *plan) isSharedTemporary(l *loop, store *ssa.Instr) bool {
	base, offset := p.aa.Split(store.Address())
	if l.Defines(base) || ssa.Match(base, ssa.OpAlloca) != nil {
		return false
	}
	return seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
		if in.Op != ssa.OpLoad {
			return false
		}
		other, at := p.aa.Split(in.Address())
		return other == base && at == offset
	})
}

func foldable(in *ssa.Instr) error { return depend.Reorderable(in, nil) }
