package ssa

// LLVM rounds some operations differently when it sees that their operands are constants. Where that may
// happen, the operation and the code that feeds it have a mark, and passes must leave them as they are.

const foldableKind = "weft.foldable"

// Contraction is the Operation of an llvm.fmuladd.
const Contraction = "a*b + c"

// A Foldable is such a mark.
type Foldable struct {
	// Operation is what the source calls the operation, and Line where it is, or 0.
	Operation string
	Line      int
	// Inherited says that the constants come from some callers only, whose calls are marked too.
	Inherited bool
}

// Foldable returns the mark of the instruction, if it has one.
func (in *Instr) Foldable() (mark Foldable, ok bool) {
	n := in.Meta.Get(foldableKind)
	operation, ok := n.At(0).(MDString)
	line, _ := n.IntAt(1)
	return Foldable{string(operation), int(line), n.At(2) == MDValue{True}}, ok
}

// IsFoldable reports whether the instruction has a mark.
func (in *Instr) IsFoldable() bool { return in.Meta.Get(foldableKind) != nil }

// SetFoldable gives the instruction a mark.
func (in *Instr) SetFoldable(mark Foldable) {
	inherited := False
	if mark.Inherited {
		inherited = True
	}
	in.Meta = in.Meta.With(foldableKind, Tuple(MDString(mark.Operation), MDValue{ConstInt(I32, int64(mark.Line))}, MDValue{inherited}))
}

// ClearFoldable takes the mark away.
func (in *Instr) ClearFoldable() { in.Meta = in.Meta.Without(foldableKind) }

// IsLoose reports whether a flag of the instruction lets LLVM change the bits of its result.
func (in *Instr) IsLoose() bool { return in.Flags&(FastMath&^(NoNaNs|NoInfs)) != 0 }
