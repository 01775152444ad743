// Package nests says which loops the loop optimisers may take up.
package nests

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// The properties by which a pass hands a loop that it has settled over to the vectoriser.
const (
	// Vectorisable says that the loop may still be vectorised, or those inside it.
	Vectorisable = "weft.vector.open"
	// Independent says that its iterations share no memory that they write.
	Independent = "weft.vector.independent"
	// Spare says that it is the fallback of another, which gets the remarks.
	Spare = "weft.vector.spare"
)

// Open lists the outermost loops of f that are still to be optimised.
func Open(c *transform.Context, f *ssa.Func) []*loops.Loop {
	// A function that spawns itself has parallelism enough, and must stay small to be inlined.
	if f.Attrs.Has(ssa.OutlinedAttr) || !c.Calls.Live(f) || c.Calls.Recursive(f) && task.Spawns(f) {
		return nil
	}
	return open(loops.Of(f).Roots)
}

// maxChanged keeps compile time linear, since each change has the whole function analysed again.
const maxChanged = 256

var errTooMany = errors.New("its function has too many loops to change them all; split it up")

// Spent returns a reason if a pass that has taken so many nests of a function may take no more.
func Spent(taken int) error {
	if taken >= maxChanged {
		return errTooMany
	}
	return nil
}

// Admit is Spent, and then Context.Admit.
func Admit(c *transform.Context, l *loops.Loop, taken int) error {
	if err := Spent(taken); err != nil {
		return err
	}
	return c.Admit(l.Header.Func(), l.Loc())
}

// NotOffered drops the loops that have a version for the GPU already.
func NotOffered(list []*loops.Loop) []*loops.Loop { return slices.DeleteFunc(list, emit.Offered) }

// Inside lists the loops directly in l that are still to be optimised.
func Inside(l *loops.Loop) []*loops.Loop { return open(l.Children) }

func open(siblings []*loops.Loop) []*loops.Loop {
	return slices.DeleteFunc(slices.Clone(siblings), func(l *loops.Loop) bool {
		tasks := task.Of(l.Header.Func())
		return emit.Settled(l) || tasks.Innermost(l.Header) != tasks.Root
	})
}
