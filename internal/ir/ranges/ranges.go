// Package ranges bounds the result of an integer instruction from bounds of its operands.
//
// The rules are written in a few operations on sets of signed integers, and know nothing of how a set is
// held. Scalar evolution applies them to numbers, at compile time. A footprint records them as a
// program, for the runtime to apply to the values that it has then.
package ranges

import "math"

// An Op is an operation on ranges, and one of the runtime's enum weft_op. Unless it says otherwise, its
// result holds that of the operation for each number in a and each in b, and nothing wraps.
type Op uint8

// The operations. A Domain need have only those from Add to Between, and Const, Signed and Unsigned.
const (
	Empty Op = iota
	Const    // k alone
	Arg      // the kth argument alone
	Add
	Sub
	Mul
	Div // rounds towards zero
	Rem
	Shr // by k bits, rounding down
	And
	Or // also holds the exclusive or
	Min
	Max
	Hull     // what is in a or in b, and between them
	Meet     // what is in both
	Between  // all from the least of a to the greatest of b
	Least    // the lower end of a, alone
	Greatest // the upper end of a, alone
	Mean     // the middle of a, or k if it lacks an end
	Signed   // a, wrapped to a signed integer of k bits
	Unsigned // a, wrapped to an unsigned one; with 64 bits, what is negative may have no bound
	Load     // what memory holds at the addresses in a
)

// Narrow is the most bits of an integer whose whole range is still of use, as that of an index.
const Narrow = 20

// A Domain is a way to hold ranges. An operand that an operation lacks is the zero R.
type Domain[R any] interface {
	Apply(op Op, a, b R, k int64) R
	// Constant returns the number in r, if it is known to have just one.
	Constant(r R) (int64, bool)
	// UnlessNegative returns r if x has no negative number, and else the hull of r and wide.
	UnlessNegative(x, wide, r R) R
}

// An Algebra computes with the ranges of a domain.
type Algebra[R any] struct{ Domain[R] }

// Unary applies an operation that has no second range.
func (g Algebra[R]) Unary(op Op, a R, k int64) R { return g.Apply(op, a, *new(R), k) }

// Const returns the range of n alone.
func (g Algebra[R]) Const(n int64) R { return g.Unary(Const, *new(R), n) }

// Add returns the sums.
func (g Algebra[R]) Add(a, b R) R { return g.Apply(Add, a, b, 0) }

// Plus returns the sums with a constant.
func (g Algebra[R]) Plus(a R, n int64) R { return g.Add(a, g.Const(n)) }

// Sub returns the differences.
func (g Algebra[R]) Sub(a, b R) R { return g.Apply(Sub, a, b, 0) }

// Mul returns the products.
func (g Algebra[R]) Mul(a, b R) R { return g.Apply(Mul, a, b, 0) }

// Div returns the quotients.
func (g Algebra[R]) Div(a, b R) R { return g.Apply(Div, a, b, 0) }

// Rem returns the remainders.
func (g Algebra[R]) Rem(a, b R) R { return g.Apply(Rem, a, b, 0) }

// Min returns the lesser of each pair.
func (g Algebra[R]) Min(a, b R) R { return g.Apply(Min, a, b, 0) }

// Max returns the greater of each pair.
func (g Algebra[R]) Max(a, b R) R { return g.Apply(Max, a, b, 0) }

// Hull returns the narrowest range that holds both.
func (g Algebra[R]) Hull(a, b R) R { return g.Apply(Hull, a, b, 0) }

// Meet returns what is in both.
func (g Algebra[R]) Meet(a, b R) R { return g.Apply(Meet, a, b, 0) }

// Between returns all from the least of a to the greatest of b.
func (g Algebra[R]) Between(a, b R) R { return g.Apply(Between, a, b, 0) }

// AtLeast returns all from the least of a upwards.
func (g Algebra[R]) AtLeast(a R) R { return g.Between(a, g.Const(math.MaxInt64)) }

// AtMost returns all from the greatest of a downwards.
func (g Algebra[R]) AtMost(a R) R { return g.Between(g.Const(math.MinInt64), a) }

// All returns every number of 64 bits.
func (g Algebra[R]) All() R { return g.AtLeast(g.Const(math.MinInt64)) }

// Signed wraps a to a signed integer of so many bits.
func (g Algebra[R]) Signed(a R, bits int) R { return g.Unary(Signed, a, int64(bits)) }

// Unsigned wraps a to an unsigned integer of so many bits.
func (g Algebra[R]) Unsigned(a R, bits int) R { return g.Unary(Unsigned, a, int64(bits)) }

// OfType returns every signed integer of so many bits.
func (g Algebra[R]) OfType(bits int) R { return g.Signed(g.All(), min(bits, 64)) }
