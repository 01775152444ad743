// Package limit says how large and how deep an input may be. Within these limits the recursive walks
// of the compiler fit on Go's stack. docs/limits.md lists them for users.
package limit

import "fmt"

// The limits.
const (
	// FileSize is in bytes of IR text, and CilkSize in bytes of preprocessed source.
	FileSize = 1 << 30
	CilkSize = 1 << 28
	// Nesting is that of types, constants and metadata as they are spelled.
	Nesting = 512
	// TypeParts counts the members of a type at every depth; all elements of an array count as one.
	TypeParts = 1 << 22
	// DebugChain is the length of a chain of debug scopes, or of inlined locations.
	DebugChain = 100_000
	// Functions are those of a module; Blocks and Instructions those of one function.
	Functions    = 1_000_000
	Blocks       = 500_000
	Instructions = 4_000_000
	// LoopNesting and TaskNesting are within one function. C guarantees 127 levels of blocks.
	LoopNesting = 128
	TaskNesting = 128
	// CilkNesting is that of brackets, and of statements, in a Cilk source.
	CilkNesting = 4096
)

// An Error says that an input is past a limit, which is no bug in the input or in weft.
type Error struct{ message string }

func (e *Error) Error() string { return e.message }

// Exceeded returns an *Error.
func Exceeded(format string, args ...any) error { return &Error{fmt.Sprintf(format, args...)} }

// Size returns an *Error if a text of n bytes is longer than most.
func Size(what string, n, most int) error {
	if n > most {
		return Exceeded("the %s is larger than %d MiB, which is weft's limit; split the file", what, most>>20)
	}
	return nil
}
