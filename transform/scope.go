package transform

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
)

// scope is the set of functions that passes may change, and how to undo their changes.
type scope struct {
	excluded map[*ssa.Func]bool
	saved    map[*ssa.Func]*ssa.Snapshot
	known    map[*ssa.Func]bool        // all that the module came with
	users    map[ssa.Value][]*ssa.Func // of each symbol, before any pass
	gained   bool                      // some change is to stay
}

func newScope(m *ssa.Module, onlyGains, seeAll bool) *scope {
	s := &scope{excluded: map[*ssa.Func]bool{}, saved: map[*ssa.Func]*ssa.Snapshot{}, users: map[ssa.Value][]*ssa.Func{}}
	s.known, s.gained = map[*ssa.Func]bool{}, !onlyGains
	var promising map[*ssa.Func]bool
	if onlyGains {
		promising = nearLoops(m)
		s.findUsers(m)
	}
	for _, f := range m.Funcs() {
		switch s.known[f] = true; {
		case f.IsDeclaration():
		case Untouchable(f) != "" || onlyGains && !seeAll && !promising[f]:
			s.excluded[f] = true
		case onlyGains && !task.Spawns(f): // LLVM sees a task only once it is outlined, so here all is gain
			s.saved[f] = f.Snapshot()
		default:
			s.gained = true
		}
	}
	return s
}

func (s *scope) wants(f *ssa.Func) bool { return !f.IsDeclaration() && !s.excluded[f] }

func (s *scope) keep(f *ssa.Func) {
	delete(s.saved, f)
	s.gained = true
}

func (s *scope) findUsers(m *ssa.Module) {
	for _, f := range m.Funcs() {
		note := func(symbol ssa.Value) {
			if users := s.users[symbol]; len(users) == 0 || users[len(users)-1] != f {
				s.users[symbol] = append(users, f)
			}
		}
		for in := range f.Instrs() {
			in.VisitSymbols(note)
		}
	}
}

// keepUsers keeps a symbol and all that once led to it. Such a function may have lost its use to
// inlining or clean-up, unseen by the pass that redefined the symbol, and restoring would bring it back.
func (s *scope) keepUsers(symbol ssa.Value) {
	s.gained = true
	if f, ok := symbol.(*ssa.Func); ok {
		s.keep(f)
	}
	users := s.users[symbol]
	delete(s.users, symbol)
	for _, f := range users {
		s.keepUsers(f)
	}
}

func (s *scope) restore(m *ssa.Module) {
	for _, snapshot := range s.saved {
		snapshot.Restore()
	}
	if !s.gained {
		m.RemoveFuncs(func(f *ssa.Func) bool { return f.IsIntrinsic() && !s.known[f] }) // only the undone code called them
	}
}

// nearLoops finds the functions that have a loop or a task, their callers, which know their arguments,
// and all that these call. It adds those that a call through a pointer may reach in C++, whose effects show only
// once their layers of wrappers are inlined.
func nearLoops(m *ssa.Module) map[*ssa.Func]bool {
	central := map[*ssa.Func]bool{}
	for _, f := range m.Funcs() {
		central[f] = !f.IsDeclaration() && (len(loops.Of(f).Roots) > 0 || task.Spawns(f) || seq.Any(f.Instrs(), createsOpenMPTask))
	}
	indirect := map[*ssa.Type]bool{}
	for in := range m.Instrs() {
		if in.Call != nil && in.CalledFunc() == nil {
			indirect[in.Call.Sig] = true
		}
	}
	callsCXX := func(f *ssa.Func) bool {
		return slices.ContainsFunc(pointer.Callees(f), func(callee *ssa.Func) bool { return strings.HasPrefix(callee.Name, "_Z") })
	}
	symbols := pointer.SymbolsOf(m)
	near := func(f *ssa.Func) bool {
		wrapper := indirect[f.Sig] && symbols.Taken(f) && (f.IsInline() || callsCXX(f))
		return central[f] || wrapper || seq.Any(f.Instrs(), func(in *ssa.Instr) bool { return central[in.CalledFunc()] })
	}
	return seq.Set(flood.From(pointer.Callees, seq.Keep(m.Funcs(), near)...))
}

func createsOpenMPTask(in *ssa.Instr) bool {
	return in.CalledFunc() != nil && in.CalledFunc().Name == "__kmpc_omp_task_alloc"
}

// Untouchable returns the reason why no pass may change, inline or copy the body of f, or "".
func Untouchable(f *ssa.Func) string {
	for _, rule := range [][2]string{
		{"strictfp", "its function accesses the floating-point environment"},
		{"optnone", "its function is not to be optimised"},
		{"naked", "its function is naked"},
		{"presplitcoroutine", "its function is a coroutine"},
	} {
		if f.Attrs.Has(rule[0]) {
			return rule[1]
		}
	}
	for b := range f.Blocks() {
		if b.Pinned {
			return "its function takes the address of a label"
		}
		for in := range b.Instrs() {
			switch {
			case in.Call != nil && in.HasCallAttr("returns_twice"), in.Calls("llvm.eh.sjlj.setjmp"):
				return "its function calls one that returns twice, such as setjmp"
			case in.Op == ssa.OpCallBr, in.Op == ssa.OpIndirectBr, in.Op.IsPad() && in.Op != ssa.OpLandingPad:
				return "its function has control flow that weft does not rewrite"
			}
		}
	}
	return ""
}
