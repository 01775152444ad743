package speculate

// The runtime hands out the chunks and decides which are committed. runtime/src/abi.h has the protocol.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// The words of the runtime's struct weft_chunk.
const (
	firstField = iota
	endField
	logField
	limitField
	loggedField
	outcomeField
	fuelField
	checkpointField
	hullsField
)

// More of runtime/src/abi.h.
const (
	finished, tooLong            = 1, 2
	guarded, onCaller, timed     = 1, 2, 4
	mostVariables, variableBytes = 16, 16
	largestEntry                 = 4096
)

type rewriter struct {
	*plan
	e                      *emit.Emitter
	iterations, state      ssa.Value
	logScopes, otherScopes ssa.Attachments
	room                   [][2]ssa.Value // the ends of each container's
	windows                []ssa.Value    // where each starts
}

// A task holds the variables of one thread.
type task struct {
	*rewriter
	cursor, spent ssa.Value
	reading       ssa.Value // the cursor of a replay
	strayed       ssa.Value // the bits of every offset into a window
	variables     map[int]ssa.Value
	hulls         emit.Hulls
	locals        *ssa.Cloner
	elements      map[ssa.Value]ssa.Value // where each that is appended is kept

	// Of the chunk that runs: the end of its log, the address of its fuel, and where it goes if it leaves the loop or grows too long.
	limit, fuel ssa.Value
	left, full  *ssa.Block
}

func (r *rewriter) call(name string, result *ssa.Type, args ...ssa.Value) ssa.Value {
	return r.e.CallNamed("weft_rt_ahead_"+name, result, emit.RuntimeAttrs, args...)
}

func (r *rewriter) field(chunk ssa.Value, word int64) ssa.Value {
	return r.e.Offset(chunk, emit.I64(8*word))
}

func (r *rewriter) carried(i int) ssa.Value {
	return r.e.Offset(r.state, emit.I64(int64(i)*variableBytes))
}

func (r *rewriter) hullsOf(chunk ssa.Value) emit.Hulls {
	hulls := r.e.HullsAt(r.field(chunk, hullsField), len(r.Clashes))
	hulls.Scopes = r.logScopes
	return hulls
}

// whileSome runs body on what next gives, until that is null or 0.
func (r *rewriter) whileSome(next func() ssa.Value, body func(ssa.Value)) {
	var v ssa.Value
	some := func(ssa.Value) ssa.Value {
		v = next()
		return r.e.Compare(ssa.NE, v, ssa.Zero(v.Type()))
	}
	r.e.While(emit.I64(0), emit.I64(1), some, nil, func(ssa.Value, []ssa.Value) []ssa.Value {
		body(v)
		return nil
	})
}

func (r *rewriter) rewrite(e *emit.Emitter) {
	r.e = e
	scopes := e.AliasScopes(2)
	r.logScopes, r.otherScopes = scopes[0], scopes[1]
	// A failure must come on the calling thread, and errno must be set there in its turn.
	inCaller := slices.ContainsFunc(r.entries, func(entry entry) bool {
		return slices.ContainsFunc(entry.instrs, func(in *ssa.Instr) bool {
			return in.Call != nil && (r.Scope.Alias.Effects(in).MayExit || r.Scope.Alias.Effects(in).Errno)
		})
	})
	r.findRoom()
	r.placeWindows()
	r.begin(inCaller)
	r.whileSome(func() ssa.Value { return r.call("round", ssa.I64, r.state) }, func(tasks ssa.Value) {
		e.Parallel(tasks, func(ssa.Value) {
			t := r.newTask(e.Alloca)
			t.declareLocals()
			r.whileSome(func() ssa.Value { return r.call("take", ssa.Ptr, r.state) }, func(chunk ssa.Value) {
				t.run(chunk)
				if r.call("finish", ssa.Void, r.state, chunk); !inCaller {
					t.commit()
				}
			})
		})
		if inCaller {
			r.newTask(func(t *ssa.Type) *ssa.Instr { return e.Local(t).(*ssa.Instr) }).commit()
		}
	})
	final := map[*ssa.Instr]ssa.Value{}
	for i, phi := range r.Carried {
		final[phi] = e.Load(phi.Type(), r.carried(i))
	}
	e.Counters[r.Scope.Counter(r.Loop.Loop)] = r.call("end", ssa.I64, r.state)
	for _, induction := range r.Inductions {
		final[induction.Phi] = e.Expr(induction.Value, induction.Phi.Type())
	}
	e.ResumeWith(r.Header, final)
}

func (r *rewriter) begin(inCaller bool) {
	e := r.e
	var options int64
	if r.Speculative {
		options |= guarded
	}
	if inCaller {
		options |= onCaller
	}
	if r.timed {
		options |= timed
	}
	fuel := int64(depend.Fuel)
	if r.breaks() {
		fuel = searchFuel
	}
	clashes := e.Local(ssa.ArrayType(int64(len(r.Clashes)+1), ssa.I64))
	for i, bits := range r.Clashes {
		e.Store(emit.I64(int64(bits)), r.field(clashes, int64(i)))
	}
	cycles := e.FloorDiv(e.Work(r.work.Iteration(), cost.LikelyTicks), emit.I64(cost.Tick))
	r.state = r.call("begin", ssa.Ptr, r.iterations, cycles, emit.I64(fuel), e.Workers(), clashes, emit.I64(int64(len(r.Clashes))), emit.I64(options))
	e.Require(e.Compare(ssa.NE, r.state, ssa.Zero(ssa.Ptr)))
	for i, phi := range r.Carried {
		e.Store(e.Initial(phi), r.carried(i))
	}
}

func (r *rewriter) newTask(declare func(*ssa.Type) *ssa.Instr) *task {
	t := &task{rewriter: r, variables: map[int]ssa.Value{}}
	t.cursor, t.reading, t.spent, t.strayed = declare(ssa.Ptr), declare(ssa.Ptr), declare(ssa.I64), declare(ssa.I64)
	for in := range r.Instrs() {
		if n, outlasts := r.Variables[in]; outlasts && t.variables[n] == nil {
			t.variables[n] = declare(in.Type())
		}
	}
	t.declareElements(declare)
	return t
}

func (t *task) declareLocals() {
	t.locals = ssa.NewCloner()
	for _, local := range t.Locals {
		t.e.Insert(t.locals.CloneInstr(local, t.e.Func()))
	}
}

func (t *task) leaveIf(cond ssa.Value, to *ssa.Block) {
	next := t.e.NewBlock("")
	code.Expect(t.e.CondBr(cond, to, next), 1)
	t.e.MoveToEnd(next)
}

// run does the iterations of a chunk. If it leaves by an early exit or a fault, the chunk keeps its outcome of 0.
func (t *task) run(chunk ssa.Value) {
	e := t.e
	t.left, t.full = e.NewBlock(""), e.NewBlock("")
	if t.Speculative {
		resumed := e.CallNamed(code.Checkpoint, ssa.I32, ssa.NewAttrs("nounwind"), e.Load(ssa.Ptr, t.field(chunk, checkpointField)))
		guarded := e.NewBlock("")
		e.CondBr(e.Compare(ssa.EQ, resumed, ssa.Zero(ssa.I32)), guarded, t.left)
		e.MoveToEnd(guarded)
	}
	t.hulls = t.hullsOf(chunk)
	t.hulls.Clear(e.Writer)
	t.noteRoom()
	e.Store(emit.I64(0), t.spent)
	e.Store(emit.I64(0), t.strayed)
	t.fuel = t.field(chunk, fuelField)
	log := e.Load(ssa.Ptr, t.field(chunk, logField))
	t.limit = e.Load(ssa.Ptr, t.field(chunk, limitField))
	first, end := e.Load(ssa.I64, t.field(chunk, firstField)), e.Load(ssa.I64, t.field(chunk, endField))
	if each := t.evenBytes(); each > 0 {
		t.runEvenly(log, each, first, end)
	} else {
		e.Store(log, t.cursor)
		e.For(first, end, 1, func(index ssa.Value) { t.iteration(index, t.writeEntries) })
	}
	t.leaveIfStrayed()
	e.Store(e.Load(ssa.Ptr, t.cursor), t.field(chunk, loggedField))
	e.Store(emit.I64(finished), t.field(chunk, outcomeField))
	e.Br(t.left)
	if e.MoveToEnd(t.full); len(t.full.Preds()) > 0 {
		e.Store(emit.I64(tooLong), t.field(chunk, outcomeField))
		e.Br(t.left)
	} else {
		e.Func().EraseBlocks(t.full)
	}
	e.MoveToEnd(t.left)
}

// runEvenly gives each iteration its own place in the log, so that several may run in the lanes of vectors.
func (t *task) runEvenly(log ssa.Value, bytes int64, first, end ssa.Value) {
	e := t.e
	place := func(index ssa.Value) ssa.Value { return e.Offset(log, e.Mul(e.Sub(index, first), emit.I64(bytes))) }
	t.leaveIf(e.Compare(ssa.UGT, place(end), t.limit), t.full)
	var marks []ssa.Metadata
	if len(t.Probes)+len(t.Windows)+len(t.Locals)+len(t.Appends)+len(t.Scope.EarlyExits()) == 0 && len(t.Children) > 0 {
		marks = []ssa.Metadata{emit.Scalar.Property(), emit.Independent.Property()}
	}
	e.For(first, end, 1, func(index ssa.Value) {
		t.iteration(index, func(p *emit.Prober, c *ssa.Cloner) {
			p.At(t.Latch(), func() {
				record := place(index)
				for n := range t.entries {
					record = t.write(n, c, record)
				}
			})
		})
	}, marks...)
	e.Store(place(end), t.cursor)
}

func (t *task) iteration(index ssa.Value, log func(*emit.Prober, *ssa.Cloner)) {
	e, c := t.e, t.locals
	for in := range t.Instrs() {
		switch {
		case t.AppendOf(in) != nil:
			delete(c.Values, in)
		case t.Ordered[in] && in.Type() == ssa.Void:
			c.Values[in] = nil
		case t.Ordered[in]:
			c.Values[in] = ssa.Poison(in.Type())
		}
	}
	e.UseEarly(c)
	e.Counters[t.Scope.Counter(t.Loop.Loop)] = index
	for _, induction := range t.Inductions {
		c.Values[induction.Phi] = e.Expr(induction.Value, induction.Phi.Type())
	}
	body := emit.BodyOf(t.Loop.Loop, t.Count)
	body.Leave = t.left
	end := body.Iteration(e.Writer, c, t.Blocks)
	t.keepElements(c)
	for in := range t.Instrs() {
		if t.Ordered[in] || t.Scope.IsEarly(in) || in.Address() == nil && in.Op != ssa.OpSwitch {
			continue
		}
		copied := c.Value(in).(*ssa.Instr)
		if distrust(copied); in.Address() != nil {
			copied.Meta = slices.Concat(copied.Meta.Without("alias.scope").Without("noalias"), t.otherScopes)
		}
	}
	t.watchWindows(c)
	p := e.Prober(t.Loop, c)
	p.Probe(t.Probes, t.hulls)
	log(p, c)
	if t.Speculative {
		for inner := range t.Nest() {
			t.burnFuel(p, inner)
		}
	}
	e.MoveToEnd(end)
}

// burnFuel charges for a loop that has no bound: all at once if it is counted, so that it can still get vectors.
func (t *task) burnFuel(p *emit.Prober, l *loops.Loop) {
	switch count := t.Scope.Count(l); {
	case l == t.Loop.Loop && len(t.Scope.EarlyExits()) > 0 && len(l.Children) > 0:
		p.At(l.Header, func() { t.burn(emit.I64(0)) })
	case t.Bounded[l]:
	case count != nil && t.Computable(count.Trips, l.Preheader()):
		p.At(l.Preheader(), func() { t.burn(t.e.Max(p.Value(count.Trips, l.Preheader()), emit.I64(0))) })
	default:
		p.At(l.Header, func() { t.burn(emit.I64(1)) })
	}
}

// burn reads the fuel each time, since the runtime takes it away from a chunk that is no longer needed.
func (t *task) burn(steps ssa.Value) {
	e := t.e
	spent, fuel := e.Add(e.Load(ssa.I64, t.spent), steps), e.Load(ssa.I64, t.fuel)
	fuel.Flags, fuel.Meta = ssa.Volatile, t.logScopes
	e.Store(spent, t.spent)
	t.leaveIf(e.Compare(ssa.SGE, spent, fuel), t.full)
}

// distrust takes from the copy of an instruction what garbage would make untrue, and LLVM could build a jump on.
func distrust(in *ssa.Instr) {
	switch in.Op {
	case ssa.OpSwitch:
		in.SetArg(0, ssa.Before(in).Emit(ssa.OpFreeze, in.Arg(0).Type(), in.Arg(0)))
	case ssa.OpLoad:
		in.Meta = in.Meta.Only("tbaa")
	}
}

// commit replays the chunks whose turn has come, unless another thread is doing so.
func (t *task) commit() {
	e := t.e
	t.whileSome(func() ssa.Value { return t.call("turn", ssa.Ptr, t.state) }, func(chunk ssa.Value) {
		if len(t.Late) > 0 {
			t.probeLate(chunk)
		}
		e.If(e.Compare(ssa.NE, t.call("accept", ssa.I64, t.state, chunk), emit.I64(0)), func() {
			t.replay(chunk, t.Ordered, nil)
			for i, phi := range t.Carried {
				e.Store(e.Load(phi.Type(), t.variables[t.Variables[phi]]), t.carried(i))
			}
			t.call("retire", ssa.Void, t.state, chunk)
		}, nil)
	})
}

// probeLate adds the addresses that only the ordered slice finds to a chunk's hulls.
func (t *task) probeLate(chunk ssa.Value) {
	e := t.e
	hulls := t.hullsOf(chunk)
	t.replay(chunk, t.Addressing, func(in *ssa.Instr, c *ssa.Cloner) {
		for _, probe := range t.Late {
			if probe.Instr == in {
				lo := e.Emit(ssa.OpFreeze, ssa.I64, e.Emit(ssa.OpPtrToInt, ssa.I64, c.Value(in.Address())))
				hulls.Widen(e.Writer, probe.Hull, lo, e.Add(lo, emit.I64(probe.Location.Size)))
			}
		}
	})
}
