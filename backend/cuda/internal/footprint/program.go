// Package footprint bounds the memory that a piece of code may touch, and how long it runs.
//
// The bounds are interval arithmetic, written as a small program that the runtime evaluates just
// before the code runs. That needs no affine subscripts: a loaded index is bounded by the least and
// the greatest element of the array that it comes from, and a row by the table of rows. A range may
// be too wide, which costs a copy. It is never too narrow.
package footprint

import (
	"math"

	"github.com/weft-compiler/weft/ssa"
)

// A Range is a step of a program, and stands for the integers that it will give. The zero Range is empty.
type Range uint16

// An op is one of the runtime's enum weft_op.
type op uint8

const (
	opEmpty op = iota
	opConst
	opArg
	opAdd
	opSub
	opMul
	opDiv
	opRem
	opShr
	opAnd
	opOr
	opMin
	opMax
	opHull
	opMeet
	opBetween
	opLeast
	opGreatest
	opMean
	opSigned
	opUnsigned
	opLoad
)

// The flags of opLoad.
const (
	flagPointers = 1 << iota
	flagSteady
)

// A step is the runtime's struct weft_step.
type step struct {
	op           op
	bytes, flags uint8
	a, b         Range
	k            int64
}

// traits is what is known of a range at compile time.
type traits struct {
	openBelow, openAbove bool // that end is too far off to be of use
	natural              bool // it is never negative
	loaded               bool // it depends on what the code loads
}

func (t traits) open() bool { return t.openBelow || t.openAbove }

// narrow is the most bits of an index whose whole range is still worth copying.
const narrow = 20

// maxSteps leaves room, below the most that a Range can count, for what is under way when it is reached.
const maxSteps = 1 << 14

// A Program is steps, of which equal ones are one.
type Program struct {
	steps  []step
	traits []traits
	index  map[step]Range
	args   []ssa.Value
}

// newProgram returns a program that has only the empty range.
func newProgram() *Program {
	return &Program{steps: []step{{}}, traits: []traits{{natural: true}}, index: map[step]Range{}}
}

func (p *Program) add(s step, t traits) Range {
	if r, ok := p.index[s]; ok {
		return r
	}
	if len(p.steps) == math.MaxUint16 {
		panic("a footprint has too many steps")
	}
	a, b := p.traits[s.a], p.traits[s.b]
	t.loaded = t.loaded || a.loaded || b.loaded
	t.openBelow = t.openBelow && !t.natural
	p.index[s] = Range(len(p.steps))
	p.steps, p.traits = append(p.steps, s), append(p.traits, t)
	return p.index[s]
}

// Bounded reports whether both ends of r are likely to be of use.
func (p *Program) Bounded(r Range) bool { return !p.traits[r].open() }

// Const returns the range of n alone.
func (p *Program) Const(n int64) Range {
	return p.add(step{op: opConst, k: n}, traits{openBelow: n == math.MinInt64, openAbove: n == math.MaxInt64, natural: n >= 0})
}

func (p *Program) constant(r Range) (int64, bool) {
	return p.steps[r].k, p.steps[r].op == opConst
}

func (p *Program) is(r Range, n int64) bool { return p.steps[r] == step{op: opConst, k: n} }

// Arg returns the range of a value that is known before the code runs.
func (p *Program) Arg(v ssa.Value) Range {
	if n, ok := v.(ssa.Int); ok {
		return p.Const(n.Int64())
	}
	k := 0
	for k < len(p.args) && p.args[k] != v {
		k++
	}
	if k == len(p.args) {
		p.args = append(p.args, v)
	}
	return p.add(step{op: opArg, k: int64(k)}, traits{})
}

// Add returns the sums.
func (p *Program) Add(a, b Range) Range {
	switch x, y := p.traits[a], p.traits[b]; {
	case p.is(a, 0):
		return b
	case p.is(b, 0):
		return a
	default:
		return p.add(step{op: opAdd, a: a, b: b},
			traits{openBelow: x.openBelow || y.openBelow, openAbove: x.openAbove || y.openAbove, natural: x.natural && y.natural})
	}
}

func (p *Program) plus(a Range, n int64) Range { return p.Add(a, p.Const(n)) }

// Sub returns the differences.
func (p *Program) Sub(a, b Range) Range {
	if n, ok := p.constant(b); ok && p.Bounded(b) {
		if p.is(a, 0) {
			return p.Const(-n)
		}
		return p.plus(a, -n)
	}
	x, y := p.traits[a], p.traits[b]
	return p.add(step{op: opSub, a: a, b: b}, traits{openBelow: x.openBelow || y.openAbove, openAbove: x.openAbove || y.openBelow})
}

// Mul returns the products.
func (p *Program) Mul(a, b Range) Range {
	if _, ok := p.constant(a); ok {
		a, b = b, a
	}
	x, y := p.traits[a], p.traits[b]
	t := traits{openBelow: x.open() || y.open(), openAbove: x.open() || y.open(), natural: x.natural && y.natural}
	switch n, ok := p.constant(b); {
	case !ok:
	case n == 1:
		return a
	case n < 0:
		t.openBelow, t.openAbove = x.openAbove, x.openBelow
	default:
		t.openBelow, t.openAbove = n > 0 && x.openBelow, n > 0 && x.openAbove
	}
	return p.add(step{op: opMul, a: a, b: b}, t)
}

// Div returns the quotients, rounded towards zero.
func (p *Program) Div(a, b Range) Range {
	if p.is(b, 1) {
		return a
	}
	x := p.traits[a]
	t := traits{openBelow: x.open(), openAbove: x.open(), natural: x.natural && p.traits[b].natural}
	return p.add(step{op: opDiv, a: a, b: b}, t)
}

func (p *Program) rem(a, b Range) Range {
	open := p.traits[a].open() && p.traits[b].open()
	return p.add(step{op: opRem, a: a, b: b}, traits{openBelow: open, openAbove: open, natural: p.traits[a].natural})
}

func (p *Program) shiftRight(a Range, bits int64) Range {
	return p.add(step{op: opShr, a: a, k: bits}, p.traits[a])
}

func (p *Program) and(a, b Range) Range {
	x, y := p.traits[a], p.traits[b]
	open := x.open() && y.open()
	return p.add(step{op: opAnd, a: a, b: b}, traits{openBelow: open, openAbove: open, natural: x.natural || y.natural})
}

func (p *Program) or(a, b Range) Range {
	x, y := p.traits[a], p.traits[b]
	open := x.open() || y.open()
	return p.add(step{op: opOr, a: a, b: b}, traits{openBelow: open, openAbove: open, natural: x.natural && y.natural})
}

func (p *Program) min(a, b Range) Range {
	x, y := p.traits[a], p.traits[b]
	return p.add(step{op: opMin, a: a, b: b}, traits{x.openBelow || y.openBelow, x.openAbove && y.openAbove, x.natural && y.natural, false})
}

// Max returns the greater of each pair.
func (p *Program) Max(a, b Range) Range {
	x, y := p.traits[a], p.traits[b]
	return p.add(step{op: opMax, a: a, b: b}, traits{x.openBelow && y.openBelow, x.openAbove || y.openAbove, x.natural || y.natural, false})
}

// Hull returns what is in a or in b, and between them.
func (p *Program) Hull(a, b Range) Range {
	if a == 0 || b == 0 || a == b {
		return max(a, b)
	}
	x, y := p.traits[a], p.traits[b]
	return p.add(step{op: opHull, a: a, b: b}, traits{x.openBelow || y.openBelow, x.openAbove || y.openAbove, x.natural && y.natural, false})
}

func (p *Program) meet(a, b Range) Range {
	if a == 0 || b == 0 || a == b {
		return min(a, b)
	}
	x, y := p.traits[a], p.traits[b]
	return p.add(step{op: opMeet, a: a, b: b},
		traits{openBelow: x.openBelow && y.openBelow, openAbove: x.openAbove && y.openAbove, natural: x.natural || y.natural})
}

// between returns all from the least of a to the greatest of b.
func (p *Program) between(a, b Range) Range {
	x := p.traits[a]
	return p.add(step{op: opBetween, a: a, b: b}, traits{openBelow: x.openBelow, openAbove: p.traits[b].openAbove, natural: x.natural})
}

func (p *Program) atLeast(a Range) Range { return p.between(a, p.Const(math.MaxInt64)) }
func (p *Program) atMost(a Range) Range  { return p.between(p.Const(math.MinInt64), a) }
func (p *Program) all() Range            { return p.atLeast(p.Const(math.MinInt64)) }

// Below returns the part of a that is less than n.
func (p *Program) Below(a Range, n int64) Range { return p.meet(a, p.atMost(p.Const(n-1))) }

func (p *Program) least(a Range) Range {
	x := p.traits[a]
	return p.add(step{op: opLeast, a: a}, traits{openBelow: x.openBelow, openAbove: x.openBelow, natural: x.natural})
}

// Greatest returns the upper end of a, alone.
func (p *Program) Greatest(a Range) Range {
	x := p.traits[a]
	return p.add(step{op: opGreatest, a: a}, traits{openBelow: x.openAbove, openAbove: x.openAbove, natural: x.natural})
}

func (p *Program) mean(a Range, otherwise int64) Range {
	return p.add(step{op: opMean, a: a, k: otherwise}, traits{})
}

// signed wraps a to a signed integer of so many bits.
func (p *Program) signed(a Range, bits int) Range {
	open := p.traits[a].open() && bits > narrow
	return p.add(step{op: opSigned, a: a, k: int64(bits)}, traits{openBelow: open, openAbove: open})
}

// unsigned wraps a to an unsigned integer of so many bits. With 64, what is negative has no bound.
func (p *Program) unsigned(a Range, bits int) Range {
	x := p.traits[a]
	if _, ok := p.constant(a); ok && x.natural {
		return a
	}
	open := x.open() && bits > narrow
	return p.add(step{op: opUnsigned, a: a, k: int64(bits)}, traits{openBelow: open, openAbove: open, natural: bits < 64})
}

// ofType returns every signed integer of so many bits.
func (p *Program) ofType(bits int) Range { return p.signed(p.all(), min(bits, 64)) }

// unless returns r if trouble turns out empty, as it is expected to, and else r and wide.
func (p *Program) unless(trouble, wide, r Range) Range {
	if trouble == 0 {
		return r
	}
	nothing := p.add(step{op: opMul, a: trouble, b: p.Const(0)}, traits{})
	t := p.traits[r]
	t.natural = t.natural && p.traits[wide].natural
	return p.add(step{op: opHull, a: r, b: p.add(step{op: opAdd, a: nothing, b: wide}, traits{})}, t)
}
