package planner

// Most of what a version adds to a build is clang's time on it, so a file has a budget for versions. It is
// counted in steps, one for each instruction that is copied, and goes first to the nests that promise the
// most cycles for a step. The others get a mark, and the rows of the table pass them over.

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

const (
	// versionSteps stands for the tests and the two functions that any version has.
	versionSteps = 40
	// A nest that pays for threads at a usual size draws on the first of these allowances, and one that must
	// be very long on the second. Each grows by a step for so many instructions of the file.
	heavySteps, heavyShare = 4000, 10
	lightSteps, lightShare = 700, 400
	// Deep nests of floating-point arithmetic are what a numerical file is for, and first draw on an allowance of their own.
	deepLoops, deepShare = 3, 2
	// moverShare is how many times larger than its movers a file may be, and still count as little else.
	moverShare = 5
	// integerShare is the same for light loops on integers, in a file of more instructions than leastStrayFile.
	integerShare, leastStrayFile = 25, 2000
)

// The marks of nests that get no version.
const overBudget, loneMover, loneInteger emit.Mark = "weft.budget.spent", "weft.budget.mover", "weft.budget.integer"

const liftBudget = "build with -fweft-disable=budget"

var withheld = []struct {
	mark   emit.Mark
	reason error
}{
	{overBudget, finding.New("the file's budget for new code went to loops that promise more").
		Advise("move it to a file of its own").OrAdvise(liftBudget)},
	{loneMover, finding.New("it only copies or fills memory, and no loop in its file computes on threads").
		Advise("if it moves megabytes, " + liftBudget)},
	{loneInteger, finding.New("it is a light loop on integers, in a large file where no other loop would gain").
		Advise("if it runs over megabytes, move it to a file of its own").OrAdvise(liftBudget)},
}

// A claim is what a nest asks of the budget.
type claim struct {
	loop   *loops.Loop
	instrs int
	inner  int     // the steps of the versions inside it
	cycles float64 // at a usual size
	mover  bool
	alone  bool    // its version runs on one thread
	runs   float64 // a guess, from the loops around it and around the calls of its function
}

func (c claim) steps() int { return c.instrs + versionSteps + c.inner }

func (c claim) isDeep() bool {
	return seq.Any(c.loop.Nest(), func(l *loops.Loop) bool {
		return l.Depth-c.loop.Depth+1 >= deepLoops && seq.Any(l.Instrs(), alias.Rounds)
	})
}

func (c claim) promise() float64 { return c.runs * c.cycles / float64(c.steps()) }

// shareBudget marks the nests of m that are to get no version. With a GPU none is marked, as a loop that
// stays behind brings its data back.
func shareBudget(c *transform.Context, m *ssa.Module, table []row) {
	if c.NoCostModel || c.GPU {
		return
	}
	var claims []claim
	var size int
	var spawns bool
	runs := guessRuns(c.Calls)
	for _, f := range m.Funcs() {
		if !c.Calls.Live(f) {
			continue
		}
		size, spawns = size+seq.Count(f.Instrs()), spawns || !f.IsDeclaration() && task.Spawns(f)
		if c.Wants(f) && !f.Attrs.Has(ssa.OutlinedAttr) {
			p := &planner{Facts: &planning.Facts{Context: c, Func: f, Machine: machine.Of(f)}}
			for _, own := range p.claims(loops.Of(f).Roots, table) {
				own.runs = runs[f] * repeats(own.loop.Parent)
				claims = append(claims, own)
			}
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.promise(), a.promise()) })
	threaded := seq.Keep(claims, func(c claim) bool { return !c.alone })
	heavy, light, lone := heavySteps+size/heavyShare, lightSteps+size/lightShare, !spawns && onlyStrayMovers(threaded, size)
	deep, stray := size/deepShare, !spawns && size > leastStrayFile && onlyStrayIntegers(claims, size)
	for _, next := range claims {
		left := &light
		if next.cycles >= cost.Parallel {
			if left = &heavy; next.isDeep() && next.steps() <= deep {
				left = &deep
			}
		}
		switch {
		case lone && !next.alone:
			loneMover.Put(next.loop)
		case stray:
			loneInteger.Put(next.loop)
		case *left <= 0:
			overBudget.Put(next.loop)
		default:
			*left -= next.steps()
		}
	}
}

// guessRuns returns how often each function runs, by its hottest call in the file.
func guessRuns(calls *callgraph.Graph) map[*ssa.Func]float64 {
	const most = 1000 // so that deep calls do not outweigh the size of a nest
	runs := map[*ssa.Func]float64{}
	for _, f := range slices.Backward(calls.BottomUp()) {
		runs[f] = max(runs[f], 1)
		for in := range f.Instrs() {
			if callee := in.CalledFunc(); callee != nil && calls.HasLoop(callee) {
				runs[callee] = max(runs[callee], min(runs[f]*repeats(loops.Of(f).Innermost(in.Block())), most))
			}
		}
	}
	return runs
}

// repeats guesses how often the body of l, which may be nil, runs in one call.
func repeats(l *loops.Loop) float64 {
	if l == nil {
		return 1
	}
	return math.Pow(10, float64(l.Depth))
}

// onlyStrayMovers reports whether all claims are of movers, and a small part of their file. Memory sets a mover's
// pace, so threads give it little unless they go on to compute on its data. Most are short, and LLVM makes
// many a memset or a memcpy.
func onlyStrayMovers(claims []claim, size int) bool {
	for _, c := range claims {
		if size -= moverShare * c.instrs; !c.mover {
			return false
		}
	}
	return size > 0
}

// onlyStrayIntegers reports whether all claims are of light loops with no floating-point arithmetic, and a tiny part of their
// file. A file's first version costs a second run of clang over all of it, and such a file is seldom numerical.
func onlyStrayIntegers(claims []claim, size int) bool {
	for _, c := range claims {
		if size -= integerShare * c.instrs; c.cycles >= cost.Parallel || seq.Any(c.loop.Instrs(), alias.Rounds) {
			return false
		}
	}
	return size > 0
}

// claims finds the outermost of some loops that a quick candidate would take, or that are affine nests.
func (p *planner) claims(siblings []*loops.Loop, table []row) (all []claim) {
	for _, l := range p.open(siblings) {
		proposed := p.mayGain(l, table)
		if proposed == nil {
			all = append(all, p.claims(l.Children, table)...)
			continue
		}
		scope := proposed.Scope
		own := claim{loop: l, alone: !proposed.Parallel, instrs: seq.Count(l.Instrs()),
			cycles: cost.OfLoop(scope, l, p.Calls).Cycles(nil), mover: p.isMover(scope, l)}
		if proposed.Doubtful {
			for _, inner := range p.claims(l.Children, table) {
				own.inner += inner.steps()
			}
		}
		all = append(all, own)
	}
	return all
}

// mayGain returns the plan, or the outline of one, that makes a nest worth a claim, or nil.
func (p *planner) mayGain(l *loops.Loop, table []row) *planning.Plan {
	for _, r := range table {
		if c := r.candidate; c != nil && c.Quick && p.Precedes(r.name) && (c.Takes == nil || c.Takes(p.Facts, l)) {
			if proposed, err := p.ask(c, l); err == nil {
				return proposed
			}
		}
	}
	if len(l.Children) > 0 {
		if model, err := p.Affine(l); err == nil && cost.OfLoop(model.Scope, l, p.Calls).MostCycles() >= cost.Parallel {
			return &planning.Plan{Version: emit.Version{Scope: model.Scope}, Parallel: true}
		}
	}
	return nil
}

// isMover reports whether a single loop does nothing but walk over memory, and store what it has loaded or was given.
func (p *planner) isMover(s *scev.Scope, l *loops.Loop) bool {
	walks := func(v ssa.Value) bool { return s.Signed(v, l.Header).Poly.Known() }
	loaded := map[*scev.Atom]int64{} // the bytes of an iteration, by array
	for in := range l.Instrs() {
		if in.Op == ssa.OpLoad {
			loaded[s.Signed(in.Address(), l.Header).Base] += p.Func.Module().Layout.Size(in.Type())
		}
	}
	skips := func(in *ssa.Instr) bool { // it picks a part of each element, so there is more to it than a copy
		address := s.Signed(in.Address(), l.Header)
		stride, _ := address.Poly.Split(s.Counter(l))
		bytes, fixed := stride.Abs().Const()
		return !fixed || bytes >= 2*loaded[address.Base]
	}
	return len(l.Children) == 0 && !seq.Any(l.Instrs(), func(in *ssa.Instr) bool {
		switch {
		case in.Op == ssa.OpStore && l.Defines(in.Arg(0)) && in.Arg(0).(*ssa.Instr).Op != ssa.OpLoad:
			return true
		case in.Address() != nil:
			return !walks(in.Address()) || in.Op == ssa.OpLoad && skips(in)
		case in.Op == ssa.OpPhi:
			return in.Type().IsFloat() || !walks(in)
		}
		movesRecord := in.Call != nil && p.Calls.Brief(in) && in.Type() == ssa.Void && in.CalledFunc().IsIntrinsic()
		return in.Call != nil && !movesRecord
	})
}

// claimedAlone reports whether a single loop has a mark of its own, which shows that a quick candidate takes it.
func claimedAlone(l *loops.Loop) bool {
	return len(l.Children) == 0 && (overBudget.On(l) || loneMover.On(l) || loneInteger.On(l))
}

// unfunded returns why a loop is to get no version, if it or one around it has a mark of the budget.
func unfunded(l *loops.Loop) error {
	for ; l != nil; l = l.Parent {
		for _, w := range withheld {
			if w.mark.On(l) {
				return w.reason
			}
		}
	}
	return nil
}
