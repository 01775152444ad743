package heapsra

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// worthwhile is the share of the old cost that a new layout may have. The cost of a layout is the bytes that
// its visits bring into the cache. Each loop is taken to run work.UnknownTrips times, so the deepest are the hot ones.
const worthwhile = 0.8

// chooseLayout groups the fields, or says why splitting does not pay.
func chooseLayout(f *family, e *element, noCostModel bool) (*layout, *obstacle) {
	if !slices.ContainsFunc(e.fields, func(f *field) bool { return f.read }) {
		return nil, because(nil, "it is never read")
	}
	if len(e.fields) == 1 {
		return nil, because(nil, "its elements are only used whole")
	}
	if noCostModel {
		return arrange(e, func(f *field) string { return fmt.Sprint(f.start) }), nil
	}
	if why := unsuitable(f); why != nil {
		return nil, why
	}
	visits := findVisits(f, e)
	if shift := findShift(f, deepest(visits)); shift != nil {
		return nil, because(shift, "its elements are shifted about as often as they are used, which would take a call for each column")
	}
	keys := groupKeys(e, visits)
	l := arrange(e, func(f *field) string { return keys[f] })
	var before, after float64
	hottest := deepest(visits)
	for _, v := range visits {
		weight := math.Pow(work.UnknownTrips, float64(v.depth-hottest))
		before += weight * v.cost(e.fields, e.size, func(f *field) int64 { return f.start })
		for _, c := range l.columns {
			after += weight * v.cost(c.fields, c.size, func(f *field) int64 { return f.offset })
		}
	}
	if after < worthwhile*before {
		return l, findConflict(f, visits)
	}
	if i := slices.IndexFunc(visits, func(v *visit) bool { return v.random && v.takesMost(e) }); i >= 0 {
		return nil, because(visits[i].at, "its elements are visited whole and at random")
	}
	return nil, because(nil, "its hot loops would not read much less memory")
}

// findShift finds a move within the array, as to erase or insert, that is a loop as deep as the hottest.
func findShift(f *family, hottest int) *ssa.Instr {
	var root func(ssa.Value) ssa.Value
	root = func(p ssa.Value) ssa.Value {
		if gep := ssa.Match(p, ssa.OpGEP); gep != nil {
			return root(gep.Arg(0))
		}
		return p
	}
	for _, a := range f.accesses {
		if in := a.User; a.size == unknownSize && in.Calls("llvm.memmove") && root(in.Arg(0)) == root(in.Arg(1)) {
			if depth := f.depth(in.Block()); depth > 0 && depth+1 >= hottest {
				return in
			}
		}
	}
	return nil
}

// findConflict finds a loop that walks more columns than a set of the cache is sure to hold. The columns of an array
// from operator new cannot be staggered, so with some lengths they all fall in the same sets.
func findConflict(f *family, visits []*visit) *obstacle {
	const mostColumns = 6
	if f.siteOf(operatorNew) == nil {
		return nil
	}
	for _, v := range visits {
		columns := map[*column]bool{}
		for field := range v.touched {
			columns[field.column] = true
		}
		if len(columns) > mostColumns && !v.onlyFills {
			return because(v.at, "a loop would walk so many columns that they may evict each other from the cache")
		}
	}
	return nil
}

// unsuitable finds what speaks against a split, whatever the loops do.
func unsuitable(f *family) *obstacle {
	small := true
	for _, site := range f.sites {
		fn := site.Block().Func()
		if slices.ContainsFunc([]string{"sanitize_address", "sanitize_hwaddress", "sanitize_memtag"}, fn.Attrs.Has) {
			return because(nil, "the sanitizer would not see an index run past its end")
		}
		if heapCallOf(site) == realloc && f.depth(site.Block()) > 0 && !f.growsByFactor(site.Arg(1)) {
			return because(site, "its fields would be moved each time that it grows a little")
		}
		bytes := 1.0
		for _, factor := range sizeFactors(site) {
			n, ok := constant(factor)
			bytes, small = bytes*float64(n), small && ok
		}
		small = small && bytes <= float64(machine.Of(fn).L1)
	}
	if small {
		return because(nil, "it fits in the cache")
	}
	return nil
}

// growsByFactor reports whether the count in a size comes from a product, as in 2*n or n + n/2.
func (p *program) growsByFactor(size ssa.Value) bool {
	const budget = 32
	count, _ := scaled(size)
	parts := []ssa.Value{count}
	for i := 0; i < min(len(parts), budget); i++ {
		switch v := parts[i].(type) {
		case *ssa.Param:
			for _, call := range p.callers(v.Func()) {
				parts = append(parts, call.Arg(v.Index()))
			}
		case *ssa.Instr:
			switch {
			case ssa.Match(v, ssa.OpMul, ssa.OpShl, ssa.OpUDiv, ssa.OpSDiv, ssa.OpLShr, ssa.OpAShr, ssa.OpFMul) != nil,
				v.Op == ssa.OpAdd && v.Arg(0) == v.Arg(1):
				return true
			case v.Op != ssa.OpLoad:
				parts = append(parts, v.Args()...)
			}
		}
	}
	return false
}

func deepest(visits []*visit) int {
	depth := 0
	for _, v := range visits {
		depth = max(depth, v.depth)
	}
	return depth
}

// groupKeys gives fields the same key if the hot loops use them alike or, where those use neither, the
// other loops do. A random visit pays a cache miss for each column, so it keeps its fields together
// unless it is both cold and small.
func groupKeys(e *element, visits []*visit) map[*field]string {
	hottest := deepest(visits)
	hot, cold := map[*field][]byte{}, map[*field][]byte{}
	bond := map[*field]*field{} // leads to the field that stands for those that are kept together
	leader := func(f *field) *field {
		for bond[f] != nil && bond[f] != f {
			f = bond[f]
		}
		return f
	}
	for i, v := range visits {
		uses, binds := cold, v.random && (v.depth == hottest || v.takesMost(e))
		if v.depth == hottest {
			uses = hot
		}
		var first *field
		for _, f := range e.fields {
			written, touched := v.touched[f]
			if touched {
				uses[f] = fmt.Append(uses[f], i, written && !v.random, ";")
			}
			if touched && binds {
				if first == nil {
					first = leader(f)
				}
				bond[leader(f)] = first
			}
		}
	}
	keys := map[*field]string{}
	for _, f := range e.fields {
		switch {
		case bond[f] != nil:
			keys[f] = fmt.Sprint("with ", leader(f).start)
		case hot[f] != nil:
			keys[f] = string(hot[f])
		default:
			keys[f] = string(cold[f])
		}
	}
	return keys
}

// takesMost reports whether a visit touches more than half of what is ever read of an element.
func (v *visit) takesMost(e *element) bool {
	var touched, read int64
	for _, f := range e.fields {
		if _, ok := v.touched[f]; ok {
			touched += f.size()
		}
		if f.read {
			read += f.size()
		}
	}
	return 2*touched > read
}

// cost returns the bytes that a visit loads for each element of an array that has these fields.
func (v *visit) cost(fields []*field, stride int64, offset func(*field) int64) float64 {
	var bytes, end int64
	for _, f := range fields {
		if _, ok := v.touched[f]; !ok {
			continue
		}
		// The further apart two bytes are, the likelier it is that they lie in different lines.
		gap := offset(f) - end
		if bytes == 0 || gap > work.CacheLine-f.align {
			gap = work.CacheLine - f.align
		}
		bytes, end = bytes+gap+f.size(), offset(f)+f.size()
	}
	if !v.random {
		bytes = min(bytes, stride)
	}
	return float64(bytes)
}
