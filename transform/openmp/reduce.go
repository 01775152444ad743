package openmp

// A loop with a reduction is cut into chunks, each of which does what a thread would: it starts from the
// initial value, and its result is combined with the shared variable. The results are combined in order, and
// their number depends only on the count and the workers, so two runs agree.
//
//	for (c = 0; c < chunks; c++) { s = 0; for (i in c) s += f(i); partial[c] = s; }
//	for (c = 0; c < chunks; c++) shared += partial[c];

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

const (
	// chunksPerWorker is enough if the schedule presumes that iterations take equally long. Any other gets the most.
	chunksPerWorker, mostChunks, chunksForGPU = 4, 256, 1024
	mostLanes                                 = 32
)

type reduction struct {
	call, end *ssa.Instr // around the code that combines a thread's results
	variables []*ssa.Instr
	// These have, for each variable, its first value and its last in each chunk.
	initial, partials []*ssa.Instr
	chunks            *ssa.Instr // a variable
	mode
	forGPU bool
}

// attachReduction gives the reduction that a call ends to the only share that computes it.
func (c *copier) attachReduction(call *ssa.Instr, shares []*share) error {
	f, choice := call.Block().Func(), call.Next()
	if choice.Op != ssa.OpSwitch || len(choice.Targets()) < 2 || choice.Arg(1) != ssa.Value(ssa.ConstInt(ssa.I32, 1)) {
		return errShape
	}
	r := &reduction{call: call, mode: c.mode, forGPU: c.GPU}
	r.end = seq.Find(slices.Values(following(choice, calling(endReduce))), func(in *ssa.Instr) bool {
		return entryPoint(in) == endReduce && dom.Of(f).Dominates(choice.Targets()[1], in.Block())
	})
	if r.end == nil {
		return errShape
	}
	line := finding.Line(call, "combined here")
	for _, slot := range ssa.UsesOf(call.Arg(4)) {
		for _, store := range storesTo(slot.User) {
			v := ssa.Match(store.Arg(0), ssa.OpAlloca)
			if v == nil || len(v.Args()) > 0 || v.ElemType.IsAggregate() && !isPlainStruct(v) {
				return finding.New("its reduction", line, " is of an array or an object")
			}
			r.variables = append(r.variables, v)
			store.Erase()
			forwardReferences(v)
		}
	}
	r.chunks = newVariable(f.Entry(), ssa.I64, "chunks")
	users := seq.Keep(shares, func(s *share) bool { return slices.ContainsFunc(r.variables, s.uses) })
	if len(users) != 1 || users[0].reduction != nil || slices.ContainsFunc(r.variables, func(v *ssa.Instr) bool { return !r.prepare(v, users[0]) }) {
		return finding.New("its reduction", line, " is not that of one loop, from a plain first value")
	}
	users[0].reduction = r
	return nil
}

// forwardReferences replaces the references through which C++ reaches a private copy of a member, or of another reference's object.
func forwardReferences(v *ssa.Instr) {
	for _, bind := range seq.Keep(v.Users(), func(in *ssa.Instr) bool { return in.Op == ssa.OpStore && in.Arg(0) == ssa.Value(v) }) {
		reference := ssa.Match(bind.Address(), ssa.OpAlloca)
		if reference == nil || slices.ContainsFunc(reference.Users(), func(in *ssa.Instr) bool { return in != bind && in.Op != ssa.OpLoad }) {
			continue
		}
		bind.Erase()
		for _, load := range reference.Users() {
			load.ReplaceWith(v)
		}
	}
}

// isPlainStruct reports whether a variable is a small struct, whose bytes are all that there is to it.
func isPlainStruct(v *ssa.Instr) bool {
	const largest = 64
	return v.ElemType.Kind == ssa.StructKind && !v.ElemType.HoldsPointer() && v.Block().Func().Module().Layout.Size(v.ElemType) <= largest
}

// assign copies one variable of type t to another.
func assign(b *ssa.Builder, t *ssa.Type, to, from ssa.Value) {
	if t.IsAggregate() {
		code.CopyBytes(b, to, from, code.I64(b.Func().Module().Layout.Size(t)))
	} else {
		b.Store(b.Load(t, from), to)
	}
}

func (s *share) uses(v *ssa.Instr) bool {
	return slices.ContainsFunc(v.Users(), func(user *ssa.Instr) bool { return slices.Contains(s.body, user.Block()) })
}

// initialised returns the block that gives a variable its first value, if nothing else but the share and the combiner use it.
func (r *reduction) initialised(v *ssa.Instr, s *share) *ssa.Block {
	f := v.Block().Func()
	tree, forest := dom.Of(f), loops.Of(f)
	others := seq.Keep(v.Users(), func(user *ssa.Instr) bool {
		return !slices.Contains(s.body, user.Block()) && user.LifetimeObject() == nil && !tree.Dominates(r.call.Block(), user.Block())
	})
	if len(others) == 0 {
		return nil
	}
	first, around := others[0].Block(), forest.Innermost(s.entry)
	// clang initialises it with one store or call, or field by field.
	var fields []int64
	changesAgain := func(user *ssa.Instr) bool {
		if user.Op != ssa.OpGEP {
			return user.Block() != first || user.Op == ssa.OpLoad || len(others) > 1
		}
		_, offset := split(user)
		fields = append(fields, offset)
		return user.Block() != first || len(user.Uses()) != 1 || len(storesTo(user)) != 1 || slices.Index(fields, offset) < len(fields)-1
	}
	if slices.ContainsFunc(others, changesAgain) || first.Terminator().Op == ssa.OpInvoke || !tree.Dominates(first, s.entry) ||
		forest.Innermost(first) != around || forest.Innermost(r.call.Block()) != around {
		return nil
	}
	return first
}

func (r *reduction) prepare(v *ssa.Instr, s *share) bool {
	first := r.initialised(v, s)
	if first == nil {
		return false
	}
	frame, b := first.Func().Entry(), ssa.Before(first.Terminator())
	results, initial := newVariable(frame, ssa.ArrayType(r.room(), v.ElemType), "partials"), newVariable(frame, v.ElemType, "initial")
	results.Meta = results.Meta.With(partials, ssa.Tuple())
	r.partials, r.initial = append(r.partials, results), append(r.initial, initial)
	assign(b, v.ElemType, initial, v)
	// Where the loop does not run, a thread still combines its initial values.
	assign(b, v.ElemType, results, v)
	b.Store(code.I64(1), r.chunks)
	return true
}

func (r *reduction) room() int64 {
	if r.forGPU {
		return chunksForGPU
	}
	return mostChunks
}

func (r *reduction) partial(w *code.Writer, i int, index ssa.Value) ssa.Value {
	return w.GEP(ssa.InBounds, r.variables[i].ElemType, r.partials[i], index)
}

// inChunks writes the worksharing loop, around what run writes for some of its count iterations.
func (r *reduction) inChunks(n *nest, count ssa.Value, run func(first, count ssa.Value)) {
	if r.serial {
		r.oneByOne(n, count, run)
		return
	}
	wanted := code.I64(r.room())
	if !r.forGPU {
		workers := n.Workers()
		if !n.uneven {
			wanted = n.Min(n.Mul(workers, code.I64(chunksPerWorker)), wanted)
		}
		wanted = n.Select(n.Compare(ssa.EQ, workers, code.I64(1)), workers, wanted)
	}
	roundingUp := func(by ssa.Value) ssa.Value {
		return n.Add(n.Binary(ssa.OpUDiv, 0, n.Sub(count, code.I64(1)), by), code.I64(1))
	}
	size := roundingUp(wanted)
	if !r.forGPU && !n.uneven { // a chunk should fill the lanes of vectors, as long as each worker gets one
		size = n.Max(size, n.Min(code.I64(mostLanes), roundingUp(n.Workers())))
	}
	chunks := roundingUp(size)
	n.Store(chunks, r.chunks)
	repeat(n.Writer, chunks, n.loopID(worksharing), func(index ssa.Value) {
		for i, v := range r.variables {
			assign(n.Builder, v.ElemType, v, r.initial[i])
		}
		first := n.Binary(ssa.OpMul, ssa.NUW|ssa.NSW, index, size)
		run(first, n.Min(size, n.Sub(count, first)))
		for i, v := range r.variables {
			assign(n.Builder, v.ElemType, r.partial(n.Writer, i, index), v)
		}
	})
}

// oneByOne makes a chunk of each iteration, for a tool that must see them all as parallel. It runs them in order, so one
// partial result can go from each to the next, unseen by the tool.
func (r *reduction) oneByOne(n *nest, count ssa.Value, run func(first, count ssa.Value)) {
	unseen := func(t *ssa.Type, to, from ssa.Value) {
		value := n.Load(t, from)
		for _, in := range []*ssa.Instr{value, n.Store(value, to)} {
			in.Meta = in.Meta.With("nosanitize", ssa.Tuple())
		}
	}
	repeat(n.Writer, count, n.loopID(worksharing), func(index ssa.Value) {
		for i, v := range r.variables {
			unseen(v.ElemType, v, r.partials[i])
		}
		run(index, code.I64(1))
		for i, v := range r.variables {
			unseen(v.ElemType, r.partials[i], v)
		}
	})
}

// combine runs a thread's last step for each chunk.
func (r *reduction) combine() {
	choice := r.call.Next()
	done, combiner := choice.Targets()[0], choice.Targets()[1]
	w := code.At(ssa.AtEnd(r.call.Block()))
	w.Loc = r.call.Loc
	choice.Erase()
	r.call.Erase()
	w.If(askOnce(w.Builder, ssa.False), func() {
		repeat(w, w.Load(ssa.I64, r.chunks), nil, func(index ssa.Value) {
			for i, v := range r.variables {
				assign(w.Builder, v.ElemType, v, r.partial(w, i, index))
			}
			w.Br(combiner)
			r.end.Block().Terminator().Erase()
			w.MoveToEnd(r.end.Block())
		})
	}, nil)
	w.Br(done)
}
