package cilk

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// The markers, which cilk/weft_markers.h declares.
const (
	spawnCallMarker  = "__weft_spawn_call"
	spawnBlockMarker = "__weft_spawn_block"
	forMarker        = "__weft_for"
	controlMarker    = "__weft_control"
	grainMarker      = "__weft_grainsize"
	calledMarker     = "__weft_called"
	endMarker        = "__weft_end"
	catchMarker      = "__weft_catch"
	unwoundMarker    = "_ZN6__weft6anchorD1Ev"

	syncMarker        = "__weft_sync"
	syncCleanupMarker = "__weft_sync_cleanup"
	renewMarker       = "__weft_renew"

	reducerMarker        = "__weft_reducer"
	reducerCleanupMarker = "__weft_reducer_cleanup"
	declareMarker        = "__weft_declare"

	workersMarker      = "__weft_workers"
	workerNumberMarker = "__weft_worker_number"
)

var markers = []string{
	spawnCallMarker, spawnBlockMarker, forMarker, controlMarker, grainMarker, calledMarker, endMarker, catchMarker, unwoundMarker,
	syncMarker, syncCleanupMarker, renewMarker, reducerMarker, reducerCleanupMarker, workersMarker, workerNumberMarker,
}

// markerOf returns the marker that in calls, or "".
func markerOf(in *ssa.Instr) string {
	if f := in.CalledFunc(); f != nil && slices.Contains(markers, f.Name) {
		return f.Name
	}
	return ""
}

// Raise turns the markers in a module that clang made of rewritten source into fork-join IR. The
// module must be unoptimised, with lifetime markers and the names of its values. An error in the
// program is a *Misuse, which debug locations place. A module without markers is left as it is.
func Raise(m *ssa.Module) error {
	reducers, err := findReducers(m)
	if err != nil || reducers == nil && !slices.ContainsFunc(markers, func(name string) bool { return m.Lookup(name) != nil }) {
		return err
	}
	jumpers := longJumpers(m)
	var locals []*ssa.Instr
	for _, f := range m.Funcs() {
		if len(callsOf(f, markers...)) > 0 {
			eraseUnreachable(f)
			locals = append(locals, localReducers(f)...)
			if err := raiseFunc(f, jumpers); err != nil {
				return err
			}
		}
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return slices.Contains(markers, f.Name) })
	if reducers == nil {
		return nil
	}
	return reducers.raise(locals)
}

func callsOf(f *ssa.Func, names ...string) (calls []*ssa.Instr) {
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return slices.Contains(names, markerOf(in)) })
}

// A construct is the markers of one spawn or loop. All but begin may be nil.
type construct struct {
	begin, end                    *ssa.Instr
	called, control, grain, catch *ssa.Instr

	heap   []ssa.Value // what the task frees at its end
	failed *ssa.Instr  // the flag that it sets if it throws, or nil
}

func (c *construct) anchor() *ssa.Instr { return c.begin.Arg(1).(*ssa.Instr) }

// ends reports whether a task is over at in, normally or by an exception.
func (c *construct) ends(in *ssa.Instr) bool {
	return in == c.end || markerOf(in) == unwoundMarker && in.Arg(0) == c.begin.Arg(1)
}

func constant(marker *ssa.Instr, i int) int64 {
	n, _ := marker.Arg(i).(ssa.Int)
	return n.Int64()
}

// constructsOf lists inner constructs before those around them.
func constructsOf(f *ssa.Func) []*construct {
	var list []*construct
	bySite := map[int64]*construct{}
	for _, begin := range callsOf(f, spawnCallMarker, spawnBlockMarker, forMarker) {
		list = append(list, &construct{begin: begin})
		bySite[constant(begin, 0)] = list[len(list)-1]
	}
	for _, in := range callsOf(f, endMarker, calledMarker, controlMarker, grainMarker, catchMarker) {
		if c := bySite[constant(in, 0)]; c != nil {
			*map[string]**ssa.Instr{
				endMarker: &c.end, calledMarker: &c.called, controlMarker: &c.control, grainMarker: &c.grain, catchMarker: &c.catch,
			}[markerOf(in)] = in
		}
	}
	slices.SortFunc(list, func(a, b *construct) int { return cmp.Compare(constant(b.begin, 0), constant(a.begin, 0)) })
	return list
}

// A raiser works on one function.
type raiser struct {
	f       *ssa.Func
	regions map[int64]*ssa.Instr
	starts  []*ssa.Instr // of all regions, those of loops too
	spawns  []*ssa.Instr // the detaches, but for those of loops

	destructors []guarded
	unmarked    []*ssa.Instr        // see unmarkedVariables
	temporaries map[*ssa.Instr]bool // of spawned calls, which raiseCall keeps alive
	jumpers     map[*ssa.Func]bool  // see longJumpers
}

func raiseFunc(f *ssa.Func, jumpers map[*ssa.Func]bool) error {
	r := &raiser{f: f, regions: map[int64]*ssa.Instr{}, temporaries: map[*ssa.Instr]bool{}, jumpers: jumpers}
	r.unmarked = unmarkedVariables(f)
	r.raiseSyncs()
	constructs := constructsOf(f)
	for _, c := range constructs {
		if err := r.raise(c); err != nil {
			return err
		}
	}
	eraseMarkers(f, constructs)
	r.settleSyncs()
	eraseLifetimeMarkers(f)
	for _, g := range r.destructors {
		g.apply()
	}
	r.placeRegions()
	raiseWorkers(f)
	return nil
}

func (r *raiser) raise(c *construct) error {
	if c.begin.Block() == nil { // only an exception, which nothing throws, led to it
		return nil
	}
	c.isolateEnds()
	switch markerOf(c.begin) {
	case forMarker:
		return r.raiseLoop(c)
	case spawnBlockMarker:
		return r.spawn(c, ssa.SplitBefore(c.begin.Next()))
	}
	return r.raiseCall(c)
}

// region returns the sync region that the rewrite gave a number.
func (r *raiser) region(number int64) *ssa.Instr {
	return seq.Memo(r.regions, number, r.newRegion)
}

func (r *raiser) newRegion() *ssa.Instr {
	r.starts = append(r.starts, ssa.Before(afterAllocas(r.f.Entry())).SyncRegion())
	return r.starts[len(r.starts)-1]
}

// placeRegions starts each region in the task that uses it.
func (r *raiser) placeRegions() {
	tasks := task.Of(r.f)
	for _, start := range r.starts {
		if uses := start.Uses(); len(uses) == 0 {
			start.Erase()
		} else {
			at := afterAllocas(tasks.Innermost(firstDetach(start).Block()).Entry)
			if at != start {
				start.MoveBefore(at)
			}
			start.Loc = nil
		}
	}
}

func firstDetach(region *ssa.Instr) *ssa.Instr {
	uses := region.Uses()
	return uses[slices.IndexFunc(uses, func(u ssa.Use) bool { return u.User.Op == ssa.OpDetach })].User
}

func afterAllocas(b *ssa.Block) *ssa.Instr {
	in := b.First()
	for isVariable(in) {
		in = in.Next()
	}
	return in
}

// isVariable reports whether in is an alloca that clang made for a variable or a temporary of fixed size.
func isVariable(in *ssa.Instr) bool { return in.Op == ssa.OpAlloca && len(in.Args()) == 0 }

func eraseMarkers(f *ssa.Func, constructs []*construct) {
	for _, c := range constructs {
		if c.begin.Block() != nil {
			eraseWithUsers(c.anchor())
		}
	}
	for _, in := range callsOf(f, controlMarker, grainMarker, calledMarker, endMarker, catchMarker, unwoundMarker) {
		eraseMarker(in)
	}
	eraseUnreachable(f)
}

// eraseMarker leaves true, or an offset of zero, to what used the result.
func eraseMarker(in *ssa.Instr) {
	if in.Type() == ssa.I1 {
		in.ReplaceUses(ssa.True)
	} else if len(in.Uses()) > 0 {
		in.ReplaceUses(ssa.Zero(in.Type()))
	}
	in.Erase()
}

// eraseWithUsers removes variables that only markers read. One may be listed several times.
func eraseWithUsers(variables ...*ssa.Instr) {
	for _, variable := range variables {
		for len(variable.Uses()) > 0 {
			eraseMarker(variable.Uses()[0].User)
		}
		variable.Erase()
	}
}

func eraseUnreachable(f *ssa.Func) {
	if dead := code.Unreachable(f); !slices.ContainsFunc(dead, func(b *ssa.Block) bool { return b.Pinned }) {
		f.EraseBlocks(dead...)
	}
}

func raiseWorkers(f *ssa.Func) {
	for _, in := range callsOf(f, workersMarker) {
		in.ReplaceWith(ssa.Before(in).Workers())
	}
	for _, in := range callsOf(f, workerNumberMarker) {
		in.ReplaceWith(code.CallRuntime(ssa.Before(in), ssa.WorkerNumber, ssa.I64))
	}
}

// replaceTerminator returns a builder for the new terminator of b.
func replaceTerminator(b *ssa.Block, loc *ssa.Node) *ssa.Builder {
	old := b.Terminator()
	records := old.Debug()
	old.Erase()
	build := ssa.AtEnd(b)
	build.Loc = loc
	if len(records) > 0 { // they need an instruction to hang on
		br := build.Br(build.NewBlock(""))
		for _, record := range records {
			br.AddRecord(record)
		}
		build.MoveToEnd(br.Targets()[0])
	}
	return build
}
