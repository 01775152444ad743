package openmp

// This file copies a region's body, and each function under it that has tasks or no other caller.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
	"github.com/weft-compiler/weft/transform/internal/graft"
	"github.com/weft-compiler/weft/transform/promote"
)

type copier struct {
	*transform.Context
	mode
	*team
	module  *ssa.Module
	copies  map[*ssa.Func]*ssa.Func // by original
	refused map[*ssa.Func]error     // by copy
	waits   *waits
}

func newCopier(c *transform.Context, m *ssa.Module, o mode) *copier {
	return &copier{
		Context: c, mode: o, team: newTeam(), module: m,
		copies: map[*ssa.Func]*ssa.Func{}, refused: map[*ssa.Func]error{}, waits: newWaits(),
	}
}

func (c *copier) copyRegions(regions []*region) {
	declared := seq.Set(c.module.Funcs())
	var roots []*ssa.Func
	for _, r := range regions {
		if fork := r.forks[0]; c.Admit(fork.Block().Func(), fork.Loc) != nil {
			continue
		}
		if root, err := c.copyRegion(r.body); err != nil {
			r.stays(c.Context, err)
		} else {
			roots = append(roots, root)
		}
	}
	dropCopies(c.module, roots)
	if len(roots) == 0 {
		c.module.RemoveFuncs(func(f *ssa.Func) bool { return !declared[f] })
	}
}

func (c *copier) copyRegion(body *ssa.Func) (*ssa.Func, error) {
	root := c.copy(body, c.elideTeam)
	family := copiesUnder(root)
	for _, f := range family {
		if err := c.refused[f]; err != nil {
			return nil, err
		}
	}
	if err := c.waits.check(family, c.mode); err != nil {
		return nil, err
	}
	if err := c.blind(root, c.serial || slices.ContainsFunc(family, task.Spawns)); err != nil {
		return nil, err
	}
	// Until Finish has decided, nothing calls it. It must count as live, and as having callers that are not known.
	root.Linkage, root.Visibility = "", "hidden"
	return root, nil
}

// copy returns the copy of a function, in which rewrite has replaced what depends on the shape of clang's
// variables. Its tasks are raised, and its callees with tasks are copies too.
func (c *copier) copy(original *ssa.Func, rewrite func(*ssa.Func) error) *ssa.Func {
	if c.copies[original] == nil {
		f := c.clone(original)
		c.copies[original] = f
		if c.refused[f] = c.copyable(original); c.refused[f] == nil {
			c.refused[f] = c.raise(f, rewrite)
		}
	}
	return c.copies[original]
}

func (c *copier) raise(f *ssa.Func, rewrite func(*ssa.Func) error) error {
	c.inlineHelpers(f)
	if err := rewrite(f); err != nil {
		return err
	}
	flow.Prune(f)
	c.promote(f)
	c.inlineHelpers(f) // a task calls its helper through a variable
	c.promote(f)
	for _, call := range seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return c.callsTasks(in) || c.isOnlyCall(in) }) {
		call.SetArg(len(call.Args())-1, c.copy(call.CalledFunc(), func(*ssa.Func) error { return nil }))
	}
	if err := c.raiseTasks(f); err != nil {
		return err
	}
	// The lock of a critical section wants the number of the thread that really takes it.
	for _, call := range callsIn(f, critical, endCritical) {
		call.SetArg(1, code.CallRuntime(ssa.Before(call), prefix+threadNumber, ssa.I32, call.Arg(0)))
	}
	for _, call := range callsIn(f, threadNumber) {
		if !slices.ContainsFunc(call.Users(), calling(critical, endCritical)) {
			call.ReplaceWith(ssa.Zero(ssa.I32))
		}
	}
	c.promote(f)
	return nil
}

func (c *copier) copyable(f *ssa.Func) error {
	untouchable := transform.Untouchable(f)
	switch {
	case untouchable != "" && (!c.serial || !f.Attrs.Has("optnone")):
		return finding.New(strings.Replace(untouchable, "its function", srcname.Func(f), 1))
	case f.Sig.Variadic, c.module.Interposable(&f.Symbol), f.Linkage == "available_externally" && f.Attrs.Has(ssa.LentAttr):
		return finding.New("it has tasks in ", srcname.Func(f), ", which cannot be copied")
	}
	return nil
}

func (c *copier) clone(original *ssa.Func) *ssa.Func {
	f := c.module.NewFunc(original.Name+".raised", original.Sig)
	f.Linkage, f.Conv, f.RetAttrs, f.Personality = "internal", original.Conv, original.RetAttrs, original.Personality
	f.Attrs = original.Attrs.Without("norecurse", "alwaysinline", "memory").
		With(ssa.Attr{Name: ssa.RaisedAttr, Arg: "=" + strconv.Quote(original.Name)})
	c.module.AddFunc(f)
	code.CopyBody(original, f)
	return f
}

// promote goes on until no variable is left whose address only another one held.
func (c *copier) promote(f *ssa.Func) {
	variables := func() int {
		return len(seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca }))
	}
	for before := -1; before != variables(); {
		before = variables()
		promote.Pass.Func(c.Context, f)
	}
}

// isHelper reports whether f is one of the functions over which clang spreads the body of a region or a task.
func isHelper(f *ssa.Func) bool {
	return f != nil && !f.IsDeclaration() && f.IsLocal() &&
		(strings.Contains(f.Name, "omp_outlined") || strings.HasPrefix(f.Name, ".omp_task_privates_map."))
}

func (c *copier) inlineHelpers(f *ssa.Func) {
	// The body of a nested region is called only where its if clause is false, and that region is refused anyway.
	calls := seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpCall && isHelper(in.CalledFunc()) })
	for _, call := range calls {
		inline(call)
	}
}

// inline expands a call that nothing unwinds from. The callee's variables go to the frame of the task that has the call.
func inline(call *ssa.Instr) {
	callee, head, frame := call.CalledFunc(), call.Block(), task.FrameOf(call.Block())
	tail := ssa.SplitBefore(call.Next())
	blocks := graft.NewCopier(head.Func(), call.Loc, callee, call.CallArgs()).CopyBlocks(slices.Collect(callee.Blocks()), head)
	head.Terminator().SetTarget(0, blocks[0])
	for _, in := range slices.Backward(slices.Collect(blocks[0].Instrs())) {
		if in.Op == ssa.OpAlloca && len(in.Args()) == 0 {
			in.MoveBefore(frame.InsertionPoint())
		}
	}
	call.ReplaceWith(graft.JoinReturns(blocks, tail, call.Type()))
}

// isOnlyCall reports whether an instruction is the copy of a static function's only call. LLVM inlines such a call
// whatever its size, and would inline neither of two.
func (c *copier) isOnlyCall(in *ssa.Instr) bool {
	callee := in.CalledFunc()
	return !c.serial && callee != nil && !callee.IsDeclaration() && !isCopy(callee) && !isTaskEntry(callee) && callee.IsLocal() &&
		c.Calls.CallSites(callee) == 1 && !callee.Attrs.Has("noinline") && c.copyable(callee) == nil
}

// callsTasks reports whether an instruction calls one of the program's functions that has tasks, or leads to some.
func (c *copier) callsTasks(in *ssa.Instr) bool {
	callee := in.CalledFunc()
	if callee == nil || callee.IsDeclaration() || isTaskEntry(callee) {
		return false
	}
	return seq.Memo(c.hasTasks, originalOf(callee), func() bool {
		return slices.ContainsFunc(flood.From(functionsIn, originalOf(callee)), func(f *ssa.Func) bool {
			return slices.Contains([]string{taskAlloc, taskWait, endTaskGroup}, strings.TrimPrefix(f.Name, prefix))
		})
	})
}
