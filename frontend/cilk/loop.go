package cilk

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// The operands of a loop's marker, after its site and its anchor.
const (
	distanceArg = 2 + iota
	strideArg
	directionArg
	inclusiveArg
	bytesArg
	llvmMajorArg
)

// raiseLoop wraps the one iteration between the markers in a task.Loop.
func (r *raiser) raiseLoop(c *construct) error {
	if err := c.checkLoop(); err != nil {
		return err
	}
	loc, region := c.begin.Loc, r.newRegion()
	narrowStride(ssa.Before(c.begin), c.begin)
	count := tripCount(ssa.Before(c.begin), c.begin)
	preheader := c.begin.Block()
	entry := ssa.SplitBefore(c.begin)
	header := r.f.NewBlockAfter(preheader, "cilk.for")
	latch := r.f.NewBlockAfter(c.end.Block().Preds()[0], "cilk.for.next")
	exit := r.f.NewBlockAfter(latch, "cilk.for.end")

	build := ssa.AtEnd(header)
	build.Loc = loc
	index := build.Phi(ssa.I64)
	index.Name = "iteration"
	if err := r.enclose(c, entry, region, latch, index); err != nil {
		return err
	}
	preheader.Terminator().SetTarget(0, header)
	build.Detach(region, entry, latch)

	build.MoveToEnd(latch)
	next := build.Binary(ssa.OpAdd, ssa.NUW|ssa.NSW, index, one)
	index.AddIncoming(ssa.Zero(ssa.I64), preheader)
	index.AddIncoming(next, latch)
	back := build.CondBr(build.Compare(ssa.ULT, next, count), header, exit)
	back.Meta = back.Meta.With("llvm.loop", c.loopID())
	build.MoveToEnd(exit)
	build.Sync(region, c.end.Block())

	replaceOffset(c.begin, index)
	r.privatise(c, entry)
	return nil
}

var one = ssa.ConstInt(ssa.I64, 1)

// mutators are the operators =, ++, --, += and -= of an iterator.
var mutators = lazy.Regexp(`^_ZN[^K].*(aS|pp|mm|pL|mI)(B\d+\w+?)?E[^E]*$`)

func (c *construct) checkLoop() error {
	if c.grain != nil && constant(c.grain, 1) <= 0 {
		return misuse(c.grain, "the grain size must be a positive integer constant")
	}
	if stride, ok := c.begin.Arg(strideArg).(ssa.Int); ok {
		if direction := constant(c.begin, directionArg); stride.Int64() == 0 || direction != 0 && (direction < 0) != (stride.Int64() < 0) {
			return misuse(c.begin, "the stride of this cilk_for does not take its control variable towards the bound; "+
				"change the stride or the comparison")
		}
	}
	body := seq.Set(c.blocksFrom(ssa.SplitBefore(c.control)))
	for in := range c.begin.Block().Func().Instrs() {
		if body[in.Block()] && changes(in, c.control.Arg(1)) {
			return misuse(in, "the body of a cilk_for cannot change its control variable, because the iterations are counted beforehand; "+
				"change a copy")
		}
	}
	return nil
}

func changes(in *ssa.Instr, variable ssa.Value) bool {
	if f := in.CalledFunc(); f != nil {
		return len(f.Params) > 0 && in.Arg(0) == variable && mutators().MatchString(f.Name)
	}
	return in.Op == ssa.OpStore && in.Address() == variable && !ssa.IsConst(variable)
}

// narrowStride reduces a stride as the control variable's type would: adding -1u to an int counts down.
func narrowStride(b *ssa.Builder, marker *ssa.Instr) {
	stride, bits := marker.Arg(strideArg), 8*int(constant(marker, bytesArg))
	if bits > 32 || isSignExtended(stride, bits) {
		return
	}
	narrow, zero := ssa.IntType(bits), ssa.Zero(ssa.I64)
	wrap := func(v ssa.Value, signed bool) ssa.Value { return b.Resize(b.Resize(v, narrow, false), ssa.I64, signed) }
	switch known, ok := stride.(ssa.Int); {
	case ok && constant(marker, directionArg) == 0:
		stride = ssa.ConstInt(ssa.I64, ssa.ConstInt(narrow, known.Int64()).Int64())
	case ok:
	case constant(marker, directionArg) < 0:
		stride = b.Binary(ssa.OpSub, 0, zero, wrap(b.Binary(ssa.OpSub, 0, zero, stride), false))
	default:
		stride = wrap(stride, constant(marker, directionArg) == 0)
	}
	marker.SetArg(strideArg, stride)
}

// isSignExtended reports whether v, or its negation, is a signed number of so many bits.
func isSignExtended(v ssa.Value, bits int) bool {
	in, ok := v.(*ssa.Instr)
	if ok && in.Op == ssa.OpSub && in.Arg(0) == ssa.Zero(ssa.I64) {
		in, ok = in.Arg(1).(*ssa.Instr)
	}
	return ok && in.Op == ssa.OpSExt && in.Arg(0).Type().Bits <= bits
}

// tripCount works in unsigned 64 bits, which hold any distance. The loop is known not to be empty.
func tripCount(b *ssa.Builder, marker *ssa.Instr) ssa.Value {
	distance, stride, zero := marker.Arg(distanceArg), marker.Arg(strideArg), ssa.Zero(ssa.I64)
	negate := func(v ssa.Value) ssa.Value {
		if n, ok := v.(ssa.Int); ok {
			return ssa.ConstInt(ssa.I64, -n.Int64())
		}
		return b.Binary(ssa.OpSub, 0, zero, v)
	}
	direction := constant(marker, directionArg)
	switch known, ok := stride.(ssa.Int); {
	case direction < 0 || ok && known.Int64() < 0:
		distance, stride = negate(distance), negate(stride)
	case direction == 0 && !ok:
		down := b.Compare(ssa.SLT, stride, zero)
		distance, stride = b.Select(down, negate(distance), distance), b.Select(down, negate(stride), stride)
	}
	if bytes := constant(marker, bytesArg); direction == 0 && bytes < 8 && mayWrap(marker) {
		distance = b.Binary(ssa.OpAnd, 0, distance, ssa.ConstInt(ssa.I64, 1<<(8*bytes)-1))
	}
	inclusive := constant(marker, inclusiveArg) != 0
	if stride == ssa.Value(one) && !inclusive {
		return distance
	}
	if !inclusive {
		distance = b.Binary(ssa.OpSub, 0, distance, one)
	}
	if stride != ssa.Value(one) {
		distance = b.Binary(ssa.OpUDiv, 0, distance, stride)
	}
	return b.Binary(ssa.OpAdd, 0, distance, one)
}

// offsetSum returns the addition of the offset to an integer's first value, or nil.
func offsetSum(marker *ssa.Instr) *ssa.Instr {
	for in := marker; in != nil; in = in.Next() {
		if in.Op == ssa.OpAdd {
			return in
		}
	}
	return nil
}

// mayWrap reports whether the control variable may run past the end of its type: any but an int that
// is compiled without -fwrapv.
func mayWrap(marker *ssa.Instr) bool {
	sum := offsetSum(marker)
	if sum == nil || !sum.Flags.Has(ssa.NSW) {
		return true
	}
	first, ok := sum.Arg(0).(*ssa.Instr)
	return !ok || first.Op != ssa.OpSExt || first.Arg(0).Type() != ssa.I32
}

// replaceOffset computes the offset from the index, and says what C promises of the sum that follows.
func replaceOffset(marker, index *ssa.Instr) {
	stride, sum := marker.Arg(strideArg), offsetSum(marker)
	// Two 64-bit values can be further apart than a signed offset holds; no loop gets there in small steps.
	const small = 1 << 16
	known, ok := stride.(ssa.Int)
	flags, short := ssa.NSW, ok && -small <= known.Int64() && known.Int64() <= small
	if sum != nil && constant(marker, bytesArg) == 8 && !short {
		flags, sum.Flags = 0, 0
	}
	const firstWithTruncFlags = 19
	if !mayWrap(marker) && constant(marker, llvmMajorArg) >= firstWithTruncFlags {
		sum.Uses()[0].User.Flags |= ssa.NSW
	}
	if stride == ssa.Value(one) {
		marker.ReplaceUses(index)
	} else {
		marker.ReplaceUses(ssa.Before(marker).Binary(ssa.OpMul, flags, index, stride))
	}
}

func (c *construct) loopID() *ssa.Node {
	property := func(name string, value int64) ssa.Metadata {
		return ssa.NewProperty(name, ssa.MDValue{Value: ssa.ConstInt(ssa.I32, value)})
	}
	const divideAndConquer = 1
	fields := []ssa.Metadata{property("tapir.loop.spawn.strategy", divideAndConquer)}
	if c.grain != nil {
		fields = append(fields, property("tapir.loop.grainsize", min(constant(c.grain, 1), 1<<31-1)))
	}
	if c.begin.Loc != nil {
		fields = slices.Insert(fields, 0, ssa.Metadata(c.begin.Loc))
	}
	return ssa.SelfTuple(fields...)
}
