package inline

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/rounding"
)

// A profile is what the inliner needs to know of a callee.
type profile struct {
	size      int
	loops     int // that are promising, also in its callees
	frameSize int64
	sites     []site
	obstacle  string // why it can be inlined nowhere
	feeding   []int  // the parameters on which its kernels depend
	border    rounding.Border

	foldable         bool // it has a mark that holds for every call
	spawns           bool
	mayUnwind        bool
	callsUnknown     bool
	hasKernel        bool // it runs a promising, counted loop, itself or through a call
	allocates        bool
	storesPointer    bool
	stepsOverStructs bool // itself or through a call
}

func (i *inliner) profile(f *ssa.Func) *profile {
	if p := i.profiles[f]; p != nil {
		return p
	}
	promising := i.promisingLoops(f)
	p := &profile{size: size(f), loops: len(promising), sites: sitesOf(f, promising), obstacle: calleeObstacle(f, i.Calls)}
	p.hasKernel = p.obstacle == "" && slices.ContainsFunc(p.sites, func(s site) bool {
		callee := i.profile(s.callee())
		return callee.hasKernel && callee.obstacle == ""
	})
	for _, s := range p.sites {
		if p.obstacle == "" {
			p.loops = min(p.loops+i.profile(s.callee()).loops, math.MaxInt32)
			p.stepsOverStructs = p.stepsOverStructs || i.profile(s.callee()).stepsOverStructs
		}
	}
	for l := range promising {
		p.hasKernel = p.hasKernel || looksCounted(l)
	}
	for n, param := range f.Params {
		if p.hasKernel && i.feedsLoops(param, promising) {
			p.feeding = append(p.feeding, n)
		}
	}
	p.border = rounding.BorderOf(f)
	returning := callgraph.Returning(f)
	p.callsUnknown = !returning[f.Entry()]
	for in := range f.Instrs() {
		p.add(in, i.Calls)
		p.callsUnknown = p.callsUnknown || returning[in.Block()] && i.isUnknown(in)
		p.foldable = p.foldable || in.IsFoldable() && !inheritsMark(in)
	}
	p.mayUnwind = p.mayUnwind && !f.Attrs.Has("nounwind")
	i.profiles[f] = p
	return p
}

// feedsLoops guesses whether a parameter, or what is computed or loaded from it, reaches a promising
// loop, here or in a callee.
func (i *inliner) feedsLoops(param *ssa.Param, promising map[*loops.Loop]bool) bool {
	forest, seen := loops.Of(param.Func()), map[*ssa.Instr]bool{}
	for work := slices.Clone(param.Uses()); len(work) > 0; work = work[1:] {
		use := work[0]
		in, callee := use.User, use.User.CalledFunc()
		switch {
		case promising[forest.Innermost(in.Block())]:
			return true
		case in.Op == ssa.OpStore && use.Index == 0 && in.AccessType().IsPtr(): // there is no telling
			return true
		case callee != nil && !callee.IsDeclaration():
			if !i.Calls.Recursive(callee) && slices.Contains(i.profile(callee).feeding, use.Index) {
				return true
			}
		case !seen[in]:
			seen[in], work = true, append(work, in.Uses()...)
		}
	}
	return false
}

// loopInputs lists the arguments of a call on which the callee's kernels depend.
func (p *profile) loopInputs(call *ssa.Instr) []ssa.Value {
	return seq.Map(p.feeding, call.Arg)
}

func (p *profile) add(in *ssa.Instr, calls *callgraph.Graph) {
	switch in.Op {
	case ssa.OpAlloca:
		bytes, _ := allocaSize(in)
		p.frameSize += bytes
	case ssa.OpStore:
		p.storesPointer = p.storesPointer || in.AccessType().IsPtr()
	case ssa.OpGEP:
		p.stepsOverStructs = p.stepsOverStructs || stepsOverStructs(in)
	case ssa.OpDetach:
		p.spawns = true
	case ssa.OpResume:
		p.mayUnwind = true
	case ssa.OpCall, ssa.OpInvoke:
		e := calls.Of(in)
		p.mayUnwind = p.mayUnwind || in.Op == ssa.OpCall && e.MayThrow
		p.allocates = p.allocates || e.Allocates && !e.FloatEnv || calls.Fresh(in)
	}
}

// isUnknown reports whether the instruction calls code that may do anything, and then goes on.
func (i *inliner) isUnknown(in *ssa.Instr) bool {
	if in.Call == nil || in.HasCallAttr("noreturn") || !i.Calls.Hoped(in).FloatEnv || i.Calls.MayGetTargets(in) {
		return false
	}
	// It may do so only on its way to a failure, which inlining will move out of the loop.
	f := in.CalledFunc()
	return f == nil || f.IsDeclaration() || i.Calls.Recursive(f) || i.profile(f).callsUnknown
}

// promisingLoops finds the loops that call nothing unknown. No transform applies to the others.
func (i *inliner) promisingLoops(f *ssa.Func) map[*loops.Loop]bool {
	forest := loops.Of(f)
	promising := seq.Set(slices.Collect(forest.All()))
	for in := range f.Instrs() {
		if l := forest.Innermost(in.Block()); promising[l] && (i.isUnknown(in) || i.growsOutside(in) && !i.outweighs(l, in)) {
			for ; l != nil; l = l.Parent {
				delete(promising, l)
			}
		}
	}
	return promising
}

// looksCounted guesses whether the loop has one way out, failures aside, which a counter decides.
func looksCounted(l *loops.Loop) bool {
	exits := slices.DeleteFunc(l.Exits(), func(e loops.Edge) bool {
		return e.To.IsPad() || e.To.Terminator().Op == ssa.OpUnreachable && e.From != l.Header
	})
	if len(exits) != 1 || exits[0].From.Terminator().Op != ssa.OpCondBr {
		return false
	}
	const steps = 4 // a comparison, a cast, an increment, the phi
	return followsPhi(exits[0].From.Terminator().Arg(0), l.Header, steps)
}

func followsPhi(v ssa.Value, header *ssa.Block, steps int) bool {
	in, ok := v.(*ssa.Instr)
	if !ok || steps == 0 {
		return false
	}
	return in.Op == ssa.OpPhi && in.Block() == header ||
		in.Op.IsPure() && slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return followsPhi(arg, header, steps-1) })
}

func size(f *ssa.Func) int {
	n := 0
	for range f.Instrs() {
		n++
	}
	return n
}

// allocaSize returns the bytes that an alloca takes, if it is a fixed part of the frame of its function
// or task.
func allocaSize(alloca *ssa.Instr) (bytes int64, fixed bool) {
	f := alloca.Block().Func()
	layout := f.Module().Layout
	if t := task.Of(f).Innermost(alloca.Block()); t == nil || alloca.Block() != t.Entry || !layout.Sized(alloca.ElemType) || alloca.Flags != 0 {
		return 0, false
	}
	return stackvar.Size(alloca)
}

func inheritsMark(in *ssa.Instr) bool {
	mark, _ := in.Foldable()
	return mark.Inherited
}
