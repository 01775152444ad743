// Package inline replaces calls by the bodies of their callees, where that shows the loop optimiser
// more: the whole body of a loop, which arrays it works on, or how long it runs. Inlining for its
// own sake is left to LLVM.
//
// Callees go first, so that a body is copied with all that was inlined into it. The calls in a copy
// are considered again, as their arguments may now be known. No function is deleted.
package inline

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is the inliner.
var Pass = transform.Pass{
	Name:    "inline",
	Summary: "inline the calls that hide something from the loop optimiser",
	Module: func(c *transform.Context, m *ssa.Module) {
		i := &inliner{Context: c, profiles: map[*ssa.Func]*profile{}, budget: moduleGrowth}
		for _, f := range m.Funcs() {
			i.budget += size(f) / moduleGrowthDivisor
		}
		for _, f := range c.Calls.BottomUp() {
			if c.Wants(f) && c.Calls.Live(f) {
				i.inlineInto(f)
			}
		}
	},
}

// The instructions by which a caller may grow, and a module beyond a fraction of its size.
const (
	callerGrowth        = 5000
	moduleGrowth        = 20000
	moduleGrowthDivisor = 8
)

type inliner struct {
	*transform.Context
	profiles map[*ssa.Func]*profile
	budget   int
}

// A site is a direct call of a definition.
type site struct {
	call   *ssa.Instr
	inLoop bool
	frame  *ssa.Block // the entry of the function or task, where its allocas are
}

func (s site) caller() *ssa.Func { return s.call.Block().Func() }
func (s site) callee() *ssa.Func { return s.call.CalledFunc() }

func (i *inliner) inlineInto(f *ssa.Func) {
	budget := callerGrowth
	work := sitesOf(f)
	slices.Reverse(work) // in program order, so that a constructor has shown its objects to later calls
	for len(work) > 0 {
		s := work[len(work)-1]
		work = work[:len(work)-1]
		callee := s.callee()
		p := i.profile(callee)
		gain := i.gain(s, p)
		if gain == "" {
			continue
		}
		obstacle := i.obstacle(s, p)
		if obstacle == "" && p.size > min(budget, i.budget) {
			obstacle = "the code has grown enough"
		}
		if obstacle != "" {
			i.Missed(f, s.call.Loc, "%s not inlined: %s", callee.Name, obstacle)
			continue
		}
		i.Applied(f, s.call.Loc, "%s inlined: %s", callee.Name, gain)
		budget, i.budget = budget-p.size, i.budget-p.size
		copies := expand(s)
		for _, inner := range slices.Backward(p.sites) {
			work = append(work, site{copies.Value(inner.call).(*ssa.Instr), s.inLoop || inner.inLoop, s.frame})
		}
	}
	delete(i.profiles, f) // a member of its cycle may have asked already
}

func sitesOf(f *ssa.Func) []site {
	var sites []site
	forest, tasks := loops.Of(f), task.Of(f)
	for _, b := range f.ReversePostorder() {
		for in := range b.Instrs() {
			if callee := in.CalledFunc(); callee != nil && !callee.IsDeclaration() {
				sites = append(sites, site{in, forest.Innermost(b) != nil, tasks.Innermost(b).Entry})
			}
		}
	}
	return sites
}

// A profile is what the inliner needs to know of a callee.
type profile struct {
	size      int
	frameSize int64
	sites     []site
	obstacle  string // why it can be inlined nowhere

	mayUnwind     bool
	callsUnknown  bool // so that no loop around it will be transformed
	allocates     bool
	storesPointer bool
}

func (i *inliner) profile(f *ssa.Func) *profile {
	if p := i.profiles[f]; p != nil {
		return p
	}
	p := &profile{size: size(f), sites: sitesOf(f), obstacle: calleeObstacle(f, i.Calls)}
	for in := range f.Instrs() {
		p.add(in, i.Calls)
	}
	p.mayUnwind = p.mayUnwind && !f.Attrs.Has("nounwind")
	i.profiles[f] = p
	return p
}

func (p *profile) add(in *ssa.Instr, calls *callgraph.Graph) {
	switch in.Op {
	case ssa.OpAlloca:
		bytes, _ := allocaSize(in)
		p.frameSize += bytes
	case ssa.OpStore:
		p.storesPointer = p.storesPointer || in.AccessType().IsPtr()
	case ssa.OpResume:
		p.mayUnwind = true
	case ssa.OpCall, ssa.OpInvoke:
		e := calls.Of(in)
		p.mayUnwind = p.mayUnwind || in.Op == ssa.OpCall && e.MayExit && !in.HasCallAttr("nounwind")
		p.allocates = p.allocates || e.Allocates && !e.FloatEnv || calls.Fresh(in)
		// An inline function is unknown only until it is inlined.
		f := in.CalledFunc()
		isInline := f != nil && !f.IsDeclaration() && f.Linkage != "" && !f.IsLocal()
		p.callsUnknown = p.callsUnknown || e.FloatEnv && !isInline && !in.HasCallAttr("noreturn")
	}
}

func size(f *ssa.Func) int {
	n := 0
	for range f.Instrs() {
		n++
	}
	return n
}

// allocaSize returns the bytes that an alloca takes, if it is a fixed part of the frame.
func allocaSize(alloca *ssa.Instr) (bytes int64, fixed bool) {
	f := alloca.Block().Func()
	layout := f.Module().Layout
	if alloca.Block() != f.Entry() || !layout.Sized(alloca.ElemType) || alloca.Flags != 0 {
		return 0, false
	}
	if len(alloca.Args()) == 0 {
		return layout.Size(alloca.ElemType), true
	}
	count, fixed := alloca.Arg(0).(ssa.Int)
	return count.Int64() * layout.Size(alloca.ElemType), fixed
}
