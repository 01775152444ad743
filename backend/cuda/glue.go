package cuda

// A glue kernel is host code that takes turns with kernels, on their data: the corners of a stencil's border,
// a pivot, the copy of a new grid over the old. Left to the host it would move data in every turn. So
// it becomes a parallel loop too, mostly of one iteration, which runs when the device has the data.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

const glueProperty = "weft.gpu.glue"

func glueProperties() []ssa.Metadata {
	return []ssa.Metadata{ssa.NewProperty(ssa.GPUKernel), ssa.NewProperty(glueProperty)}
}

// glue is the glue kernels of one function.
type glue struct {
	*host
	runs   [][]*ssa.Instr
	copies []*ssa.Instr
	nests  []*loops.Loop
}

func (h *host) addGlue() {
	c := &glue{host: h}
	for l := range loops.Of(h.f).All() {
		t := task.Of(h.f).Innermost(l.Header)
		turns := slices.ContainsFunc(kernelsOf(t), func(k *task.Loop) bool { return k.Header != l.Header && l.Contains(k.Header) })
		if parallel := t.Loop(); turns && (parallel == nil || !parallel.Has(ssa.GPUKernel)) {
			c.findIn(l, t)
		}
	}
	if root := task.Of(h.f).Root; h.twin { // its callers have the loop
		c.findAmong(root.Blocks, nil, root)
	}
	for _, l := range c.nests {
		wrapNest(l)
	}
	for _, run := range c.runs {
		wrapRun(run)
	}
	for _, call := range c.copies {
		wrapCopy(call)
	}
}

// findAmong looks in those of some blocks that are directly in a loop, or in none, and in a task.
func (c *glue) findAmong(blocks []*ssa.Block, l *loops.Loop, t *task.Task) {
	r := c.residentIn(t)
	held := slices.Concat(r.read, r.written)
	for _, b := range blocks {
		if loops.Of(c.f).Innermost(b) == l && task.Of(c.f).Innermost(b) == t {
			c.findInBlock(b, held)
		}
	}
}

func (c *glue) findIn(l *loops.Loop, t *task.Task) {
	c.findAmong(l.Blocks, l, t)
	// A whole loop on one thread is slow, and so is only for where a gate will weigh it.
	if slices.ContainsFunc(gatesOf(c.f), func(g gate) bool { return g.leadsTo(l.Header) }) {
		for _, inner := range l.Children {
			if depend.Shape(inner) == nil && len(depend.Results(inner)) == 0 && !seq.Any(inner.Instrs(), c.forHost) &&
				seq.Any(inner.Instrs(), func(in *ssa.Instr) bool { return in.Op.MayWrite() }) {
				c.nests = append(c.nests, inner)
			}
		}
	}
}

func (c *glue) forHost(in *ssa.Instr) bool {
	return in.Op.Form() == ssa.FormForkJoin || in.Op == ssa.OpAlloca || c.compiler.Obstacle(in) != nil
}

// findInBlock gathers accesses to the device's data, and what is computed from them, into runs that can
// be done where the last of each stands.
func (c *glue) findInBlock(b *ssa.Block, held []alias.Location) {
	var run []*ssa.Instr
	inRun := func(v ssa.Value) bool {
		in, ok := v.(*ssa.Instr)
		return ok && slices.Contains(run, in)
	}
	end := func() {
		escapes := func(in *ssa.Instr) bool {
			return slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return !inRun(u.User) })
		}
		if slices.ContainsFunc(run, func(in *ssa.Instr) bool { return in.Op == ssa.OpStore }) && !slices.ContainsFunc(run, escapes) {
			c.runs = append(c.runs, run)
		}
		run = nil
	}
	for in := range b.Instrs() {
		accesses := footprint.AccessesOf(in, c.aliases())
		concerned := slices.ContainsFunc(accesses, func(a footprint.Access) bool { return c.overlaps(a.Location(), held) })
		computes := in.Op.IsPure() || in.Op == ssa.OpCall && in.Type() != ssa.Void && c.aliases().OnlyComputes(in) && !c.aliases().Effects(in).Reads()
		switch {
		case in.IsPlainAccess() && concerned && !carriesPointer(in) && !c.forHost(in), computes && slices.ContainsFunc(in.Args(), inRun) &&
			!c.forHost(in):
			run = append(run, in)
		case computes && !slices.ContainsFunc(in.Args(), inRun), in.IsPlainAccess() && !concerned && !slices.ContainsFunc(in.Args(), inRun) &&
			c.passes(in, run):
		default:
			end()
			if concerned && wordOf(in) != nil && !c.forHost(in) {
				c.copies = append(c.copies, in)
			}
		}
	}
}

// carriesPointer reports whether an access is of a pointer, which the host will want for its launches.
func carriesPointer(access *ssa.Instr) bool { return access.AccessType().IsPtr() }

// passes reports whether a run may move past an access.
func (c *glue) passes(access *ssa.Instr, run []*ssa.Instr) bool {
	return !slices.ContainsFunc(run, func(in *ssa.Instr) bool {
		return in.Address() != nil && (in.Op == ssa.OpStore || access.Op == ssa.OpStore) &&
			!c.aliases().Disjoint(alias.LocationOf(in), alias.LocationOf(access))
	})
}

// whenBusy emits a glue kernel that stands in for the host's instructions, which it moves to the last.
func whenBusy(instrs []*ssa.Instr, onDevice func(w *code.Writer)) {
	last := instrs[len(instrs)-1]
	w, rest := openBefore(last)
	w.If(w.CallNamed(ssa.GPUBusy, ssa.I1, nil), func() { onDevice(w) }, func() {
		end := w.Br(rest)
		for _, in := range instrs {
			in.MoveBefore(end)
		}
		end.Erase()
	})
	w.Br(rest)
}

func wrapRun(run []*ssa.Instr) {
	whenBusy(run, func(w *code.Writer) {
		w.Parallel(code.I64(1), func(ssa.Value) {
			c := ssa.NewCloner()
			for _, in := range run {
				w.Insert(c.CloneInstr(in, w.Func()))
			}
		}, glueProperties()...)
	})
}

// wordOf returns the unit in which threads can do a large memcpy or memset, or nil.
func wordOf(call *ssa.Instr) *ssa.Type {
	const small = 256
	if !call.Calls("llvm.memcpy") && !call.Calls("llvm.memset") || call.Arg(3) != ssa.Value(ssa.False) || call.Arg(2).Type() != ssa.I64 {
		return nil
	}
	bytes := int64(8)
	if n, constant := call.Arg(2).(ssa.Int); constant && n.Int64() < small {
		return nil
	}
	for i, arg := range call.CallArgs()[:2] {
		if arg.Type().IsPtr() {
			align, _ := call.ArgAttr(i, "align")
			bytes = min(bytes, max(ssa.Attrs{align}.Int("align"), 1))
		}
	}
	return ssa.IntType(int(8 * arith.GCD(bytes, footprint.Factor(call.Arg(2)))))
}

func wrapCopy(call *ssa.Instr) {
	word := wordOf(call)
	whenBusy([]*ssa.Instr{call}, func(w *code.Writer) {
		count := w.Binary(ssa.OpSDiv, 0, call.Arg(2), code.I64(int64(word.Bits/8)))
		w.If(w.Compare(ssa.SGT, count, code.I64(0)), func() {
			w.Parallel(count, func(i ssa.Value) {
				var v ssa.Value
				if call.Calls("llvm.memcpy") {
					v = w.Load(word, w.GEP(ssa.InBounds, word, call.Arg(1), i))
				} else {
					v = w.Binary(ssa.OpMul, 0, w.Resize(call.Arg(1), word, false), ssa.ConstInt(word, 0x0101010101010101))
				}
				w.Store(v, w.GEP(ssa.InBounds, word, call.Arg(0), i))
			}, glueProperties()...)
		}, nil)
	})
}

// wrapNest makes a loop the task of a parallel loop of one iteration.
func wrapNest(l *loops.Loop) {
	exit, entry := l.Exits()[0], l.Preheader().Terminator()
	out := ssa.SplitEdge(exit.From, slices.Index(exit.From.Succs(), exit.To))
	rest := ssa.SplitBefore(out.Terminator())
	w, in := openBefore(entry)
	w.Parallel(code.I64(1), func(ssa.Value) {
		w.Br(in)
		out.Terminator().Erase()
		w.MoveToEnd(out)
	}, glueProperties()...)
	w.Br(rest)
}
