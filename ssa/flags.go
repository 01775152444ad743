package ssa

import (
	"slices"
	"strings"
)

// Flags are the keywords that qualify an instruction.
type Flags uint32

// The flags, in the order in which they are printed.
const (
	InBounds Flags = 1 << iota
	NUSW
	NUW
	NSW
	Exact
	Disjoint
	NNeg
	SameSign
	Reassoc
	NoNaNs
	NoInfs
	NoSignedZeros
	AllowReciprocal
	Contract
	ApproxFunc
	Weak // a cmpxchg may fail for no reason
	Volatile
	InAlloca
	SwiftError
	Cleanup // a landing pad is entered even if no clause matches

	// FastMath is every flag that relaxes floating-point arithmetic.
	FastMath = Reassoc | NoNaNs | NoInfs | NoSignedZeros | AllowReciprocal | Contract | ApproxFunc
	// PoisonFlags make the result poison when their promise is broken.
	PoisonFlags = InBounds | NUSW | NUW | NSW | Exact | Disjoint | NNeg | SameSign | NoNaNs | NoInfs
)

var flagNames = []string{
	"inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign",
	"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "weak", "volatile", "inalloca", "swifterror", "cleanup",
}

// FlagNamed returns the flags that a keyword stands for, or 0.
func FlagNamed(name string) Flags {
	if name == "fast" {
		return FastMath
	}
	if i := slices.Index(flagNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Has reports whether all of want are set.
func (f Flags) Has(want Flags) bool { return f&want == want }

func (f Flags) String() string {
	var words []string
	if f.Has(FastMath) {
		words, f = append(words, "fast"), f&^FastMath
	}
	for i, name := range flagNames {
		if f.Has(1 << i) {
			words = append(words, name)
		}
	}
	return strings.Join(words, " ")
}

// A Predicate is the relation that an icmp or fcmp tests, as it is spelled.
type Predicate string

// The predicates of icmp. Those of fcmp are their own spellings too, such as "olt".
const (
	EQ  Predicate = "eq"
	NE  Predicate = "ne"
	ULT Predicate = "ult"
	ULE Predicate = "ule"
	UGT Predicate = "ugt"
	UGE Predicate = "uge"
	SLT Predicate = "slt"
	SLE Predicate = "sle"
	SGT Predicate = "sgt"
	SGE Predicate = "sge"
)

var (
	relationSwapped = strings.NewReplacer("lt", "gt", "le", "ge", "gt", "lt", "ge", "le")
	relationNegated = strings.NewReplacer("lt", "ge", "le", "gt", "gt", "le", "ge", "lt", "eq", "ne", "ne", "eq")
)

// Swapped returns the predicate, of either kind, that holds with the operands exchanged.
func (p Predicate) Swapped() Predicate { return Predicate(relationSwapped.Replace(string(p))) }

// Negated returns the opposite of an integer predicate.
func (p Predicate) Negated() Predicate { return Predicate(relationNegated.Replace(string(p))) }

// Signed reports whether an integer predicate orders its operands as signed numbers.
func (p Predicate) Signed() bool { return p[0] == 's' }

// Unsigned reports whether an integer predicate orders its operands as unsigned numbers.
func (p Predicate) Unsigned() bool { return p[0] == 'u' }
