// Package transform runs passes over a module and collects their remarks. The passes themselves are
// in the packages below it.
package transform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Pass is a named transform. Exactly one of Func and Module is set.
type Pass struct {
	Name    string
	Summary string

	// Func transforms one definition. It runs on several at once, so it may look into no other
	// function's body, and may change the module only through Declare.
	Func func(*Context, *ssa.Func)
	// Module has the whole module to itself.
	Module func(*Context, *ssa.Module)

	// Needs is what the pass expects of the IR. Gives is what it establishes, and Spoils what it may undo.
	// A test holds the standard pipeline to them.
	Needs, Gives, Spoils Property

	// Required says that later passes are wrong without it, so it cannot be left out.
	Required bool

	// Calls says how recent Context.Calls must be.
	Calls Recency
}

// Recency is what a pass asks of the call graph, which takes longer to build than most passes to run.
type Recency uint8

// All but CurrentCalls are for clean-up, which gives no function a new effect, and lets no address escape.
// A graph from before such passes is still true, if less exact.
const (
	CurrentCalls Recency = iota // a graph of the module as it is
	TrueCalls                   // any graph that is still true
	NoCalls                     // none, as the pass does not read it
)

// A Property is a set of things that hold for the IR between two passes.
type Property uint8

// The properties.
const (
	// Values says that variables are SSA values, where they can be.
	Values Property = 1 << iota
	// RoundingMarks says that the operations whose bits depend on constants are marked.
	RoundingMarks
	// LoopForm says that each loop has a preheader, one latch and exits of its own.
	LoopForm
	// Hoisted says that what does not change in a loop is computed before it.
	Hoisted
	// ParallelLoops says that each counted loop of detaches has the canonical form of a parallel loop.
	ParallelLoops
)

// A Context is what a pass may know besides the IR, and where it reports.
type Context struct {
	// NoCostModel asks for whatever is legal, whether or not it pays.
	NoCostModel bool
	// Reassociate lets floating-point sums and products be regrouped, whatever their flags say.
	Reassociate bool
	// Tile is the sizes of tiles that the user wants, from the outside in, or nil.
	Tile []int64
	// GPU says that the target has one, so that loops should get versions for it.
	GPU bool
	// LinkTime says that LLVM will optimise the module again, together with others.
	LinkTime bool
	// VectorLibrary says that LLVM may call a vector library, as under -fveclib, whose bits are not libm's.
	VectorLibrary bool
	// LooseFloats says that somewhere in the module LLVM is allowed to change the bits of a result.
	LooseFloats bool
	// Only, if set, is a property that a loop must have to get a version.
	Only string
	// AllReasons asks for every obstacle to a change, where the first would be enough to decline.
	AllReasons bool
	// Unit names the module in a profile.
	Unit Unit
	// Calls is the call graph, with the effects of each function, from before the pass.
	Calls *callgraph.Graph

	coverage  bool
	pass      string
	later     []Pass
	wanted    func(*ssa.Func) bool
	admits    func(Site) bool
	remarks   []Remark
	warnings  []string
	improved  []*ssa.Func
	heldBack  []*ssa.Node
	versions  []finding.Finding
	redefined []ssa.Value
	globals   []*ssa.Global
}

// Wants reports whether passes may change f. The manager asks on behalf of function passes.
func (c *Context) Wants(f *ssa.Func) bool { return c.wanted(f) }

// Precedes reports whether a pass of that name is still to run.
func (c *Context) Precedes(name string) bool {
	return slices.ContainsFunc(c.later, func(p Pass) bool { return p.Name == name })
}

// Applied reports what the pass did at loc, which may be nil. Here and in Missed, an argument that is
// a finding gives the remark its structure.
func (c *Context) Applied(f *ssa.Func, loc *ssa.Node, format string, args ...any) {
	c.remark(false, f, loc, format, args)
}

// Missed reports why the pass left the code at loc alone.
func (c *Context) Missed(f *ssa.Func, loc *ssa.Node, format string, args ...any) {
	c.remark(true, f, loc, format, args)
}

func (c *Context) remark(missed bool, f *ssa.Func, loc *ssa.Node, format string, args []any) {
	place := finding.PlaceOf(loc)
	r := Remark{Pass: c.pass, Missed: missed, Func: f.Name, File: place.File, Line: place.Line, Col: place.Col, Message: fmt.Sprintf(format, args...)}
	for _, arg := range args {
		err, _ := arg.(error)
		if found, ok := errors.AsType[*finding.Finding](err); ok {
			r.Finding = *found
			r.Finding.Dead = !c.Calls.Live(f)
			if found.Sites == nil {
				r.Finding.Sites = []finding.Site{finding.SiteOf(f, loc)}
			}
		}
	}
	c.remarks = append(c.remarks, r)
}

// AddGlobal is Module.AddGlobal for a function pass. The module gets the global when the pass has ended.
func (c *Context) AddGlobal(g *ssa.Global) { c.globals = append(c.globals, g) }

// Repeatable reports whether sites are being left out on request. Each run of the program must then take the same code.
func (c *Context) Repeatable() bool { return c.admits != nil }

// Exact reports whether any copy of some blocks gives the same bits. It need not where the user has let the compiler
// regroup, contract or call a vector library.
func (c *Context) Exact(blocks []*ssa.Block) bool {
	return !seq.Any(ssa.InstrsOf(blocks), func(in *ssa.Instr) bool {
		callee := in.CalledFunc()
		floats, unseen := in.Type().Scalar().IsFloat(), in.Call != nil && (callee == nil || !callee.IsIntrinsic())
		library := unseen || in.Call != nil && floats && !in.Calls("llvm.fmuladd")
		return in.IsLoose() || c.Reassociate && floats || c.LooseFloats && unseen || c.VectorLibrary && library
	})
}

// HoldBack records, by its ID, a loop that must stay as it is until LLVM has optimised the module.
func (c *Context) HoldBack(loop *ssa.Node) { c.heldBack = append(c.heldBack, loop) }

// Versioned records a version of which a profile may speak.
func (c *Context) Versioned(version *finding.Finding) { c.versions = append(c.versions, *version) }

// Warn tells the user of a problem with the installation. Each message is shown once.
func (c *Context) Warn(message string) { c.warnings = append(c.warnings, message) }

// Improved records that f is now better than LLVM alone would make it. See Manager.KeepOnlyGains.
func (c *Context) Improved(f *ssa.Func) { c.improved = append(c.improved, f) }

// Redefined records that a function or a global no longer fits the code that the module came with, so
// that nothing is restored that led to it.
func (c *Context) Redefined(symbol ssa.Value) { c.redefined = append(c.redefined, symbol) }
