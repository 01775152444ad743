package promote

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// sharing knows what may run beside each task of a function.
type sharing struct {
	tasks   *task.Tree
	shadows map[*task.Task]*task.Shadow
}

func newSharing(f *ssa.Func) *sharing {
	return &sharing{tasks: task.Of(f), shadows: map[*task.Task]*task.Shadow{}}
}

// captured reports whether a task other than its own uses the variable.
func (s *sharing) captured(v *variable) bool {
	home := s.tasks.Innermost(v.alloca.Block())
	return slices.ContainsFunc(v.events, func(in *ssa.Instr) bool { return s.tasks.Innermost(in.Block()) != home })
}

// contended reports whether the variable may be written while another task accesses it. With a lock
// or an atomic flag that is no race, and which value is read is decided only at run time.
func (s *sharing) contended(v *variable) bool {
	accesses := slices.DeleteFunc(slices.Clone(v.events), func(in *ssa.Instr) bool { return !isLoad(in) && !assigns(in) })
	if !slices.ContainsFunc(accesses, isLoad) {
		return false
	}
	writes, home := slices.DeleteFunc(slices.Clone(accesses), isLoad), s.tasks.Innermost(v.alloca.Block())
	for _, in := range accesses {
		rivals := accesses
		if isLoad(in) {
			rivals = writes
		}
		for t := s.tasks.Innermost(in.Block()); t != home; t = t.Parent {
			if slices.ContainsFunc(rivals, func(rival *ssa.Instr) bool { return s.shadow(t).Covers(rival.Block()) }) {
				return true
			}
		}
	}
	return false
}

func (s *sharing) shadow(t *task.Task) *task.Shadow {
	return seq.Memo(s.shadows, t, t.Shadow)
}

func isLoad(in *ssa.Instr) bool { return in.Op == ssa.OpLoad }

// assigns leaves out the stores that stand for the lifetime markers of a split alloca.
func assigns(in *ssa.Instr) bool { return in.Op == ssa.OpStore && !ssa.IsUndef(in.Arg(0)) }
