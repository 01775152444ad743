package emit

import (
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A Mark is something that the loop optimisers have established about a loop. It is kept in the loop's
// metadata, so it follows copies and outlasts printing.
type Mark string

// The marks.
const (
	// Settled says that the loop and those inside it are new code, or its fallback.
	Settled Mark = code.Settled
	// Scalar says that a settled loop has been given threads at most, so its work may still get vectors.
	Scalar Mark = "weft.vector.open"
	// Independent says that the iterations share no memory that they write.
	Independent Mark = "weft.vector.independent"
	// Spare says that the loop is the fallback of another, which gets the remarks.
	Spare Mark = "weft.vector.spare"
	// Offered says that the loop has a version for the GPU. It may still get one for the CPU.
	Offered Mark = "weft.loop.offered"
)

// Property returns the mark for a loop that is being written.
func (m Mark) Property() ssa.Metadata { return ssa.NewProperty(string(m)) }

// Put marks a loop.
func (m Mark) Put(l *loops.Loop) { l.Latch().Terminator().AddLoopProperties(m.Property()) }

// On reports whether a loop has the mark.
func (m Mark) On(l *loops.Loop) bool { return l.Property(string(m)) != nil }
