package emit

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// The runtime times a version and its original, keeps the faster, and tells a profile what became of each run:
//
//	token = weft_rt_choose(&site, cycles, standing);
//	if (token & 1 && the tests pass) the new code; else the original, with the stage of the failed test in the token;
//	if (token > 1) weft_rt_chosen(&site, token);
//
// A nest that is too small to get this far has the token 0.

// Of runtime/src/abi.h.
const (
	siteBytes, siteUnit, siteKey      = 256, 52, 56
	stageShift, mostStages            = 17, 32
	unsure, sure, unclocked, tooSmall = 0, 1, 2, 3
)

// A Site is the runtime's record for one version, struct weft_site.
type Site struct {
	*ssa.Global
	// Clocked lets the runtime choose between the version and its original. They must give the same bits.
	Clocked bool
	// Counted has the nest call the runtime when it is too small, if a profile is being made.
	Counted bool
	// Stages say what the tests require, once they are written. The first is for those on which only speed depends.
	Stages []func() string
}

// NewSite returns one that a profile knows by a unit and a key.
func NewSite(unit uint32, key uint64) *Site {
	zeros := func(n int64) ssa.Value { return ssa.Zero(ssa.ArrayType(n, ssa.I8)) }
	fields := []ssa.Value{zeros(siteUnit), ssa.ConstInt(ssa.I32, int64(unit)), I64(int64(key)), zeros(siteBytes - siteKey - 8)}
	t := ssa.StructType(false, seq.Map(fields, ssa.Value.Type)...)
	symbol := ssa.Symbol{Name: code.Site, Linkage: "internal", Placement: []string{"align 64"}}
	return &Site{
		Global: &ssa.Global{Symbol: symbol, Kind: ssa.Variable, ValueType: t, Init: &ssa.Aggregate{Typ: t, Elems: fields}},
		Stages: []func() string{says("it would gain")},
	}
}

func says(text string) func() string { return func() string { return text } }

var chooserAttrs = append(ssa.NewAttrs("nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(argmem: readwrite, inaccessiblemem: readwrite)"})

// A choice is a call of the chooser.
type choice struct {
	site     *Site
	token    ssa.Value
	fallback *ssa.Block
	unasked  []*ssa.Block // the ways to the fallback that come before the call
	ways     []way        // out of the original

	stage  int                // of the tests that are being written, from 1, or 0 for none
	failed map[*ssa.Instr]int // the stage of each branch to the fallback
}

// A way is an edge that outlasts its being split.
type way struct {
	from  *ssa.Block
	index int
}

// waysOut lists the exits of a loop, but for those by which it fails.
func waysOut(l *loops.Loop) (ways []way) {
	for i, exit := range l.Exits() {
		if i == 0 || !depend.Fails(exit) {
			ways = seq.Add(ways, way{exit.From, slices.Index(exit.From.Succs(), exit.To)})
		}
	}
	return ways
}

func (e *Emitter) choose(site *Site, ways []way, standing ssa.Value) {
	cycles := I64(1)
	if site.Clocked {
		cycles = e.Max(e.FloorDiv(e.estimate, I64(e.perCycle)), cycles)
	}
	e.choice = &choice{
		site: site, token: e.CallNamed("weft_rt_choose", ssa.I64, chooserAttrs, site.Global, cycles, standing),
		fallback: e.Fallback, unasked: slices.Clone(e.Fallback.Preds()), ways: ways, failed: map[*ssa.Instr]int{},
	}
	e.Require(e.Resize(e.choice.token, ssa.I1, false))
	e.choice.enter(0)
}

// enter ends the current stage, and returns it. c may be nil.
func (c *choice) enter(stage int) (ended int) {
	if c == nil {
		return 0
	}
	for _, pred := range c.fallback.Preds() {
		seq.Memo(c.failed, pred.Terminator(), func() int { return c.stage })
	}
	ended, c.stage = c.stage, stage
	return ended
}

// staged writes tests that require one thing.
func (e *Emitter) staged(condition func() string, tests func()) {
	c := e.choice
	if c == nil {
		tests()
		return
	}
	if c.site.Stages = append(c.site.Stages, condition); len(c.site.Stages) >= mostStages {
		c.site.Stages = append(c.site.Stages[:mostStages-2], says("its other checks pass"))
	}
	e.inStage(len(c.site.Stages), tests)
}

// forSpeed writes tests on which only speed depends.
func (e *Emitter) forSpeed(tests func()) { e.inStage(1, tests) }

func (e *Emitter) inStage(stage int, tests func()) {
	c := e.choice
	outer := c.enter(stage)
	tests()
	c.enter(outer)
}

// report ends a run that the chooser may be timing.
func (c *choice) report(w *code.Writer, token ssa.Value) {
	test := w.Block()
	w.If(w.Compare(ssa.UGT, token, I64(1)), func() { w.CallNamed("weft_rt_chosen", ssa.Void, chooserAttrs, c.site.Global, token) }, nil)
	code.Expect(test.Terminator(), 1)
}

// arriving returns the token at the fallback, once all the ways there exist.
func (c *choice) arriving() ssa.Value {
	phi := ssa.Before(c.fallback.First()).Phi(ssa.I64)
	for _, pred := range c.fallback.Preds() {
		switch stage := c.failed[pred.Terminator()]; {
		case slices.Contains(c.unasked, pred):
			phi.AddIncoming(I64(0), pred)
		case stage > 0:
			phi.AddIncoming(ssa.Before(pred.Terminator()).Binary(ssa.OpOr, 0, c.token, I64(int64(stage)<<stageShift)), pred)
		default:
			phi.AddIncoming(c.token, pred)
		}
	}
	return phi
}

// reportOriginal puts a report on the original's exits, or before it if it is to be dropped.
func (e *Emitter) reportOriginal(dropped bool) {
	c := e.choice
	token := c.arriving()
	if dropped {
		b, rest := code.CutBefore(e.entry)
		b.Loc = e.Loc
		c.report(code.At(b), token)
		b.Br(rest)
		return
	}
	if e.resumed != nil {
		token = e.resumed(token, c.token)
	}
	for _, out := range c.ways {
		b, rest := code.CutBefore(ssa.SplitEdge(out.from, out.index).Terminator())
		b.Loc = e.Loc
		c.report(code.At(b), token)
		b.Br(rest)
	}
}

// A Slice emits the iterations from first up to end, and takes the state of a loop through them.
type Slice func(first, end ssa.Value, state []ssa.Value) []ssa.Value

// InSlices has the runtime time two ways to run a loop on some of its iterations. If the new one wins it runs the
// others too. The original must go on from the state that is returned.
func (e *Emitter) InSlices(iterations ssa.Value, state []ssa.Value, asWritten, version Slice) []ssa.Value {
	words := ssa.ArrayType(4, ssa.I64)
	memory := e.Local(words)
	e.Store(ssa.Zero(words), memory)
	var next ssa.Value
	more := func(ssa.Value) ssa.Value {
		next = e.CallNamed("weft_rt_next_slice", ssa.I64, RuntimeAttrs, memory, iterations)
		return e.Compare(ssa.NE, next, I64(0))
	}
	return e.While(I64(0), I64(1), more, append([]ssa.Value{I64(0)}, state...), func(_ ssa.Value, now []ssa.Value) []ssa.Value {
		first, end := now[0], e.Add(now[0], e.FloorDiv(next, I64(2)))
		by := func(run Slice) func() []ssa.Value { return func() []ssa.Value { return run(first, end, now[1:]) } }
		return append([]ssa.Value{end}, e.Choose(e.Resize(next, ssa.I1, false), by(version), by(asWritten))...)
	})[1:]
}
