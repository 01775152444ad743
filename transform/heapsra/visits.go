package heapsra

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A visit is what one loop does to the elements that it takes in order, or to those that it takes at
// random. The part of a function that is outside its loops is the body of its callers' loops.
type visit struct {
	at      *ssa.Instr
	depth   int
	random  bool
	touched map[*field]bool // true if written
	// onlyFills says that it clears or copies elements and does nothing else, as a constructor does once.
	onlyFills bool
}

// A pace is how a value changes from one iteration to the next.
type pace uint8

const (
	still pace = iota
	steady
	erratic
)

// A body is a loop or, if that is nil, a whole function.
type body struct {
	function *ssa.Func
	loop     *loops.Loop
}

type valueIn struct {
	value ssa.Value
	body
}

// A surveyor guesses paces. Only speed depends on its answers.
type surveyor struct {
	*family
	size   int64
	paces  map[valueIn]pace
	stored map[body]map[ssa.Value]bool // addresses
	swept  map[*ssa.Func]bool
}

func findVisits(f *family, e *element) []*visit {
	s := &surveyor{f, e.size, map[valueIn]pace{}, map[body]map[ssa.Value]bool{}, map[*ssa.Func]bool{}}
	type key struct {
		body
		random bool
	}
	var visits []*visit
	known := map[key]*visit{}
	for _, a := range f.accesses {
		if a.size == unknownSize || a.size > e.size {
			continue // it runs through each column in order, as it did through the array
		}
		b, random := s.bodyOf(a)
		v := known[key{b, random}]
		if v == nil {
			v = &visit{at: a.User, depth: f.depth(b.header()), random: random, touched: map[*field]bool{}, onlyFills: true}
			if known[key{b, random}] = v; v.depth > 0 {
				visits = append(visits, v)
			}
		}
		v.onlyFills = v.onlyFills && a.manner == columnwise
		for _, field := range e.within(a.extent()) {
			if field.read {
				v.touched[field] = v.touched[field] || !a.reads
			}
		}
	}
	return visits
}

func (b body) header() *ssa.Block {
	if b.loop == nil {
		return b.function.Entry()
	}
	return b.loop.Header
}

func around(in *ssa.Instr) body {
	f := in.Block().Func()
	return body{f, loops.Of(f).Innermost(in.Block())}
}

// bodyOf returns the innermost body in which an access goes from element to element.
func (s *surveyor) bodyOf(a *access) (b body, random bool) {
	for b = around(a.User); b.loop != nil; b.loop = b.loop.Parent {
		if p := s.pace(a.pointer.value, b); p != still {
			return b, p == erratic
		}
	}
	p := s.pace(a.pointer.value, b)
	return b, p == erratic || p == steady && !s.calledInOrder(b.function)
}

// calledInOrder reports whether only loops call f, with pointers and indices that move steadily.
func (s *surveyor) calledInOrder(f *ssa.Func) bool {
	return seq.Memo(s.swept, f, func() bool {
		return !slices.ContainsFunc(s.callers(f), func(call *ssa.Instr) bool {
			b := around(call)
			return b.loop == nil || slices.ContainsFunc(call.CallArgs(), func(arg ssa.Value) bool {
				return !arg.Type().IsFloat() && s.pace(arg, b) == erratic
			})
		})
	})
}

func (s *surveyor) pace(v ssa.Value, b body) pace {
	in, ok := v.(*ssa.Instr)
	switch {
	case ssa.IsConst(v), b.loop != nil && !b.loop.Defines(v):
		return still
	case !ok:
		return steady
	}
	p, known := s.paces[valueIn{v, b}]
	if !known {
		s.paces[valueIn{v, b}] = steady // what a cycle finds
		p = s.derivePace(in, b)
		s.paces[valueIn{v, b}] = p
	}
	return p
}

func (s *surveyor) derivePace(in *ssa.Instr, b body) pace {
	const longestStride = 4
	if m := s.values[in]; m != nil && m.step != nil {
		p := s.pace(in.Arg(0), b)
		for _, t := range m.step.terms {
			if t.Scale%s.size == 0 {
				p = max(p, s.pace(t.Index, b))
			}
		}
		return p
	}
	switch in.Op {
	case ssa.OpAlloca:
		return still
	case ssa.OpPhi:
		return max(steady, s.fastest(in.Args(), b))
	case ssa.OpSelect:
		return s.fastest(in.Args()[1:], b)
	case ssa.OpAdd, ssa.OpSub, ssa.OpOr, ssa.OpAnd, ssa.OpSExt, ssa.OpZExt, ssa.OpTrunc, ssa.OpFreeze, ssa.OpGEP,
		ssa.OpUDiv, ssa.OpSDiv, ssa.OpURem, ssa.OpSRem, ssa.OpLShr, ssa.OpAShr:
		return s.fastest(in.Args(), b)
	case ssa.OpMul, ssa.OpShl:
		if x, factor := scaled(in); factor > 1 && factor <= longestStride {
			return s.pace(x, b)
		}
	case ssa.OpLoad:
		if s.storedIn(b)[in.Address()] && s.values[in] == nil {
			return erratic
		}
	case ssa.OpCall:
		if in.Calls("llvm.smin") || in.Calls("llvm.smax") || in.Calls("llvm.umin") || in.Calls("llvm.umax") {
			return s.fastest(in.Args(), b)
		}
		if !Allocates(in) {
			return erratic
		}
		return still
	}
	if s.fastest(in.Args(), b) == still {
		return still
	}
	return erratic
}

func (s *surveyor) fastest(values []ssa.Value, b body) pace {
	p := still
	for _, v := range values {
		p = max(p, s.pace(v, b))
	}
	return p
}

// storedIn returns the addresses that a body writes, other than to count.
func (s *surveyor) storedIn(b body) map[ssa.Value]bool {
	if s.stored[b] == nil {
		s.stored[b] = map[ssa.Value]bool{}
		instrs := b.function.Instrs()
		if b.loop != nil {
			instrs = b.loop.Instrs()
		}
		for in := range instrs {
			if in.Op == ssa.OpStore && !counts(in) {
				s.stored[b][in.Address()] = true
			}
		}
	}
	return s.stored[b]
}

// counts reports whether a store adds a constant to its variable.
func counts(store *ssa.Instr) bool {
	sum := ssa.Match(store.Arg(0), ssa.OpAdd)
	if sum == nil || !ssa.IsConst(sum.Arg(1)) {
		return false
	}
	old := ssa.Match(sum.Arg(0), ssa.OpLoad)
	return old != nil && old.Address() == store.Address()
}
