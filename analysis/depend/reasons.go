package depend

// The reasons that take some diagnosis. Nothing here decides what is legal: by the time that it runs,
// the answer is no.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

const (
	adviseSeeding    = "if that is a generator of random numbers, and other numbers will do, seed it from the loop's counter in each iteration"
	adviseCopying    = "if none does, copy the pointer, and any size beside it, to a local variable before the loop"
	nameless         = "a variable"
	adviseMinimum    = "if the later iterations do no harm, let them run, and note the first hit as a minimum of the counter"
	adviseRegrouping = "-fassociative-math allows it"
)

// A certain reason is a value that flows from one iteration to another, which no flag or hint changes.
type certain struct{ *finding.Finding }

func (c certain) Unwrap() error { return c.Finding }

// mention names an access. An operator's own names mean nothing to whoever wrote the expression.
func (a *Access) mention() finding.Phrase {
	if strings.HasPrefix(srcname.Function(a.Instr.Loc).Text("name"), "operator") && a.placeInLoop() != a.Instr.Loc {
		return a.array()
	}
	return finding.Access(a.Instr, srcname.At(a.Location.Ptr, a.Instr, "an array"))
}

// array names an access as the loop's own function knows its array.
func (a *Access) array() finding.Phrase {
	name := a.Name()
	if at := a.placeInLoop(); at != a.Instr.Loc && strings.HasPrefix(name, "'") {
		return finding.Phrase{Text: name}
	}
	return finding.Phrase{Text: name, Access: finding.Trail(a.placeInLoop())}
}

func (a *Access) line() finding.Phrase {
	if a.Write {
		return finding.Line(a.Instr, "written here")
	}
	return finding.Line(a.Instr, "read here")
}

func (h allocation) reason() error {
	return theCall(h.call, "uses the heap, which the program may have replaced")
}

func (h carried) reason() error {
	l, array, write, other := h.loop, h.array, h.write, h.other
	for _, a := range []*Access{write, other} {
		if a.Anywhere && a.Instr.Call != nil {
			return mayMeet(theCall(a.Instr, "may access any part of ", write.Name(), ", which the loop writes"), write, other)
		}
		if callee := a.Instr.CalledFunc(); a.Instr.Call != nil && (callee == nil || !callee.IsDeclaration()) {
			return mayMeet(theCall(a.Instr, "may access the same part of ", write.Name(), " as another iteration, and the loop writes it"),
				write, other)
		}
	}
	if load := ssa.Match(write.Base.Value, ssa.OpLoad); write.Row == nil && !write.Base.Invariant() && load != nil && !l.Moves(load.Address()) {
		if !l.mayChange(load) {
			return finding.New("the pointer ", write.Name(), finding.Line(load, "read here"),
				" is read only if the loop gets that far, so no check before it can use that").
				Advise("if it can always be read, copy the pointer to a local variable before the loop")
		}
		return finding.New("a write in it may change the pointer ", write.Name(), finding.Line(load, "read here"), ", which it follows").
			Advise(adviseCopying)
	}
	if write.Row == nil && !write.Base.Invariant() {
		return mayMeet(finding.New(write.mention(), write.line(),
			" is written through a pointer that is not known to differ between iterations"), write, other)
	}
	for _, a := range slices.Insert(slices.Clone(array.Accesses), 0, other) { // a certain dependence makes the better reason
		if distance := l.distance(write, a); distance != 0 && (!a.Write || other.Write) {
			return l.atDistance(array, write, a, distance)
		}
	}
	if !l.moves(write) && (!other.Write || !l.moves(other)) {
		return samePlace(write, other)
	}
	if _, _, ok := updateBetween(other.Instr, write.Instr); ok && len(array.Accesses) == 2 && !write.Poly.Known() {
		return finding.New(write.mention(), write.line(), " would need private bins for each thread, but the range of its subscript is not known").
			Advise("test the subscript against both ends before the update, or give the array a known size")
	}
	return uncertain(write, other)
}

// moves reports whether an access may be to other bytes in another iteration.
func (l *Loop) moves(a *Access) bool {
	return !a.Poly.Known() || a.Poly.Has(l.Scope.Counter(l.Loop)) || a.Row != nil && l.moves(a.Row)
}

// distance returns how many iterations after a write another access is to the same element, or 0 if
// that is not a fixed number.
func (l *Loop) distance(write, other *Access) int64 {
	if write.Row != nil && l.moves(write.Row) && write.Poly.Equal(other.Poly) {
		write, other = write.Row, other.Row
	} else if write.Row != nil && !write.Row.Poly.Equal(other.Row.Poly) {
		return 0
	}
	stride, _ := write.Poly.Split(l.Scope.Counter(l.Loop))
	gap := write.Poly.Sub(other.Poly)
	if !write.Poly.Known() || !stride.Invariant() || stride.IsZero() || gap.IsZero() || !gap.Invariant() {
		return 0
	}
	if n := gap.Terms()[0].Coef / stride.Terms()[0].Coef; stride.Times(n).Equal(gap) {
		if l.Count == nil || !l.Count.Trips.Plus(-1-max(n, -n)).Negative() {
			return n
		}
	}
	return 0
}

func (l *Loop) atDistance(array *Array, write, other *Access, distance int64) error {
	later := "the next iteration"
	if steps := max(distance, -distance); steps > 1 {
		later = fmt.Sprintf("the iteration %d later", steps)
	}
	first, second := write, other
	if distance < 0 {
		first, second = other, write
	}
	does, then := "read", "overwritten"
	if first.Write {
		does = "written"
	}
	if !second.Write {
		then = "read"
	}
	reason := finding.New(first.mention(), " ", does, first.line(), " is ", then, " as ", second.mention(), " by ", later,
		finding.Note(second.Instr, then+" here by "+later))
	switch {
	case first.Write:
		return certain{reason}
	case l.readsOldValues(array):
		reason.Advice = "write the results to a second array"
	}
	return reason
}

// readsOldValues reports whether no read of an array can see what an earlier iteration wrote.
func (l *Loop) readsOldValues(array *Array) bool {
	for _, write := range array.Accesses {
		for _, read := range array.Accesses {
			if write.Write && !read.Write && l.distance(write, read) >= 0 && !l.neverMeet(write, read, l.Scope.Counter(l.Loop)) {
				return false
			}
		}
	}
	return true
}

func samePlace(write, other *Access) error {
	switch {
	case other.Write:
		return finding.New("every iteration writes the same ", write.mention(), write.line(), ", and the last must win").
			Advise("if nothing reads it after the loop, keep the value in a variable that the loop's body declares")
	case runsAfter(other.Instr, write.Instr):
		return finding.New("all iterations share ", write.mention(), ", written", write.line(), " and read", other.line(),
			", and one may see what another has left").
			Advise("if it is scratch space, declare it in the loop's body")
	case !write.Poly.Equal(other.Poly):
		return certain{finding.New(other.mention(), other.line(), " may read what an earlier iteration wrote to ", write.mention(), write.line())}
	}
	reason := finding.New("each iteration uses the value of ", other.mention(), " that the one before wrote", write.line())
	if write.Instr.Op == ssa.OpStore && scrambles(write.Instr.Arg(0), other.Instr) {
		reason.Advice = adviseSeeding
	}
	return certain{reason}
}

// scrambles reports whether next is computed from state and constants alone, as in a generator of
// random numbers.
func scrambles(next ssa.Value, state *ssa.Instr) bool {
	const maxSteps = 200
	mixes, work := false, []ssa.Value{next}
	for i := 0; i < len(work); i++ {
		in, _ := work[i].(*ssa.Instr)
		switch {
		case in == state, ssa.IsConst(work[i]), slices.Index(work, work[i]) < i:
		case in == nil || !in.Op.IsPure() || !in.Type().IsInt() || i > maxSteps:
			return false
		default:
			mixes, work = mixes || in.Op == ssa.OpMul || in.Op == ssa.OpXor, append(work, in.Args()...)
		}
	}
	return mixes && slices.Contains(work, ssa.Value(state))
}

// runsAfter reports whether a follows b in the order of the function's blocks.
func runsAfter(a, b *ssa.Instr) bool {
	if a.Block() == b.Block() {
		return b.Precedes(a)
	}
	order := a.Block().Func().ReversePostorder()
	return slices.Index(order, a.Block()) > slices.Index(order, b.Block())
}

func uncertain(write, other *Access) error {
	same := other.Instr == write.Instr || other.Instr.Address() != nil && other.Instr.Address() == write.Instr.Address()
	var reason *finding.Finding
	switch {
	case same:
		reason = finding.New("two iterations may write the same ", write.mention(), write.line())
	case other.Write:
		reason = finding.New(write.mention(), " written", write.line(), " may be written as ", other.mention(), other.line(), " by another iteration")
	default:
		reason = finding.New(write.mention(), " written", write.line(), " may be read as ", other.mention(), other.line(), " by another iteration")
	}
	if write.Poly.Known() && other.Poly.Known() {
		return reason // weft has seen all that there is to see, and they most likely do meet
	}
	return mayMeet(finding.New(reason, ", since the subscript is not known in advance"), write, other)
}

func (h overlap) reason() error {
	xs, ys := h.xs, h.ys
	if !slices.ContainsFunc(xs, isWrite) {
		xs, ys = ys, xs
	}
	write := xs[slices.IndexFunc(xs, isWrite)]
	other := ys[max(0, slices.IndexFunc(ys, func(a *Access) bool { return !a.Poly.Known() }))]
	reason := finding.New(write.array(), write.line(), " may overlap ", other.array(), other.line())
	if !write.Base.Invariant() || !other.Base.Invariant() {
		reason = finding.New(reason, ", as the loop does not keep to one pointer for each")
		return &doubt{Finding: reason, premise: "they never do", write: write, other: other}
	}
	reason = finding.New(reason, ", and no check can tell beforehand which elements the loop will use")
	return reason.Advise(adviseRestrict(write, other))
}

// adviseRestrict says how the language lets the user promise that arrays are apart. One restrict pointer is enough.
func adviseRestrict(accesses ...*Access) string {
	const premise = "if they never overlap, "
	word := "restrict"
	if srcname.IsCXX(accesses[0].Instr.Block().Func()) {
		word = "__restrict"
	}
	for _, a := range accesses {
		if param, ok := a.Base.Value.(*ssa.Param); ok && srcname.IsPlainPointer(param) {
			return premise + "declare " + srcname.Of(param, "the parameter") + " as " + word
		}
	}
	if slices.ContainsFunc(accesses, func(a *Access) bool { return srcname.InContainer(a.Base.Value) }) {
		return premise + "move the loop to a function that takes each container's data() as a " + word + " pointer"
	}
	return premise + "move the loop to a function that takes them as " + word + " pointers"
}

func (h amongRows) reason() error {
	array, first := h.array, h.array.Accesses[0]
	if !array.Rows {
		return finding.New("the extent of ", array.Name(), " is not known in advance, so it cannot be told apart from the rows of a table",
			finding.Note(first.Instr, "accessed here")).Advise(adviseRestrict(first))
	}
	if !slices.ContainsFunc(array.Accesses, func(a *Access) bool { return !a.Row.Poly.Invariant() }) {
		return finding.New("a write in it may change the pointer ", array.Name(), finding.Note(first.Row.Instr, "read here"), ", which it follows").
			Advise(adviseCopying)
	}
	return finding.New("the rows of ", array.Name(), " cannot be checked for overlap, as it is not known in advance which parts the loop uses",
		finding.Note(first.Instr, "accessed here")).Advise("keep the rows in one block")
}

// recurrence is the reason for a variable that is neither an induction nor an accumulator.
func (l *Loop) recurrence(phi *ssa.Instr, chain []*ssa.Instr) error {
	name := srcname.Of(phi, nameless)
	if other, ok := phi.ValueFrom(l.Latch()).(*ssa.Instr); ok && phi.Type().IsPtr() && other.Op == ssa.OpPhi && other.Block() == l.Header {
		return certain{finding.New("its buffers, such as ", srcname.Of(firstOf(phi, other), name),
			", trade places, so each iteration works on the results of the one before")}
	}
	var note finding.Phrase
	update := lastUpdate(phi.ValueFrom(l.Latch()), chain)
	if update != nil {
		note = finding.Note(update, name+" gets its next value here")
	}
	reason := finding.New("each iteration uses the value of ", name, " from the one before", note)
	switch {
	case update == nil:
	case len(chain) == 1 && (update.Calls("llvm.maxnum") || update.Calls("llvm.minnum")):
		return finding.New("in parallel, ", finding.Callee(update), finding.Line(update, "called here"), " could give ", name,
			" the other of 0 and -0").
			Advise("write it as a comparison, as in: if (x > best) best = x")
	case scrambles(update, phi):
		reason.Advice = adviseSeeding
	case phi.Type().IsInt() && onlyAdds(update, phi, chain, map[ssa.Value]bool{}):
		reason.Advice = "it is a running total, which a loop of its own could first store for each iteration"
	}
	return certain{reason}
}

func firstOf(a, b *ssa.Instr) *ssa.Instr {
	if b.Precedes(a) {
		return b
	}
	return a
}

// lastUpdate looks through the joins of branches for the statement that computes v.
func lastUpdate(v ssa.Value, chain []*ssa.Instr) *ssa.Instr {
	const maxJoins = 8
	in, _ := v.(*ssa.Instr)
	for i := 0; in != nil && in.Op == ssa.OpPhi && i < maxJoins; i++ {
		args := in.Args()
		in = nil
		for _, arg := range args {
			if from, ok := arg.(*ssa.Instr); ok && slices.Contains(chain, from) && (in == nil || in.Op == ssa.OpPhi) {
				in = from
			}
		}
	}
	return in
}

// onlyAdds reports whether v is the phi plus amounts that are not computed from it.
func onlyAdds(v ssa.Value, phi *ssa.Instr, chain []*ssa.Instr, seen map[ssa.Value]bool) bool {
	in, _ := v.(*ssa.Instr)
	if in == phi || seen[v] {
		return true
	}
	if seen[v] = true; !slices.Contains(chain, in) {
		return false
	}
	apart := func(arg ssa.Value) bool { return !onlyAdds(arg, phi, chain, seen) }
	switch in.Op {
	case ssa.OpAdd:
		amount, _ := in.Arg(1).(*ssa.Instr)
		return amount != phi && !slices.Contains(chain, amount) && !apart(in.Arg(0))
	case ssa.OpPhi:
		return !slices.ContainsFunc(in.Args(), apart)
	case ssa.OpSelect:
		test, _ := in.Arg(0).(*ssa.Instr)
		return !slices.Contains(chain, test) && !slices.ContainsFunc(in.Args()[1:], apart)
	}
	return false
}

// leftEarly is the reason for a loop with a second exit. With aa, which may be nil, it looks into a call.
func leftEarly(exit loops.Edge, aa *alias.Analysis) error {
	branch := exit.From.Terminator()
	if mark, ok := branch.Foldable(); ok {
		return mayFold(mark)
	}
	if branch.Op == ssa.OpInvoke {
		if aa == nil {
			return mayThrow(branch)
		}
		return Reorderable(branch, aa)
	}
	if Fails(exit) {
		for in := range ssa.InstrsOf(flood.From(normally, exit.To)) {
			if in.Call != nil && (in.HasCallAttr("noreturn") || in.Op == ssa.OpCall && in.Next().Op == ssa.OpUnreachable) {
				return mayNotReturn(in)
			}
		}
	}
	return finding.New("it may be left early", finding.Line(branch, "this test can end the loop")).Advise(adviseMinimum)
}

// uncounted is the reason for a loop whose one exit has no known count.
func uncounted(l *loops.Loop) error {
	branch := l.Exits()[0].From.Terminator()
	test := branch
	if len(branch.Args()) > 0 {
		if in, ok := branch.Arg(0).(*ssa.Instr); ok && in.Loc.Int("line") > 0 {
			test = in
		}
	}
	reason := finding.New("the number of its iterations is not known when it starts", finding.Note(test, "this test ends the loop"))
	if slices.ContainsFunc(test.Args(), func(v ssa.Value) bool { return isReread(v, l) }) {
		reason.Advice = "if the bound never changes, read it into a local variable before the loop"
	}
	return reason
}

// isReread reports whether each iteration gets v anew from the same address or the same call.
func isReread(v ssa.Value, l *loops.Loop) bool {
	in, ok := v.(*ssa.Instr)
	switch {
	case !ok || !l.Defines(in):
		return false
	case in.Op == ssa.OpLoad, in.Op == ssa.OpCall:
		return !slices.ContainsFunc(in.Args(), l.Defines)
	}
	return len(in.Args()) == 1 && in.Op != ssa.OpPhi && isReread(in.Arg(0), l)
}
