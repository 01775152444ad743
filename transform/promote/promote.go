// Package promote turns local variables into SSA values. An alloca that is always read and written
// whole, as one type, is promoted at once. A small one that is accessed in parts, at constant
// offsets, is first split into one alloca for each part.
//
//	struct pair p;
//	p.x = a, p.y = b;          →   return a + b;
//	return p.x + p.y;
package promote

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// Pass promotes allocas.
var Pass = transform.Pass{
	Name:    "promote",
	Gives:   transform.Values,
	Summary: "turn local variables and small structs into SSA values",
	Func:    run,

	Calls: transform.NoCalls,
}

// The edges that may be followed in all. A variable costs the edges over which it lives, so many that
// live throughout a long function would take quadratic time.
const (
	leastBudget    = 200_000
	budgetPerInstr = 8
)

type budget struct {
	left    int
	refused bool
}

// run repeats, because promoting a pointer frees the variable that it points to.
func run(c *transform.Context, f *ssa.Func) {
	flow.Prune(f)
	tasks, captures := newSharing(f), 0
	steps := &budget{left: leastBudget + budgetPerInstr*f.NumInstrIDs()}
	for again := true; again; {
		for _, alloca := range allocas(f) {
			if wholeType(alloca) == nil {
				split(alloca)
			}
		}
		again = false
		for _, v := range variables(f) {
			captured := tasks.captured(v)
			if captured && tasks.contended(v) || !v.promote(steps) {
				continue
			}
			again = true
			if captured {
				captures++
			}
		}
		flow.RemoveRedundantPhis(f)
	}
	if steps.refused {
		c.Missed(f, f.Entry().Terminator().Loc, "some variables stay in memory: the function is too long for so many; split it up")
	}
	if captures > 0 {
		c.Applied(f, tasks.tasks.Root.Children[0].Detach.Loc, "tasks get %d of the function's variables by value", captures)
	}
}

// allocas lists those that hold one object of a known size.
func allocas(f *ssa.Func) []*ssa.Instr {
	var list []*ssa.Instr
	for in := range f.Instrs() {
		if in.Op != ssa.OpAlloca || in.Flags != 0 || !f.Module().Layout.Sized(in.ElemType) {
			continue
		}
		if len(in.Args()) == 0 || in.Arg(0) == ssa.Value(ssa.ConstInt(in.Arg(0).Type(), 1)) {
			list = append(list, in)
		}
	}
	return list
}

// wholeType returns the one type, no struct or array, as which all of an alloca is accessed, or nil.
func wholeType(alloca *ssa.Instr) *ssa.Type {
	layout := alloca.Block().Func().Module().Layout
	size := layout.Size(alloca.ElemType)
	var whole *ssa.Type
	for _, u := range alloca.Uses() {
		switch {
		case marksLifetime(u.User, size):
		case isAccess(u) && (whole == nil || whole == u.User.AccessType()):
			whole = u.User.AccessType()
		default:
			return nil
		}
	}
	if whole == nil {
		return alloca.ElemType
	}
	if whole.IsAggregate() || !layout.Sized(whole) || layout.Size(whole) != size {
		return nil
	}
	return whole
}

// isAccess reports whether u is the address of a plain load or store.
func isAccess(u ssa.Use) bool { return u.User.IsPlainAccess() && u.Index == len(u.User.Args())-1 }

// marksLifetime reports whether in starts or ends the life of all of an object of that size.
func marksLifetime(in *ssa.Instr, size int64) bool {
	if in.LifetimeObject() == nil || in.Op != ssa.OpCall {
		return false
	}
	marked, sized := in.Arg(0).(ssa.Int)
	return !sized || marked.Uint64() >= uint64(size)
}

// A variable is an alloca that is only accessed whole.
type variable struct {
	alloca *ssa.Instr
	typ    *ssa.Type
	events []*ssa.Instr // the alloca and its users; those of a block are adjacent and in order
}

func variables(f *ssa.Func) []*variable {
	var list []*variable
	owner := make([]*variable, f.NumInstrIDs())
	for _, alloca := range allocas(f) {
		if t := wholeType(alloca); t != nil {
			v := &variable{alloca: alloca, typ: t}
			list, owner[alloca.ID()] = append(list, v), v
			for _, u := range alloca.Uses() {
				owner[u.User.ID()] = v
			}
		}
	}
	for in := range f.Instrs() {
		if v := owner[in.ID()]; v != nil {
			v.events = append(v.events, in)
		}
	}
	return list
}

// valueAfter returns what the variable holds after an event that is not a load.
func (v *variable) valueAfter(event *ssa.Instr) ssa.Value {
	if event.Op == ssa.OpStore {
		return event.Arg(0)
	}
	return ssa.Undef(v.typ)
}

func (v *variable) promote(steps *budget) bool {
	if store := v.onlyStore(); store != nil {
		v.rewrite(nil, func(*ssa.Block) ssa.Value { return store.Arg(0) })
		return true
	}
	assigned := map[*ssa.Block]ssa.Value{}
	var needs []*ssa.Block
	for _, in := range v.events {
		if in.Op != ssa.OpLoad {
			assigned[in.Block()] = v.valueAfter(in)
		} else if assigned[in.Block()] == nil {
			needs = append(needs, in.Block())
		}
	}
	if steps.left < 0 && len(needs) > 0 {
		steps.refused = true
		return false
	}
	traced := flow.Trace(v.typ, assigned, needs)
	steps.left -= traced.Steps()
	if slices.ContainsFunc(traced.Joins(), followsTask) {
		return false
	}
	v.rewrite(traced.PlacePhis(v.alloca.Name), traced.AtStart)
	return true
}

// onlyStore returns the store that every load sees, if there is one. Parameters are like that, and
// would be the most costly to trace, since they live throughout the function.
func (v *variable) onlyStore() *ssa.Instr {
	var store *ssa.Instr
	for _, in := range v.events {
		if in.Op == ssa.OpStore {
			if store != nil {
				return nil
			}
			store = in
		}
	}
	if store == nil {
		return nil
	}
	tree := dom.Of(store.Block().Func())
	if slices.ContainsFunc(v.events, func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad && !tree.Available(store, in) }) {
		return nil
	}
	return store
}

func followsTask(b *ssa.Block) bool { return slices.ContainsFunc(b.Preds(), flow.BordersTask) }

func (v *variable) rewrite(phis []*ssa.Instr, atStart func(*ssa.Block) ssa.Value) {
	declarations := takeDeclarations(v.alloca)
	for _, phi := range phis {
		describe(declarations, phi, phi.Block().InsertionPoint())
	}
	replaced := map[ssa.Value]ssa.Value{}
	var last *ssa.Instr
	for _, in := range v.events {
		switch {
		case in.Op == ssa.OpStore:
			describe(declarations, in.Arg(0), in)
			fallthrough
		case in.Op != ssa.OpLoad:
			last = in
		case last != nil && last.Block() == in.Block():
			replaced[in] = v.valueAfter(last)
		default:
			replaced[in] = atStart(in.Block())
		}
	}
	for _, in := range v.events {
		if in.Op == ssa.OpLoad {
			in.ReplaceUses(resolve(replaced, in))
		}
	}
	for _, in := range v.events {
		in.Erase()
	}
}

// resolve follows a chain of replacements, which x = x makes, and shortens it.
func resolve(replaced map[ssa.Value]ssa.Value, v ssa.Value) ssa.Value {
	final := v
	for replaced[final] != nil {
		final = replaced[final]
	}
	for v != final {
		next := replaced[v]
		replaced[v], v = final, next
	}
	return final
}
