package depend

// Most of a loop's work may be independent though the loop is not. Its instructions are then divided in two. The
// ordered slice has the stores to shared memory, the values that are carried, and all that follows from those.
// The rest decides every branch and writes nothing shared, so it can run ahead, in parallel, and log what the slice
// needs. That is right if it reads nothing that the slice writes, which the hulls of their addresses show.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// MostHulls is the runtime's WEFT_AHEAD_HULLS.
const MostHulls = 64

// An Ahead is a loop that can run ahead of its ordered slice, if its Checks pass.
type Ahead struct {
	*Loop
	// Ordered is the slice, and Carried the phis of the header in it.
	Ordered map[*ssa.Instr]bool
	Carried []*ssa.Instr
	// Variables numbers those values of the slice that outlast their block. A phi and its operands have one number.
	Variables map[*ssa.Instr]int

	// Clashes has, for each hull of reads, a bit for each hull of writes that it must not meet. The others have 0.
	Clashes []uint64
	Probes  []Probe
	Windows []*Window
	// Late are the probes of stores whose addresses only the slice finds, and Addressing is the part of it that does so.
	Late       []Probe
	Addressing map[*ssa.Instr]bool

	Appends []*Append
	// MayFail says that the slice has a call which may end the program.
	MayFail bool
	// Speculative says that an iteration may run that the original would never have begun, or on stale data. It
	// may then fault, or never end, but it writes only within its Locals.
	Speculative bool
	// Bounded are then the loops of the nest that need no more than the Fuel, whatever they read.
	Bounded map[*loops.Loop]bool
}

var (
	errNotAhead = errors.New("its branches or its local variables depend on what must be done in order")
	errUnsafe   = errors.New("an iteration that is run in vain could do harm")
)

// RunAhead analyses a loop in canonical form, which may have early exits.
func RunAhead(loop *loops.Loop, aa *alias.Analysis) (*Ahead, error) {
	if len(loop.Exits()) > maxEarlyExits {
		return nil, errNoHope
	}
	a := &Ahead{Loop: &Loop{Loop: loop, inTasks: true, hopeful: true, bold: true}}
	if !a.findAppends(aa) {
		return nil, errNotAhead
	}
	if err := a.begin(aa.Hopeful(), mayRunAhead); err != nil {
		return nil, err
	}
	if seq.Any(loop.Instrs(), func(in *ssa.Instr) bool { return managesScope(in, loop) }) {
		return nil, errUnsafe
	}
	for phi := range loop.Header.Phis() {
		if !a.induces(phi) {
			a.Carried = append(a.Carried, phi)
		}
	}
	shared, err := a.sharedAccesses()
	if err != nil {
		return nil, err
	}
	for _, access := range shared {
		access.Row = nil // nothing here tells rows apart
	}
	shared, ok := a.appendedAccesses(shared)
	if !ok || !a.findOrdered(shared) || !a.assignVariables() || !a.placeProbes(shared) {
		return nil, errNotAhead
	}
	if a.Speculative = a.MayFail || len(a.Clashes)+len(a.Windows)+len(a.Scope.EarlyExits()) > 0; a.Speculative && !a.harmless() {
		return nil, errUnsafe
	}
	err = a.Scope.Seal(func(load *ssa.Instr) error {
		if a.Ordered[load] || a.private(&Access{Location: alias.LocationOf(load)}) {
			return errNotAhead
		}
		return nil
	})
	if err == nil && a.Checks.terms() > maxCheckTerms {
		err = errTooManyChecks
	}
	return a, err
}

// mayRunAhead is Reorderable, but for a call that only reads unless it fails, which the ordered slice can make.
func mayRunAhead(in *ssa.Instr, aa *alias.Analysis) error {
	if in.Op != ssa.OpCall {
		return Reorderable(in, aa)
	}
	effects := aa.Effects(in)
	if effects.Allocates {
		return errUnsafe
	}
	if err := immovable(in); err != nil {
		return err
	}
	effects.MayExit = effects.MayExit && effects.Writes()
	return reorderableCall(in, effects, aa.Calls())
}

// findOrdered reports whether the slice can run by itself.
func (a *Ahead) findOrdered(shared []*Access) bool {
	aa, seeds := a.Scope.Alias, slices.Clone(a.Carried)
	writes := seq.Keep(shared, isWrite)
	for _, access := range shared {
		if access.Write && access.Instr.Op != ssa.OpStore && a.AppendOf(access.Instr) == nil {
			return false
		}
		if access.Write || slices.ContainsFunc(writes, func(w *Access) bool { return a.mustFollow(access, w) }) {
			seeds = append(seeds, access.Instr)
		}
	}
	for in := range a.Instrs() {
		if in.Call != nil && aa.Effects(in).MayExit {
			seeds, a.MayFail = append(seeds, in), true
		}
	}
	slice := flood.Until((*ssa.Instr).Users, func(in *ssa.Instr) bool { return !a.Defines(in) }, seeds...)
	slice = slices.DeleteFunc(slice, func(in *ssa.Instr) bool { return !a.Defines(in) })
	a.Ordered = seq.Set(slice)

	local := func(v ssa.Value) bool { return v.Type().IsPtr() && slices.ContainsFunc(aa.Objects(v), a.isLocal) }
	setsErrno := func(in *ssa.Instr) bool { return in.Call != nil && aa.Effects(in).Errno }
	// The runtime replays no append in a chunk that has changed errno.
	slice = slices.DeleteFunc(slice, func(in *ssa.Instr) bool { return a.AppendOf(in) != nil })
	usesErrno := slices.ContainsFunc(slice, func(in *ssa.Instr) bool { return setsErrno(in) || in.Call != nil && aa.Effects(in).MayExit })
	return !slices.ContainsFunc(slice, func(in *ssa.Instr) bool { return in.Op.IsTerminator() || slices.ContainsFunc(in.Args(), local) }) &&
		!slices.ContainsFunc(a.Locals, func(v *ssa.Instr) bool { return v.Op == ssa.OpAlloca && aa.Escapes(v) }) &&
		!(usesErrno && seq.Any(a.Instrs(), func(in *ssa.Instr) bool { return !a.Ordered[in] && setsErrno(in) }))
}

// mustFollow reports whether a read may see a write, and hulls would be of no use in telling.
func (a *Ahead) mustFollow(read, write *Access) bool {
	switch _, fixed := read.Size.Const(); {
	case a.Scope.Alias.NeverSees(write.Location, read.Location):
		return false
	case read.Anywhere || !fixed:
		return true
	case read.Base != write.Base:
		return false
	case a.precedes(write.Instr, read.Instr):
		return !a.neverMeet(write, read, nil)
	}
	return !a.neverMeet(write, read, a.Scope.Counter(a.Loop.Loop))
}

// precedes reports whether one instruction may run before another within an iteration.
func (l *Loop) precedes(first, second *ssa.Instr) bool {
	within := func(b *ssa.Block) []*ssa.Block {
		return seq.Keep(b.Succs(), func(to *ssa.Block) bool { return to != l.Header && l.Contains(to) })
	}
	return runsBefore(first, second) || slices.Contains(flood.From(within, within(first.Block())...), second.Block())
}

// placeProbes gives hulls to each read that runs ahead and each write that it may see.
func (a *Ahead) placeProbes(shared []*Access) bool {
	var names []string
	hulls := map[*Access]int{}
	hullOf := func(access *Access) int {
		return seq.Memo(hulls, access, func() int {
			name := fmt.Sprintf("%p", access) // the room of a container
			if access.Base != nil {
				name = a.path(access) + map[bool]string{true: " written"}[access.Write]
			}
			if names = seq.Add(names, name); len(names) > len(a.Clashes) {
				a.Clashes = append(a.Clashes, 0)
			}
			return slices.Index(names, name)
		})
	}
	stable := func(load *ssa.Instr) bool {
		return !a.Ordered[load] && !a.private(&Access{Location: alias.LocationOf(load)})
	}
	for _, read := range seq.Keep(shared, func(access *Access) bool { return !a.Ordered[access.Instr] }) {
		seen := seq.Keep(shared, func(w *Access) bool {
			return w.Write && w.Base != read.Base && !a.Scope.Alias.NeverSees(w.Location, read.Location) && !a.apart(w, read)
		})
		for len(seen) > 0 {
			inArray := func(w *Access) bool { return w.Base == seen[0].Base }
			if array := seq.Keep(seen, inArray); !a.window(read, array, stable) {
				for _, w := range array {
					reads, writes := hullOf(read), hullOf(w)
					a.Clashes[reads] |= 1 << writes
				}
			}
			seen = seq.Keep(seen, func(w *Access) bool { return !inArray(w) })
		}
	}
	var late []*ssa.Instr
	for _, access := range shared {
		hull, probed := hulls[access]
		if !probed {
			continue
		}
		if p := a.AppendOf(access.Instr); p != nil && p.room == access {
			p.Hull = hull
			continue
		}
		if access.Anywhere {
			return false
		}
		if address, _ := access.Location.Ptr.(*ssa.Instr); a.Ordered[address] {
			a.Late, late = append(a.Late, Probe{Access: access, Hull: hull}), append(late, address)
			continue
		}
		probe, _ := a.lifted(access, stable)
		probe.Hull = hull
		a.Probes = a.addProbe(a.Probes, probe)
	}
	return len(names) <= MostHulls && a.findAddressing(late)
}

// apart compares the ranges of two accesses before the loop, if both walk through their arrays.
func (a *Ahead) apart(write, read *Access) bool {
	const mostClauses = 48
	if write.Anywhere || !write.affine() || !read.affine() || len(a.Checks.Clauses) > mostClauses {
		return false
	}
	return compareRanges(a.Prover, overlap{xs: []*Access{write}, ys: []*Access{read}})
}

// findAddressing reports whether some addresses can be had from any log, without touching memory.
func (a *Ahead) findAddressing(addresses []*ssa.Instr) bool {
	part := flood.From(func(in *ssa.Instr) (sources []*ssa.Instr) {
		for _, arg := range in.Args() {
			if source, ok := arg.(*ssa.Instr); ok && a.Ordered[source] {
				sources = append(sources, source)
			}
		}
		return sources
	}, addresses...)
	a.Addressing = seq.Set(part)
	return !slices.ContainsFunc(part, func(in *ssa.Instr) bool { return in.Op != ssa.OpPhi && (!isArithmetic(in) || in.Op.MayTrap()) })
}
