package emit

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// The runtime times a version and its original, and keeps the faster:
//
//	token = weft_rt_choose(&site, cycles, sure);
//	if (token & 1 && checks) the new code; else the original;
//	if (token > 1) weft_rt_chosen(&site, token);
//
// A nest that is too small to get this far has the token 0.

// NewSite returns the runtime's record for one version, struct weft_site.
func NewSite() *ssa.Global {
	t := ssa.ArrayType(256, ssa.I8)
	symbol := ssa.Symbol{Name: code.Site, Linkage: "internal", Placement: []string{"align 64"}}
	return &ssa.Global{Symbol: symbol, Kind: ssa.Variable, ValueType: t, Init: ssa.Zero(t)}
}

var chooserAttrs = append(ssa.NewAttrs("nounwind", "willreturn"), ssa.Attr{Name: "memory", Arg: "(argmem: readwrite, inaccessiblemem: readwrite)"})

// A choice is a call of the chooser.
type choice struct {
	site     *ssa.Global
	token    ssa.Value
	fallback *ssa.Block
	unasked  []*ssa.Block // the ways to the fallback that come before the call
	ways     []way        // out of the original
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

func (e *Emitter) choose(site *ssa.Global, ways []way, sure ssa.Value) {
	cycles := e.Max(e.FloorDiv(e.estimate, I64(e.perCycle)), I64(1))
	e.choice = &choice{
		site: site, token: e.CallNamed("weft_rt_choose", ssa.I64, chooserAttrs, site, cycles, e.Resize(sure, ssa.I64, false)),
		fallback: e.Fallback, unasked: slices.Clone(e.Fallback.Preds()), ways: ways,
	}
	e.Require(e.Resize(e.choice.token, ssa.I1, false))
}

// report ends a run that the chooser may be timing.
func (c *choice) report(w *code.Writer, token ssa.Value) {
	test := w.Block()
	w.If(w.Compare(ssa.UGT, token, I64(1)), func() { w.CallNamed("weft_rt_chosen", ssa.Void, chooserAttrs, c.site, token) }, nil)
	code.Expect(test.Terminator(), 1)
}

// arriving returns the token at the fallback, once all the ways there exist.
func (c *choice) arriving() ssa.Value {
	phi := ssa.Before(c.fallback.First()).Phi(ssa.I64)
	for _, pred := range c.fallback.Preds() {
		if slices.Contains(c.unasked, pred) {
			phi.AddIncoming(I64(0), pred)
		} else {
			phi.AddIncoming(c.token, pred)
		}
	}
	return phi
}

// reportOriginal puts a report on the original's exits.
func (e *Emitter) reportOriginal() {
	c := e.choice
	token := c.arriving()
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
