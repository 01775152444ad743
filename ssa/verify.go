package ssa

// The verifier checks that
//
//   - a block is phis, then perhaps an exception pad, then other instructions, then one terminator,
//     and that no edge leads to the entry;
//   - a phi has one operand for each edge into its block, the same for all edges from one block;
//   - operands and targets belong to the function, and use lists mirror the operands;
//   - operands and results have the types that their opcode, or the signature of a call, demands;
//   - a definition dominates its uses in reachable blocks (debug records are not uses);
//   - exception pads are entered by unwinding, and unwinding leads to nothing else;
//   - tasks have one entry, nest, end in their own reattach unless they cannot return, and keep
//     their values to themselves;
//   - debug information has none of the faults for which LLVM drops all of it with a mere warning;
//   - TBAA tags and loop IDs have the shape that analyses rely on;
//   - in a module, every symbol that is mentioned is a member, and initialisers have the right type.
//
// It takes time linear in the size of the code, and reports the first fault in the order of printing.

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/weft-compiler/weft/internal/base/seq"
	"golang.org/x/sync/errgroup"
)

// A VerifyError is a broken invariant of the IR. Either Func or Global is set.
type VerifyError struct {
	Func   *Func
	Instr  *Instr // nil if the fault is not in one instruction
	Global *Global
	Reason string

	cause error
	place string // spelled when the fault was found, because the IR may change afterwards
}

func (e *VerifyError) Error() string { return e.Reason + " (" + e.place + ")" }

// Unwrap returns ErrSharedBlock if that is the fault, and else nil.
func (e *VerifyError) Unwrap() error { return e.cause }

// ErrSharedBlock is the fault of a block that two tasks reach, which Tapir allows in some places.
// It is reported only of a function in which all but the structure of tasks is valid.
var ErrSharedBlock = errors.New("is reached from two different tasks; a task must end in its own reattach")

func funcError(f *Func, in *Instr, reason string) *VerifyError {
	e := &VerifyError{Func: f, Instr: in, Reason: reason, place: "in " + f.Spell(f)}
	if in != nil {
		e.place += ", at: " + describe(in)
	}
	return e
}

// describe spells an instruction that may be too malformed for the printer.
func describe(in *Instr) (text string) {
	defer func() {
		if recover() != nil {
			text = in.Op.String()
		}
	}()
	return in.String()
}

// Verify returns a *VerifyError for the first broken invariant of the module, or nil.
func (m *Module) Verify() error {
	funcs := m.Funcs()
	members := make(map[Value]bool, len(funcs)+len(m.globals))
	for _, f := range funcs {
		members[f] = true
	}
	for _, g := range m.globals {
		members[g] = true
	}
	for _, g := range m.globals {
		if reason := globalFault(g, members); reason != "" {
			p := newPrinter(m)
			p.symbol(&g.Symbol)
			return &VerifyError{Global: g, Reason: reason, place: "in " + string(p.out)}
		}
	}
	errs, links := make([]error, len(funcs)), make([]assignLinks, len(funcs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range funcs {
		group.Go(func() error {
			v := &verifier{f: f, members: members}
			errs[i] = v.run()
			links[i] = v.links
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return cmp.Or(errs...)
	}
	return cmp.Or(m.verifySubprograms(funcs), verifyAssignments(funcs, links))
}

func globalFault(g *Global, members map[Value]bool) string {
	indirect := g.Kind == Alias || g.Kind == IFunc
	switch {
	case g.Init == nil && (indirect || g.Linkage != "external" && g.Linkage != "extern_weak"):
		return "a global without an initialiser must be external"
	case g.Init == nil:
		return ""
	case indirect && !g.Init.Type().IsPtr():
		return "an alias or ifunc must name a pointer"
	case !indirect && g.Init.Type() != g.ValueType:
		return fmt.Sprintf("the initialiser has type %s, not %s", g.Init.Type(), g.ValueType)
	}
	return constantFault(g.Init, members)
}

// constantFault checks the parts of a constant. Without members it looks at no other function.
func constantFault(c Value, members map[Value]bool) string {
	switch c := c.(type) {
	case nil:
		return "an operand is missing"
	case *Instr, *Param:
		return "a constant holds a value of a function"
	case *Global, *Func:
		if members != nil && !members[c] {
			return "a symbol is not in the module"
		}
	case *BlockAddress:
		if members != nil && (!members[c.Func] || c.Block.fn != c.Func || !c.Block.Pinned || c.Block == c.Func.first) {
			return "a blockaddress must name a pinned block of its function, other than the entry"
		}
	case *ConstExpr:
		if c.Template == "" {
			if reason := constExprFault(c); reason != "" {
				return reason
			}
		}
	}
	return cmp.Or(seq.Map(Parts(c), func(part Value) string { return constantFault(part, members) })...)
}

// Verify returns a *VerifyError for the first broken invariant of the function, or nil. Other
// functions may be changing meanwhile.
func (f *Func) Verify() error { return (&verifier{f: f}).run() }

// A verifier checks one function. A failed check panics with a *VerifyError, which run recovers.
type verifier struct {
	f       *Func
	members map[Value]bool // nil if only the function is checked
	at      *Instr

	flow
	debugScopes
	sized map[*Type]bool
}

func (v *verifier) run() (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *VerifyError:
			err = r
		default: // an instruction so malformed that no check foresaw it
			err = funcError(v.f, v.at, fmt.Sprint("malformed IR: ", r))
		}
	}()
	v.sized, v.onlyEntry, v.roots, v.arguments = map[*Type]bool{}, map[*Instr]bool{}, map[*Node]*Node{}, map[int]*Node{}
	v.header()
	if v.f.IsDeclaration() {
		return nil
	}
	v.structure()
	for b := v.f.first; b != nil; b = b.next {
		for v.at = b.first; v.at != nil; v.at = v.at.next {
			v.operands(v.at)
			v.types(v.at)
			v.edges(v.at)
			v.metadata(v.at)
		}
	}
	v.tasks()
	return nil
}

func (v *verifier) failf(format string, args ...any) {
	panic(funcError(v.f, v.at, fmt.Sprintf(format, args...)))
}

func (v *verifier) require(ok bool, reason string) {
	if !ok {
		v.failf("%s", reason)
	}
}

func (v *verifier) header() {
	f := v.f
	v.require(len(f.Params) == len(f.Sig.Fields), "the parameters do not match the signature")
	for i, p := range f.Params {
		v.require(p.fn == f && p.index == i && p.typ == f.Sig.Fields[i], "the parameters do not match the signature")
		v.uses(p, &p.local)
	}
	if f.IsDeclaration() {
		v.require(f.Linkage == "" || f.Linkage == "extern_weak", "a function without a body must be external")
	} else {
		v.require(!f.IsIntrinsic(), "an intrinsic cannot have a body")
	}
	for _, c := range []Value{f.PrefixData, f.Prologue, f.Personality} {
		if c != nil {
			v.constant(c)
		}
	}
	v.subprogram()
}

func (v *verifier) constant(c Value) {
	reason := constantFault(c, v.members)
	v.require(reason == "", reason)
}
