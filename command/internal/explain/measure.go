package explain

// A profile names versions by their keys, and samples by their places. This file gives both to the verdicts.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/command/internal/profile"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/transform"
)

// An Overview is what a profile says of the whole run. Its times are in seconds, and summed over the processes.
type Overview struct {
	Seconds   float64 `json:"seconds"`
	Parallel  float64 `json:"parallel_seconds"`
	Workers   int     `json:"workers"`
	Processes int     `json:"processes"`
	// Sampled says that the loops which weft has left alone were timed too.
	Sampled bool `json:"sampled"`
	// Elsewhere is the serial time that lies in no loop with a verdict, by function, and Waiting that in which the main thread
	// did not run.
	Elsewhere []Spent `json:"elsewhere,omitempty"`
	Waiting   float64 `json:"waiting_seconds,omitempty"`
	// Unmatched is the time of the versions that these sources do not give: those of other files, or of a link that had more.
	Unmatched float64 `json:"unmatched_seconds,omitempty"`

	capped bool
}

// Spent is the time of one function.
type Spent struct {
	Function string  `json:"function"`
	Seconds  float64 `json:"seconds"`
}

// gain returns the speed-up of the run, were some of its serial time shared among the workers.
func (o *Overview) gain(serial float64) float64 {
	return o.Seconds / (o.Seconds - min(serial, o.Seconds)*(1-1/float64(o.threads())))
}

func (o *Overview) threads() int { return max(o.Workers, 2) }

// Ran is what a profile says of one loop. Its times include the loops that the source has inside it.
type Ran struct {
	Serial   float64 `json:"serial_seconds"`
	Parallel float64 `json:"parallel_seconds"`
	// Own is the serial time by which it is ranked, and Gain the speed-up of the whole run if threads shared that.
	Own  float64 `json:"ranked_seconds,omitempty"`
	Gain float64 `json:"gain,omitempty"`
	// Runs is nil unless it has a version that the run came to.
	Runs *Runs `json:"runs,omitempty"`
	// Caller is the loop in another function under which it has most of its time, if there is one.
	Caller *Position `json:"caller,omitempty"`
}

// Runs counts what became of a loop's version each time.
type Runs struct {
	Parallel  int64     `json:"parallel"`
	OneThread int64     `json:"one_thread"`
	TooSmall  int64     `json:"too_small"`
	Lost      int64     `json:"lost"`
	Inside    int64     `json:"inside"`
	Failed    []Failure `json:"failed,omitempty"`

	serial, parallel time.Duration
}

// A Failure counts the runs in which a condition did not hold.
type Failure struct {
	Condition string `json:"condition"`
	Runs      int64  `json:"runs"`
}

func (r *Runs) add(t profile.Tally, conditions []string, workers int) {
	if t.Outcome == profile.Parallel {
		r.Parallel, r.parallel = r.Parallel+t.Runs, r.parallel+t.Time
		return
	}
	r.serial += t.Time
	switch stage := int(t.Outcome - profile.Failed); {
	case t.Outcome == profile.Alone, stage == 1 && workers == 1:
		r.OneThread += t.Runs
	case t.Outcome == profile.Small, stage == 1:
		r.TooSmall += t.Runs
	case t.Outcome == profile.Lost:
		r.Lost += t.Runs
	case t.Outcome == profile.Inside:
		r.Inside += t.Runs
	default:
		i := slices.IndexFunc(r.Failed, func(f Failure) bool { return f.Condition == conditions[stage-1] })
		if i < 0 {
			i, r.Failed = len(r.Failed), append(r.Failed, Failure{Condition: conditions[stage-1]})
		}
		r.Failed[i].Runs += t.Runs
	}
}

func (e *explainer) measure(loops *forest, p *profile.Profile) (*Overview, error) {
	if err := e.checkBuild(p); err != nil {
		return nil, err
	}
	o := &Overview{
		Seconds: p.Time.Seconds(), Parallel: p.Parallel.Seconds(), Workers: p.Workers, Processes: p.Processes, Sampled: p.Sampled, capped: p.Capped,
	}
	o.Unmatched = e.count(loops, p)
	if p.Sampled {
		e.attribute(loops, p, o)
	}
	for _, n := range loops.all { // a short one may have met no sample
		if r := n.Ran; r != nil && r.Runs != nil && r.Serial+r.Parallel == 0 {
			r.Serial, r.Parallel = r.Runs.serial.Seconds(), r.Runs.parallel.Seconds()
		}
	}
	return o, nil
}

func (e *explainer) versions() map[uint64]*finding.Finding {
	all := map[uint64]*finding.Finding{}
	for _, m := range e.Modules {
		for i, v := range m.Versions {
			// A link may have compiled it again, with other tests.
			all[v.Key] = &m.Versions[i]
		}
	}
	return all
}

// checkBuild makes sure that whatever the profile says of these sources is said of the code that they give here. Two files
// of a program may have one name, so a name is at fault only if nothing that the profile has under it fits.
func (e *explainer) checkBuild(p *profile.Profile) error {
	named, versions := map[uint32][]Module{}, e.versions()
	for _, m := range e.Modules {
		named[m.Unit.Name] = append(named[m.Unit.Name], m)
	}
	var known, foreign bool
	fits := map[uint32]bool{}
	for _, t := range p.Tallies {
		owned, v := slices.ContainsFunc(named[t.Unit], func(m Module) bool { return m.Unit.Owns(t.Key) }), versions[t.Key]
		fits[t.Unit] = fits[t.Unit] || owned
		// The real link may have had other files than these.
		foreign = foreign || owned && v == nil && !transform.IsLinked(t.Key) ||
			v != nil && (t.Outcome < 0 || t.Outcome == profile.Failed || int(t.Outcome-profile.Failed) > len(v.Conditions))
	}
	stamped := map[uint32]bool{}
	for stamp := range p.Stamps {
		name := uint32(stamp.Unit)
		stamped[name] = stamped[name] || slices.ContainsFunc(named[name], func(m Module) bool {
			linked := m.Unit
			linked.Linked = true
			return stamp.Hash == m.Stamp || stamp.Hash == linked.Stamp(nil)
		})
	}
	maps.Copy(fits, stamped)
	for name, fit := range fits {
		known, foreign = known || fit, foreign || !fit && named[name] != nil
	}
	switch {
	case foreign:
		return fmt.Errorf("the profile %s is from another build: the sources have changed since, or the flags differ; "+
			"give the build's own flags or -p, or build and run the program again", p.Name)
	case !known && len(p.Tallies)+len(p.Stamps) > 0:
		return fmt.Errorf("the profile %s is from another build: it speaks of none of these sources", p.Name)
	}
	return nil
}

func (n *node) ran() *Ran {
	if n.Ran == nil {
		n.Ran = &Ran{}
	}
	return n.Ran
}

// count gives each loop the runs of its versions. A copy of the loop may have several, each for when the one before gives
// way. The one that has run in parallel for longest speaks for it, and else the one that has taken longest. The result is
// the time of the versions that are not known.
func (e *explainer) count(loops *forest, p *profile.Profile) (unmatched float64) {
	type group struct {
		loop *node
		copy string
	}
	byKey, versions := map[subjectKey]*node{}, e.versions()
	for _, n := range loops.all {
		byKey[n.key] = n
	}
	tallies, totals := map[uint64][]profile.Tally{}, map[uint64]*Runs{}
	for _, t := range p.Tallies {
		if v := versions[t.Key]; v != nil {
			t.Time /= time.Duration(len(v.Sites)) // nests that were fused share it
			tallies[t.Key] = append(tallies[t.Key], t)
			seq.Memo(totals, t.Key, func() *Runs { return &Runs{} }).add(t, v.Conditions, p.Workers)
		} else {
			unmatched += t.Time.Seconds()
		}
	}
	keys := slices.Sorted(maps.Keys(totals))
	slices.SortStableFunc(keys, func(a, b uint64) int {
		return cmp.Or(cmp.Compare(totals[b].parallel, totals[a].parallel), cmp.Compare(totals[b].serial, totals[a].serial))
	})
	spoken := map[group]bool{}
	for _, key := range keys {
		for _, site := range versions[key].Sites {
			at, _ := e.keyOf(site, finding.Loop)
			g := group{byKey[at], site.Key()}
			if g.loop == nil || spoken[g] {
				continue
			}
			spoken[g] = true
			r := g.loop.ran()
			r.Runs = cmp.Or(r.Runs, &Runs{})
			for _, t := range tallies[key] {
				r.Runs.add(t, versions[key].Conditions, p.Workers)
			}
		}
	}
	return unmatched
}

// attribute gives each sample to the innermost of the user's loops on its stack, and to those that the source has around that.
func (e *explainer) attribute(loops *forest, p *profile.Profile, o *Overview) {
	elsewhere, callers := map[string]float64{}, map[*node]map[*node]float64{}
	o.Waiting = o.Seconds
	for _, s := range p.Samples {
		seconds := s.Time.Seconds()
		o.Waiting = max(o.Waiting-seconds, 0)
		hit := seq.Flat(s.Places, func(place finding.Place) []*node {
			if at, depth := e.inventory.own([]finding.Place{place}); depth >= 0 && loops.innermost(at) != nil {
				return []*node{loops.innermost(at)}
			}
			return nil
		})
		if len(hit) == 0 {
			if !s.Parallel {
				elsewhere[cmp.Or(srcname.Demangled(s.Symbol), "code with no name")] += seconds
			}
			continue
		}
		// A loop in another function's parallel nest has no time of its own.
		if i := slices.IndexFunc(hit, func(n *node) bool { return n.Outcome == finding.Parallel }); i > 0 && hit[0].Outcome == finding.Inside &&
			!hit[i].holds(hit[0].Position) {
			hit = hit[i:]
		}
		var nest []*node
		for n := hit[0]; n != nil; n = n.parent {
			if nest = append(nest, n); s.Parallel {
				n.ran().Parallel += seconds
			} else {
				n.ran().Serial += seconds
			}
		}
		if i := slices.IndexFunc(hit, func(n *node) bool { return !slices.Contains(nest, n) }); i >= 0 {
			for _, n := range nest {
				seq.Memo(callers, n, func() map[*node]float64 { return map[*node]float64{} })[hit[i]] += seconds
			}
		}
	}
	for n, under := range callers {
		for caller, seconds := range under {
			if 2*seconds > n.Ran.Serial+n.Ran.Parallel {
				n.Ran.Caller = &caller.Position
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(elsewhere)) {
		o.Elsewhere = append(o.Elsewhere, Spent{name, elsewhere[name]})
	}
	slices.SortStableFunc(o.Elsewhere, func(a, b Spent) int { return cmp.Compare(b.Seconds, a.Seconds) })
}
