package speculate

// Each run of a block that has part of the ordered slice adds an entry to its chunk's log: the block's number, and the
// operands that the part takes from the rest of the loop.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// An entry describes those of one block.
type entry struct {
	block    *ssa.Block
	instrs   []*ssa.Instr // of the slice, without phis
	operands []ssa.Value  // the last fields of the record
	record   *ssa.Type
}

func (p *plan) layOut() (entries []entry) {
	for _, b := range p.Blocks {
		e := entry{block: b, instrs: seq.Filter(b.Instrs(), func(in *ssa.Instr) bool { return p.Ordered[in] && in.Op != ssa.OpPhi })}
		for _, v := range seq.Flat(e.instrs, (*ssa.Instr).Args) {
			if p.Defines(v) && !p.Ordered[v.(*ssa.Instr)] && !p.Scope.IsEarly(v.(*ssa.Instr)) || p.copiedBytes(e, v) > 0 {
				e.operands = seq.Add(e.operands, v)
			}
		}
		if len(e.instrs) > 0 {
			entries = append(entries, e)
		}
	}
	for i, e := range entries {
		fields := seq.Map(e.operands, func(v ssa.Value) *ssa.Type {
			if bytes := p.copiedBytes(e, v); bytes > 0 {
				return ssa.ArrayType((bytes+7)/8, ssa.I64)
			}
			return v.Type()
		})
		if len(entries) > 1 || len(fields) == 0 {
			fields = slices.Insert(fields, 0, ssa.I32)
		}
		entries[i].record = ssa.StructType(false, fields...)
	}
	return entries
}

func (e entry) numbered() bool { return len(e.record.Fields) > len(e.operands) }

// field returns the address of an operand, or for -1 of the number.
func (e entry) field(b *ssa.Builder, record ssa.Value, operand int) ssa.Value {
	index := len(e.record.Fields) - len(e.operands) + operand
	return b.GEP(ssa.InBounds, e.record, record, ssa.Zero(ssa.I32), ssa.ConstInt(ssa.I32, int64(index)))
}

// inLog marks an access to a log. Entries follow each other with no padding.
func (r *rewriter) inLog(access *ssa.Instr) *ssa.Instr {
	access.Align, access.Meta = 1, r.logScopes
	return access
}

func (r *rewriter) after(e entry, record ssa.Value) ssa.Value {
	return r.e.Offset(record, emit.I64(r.e.Func().Module().Layout.Size(e.record)))
}

// evenBytes returns what each iteration adds to its log, if all add the same, and else 0.
func (p *plan) evenBytes() (bytes int64) {
	for _, e := range p.entries {
		if len(p.Scope.LoopsAround(e.block)) > 1 || !p.Scope.Dominates(e.block, p.Latch()) {
			return 0
		}
		bytes += p.Header.Func().Module().Layout.Size(e.record)
	}
	return bytes
}

func (t *task) write(n int, c *ssa.Cloner, record ssa.Value) (next ssa.Value) {
	e, entry := t.e, t.entries[n]
	if entry.numbered() {
		t.inLog(e.Store(ssa.ConstInt(ssa.I32, int64(n)), entry.field(e.Builder, record, -1)))
	}
	for i, v := range entry.operands {
		if bytes := t.copiedBytes(entry, v); bytes > 0 {
			t.copyBytes(e.Builder, entry.field(e.Builder, record, i), t.elements[v], bytes)
			continue
		}
		t.inLog(e.Store(c.Value(v), entry.field(e.Builder, record, i)))
	}
	return t.after(entry, record)
}

// writeEntries adds the stores to the copy of an iteration. A log has room for one entry beyond its limit.
func (t *task) writeEntries(p *emit.Prober, c *ssa.Cloner) {
	e := t.e
	for n, entry := range t.entries {
		p.At(entry.block, func() {
			next := t.write(n, c, e.Load(ssa.Ptr, t.cursor))
			e.Store(next, t.cursor)
			t.leaveIf(e.Compare(ssa.UGT, next, t.limit), t.full)
		})
	}
}

// replay runs a part of the ordered slice over a chunk's log. It starts from the carried values as the chunks
// before have left them. each, if set, is told of every instruction of the slice, and of its operands.
func (t *task) replay(chunk ssa.Value, part map[*ssa.Instr]bool, each func(*ssa.Instr, *ssa.Cloner)) {
	e := t.e
	for i, phi := range t.Carried {
		e.Store(e.Load(phi.Type(), t.carried(i)), t.variables[t.Variables[phi]])
	}
	if len(t.entries) == 0 {
		return
	}
	e.Store(e.Load(ssa.Ptr, t.field(chunk, logField)), t.reading)
	end := e.Load(ssa.Ptr, t.field(chunk, loggedField))
	more := func(ssa.Value) ssa.Value { return e.Compare(ssa.ULT, e.Load(ssa.Ptr, t.reading), end) }
	e.While(emit.I64(0), emit.I64(1), more, nil, func(ssa.Value, []ssa.Value) []ssa.Value {
		record := e.Load(ssa.Ptr, t.reading)
		var from func(n int)
		from = func(n int) {
			own := func() { t.replayEntry(t.entries[n], record, part, each) }
			if n == len(t.entries)-1 {
				own()
				return
			}
			number := t.inLog(e.Load(ssa.I32, record))
			e.If(e.Compare(ssa.EQ, number, ssa.ConstInt(ssa.I32, int64(n))), own, func() { from(n + 1) })
		}
		from(0)
		return nil
	})
}

func (t *task) replayEntry(entry entry, record ssa.Value, part map[*ssa.Instr]bool, each func(*ssa.Instr, *ssa.Cloner)) {
	e, c := t.e, ssa.NewCloner()
	e.UseEarly(c)
	for i, v := range entry.operands {
		if bytes := t.copiedBytes(entry, v); bytes > 0 {
			c.Values[v] = t.elements[v]
			t.copyBytes(e.Builder, t.elements[v], entry.field(e.Builder, record, i), bytes)
			continue
		}
		c.Values[v] = t.inLog(e.Load(v.Type(), entry.field(e.Builder, record, i)))
	}
	for _, v := range seq.Flat(entry.instrs, (*ssa.Instr).Args) {
		if in, _ := v.(*ssa.Instr); part[in] && !slices.Contains(entry.instrs, in) {
			c.Values[v] = e.Load(v.Type(), t.variables[t.Variables[in]])
		}
	}
	for _, in := range entry.instrs {
		if part[in] && in.Op == ssa.OpInvoke {
			t.invoke(in, c)
		} else if part[in] {
			copied := e.Insert(c.CloneInstr(in, e.Func()))
			copied.Meta = copied.Meta.Without("alias.scope").Without("noalias").Without("llvm.access.group")
			if n, outlasts := t.Variables[in]; outlasts {
				e.Store(copied, t.variables[n])
			}
		}
		if each != nil {
			each(in, c)
		}
	}
	e.Store(t.after(entry, record), t.reading)
}
