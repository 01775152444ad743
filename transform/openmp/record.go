package openmp

// This file finds a place for the record of a task. Its first word points to a second block, which has the
// addresses of the shared variables.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// recordAlign is what libomp gives.
	recordAlign = 64
	// largestInFrame bounds what a record adds to the stack, since libomp has it on the heap.
	largestInFrame = 512
)

type record struct {
	alloc            *ssa.Instr
	size, sharedSize int64

	stores []fieldStore // that the task is to make, into a record in its own frame
	dead   []*ssa.Instr // the addresses that the parent computed for those
	heap   ssa.Value    // or else, the record that the parent has filled
}

type fieldStore struct {
	instr  *ssa.Instr
	shared bool
	offset int64
	value  ssa.Value
}

// recordOf returns nil if the size is not constant.
func recordOf(alloc *ssa.Instr) *record {
	size, fixed := alloc.Arg(3).(ssa.Int)
	sharedSize, sharedFixed := alloc.Arg(4).(ssa.Int)
	if !fixed || !sharedFixed {
		return nil
	}
	return &record{alloc: alloc, size: size.Int64(), sharedSize: sharedSize.Int64()}
}

// split takes the constant offset off a pointer.
func split(p ssa.Value) (base ssa.Value, offset int64) {
	for gep := ssa.Match(p, ssa.OpGEP); gep != nil; gep = ssa.Match(p, ssa.OpGEP) {
		address, ok := gep.Block().Func().Module().Layout.AddressOf(gep)
		if !ok || len(address.Terms) > 0 {
			break
		}
		p, offset = address.Base, offset+address.Offset
	}
	return p, offset
}

// takeStores reports whether the parent does nothing with the record but store values in it and start the task. The
// task can then do that itself, and its variables become values.
func (r *record) takeStores(starts []*ssa.Instr) bool {
	var dead []*ssa.Instr
	var visit func(p *ssa.Instr, shared bool) bool
	visit = func(p *ssa.Instr, shared bool) bool {
		base, offset := split(p)
		for _, use := range p.Uses() {
			switch in := use.User; {
			case slices.Contains(starts, in):
			case in.Op == ssa.OpStore && use.Index == 1 && base.(*ssa.Instr).Op != ssa.OpGEP && in.Block() == r.alloc.Block():
				r.stores = append(r.stores, fieldStore{in, shared, offset, in.Arg(0)})
			case in.Op == ssa.OpGEP, in.Op == ssa.OpLoad && !shared && base == ssa.Value(r.alloc) && offset == 0:
				if dead = append(dead, in); !visit(in, shared || in.Op == ssa.OpLoad) {
					return false
				}
			default:
				return false
			}
		}
		return true
	}
	if !visit(r.alloc, false) {
		r.stores = nil
		return false
	}
	slices.SortFunc(r.stores, func(a, b fieldStore) int { return a.instr.ID() - b.instr.ID() })
	r.dead = dead
	return true
}

// onHeap has the parent allocate the record, and the task free it.
func (r *record) onHeap() {
	w := code.At(ssa.Before(r.alloc))
	rounded := func(bytes int64) int64 { return (bytes + recordAlign - 1) / recordAlign * recordAlign }
	r.heap = code.CallRuntime(w.Builder, "aligned_alloc", ssa.Ptr, code.I64(recordAlign), code.I64(rounded(r.size)+rounded(r.sharedSize)))
	w.Store(w.Offset(r.heap, code.I64(rounded(r.size))), r.heap)
	r.alloc.ReplaceUses(r.heap)
}

// inFrame gives the record to a parent that waits for its task at once.
func (r *record) inFrame() ssa.Value {
	address := r.declare(ssa.Before(r.alloc), r.alloc.Block().Func().Entry())[0]
	r.alloc.ReplaceUses(address)
	return address
}

func (r *record) variable(frame *ssa.Block, size int64) *ssa.Instr {
	v := newVariable(frame, ssa.ArrayType(max(size, 1), ssa.I8), "task")
	v.Align = recordAlign
	return v
}

// declare returns the two blocks.
func (r *record) declare(b *ssa.Builder, frame *ssa.Block) [2]ssa.Value {
	own, shared := r.variable(frame, r.size), r.variable(frame, r.sharedSize)
	b.Store(shared, own)
	return [2]ssa.Value{own, shared}
}

// fill returns the record, for the task that b writes.
func (r *record) fill(b *ssa.Builder, frame *ssa.Block) ssa.Value {
	if r.heap != nil {
		return r.heap
	}
	blocks := r.declare(b, frame)
	for _, s := range r.stores {
		block := blocks[0]
		if s.shared {
			block = blocks[1]
		}
		b.Store(s.value, code.At(b).Offset(block, code.I64(s.offset))).Align = s.instr.Align
	}
	return blocks[0]
}

// release ends the task that b writes.
func (r *record) release(b *ssa.Builder) {
	if r.heap != nil {
		code.CallRuntime(b, "free", ssa.Void, r.heap)
	}
}

// erase removes what is left of libomp's record.
func (r *record) erase() {
	for _, s := range r.stores {
		s.instr.Erase()
	}
	for _, in := range append(r.dead, r.alloc) {
		in.Erase()
	}
}
