package scev

import (
	"math/bits"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Need is an assumption: Poly is not negative whenever At runs.
type Need struct {
	Poly Poly
	At   *ssa.Block
}

// Equal reports whether two needs are the same.
func (n Need) Equal(other Need) bool { return n.At == other.At && n.Poly.Equal(other.Poly) }

// An Expr is the value of an integer, or of a pointer as Base plus Poly bytes, given Needs.
type Expr struct {
	Base  *Atom // nil for an integer
	Poly  Poly
	Needs []Need
}

// A form equals its value modulo 2 to the width of the type. If signed, it is the signed value.
type form struct {
	Expr
	signed bool
}

// Analyzable reports whether values of a type have an Expr.
func Analyzable(t *ssa.Type) bool { return t == ssa.Ptr || t.IsInt() && t.Bits <= 64 }

// Wrapped returns v as block at sees it, modulo 2 to the width of its type.
func (s *Scope) Wrapped(v ssa.Value, at *ssa.Block) Expr { return s.formAt(v, at).Expr }

// Signed returns the address, or the signed integer, that v is in block at.
func (s *Scope) Signed(v ssa.Value, at *ssa.Block) Expr {
	f := s.formAt(v, at)
	if f.signed {
		return f.Expr
	}
	half := int64(1) << min(v.Type().Bits-1, 62)
	if e, ok := s.assume(f.Expr, at, f.Poly.Plus(half), f.Poly.Neg().Plus(half-1)); ok && !s.unprovable(f.Poly) {
		return e
	}
	return s.leaf(v).Expr
}

// unsigned returns the unsigned integer that v is in block at, if that can be said.
func (s *Scope) unsigned(v ssa.Value, at *ssa.Block) (Expr, bool) {
	f := s.formAt(v, at)
	if !f.signed && s.unprovable(f.Poly) {
		f = s.leaf(v)
	}
	if f.signed {
		return s.assume(f.Expr, at, f.Poly)
	}
	return s.assume(f.Expr, at, f.Poly, f.Poly.Neg().Plus(1<<min(v.Type().Bits, 62)-1))
}

// assume adds needs to e. It refuses those that are false, or that no run-time test could decide.
func (s *Scope) assume(e Expr, at *ssa.Block, needs ...Poly) (Expr, bool) {
	for _, p := range needs {
		switch {
		case p.NonNegative():
		case p.Negative() || !p.Valid():
			return e, false
		case p.Known():
			e.Needs = seq.Union(e.Needs, []Need{{p, at}})
		default:
			// What bounds a phi that is being solved is forgotten afterwards, so no need may rest on that.
			conditions, ok := s.Require([]Need{{p, at}})
			if !ok || len(conditions) > 0 && len(s.trials) > 0 {
				return e, false
			}
			if len(conditions) > 0 {
				e.Needs = seq.Union(e.Needs, []Need{{p, at}})
			}
		}
	}
	return e, true
}

func (s *Scope) leaf(v ssa.Value) form {
	if v.Type().IsPtr() {
		return form{Expr{Base: s.opaque(v)}, true}
	}
	return form{Expr{Poly: s.opaque(v).Poly()}, true}
}

// formAt gives the loops that have ended before at their last counters.
func (s *Scope) formAt(v ssa.Value, at *ssa.Block) form {
	f := s.formOf(v)
	if !s.Defines(v) {
		return f
	}
	for _, l := range slices.Backward(s.LoopsAround(v.(*ssa.Instr).Block())) {
		if l.Contains(at) || !f.Poly.Has(s.Counter(l)) {
			continue
		}
		count := s.Count(l)
		if count == nil {
			return s.leaf(v)
		}
		f.Poly, f.Needs = s.Substitute(f.Poly, s.Counter(l), s.Max(count.Trips, Poly{})), seq.Union(f.Needs, count.Needs)
	}
	if !f.Poly.Valid() {
		return s.leaf(v)
	}
	return f
}

func (s *Scope) formOf(v ssa.Value) form {
	const maxDepth, maxNeeds, maxSize = 200, 24, 400
	if c, ok := v.(ssa.Int); ok {
		return form{Expr{Poly: Const(c.Int64())}, true}
	}
	if f, ok := s.forms[v]; ok {
		return f
	}
	if s.depth == maxDepth || !s.spend() {
		return s.leaf(v)
	}
	s.depth++
	f, ok := s.derive(v)
	s.depth--
	if !ok || !f.Poly.Valid() || len(f.Needs) > maxNeeds || f.Poly.size() > maxSize {
		f = s.leaf(v)
	}
	return remember(s, s.forms, v, f)
}

func (s *Scope) derive(v ssa.Value) (form, bool) {
	in, _ := v.(*ssa.Instr)
	at := s.Blocks[0] // what comes from outside is known on entry
	if s.Defines(v) {
		at = in.Block()
	}
	if address, ok := s.layout.AddressOf(v); ok {
		return s.offset(address, at), true
	}
	if in == nil || len(in.Args()) == 0 || !Analyzable(in.Arg(0).Type()) {
		return form{}, false
	}
	switch {
	case in.Op == ssa.OpSExt:
		return form{s.Signed(in.Arg(0), at), true}, true
	case in.Op == ssa.OpZExt:
		e, ok := s.unsigned(in.Arg(0), at)
		// A narrow value from elsewhere often has its top bit set.
		return form{e, true}, ok && (in.Arg(0).Type().Bits >= 32 || !e.Poly.Invariant())
	case in.Op == ssa.OpAdd, in.Op == ssa.OpSub, in.Op == ssa.OpMul, in.Op == ssa.OpShl:
		return s.arithmetic(in, at)
	case in.Op == ssa.OpPhi && s.isHeader(in.Block()):
		return s.induction(in)
	case s.IsInvariant(in):
		return form{}, false
	case in.Op == ssa.OpPhi && in.Type().IsPtr():
		return s.element(in, in.Args())
	case in.Op == ssa.OpSelect && in.Type().IsPtr():
		return s.element(in, in.Args()[1:])
	case in.Op == ssa.OpTrunc:
		return form{Expr: s.lowBits(in.Arg(0), in.Type().Bits, at)}, true
	case isMinMax(in):
		return s.minMax(in, at)
	}
	return s.division(in, at)
}

func (s *Scope) offset(address ssa.Address, at *ssa.Block) form {
	f := s.formAt(address.Base, at)
	f.Poly = f.Poly.Plus(address.Offset)
	for _, term := range address.Terms {
		if !Analyzable(term.Index.Type()) {
			return form{Expr: Expr{Poly: Poly{invalid: true}}}
		}
		index := s.Signed(term.Index, at)
		f.Poly, f.Needs = f.Poly.Add(index.Poly.Times(term.Scale)), seq.Union(f.Needs, index.Needs)
	}
	return f
}

func (s *Scope) arithmetic(in *ssa.Instr, at *ssa.Block) (form, bool) {
	by, constant := in.Arg(1).(ssa.Int)
	exact := in.Flags.Has(ssa.NSW)
	if !exact && in.Type().Bits < 64 && (!constant || in.Op == ssa.OpMul || in.Op == ssa.OpShl) && s.IsInvariant(in) {
		return form{}, false // as a parameter of its own it may wrap as it likes
	}
	x, y := s.formAt(in.Arg(0), at), s.formAt(in.Arg(1), at)
	f := form{Expr{Needs: seq.Union(x.Needs, y.Needs)}, exact && x.signed && y.signed}
	switch in.Op {
	case ssa.OpAdd:
		f.Poly = x.Poly.Add(y.Poly)
	case ssa.OpSub:
		f.Poly = x.Poly.Sub(y.Poly)
	case ssa.OpMul:
		f.Poly = x.Poly.Mul(y.Poly)
	default:
		if !constant || by.Uint64() >= uint64(min(in.Type().Bits, 32)) {
			return form{}, false
		}
		f.Poly = x.Poly.Times(1 << by.Int64())
	}
	// Huge coefficients come from hashing, which is meant to wrap.
	return f, !slices.ContainsFunc(f.Poly.terms, func(t Term) bool { return max(t.Coef, -t.Coef) > 1<<40 })
}

// element is for a choice among addresses, as std::max makes. If they are all in one array, so is it.
func (s *Scope) element(choice *ssa.Instr, addresses []ssa.Value) (form, bool) {
	self := remember(s, s.forms, ssa.Value(choice), s.leaf(choice)) // in case it is among its own operands
	base := s.formOf(addresses[0]).Base
	if !base.Invariant() || slices.ContainsFunc(addresses, func(v ssa.Value) bool { return s.formOf(v).Base != base }) {
		return self, true
	}
	return form{Expr{Base: base, Poly: self.Number().Sub(base.Poly())}, true}, true
}

// lowBits is v modulo 2 to the width. It sees through the widening in C's c += 3 on a char.
func (s *Scope) lowBits(v ssa.Value, width int, at *ssa.Block) Expr {
	narrow := func(v ssa.Value) Expr {
		if in, ok := v.(*ssa.Instr); ok && (in.Op == ssa.OpZExt || in.Op == ssa.OpSExt) && in.Arg(0).Type().Bits >= width {
			v = in.Arg(0)
		}
		return s.Wrapped(v, at)
	}
	in, ok := v.(*ssa.Instr)
	if !ok || in.Op != ssa.OpAdd && in.Op != ssa.OpSub {
		return narrow(v)
	}
	x, y := narrow(in.Arg(0)), narrow(in.Arg(1))
	if in.Op == ssa.OpSub {
		y.Poly = y.Poly.Neg()
	}
	return Expr{Poly: x.Poly.Add(y.Poly), Needs: seq.Union(x.Needs, y.Needs)}
}

func isMinMax(in *ssa.Instr) bool {
	return in.Op == ssa.OpCall && slices.ContainsFunc([]string{"llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"}, in.Calls)
}

// operands returns the first two operands of in as signed or as unsigned integers.
func (s *Scope) operands(in *ssa.Instr, signed bool, at *ssa.Block) (x, y Expr, ok bool) {
	if signed {
		return s.Signed(in.Arg(0), at), s.Signed(in.Arg(1), at), true
	}
	x, okX := s.unsigned(in.Arg(0), at)
	y, okY := s.unsigned(in.Arg(1), at)
	return x, y, okX && okY
}

func (s *Scope) minMax(in *ssa.Instr, at *ssa.Block) (form, bool) {
	signed := in.Calls("llvm.smin") || in.Calls("llvm.smax")
	x, y, ok := s.operands(in, signed, at)
	pick := s.Max
	if in.Calls("llvm.smin") || in.Calls("llvm.umin") {
		pick = s.Min
	}
	return form{Expr{Poly: pick(x.Poly, y.Poly), Needs: seq.Union(x.Needs, y.Needs)}, signed}, ok
}

// division covers quotients, remainders, right shifts and masks of low bits.
func (s *Scope) division(in *ssa.Instr, at *ssa.Block) (form, bool) {
	if in.Op.Form() != ssa.FormBinary || in.Op == ssa.OpICmp {
		return form{}, false
	}
	by, constant := in.Arg(1).(ssa.Int)
	switch in.Op {
	case ssa.OpAnd:
		x := s.Wrapped(in.Arg(0), at)
		x.Poly = s.Mod(x.Poly, Const(by.Int64()+1))
		return form{x, true}, constant && by.Int64() > 0 && by.Int64() < 1<<32 && bits.OnesCount64(by.Uint64()+1) == 1 && x.Poly.Known()
	case ssa.OpAShr, ssa.OpLShr:
		x, _, ok := s.operands(in, in.Op == ssa.OpAShr, at)
		if !ok || !constant || by.Int64() < 1 || by.Int64() >= int64(min(in.Type().Bits, 32)) {
			return form{}, false
		}
		x.Poly = s.Div(x.Poly, Const(1<<by.Int64()))
		return form{x, true}, x.Poly.Known()
	case ssa.OpSDiv, ssa.OpSRem, ssa.OpUDiv, ssa.OpURem:
		signed := in.Op == ssa.OpSDiv || in.Op == ssa.OpSRem
		x, y, ok := s.operands(in, signed, at)
		if !ok || !y.Poly.Invariant() || !x.Poly.Known() {
			return form{}, false
		}
		e, ok := s.assume(Expr{Needs: seq.Union(x.Needs, y.Needs)}, at, x.Poly, y.Poly.Plus(-1))
		if e.Poly = s.Mod(x.Poly, y.Poly); in.Op == ssa.OpSDiv || in.Op == ssa.OpUDiv {
			e.Poly = s.Div(x.Poly, y.Poly)
		}
		return form{e, signed}, ok
	}
	return form{}, false
}

// induction solves a phi at the head of a loop. It lets the phi stand for itself, and sees whether
// the value that comes round is the phi plus something that does not change in the loop.
func (s *Scope) induction(phi *ssa.Instr) (form, bool) {
	l := s.forest.Innermost(phi.Block())
	if !s.Defines(phi) || l == nil || l.Header != phi.Block() || !s.hasForm(l) {
		return form{}, false
	}
	self, mark := s.opaque(phi), len(s.journal)
	s.trials = append(s.trials, self)
	remember(s, s.forms, ssa.Value(phi), s.leaf(phi))
	next := s.formAt(phi.ValueFrom(l.Latch()), l.Latch())
	for _, undo := range s.journal[mark:] {
		undo()
	}
	s.trials, s.journal = s.trials[:len(s.trials)-1], s.journal[:mark]

	step := next.Poly
	if !phi.Type().IsPtr() {
		step = step.Sub(self.Poly())
	} else if next.Base != self {
		return form{}, false
	}
	if !step.Valid() || ChangesIn(step, l) {
		return form{}, false
	}
	f := s.formAt(phi.ValueFrom(l.Entering()), l.Header)
	f.Poly = f.Poly.Add(step.Mul(s.Counter(l).Poly()))
	f.Needs, f.signed = seq.Union(f.Needs, next.Needs), f.signed && next.signed
	return f, true
}

// ChangesIn reports whether p may differ between two iterations of l.
func ChangesIn(p Poly, l *loops.Loop) bool {
	return p.Mentions(func(a *Atom) bool { return a.Loop != nil && l.Encloses(a.Loop) })
}

// Opaque returns the signed value of an integer without looking into how it is computed.
func (s *Scope) Opaque(v ssa.Value) Poly {
	if c, ok := v.(ssa.Int); ok {
		return Const(c.Int64())
	}
	return s.opaque(v).Poly()
}

// Analysed returns the signed value of an instruction in its own block, if an earlier question has
// found it. Unlike a new question, it presumes nothing more.
func (s *Scope) Analysed(in *ssa.Instr) (Expr, bool) {
	f, ok := s.forms[in]
	return f.Expr, ok && f.signed
}

// Equate makes the scope describe only the iterations in which the signed value of an instruction is p.
func (s *Scope) Equate(in *ssa.Instr, p Poly) { s.forms[in] = form{Expr{Poly: p}, true} }
