package parallelize

// Each iteration notes, in a record of its own, what its deferred recurrences take from it: operands,
// and which way each phi was reached. One thread then does the recurrences from the records, with selects
// for the phis.

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

const (
	// roundIterations is the fewest in a round.
	roundIterations = 1 << 14
	// An iteration must have this much work for each step of the recurrences, and for noting them at all.
	workPerStep, workPerRecord = 4, 40
)

// leastWork is what an iteration needs for its recurrences to be worth deferring.
func (p *plan) leastWork() int64 { return workPerRecord + workPerStep*int64(len(p.Deferred.Chain)) }

// outlastsRecurrences reports whether a single loop takes clearly longer than its recurrences and their notes. It then
// pays with fewer operations than that, since the rest of it gets vectors once they are gone.
func (p *plan) outlastsRecurrences(model cost.Model) bool {
	return len(p.Children) == 0 && p.work.Sure >= 2*max(model.Recurrence(p.Loop.Loop, nil), cyclesPerTerm)+float64(len(p.Deferred.Chain))
}

// A note is one value in a record: an operand of an instruction, or one of the two that a phi has.
type note struct {
	of      *ssa.Instr
	operand int
}

// For a phi, record which edge was taken, and the value if that is not from the recurrences. A phi of the
// header has only the second. For an operation that could raise a flag in an iteration that skips it,
// record whether it was reached.
const (
	edgeNote = -1 - iota
	valueNote
	reachedNote
)

// A recording is the layout of the records.
type recording struct {
	*rewriter
	notes  []note
	record *ssa.Type
}

func (r *rewriter) newRecording() *recording {
	rec := &recording{rewriter: r}
	var types []*ssa.Type
	add := func(of *ssa.Instr, operand int, t *ssa.Type) {
		rec.notes, types = append(rec.notes, note{of, operand}), append(types, t)
	}
	foreign := func(v ssa.Value) bool { return !r.Deferred.Has(v) }
	for _, phi := range r.Deferred.Phis {
		if foreign(phi.ValueFrom(r.Latch())) {
			add(phi, valueNote, phi.Type())
		}
	}
	for _, in := range r.Deferred.Chain {
		if in.Op == ssa.OpPhi {
			add(in, edgeNote, ssa.I32)
			if slices.ContainsFunc(in.Args(), foreign) {
				add(in, valueNote, in.Type())
			}
			continue
		}
		for i, v := range in.Args() {
			if foreign(v) && r.Defines(v) {
				add(in, i, v.Type())
			}
		}
		if emit.Raises(in) && !r.Scope.Dominates(in.Block(), r.Latch()) && !rec.addsZero(in) {
			add(in, reachedNote, ssa.I1)
		}
	}
	rec.record = ssa.StructType(false, types...)
	return rec
}

// addsZero reports whether in only adds the zero of its notes to a recurrence, where it was skipped.
func (rec *recording) addsZero(in *ssa.Instr) bool {
	noted := func(i int) bool { return slices.Contains(rec.notes, note{in, i}) }
	if in.Op == ssa.OpFAdd || in.Op == ssa.OpFSub {
		return noted(0) || noted(1)
	}
	return (in.Calls("llvm.fmuladd") || in.Calls("llvm.fma")) && noted(0) && noted(1)
}

func (rec *recording) field(b *ssa.Builder, record ssa.Value, i int) ssa.Value {
	return b.GEP(ssa.InBounds, rec.record, record, ssa.Zero(ssa.I32), ssa.ConstInt(ssa.I32, int64(i)))
}

// begin starts an iteration. What it does not reach is noted as zero, and its own copy of the
// recurrences is left to die.
func (rec *recording) begin(c *ssa.Cloner, record ssa.Value) {
	for i, t := range rec.record.Fields {
		rec.e.Store(ssa.Zero(t), rec.field(rec.e.Builder, record, i))
	}
	for _, phi := range rec.Deferred.Phis {
		c.Values[phi] = ssa.Zero(phi.Type())
	}
}

// takeNotes adds the stores to the copy of an iteration, which has just been emitted.
func (rec *recording) takeNotes(c *ssa.Cloner, record ssa.Value) {
	for i, n := range rec.notes {
		b := rec.e.Builder
		var v ssa.Value
		switch copied, _ := c.Value(n.of).(*ssa.Instr); {
		case n.of.Block() == rec.Header && n.of.Op == ssa.OpPhi:
			v = c.Value(n.of.ValueFrom(rec.Latch()))
		case n.operand >= 0:
			b, v = ssa.Before(copied), copied.Arg(n.operand)
		case n.operand == reachedNote:
			b, v = ssa.Before(copied), ssa.True
		default:
			b, v = ssa.Before(copied.Block().InsertionPoint()), rec.twinOf(n, copied, rec.record.Fields[i])
		}
		b.Store(v, rec.field(b, record, i))
	}
}

// twinOf returns a phi, beside the copy of a note's, that has the note's value.
func (rec *recording) twinOf(n note, copied *ssa.Instr, t *ssa.Type) ssa.Value {
	twin := ssa.Before(copied).Phi(t)
	for i, pred := range copied.Incoming() {
		switch {
		case n.operand == edgeNote:
			twin.AddIncoming(ssa.ConstInt(t, int64(slices.Index(copied.Incoming(), pred))), pred)
		case rec.Deferred.Has(n.of.Arg(i)):
			twin.AddIncoming(ssa.Zero(t), pred)
		default:
			twin.AddIncoming(copied.Arg(i), pred)
		}
	}
	return twin
}

// replay takes the recurrences through one iteration, from the values of their phis to the next.
func (rec *recording) replay(record ssa.Value, now []ssa.Value) (next []ssa.Value) {
	e, c := rec.e, ssa.NewCloner()
	noted := func(of *ssa.Instr, operand int) ssa.Value {
		i := slices.Index(rec.notes, note{of, operand})
		if i < 0 {
			return nil
		}
		return e.Load(rec.record.Fields[i], rec.field(e.Builder, record, i))
	}
	for i, phi := range rec.Deferred.Phis {
		c.Values[phi] = now[i]
	}
	for _, in := range rec.Deferred.Chain {
		if in.Op == ssa.OpPhi {
			c.Values[in] = rec.replayPhi(in, c, noted(in, edgeNote), noted(in, valueNote))
			continue
		}
		for i, v := range in.Args() {
			if operand := noted(in, i); operand != nil {
				c.Values[v] = operand
			}
		}
		copied := c.CloneInstr(in, e.Func())
		if reached := noted(in, reachedNote); reached != nil {
			for i, v := range copied.Args() {
				if !ssa.IsConst(v) {
					copied.SetArg(i, emit.Quiet(e.Writer, reached, v, emit.PassesNaN(in)))
				}
			}
		}
		e.Insert(copied)
	}
	for _, phi := range rec.Deferred.Phis {
		v := noted(phi, valueNote)
		if v == nil {
			v = c.Value(phi.ValueFrom(rec.Latch()))
		}
		next = append(next, v)
	}
	return next
}

func (rec *recording) replayPhi(phi *ssa.Instr, c *ssa.Cloner, edge, chosen ssa.Value) ssa.Value {
	for i, v := range phi.Args() {
		switch {
		case !rec.Deferred.Has(v):
		case chosen == nil:
			chosen = c.Value(v)
		default:
			chosen = rec.e.Select(rec.e.Compare(ssa.EQ, edge, ssa.ConstInt(ssa.I32, int64(i))), c.Value(v), chosen)
		}
	}
	return chosen
}

func (k *chunking) recorded() afterwards {
	e := k.e
	k.recording = k.newRecording()
	size := k.sizeOf(k.recording.record)
	length := e.Min(e.Max(k.recordBytes, emit.I64(roundIterations)), k.iterations) // enough to pay for clearing the copies
	if length = e.Min(length, emit.I64(cost.Scratch/4/max(size, 1))); k.gpu {
		length = e.Min(k.iterations, emit.I64(turnBytes/max(size, 1)))
	}
	return afterwards{k.Deferred.Phis, length, e.Mul(length, emit.I64(size)), func(buffer, count ssa.Value, now []ssa.Value) []ssa.Value {
		return e.Count(emit.I64(0), count, now, func(i ssa.Value, now []ssa.Value) []ssa.Value {
			return k.recording.replay(k.recordOf(buffer, i), now)
		})
	}}
}

func (k *chunking) recordOf(buffer, i ssa.Value) ssa.Value {
	return k.e.GEP(ssa.InBounds, k.recording.record, buffer, i)
}
