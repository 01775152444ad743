package speculate

// A call that adds to a container is replayed on the calling thread. Its element may lie in a variable that is long
// gone by then, so the log has the bytes in place of the address.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// copiedBytes returns how much an entry holds of what v points to.
func (p *plan) copiedBytes(e entry, v ssa.Value) (bytes int64) {
	for _, call := range p.Appends {
		if call.Call.Block() == e.block {
			bytes = max(bytes, call.Copied[v])
		}
	}
	return bytes
}

// elementsClash reports whether two calls of one block take their elements from one variable, which an entry has once.
func (p *plan) elementsClash() bool {
	for i, call := range p.Appends {
		for _, other := range p.Appends[:i] {
			for v := range call.Copied {
				if other.Copied[v] > 0 && other.Call.Block() == call.Call.Block() {
					return true
				}
			}
		}
	}
	return false
}

func (r *rewriter) copyBytes(b *ssa.Builder, to, from ssa.Value, bytes int64) {
	code.CopyBytes(b, to, from, emit.I64(bytes))
}

// declareElements gives a task a place for each, aligned as its variable may be.
func (t *task) declareElements(declare func(*ssa.Type) *ssa.Instr) {
	t.elements = map[ssa.Value]ssa.Value{}
	for _, entry := range t.entries {
		for _, v := range entry.operands {
			if t.copiedBytes(entry, v) > 0 && t.elements[v] == nil {
				place := declare(ssa.ArrayType(depend.LargestElement, ssa.I8))
				place.Align, t.elements[v] = depend.LargestElement, place
			}
		}
	}
}

// keepElements makes the copy of each call save its element, for the entry at the end of the block.
func (t *task) keepElements(c *ssa.Cloner) {
	for _, p := range t.Appends {
		call := c.Value(p.Call).(*ssa.Instr)
		for i, arg := range p.Call.CallArgs() {
			if p.Copied[arg] > 0 {
				t.copyBytes(ssa.Before(call), t.elements[arg], call.Arg(i), p.Copied[arg])
			}
		}
		call.Erase()
	}
}

// findRoom loads where each container's spare room lies, and tests that it holds whole elements, and not the container itself.
func (r *rewriter) findRoom() {
	e := r.e
	for _, p := range r.Appends {
		field := func(offset int64) ssa.Value {
			load := e.Load(ssa.Ptr, e.Offset(p.Call.Arg(0), emit.I64(offset)))
			load.Align = 1
			return e.Emit(ssa.OpFreeze, ssa.I64, e.Emit(ssa.OpPtrToInt, ssa.I64, load))
		}
		end, limit := field(p.End), field(p.Limit)
		e.Require(e.Compare(ssa.ULE, end, limit))
		e.Require(e.Compare(ssa.EQ, e.Binary(ssa.OpURem, 0, e.Sub(limit, end), emit.I64(p.Stride)), emit.I64(0)))
		own := e.Emit(ssa.OpPtrToInt, ssa.I64, p.Call.Arg(0))
		e.Require(e.Binary(ssa.OpOr, 0, e.Compare(ssa.ULE, e.Add(own, emit.I64(p.Fields)), end), e.Compare(ssa.UGE, own, limit)))
		r.room = append(r.room, [2]ssa.Value{end, limit})
	}
}

// noteRoom counts that as written by a chunk.
func (t *task) noteRoom() {
	for i, p := range t.Appends {
		if p.Hull >= 0 {
			t.hulls.Widen(t.e.Writer, p.Hull, t.room[i][0], t.room[i][1])
		}
	}
}

// invoke replays a call that has a handler, and gives it the same one.
func (t *task) invoke(original *ssa.Instr, c *ssa.Cloner) {
	e, pad := t.e, original.Targets()[1]
	next := e.NewBlock("")
	c.Blocks[original.Targets()[0]] = next
	e.Insert(c.CloneInstr(original, e.Func()))
	for _, phi := range slices.Collect(pad.Phis()) {
		phi.AddIncoming(phi.ValueFrom(original.Block()), e.Block())
	}
	e.MoveToEnd(next)
}
