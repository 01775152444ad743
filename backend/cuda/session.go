package cuda

// A session is one run of a function, or of a task, that launches kernels. The device keeps their data
// for as long as it lasts. A function may also share its session with those that it calls: see steps.go.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cuda/internal/kernel"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

type session struct {
	*host
	task *task.Task
	resident
	twin  bool // it is the caller's
	lends []*ssa.Instr

	kernels  []*plan
	launches []*launch
	choices  []*choice
	verdicts []*verdict
	notices  []notice
	asks     []*ssa.Instr // calls of ssa.GPUBusy

	raisesFlags bool // the host would, in doing the work of some kernel

	state *ssa.Instr // the address of a sessionType
	args  *ssa.Instr
}

// sessionType is the runtime's struct weft_session.
var sessionType = ssa.StructType(false, ssa.Ptr, ssa.I64, ssa.I8)

// resident is the memory that the kernels of a session may hold on the device.
type resident struct{ read, written []alias.Location }

func (h *host) residentIn(t *task.Task) (r resident) {
	for _, l := range kernelsOf(t) {
		own := footprint.NewRegion(l.Blocks(), h.aliases())
		for in := range l.Task.Instrs() {
			for _, a := range footprint.AccessesOf(in, h.aliases()) {
				switch {
				case own.Private(a.Ptr()):
				case a.Writes():
					r.written = append(r.written, a.Location())
				default:
					r.read = append(r.read, a.Location())
				}
			}
		}
	}
	return r
}

func (h *host) overlaps(loc alias.Location, others []alias.Location) bool {
	return slices.ContainsFunc(others, func(other alias.Location) bool { return !h.aliases().Disjoint(loc, other) })
}

// steady reports whether no kernel writes what a load reads.
func (s *session) steady(load *ssa.Instr) bool { return !s.mayBeDirty(alias.LocationOf(load)) }

// mayBeDirty reports whether a kernel may have written a location.
func (s *session) mayBeDirty(loc alias.Location) bool {
	return s.overlaps(loc, s.written) || s.othersMayHold(loc) && !s.aliases().ReadOnly(loc)
}

// mayBeCopied reports whether the device may have a copy of a location.
func (s *session) mayBeCopied(loc alias.Location) bool {
	return s.mayBeDirty(loc) || s.overlaps(loc, s.read)
}

func (h *host) planSession(t *task.Task) *session {
	s := &session{host: h, task: t}
	if t.Parent == nil {
		s.twin, s.lends = h.twin, h.lending
	}
	if l := t.Loop(); l != nil && l.Has(ssa.GPUKernel) || len(kernelsOf(t)) == 0 && !s.shared() {
		return nil
	}
	s.resident = h.residentIn(t)
	s.lendArguments()
	for _, l := range kernelsOf(t) {
		if p, err := h.planKernel(l, s.steady); err == nil { // else it is a glue kernel, which the host can do
			s.kernels = append(s.kernels, p)
		}
	}
	for _, g := range gatesOf(h.f) {
		if s.owns(g.Block()) {
			s.choices = append(s.choices, s.planChoice(g))
		}
	}
	s.asks = seq.Filter(t.Instrs(), func(in *ssa.Instr) bool { return in.Calls(ssa.GPUBusy) && s.owns(in.Block()) })
	s.findVerdicts()
	s.planNotices()
	s.launches = seq.Map(s.kernels, s.build)
	return s
}

func (s *session) owns(b *ssa.Block) bool { return task.Of(s.f).Innermost(b) == s.task }

func (s *session) emit() {
	b := ssa.Before(s.task.Entry.InsertionPoint())
	s.args = b.Alloca(ssa.ArrayType(0, ssa.I64))
	if s.twin {
		s.state = b.GEP(ssa.InBounds, sessionType, s.f.Params[len(s.f.Params)-1], code.I64(0))
		s.revealRestricted(b)
	} else {
		s.state = b.Alloca(sessionType)
		b.Store(ssa.Zero(sessionType), s.state)
	}
	s.state.Name, s.args.Name = "gpu.session", "gpu.args"
	s.declareArithmetic(b)

	for _, n := range s.notices { // first, since one may stand before an ask or a gate
		w, rest := openBefore(n.before)
		w.If(s.busy(w.Builder), func() { n.emit(w) }, nil)
		w.Br(rest)
	}
	for _, ask := range s.asks {
		ask.ReplaceWith(s.busy(ssa.Before(ask)))
	}
	for _, v := range s.verdicts {
		s.emitVerdict(v)
	}
	for _, c := range s.choices {
		s.emitChoice(c)
	}
	for _, l := range s.launches {
		s.emitLaunch(l)
	}
	for _, call := range s.lends {
		s.emitLending(call)
	}
}

// declareArithmetic sets the field of that name, which is for the function that now has the session.
func (s *session) declareArithmetic(b *ssa.Builder) {
	b.Store(ssa.ConstInt(ssa.I8, s.arithmetic()), b.GEP(ssa.InBounds, sessionType, s.state, ssa.Zero(ssa.I32), ssa.ConstInt(ssa.I32, 2)))
}

// arithmetic returns the field of that name in the runtime's struct weft_session.
func (s *session) arithmetic() (bits int64) {
	const fastMathBit, raisesFlagsBit, onlyFloatsBit = 1, 2, 4
	if !slices.ContainsFunc(s.kernels, (*plan).mayWriteIndices) {
		bits |= onlyFloatsBit
	}
	if fastMath(s.f) {
		bits |= fastMathBit
	}
	if s.raisesFlags {
		bits |= raisesFlagsBit
	}
	return bits
}

func fastMath(f *ssa.Func) bool {
	return f.Attrs.Value(`"no-signed-zeros-fp-math"`) == "true" && f.Attrs.Value(`"no-nans-fp-math"`) == "true"
}

// flag returns a truth as the runtime's structs hold it.
func flag(set bool) ssa.Value {
	if set {
		return ssa.ConstInt(ssa.I8, 1)
	}
	return ssa.Zero(ssa.I8)
}

func (s *session) busy(b *ssa.Builder) ssa.Value {
	return b.Compare(ssa.NE, b.Load(ssa.Ptr, s.state), ssa.Zero(ssa.Ptr))
}

// pass stores the arguments of a table, and returns where.
func (s *session) pass(b *ssa.Builder, t *footprint.Table) ssa.Value {
	s.args.ElemType = ssa.ArrayType(max(s.args.ElemType.Len, int64(len(t.Args))), ssa.I64)
	for i, v := range t.Args {
		// The code may never use the value, and so may let it be poison.
		b.Store(b.Emit(ssa.OpFreeze, ssa.I64, kernel.Pack(b, v)), b.GEP(ssa.InBounds, ssa.I64, s.args, code.I64(int64(i))))
	}
	return s.args
}
