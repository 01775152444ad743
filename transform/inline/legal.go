package inline

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/graft"
)

// The bytes that a callee may add to the frame of its caller, and of one that recursion multiplies.
const (
	maxFrame          = 64 << 10
	maxRecursiveFrame = 1 << 10
)

// calleeObstacle says why a function can be inlined nowhere, or "".
func calleeObstacle(f *ssa.Func, calls *callgraph.Graph) string {
	switch {
	case f.Attrs.Has("noinline"):
		return "it is marked noinline"
	case transform.Untouchable(f) != "":
		return strings.Replace(transform.Untouchable(f), "its function", "it", 1)
	case f.Module().Interposable(&f.Symbol):
		return "the linker may replace it"
	case f.Sig.Variadic:
		return "it takes a variable number of arguments"
	case calls.Recursive(f):
		return "it is recursive"
	case !task.Of(f).Root.SyncsChildren():
		return "it leaves it to its return to wait for its tasks"
	case f.RetAttrs.Has("noalias"):
		return "its body may not show that it returns new memory"
	case f.Attrs.Has("returns_twice"), f.Attrs.Has(`"instrument-function-entry"`), slices.ContainsFunc(f.Params, needsCall):
		return "it needs a frame of its own"
	}
	for in := range f.Instrs() {
		if reason := instrObstacle(in); reason != "" {
			return reason
		}
	}
	return ""
}

func needsCall(p *ssa.Param) bool {
	byval, copied := p.Attrs.Get("byval")
	return p.Attrs.Has("inalloca") || p.Attrs.Has("preallocated") || p.Attrs.Has("swifterror") ||
		copied && (byval.Type == nil || p.Type() != ssa.Ptr)
}

var frameIntrinsics = []string{
	"llvm.returnaddress", "llvm.addressofreturnaddress", "llvm.frameaddress", "llvm.sponentry",
	"llvm.localescape", "llvm.eh.dwarf.cfa", "llvm.eh.unwind.init", "llvm.eh.return", "llvm.icall.branch.funnel",
}

// inTask reports whether an instruction is in a task, which has a frame of its own.
func inTask(in *ssa.Instr) bool {
	t := task.At(in.Block())
	return t != nil && t.Parent != nil
}

func instrObstacle(in *ssa.Instr) string {
	switch {
	case in.Op == ssa.OpAlloca:
		if _, fixed := allocaSize(in); !fixed && !inTask(in) {
			return "its frame has no fixed size"
		}
	case in.Op == ssa.OpUnknown:
		return "it has an instruction that weft does not know"
	case in.Call == nil:
	case in.IsMustTail(), in.HasCallAttr("noduplicate"), slices.ContainsFunc(frameIntrinsics, in.Calls):
		return "it needs a frame of its own"
	case in.CallsAssembly():
		return "it has assembly, which may define labels"
	}
	return ""
}

// obstacle says why a call must stay, or "".
func (i *inliner) obstacle(s site, p *profile) string {
	caller, callee, call := s.caller(), s.callee(), s.call.Call
	switch {
	case p.obstacle != "":
		return p.obstacle
	case call.Attrs.Has("noinline"), call.Tail == ssa.MustTail, len(call.Bundles) > 0, call.Conv != callee.Conv:
		return "the call must stay a call"
	case s.call.IsFoldable(), p.foldable, p.size > tinySize && i.callerInherits:
		return "LLVM rounds by the constants that it sees, so the choice must stay its own"
	case p.border.Matters(s.call):
		return "LLVM picks the zero of fmin and fmax by what it sees, so the choice must stay its own"
	case !compiledAlike(caller, callee):
		return "it is compiled with other options than its caller"
	case s.call.Op == ssa.OpInvoke && p.mayUnwind && (p.spawns || i.callerSpawns):
		return "it may throw to a handler that has tasks to wait for"
	case callee.Personality != nil && (s.frame != caller.Entry() || caller.Personality != nil && caller.Personality != callee.Personality):
		return "its exception handlers do not fit in its caller"
	case p.frameSize > maxFrame, p.frameSize > maxRecursiveFrame && i.Calls.Recursive(caller):
		return "its frame is large"
	case i.losesRestrict(s):
		return "its restrict parameters say more than the caller knows"
	}
	return ""
}

// compiledAlike compares the attributes that tell LLVM how to generate code: the target, the
// floating-point options, the instrumentation.
func compiledAlike(f, g *ssa.Func) bool {
	covers := func(f, g *ssa.Func) bool {
		return !slices.ContainsFunc(f.Attrs, func(a ssa.Attr) bool { return steersCode(a.Name) && !slices.Contains(g.Attrs, a) })
	}
	return covers(f, g) && covers(g, f)
}

func steersCode(attr string) bool {
	switch attr {
	case graft.VectorWidth, ssa.OutlinedAttr, ssa.RaisedAttr, ssa.UnitAttr, ssa.HiddenAttr, ssa.LentAttr:
		return false
	case "null_pointer_is_valid", "noimplicitfloat", "noprofile", "skipprofile", "safestack", "shadowcallstack",
		"speculative_load_hardening", "ssp", "sspstrong", "sspreq", "denormal_fpenv", "vscale_range", "noredzone":
		return true
	}
	return attr[0] == '"' || strings.Contains(attr, "sanitize")
}
