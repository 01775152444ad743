package explain

// Text and pages show the same things in the same order: the run, the ranked nests, and then the rest.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/seq"
)

// A Group is a nest, a task or an array, as a report shows it: a verdict, and those inside it that have no group of their own.
type Group struct {
	*Verdict
	Inner []*Verdict

	serves bool // it is shown as the caller of the group before it
}

// An Outline is the order of a report.
type Outline struct {
	// Serial are the ranked nests, and Rest are the parallel ones, the tasks and the arrays.
	Serial, Rest []Group
	// Folded are too short, or too cold, to be shown in full.
	Folded []*Verdict
}

const (
	// mostRanked bounds the nests that a report on a profile shows.
	mostRanked = 10
	// leastShare is the part of a run below which it folds a loop.
	leastShare = 0.005
)

func (r *Report) outline() (o Outline) {
	leaders := map[*node]*Group{}
	var groups []*Group
	for _, n := range newForest(r.Verdicts).all {
		leader := leaders[n.parent]
		switch {
		case n.Rank > 0 || leader == nil || leader.Outcome != finding.Parallel && n.Outcome == finding.Parallel:
			leader = &Group{Verdict: n.Verdict}
			groups = append(groups, leader)
		case r.foldsInner(n.Verdict, leader.Verdict):
			o.Folded = append(o.Folded, n.Verdict)
		default:
			leader.Inner = append(leader.Inner, n.Verdict)
		}
		leaders[n] = leader
	}
	for i, v := range r.Verdicts {
		if v.Subject != finding.Loop {
			groups = append(groups, &Group{Verdict: &r.Verdicts[i]})
		}
	}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(falseFirst(a.Rank == 0, b.Rank == 0), cmp.Compare(a.Rank, b.Rank),
			cmp.Compare(b.seconds(), a.seconds()), cmp.Compare(b.Cycles, a.Cycles))
	})
	groups = r.withCallers(groups)
	for _, g := range groups {
		switch {
		case g.serves:
			o.Serial = append(o.Serial, *g)
		case r.folds(g, len(o.Serial)):
			o.Folded = slices.Concat(o.Folded, []*Verdict{g.Verdict}, g.Inner)
		case g.Rank > 0 && !r.isMostlyParallel(g.Verdict):
			o.Serial = append(o.Serial, *g)
		default:
			o.Rest = append(o.Rest, *g)
		}
	}
	slices.SortStableFunc(o.Rest, func(a, b Group) int { return cmp.Compare(b.seconds(), a.seconds()) })
	slices.SortStableFunc(o.Folded, func(a, b *Verdict) int { return a.compare(b.Position) })
	return o
}

// withCallers puts after each hot nest that must keep its order the serial loop that it runs under, since that is the one to change.
func (r *Report) withCallers(groups []*Group) []*Group {
	for i := 0; i < min(len(groups), mostRanked); i++ {
		g := groups[i]
		if g.Ran == nil || g.Ran.Caller == nil || !g.drives || g.hasThreads() || g.Ran.Own < r.Profile.Seconds/10 {
			continue
		}
		at := slices.IndexFunc(groups, func(other *Group) bool { return other.Position == *g.Ran.Caller })
		if at > i && !groups[at].drives && !groups[at].hasThreads() {
			caller := groups[at]
			caller.serves, groups = true, slices.Insert(slices.Delete(groups, at, at+1), i+1, caller)
		}
	}
	return groups
}

func (v *Verdict) seconds() float64 {
	if v.Ran == nil {
		return 0
	}
	return v.Ran.Serial + v.Ran.Parallel
}

func (r *Report) isMostlyParallel(v *Verdict) bool {
	return v.Ran != nil && v.Ran.Parallel > 0 && v.Ran.Own < leastShare*r.Profile.Seconds
}

func (r *Report) folds(g *Group, shown int) bool {
	switch {
	case r.unfolded:
		return false
	case r.Profile == nil:
		return g.Trivial && !g.hasThreads() && len(g.Inner) == 0
	case g.Ran == nil:
		return g.Rank == 0 || shown >= mostRanked
	case g.hasThreads() && g.Ran.Runs != nil && !r.Profile.Sampled && shown < mostRanked:
		return false // its counts are all that such a profile has to say
	case g.hasThreads() && g.Ran.Parallel >= leastShare*r.Profile.Seconds:
		return false
	}
	return g.Rank == 0 || g.Ran.Own < leastShare*r.Profile.Seconds || shown >= mostRanked
}

func (r *Report) foldsInner(v, leader *Verdict) bool {
	if r.unfolded || r.Profile == nil || !r.Profile.Sampled {
		return !r.unfolded && (v.Trivial && !v.hasThreads() || r.Profile != nil && v.Outcome == finding.Inside)
	}
	return v.seconds() < leader.seconds()/4 || v.Trivial || v.Outcome == finding.Inside
}

func percent(part, whole float64) string {
	switch share := 100 * min(part/whole, 1); {
	case share > 0 && share < 0.1:
		return "under 0.1%"
	case share > 0 && share < 10:
		return fmt.Sprintf("%.1f%%", share)
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

func seconds(s float64) string {
	switch {
	case s < 1e-3:
		return fmt.Sprintf("%.0f µs", s*1e6)
	case s < 0.9995:
		return fmt.Sprintf("%.3g ms", s*1e3)
	}
	return fmt.Sprintf("%.2f s", s)
}

func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return finding.Number(n) + " " + many
}

// Headline says how much of the run was parallel, and where the time went that no loop accounts for.
func (r *Report) Headline() (sentences []string) {
	o := r.Profile
	if o == nil {
		return nil
	}
	run := "The run took " + seconds(o.Seconds)
	if o.Processes > 1 {
		run += fmt.Sprintf(", summed over %d processes,", o.Processes)
	}
	sentences = []string{fmt.Sprintf("%s of the run was parallel. %s with %s.", percent(o.Parallel, o.Seconds), run,
		counted(int64(o.Workers), "worker", "workers"))}
	if o.Unmatched >= leastShare*o.Seconds {
		sentences = append(sentences, percent(o.Unmatched, o.Seconds)+" of it was in new code that these sources do not give by themselves. "+
			"Name all the program's sources to see that, and the verdicts that its link has changed.")
	}
	if !o.Sampled {
		return append(sentences, "Only the loops that have new code were timed. Build with -fweft-profile to time the others too.")
	}
	const mostNames, notable, manyTicks = 3, 0.05, 0.05
	var total float64
	for _, s := range o.Elsewhere {
		total += s.Seconds
	}
	if total >= notable*o.Seconds {
		names := seq.Map(o.Elsewhere[:min(len(o.Elsewhere), mostNames)], func(s Spent) string {
			return s.Function + " " + percent(s.Seconds, o.Seconds)
		})
		sentences = append(sentences, fmt.Sprintf("%s was serial, and in none of these loops: %s.",
			percent(total, o.Seconds), strings.Join(names, ", ")))
	}
	if o.Waiting >= max(2*notable*o.Seconds, manyTicks) {
		sentences = append(sentences, fmt.Sprintf("For %s of it the main thread did not run: it waited, or the machine was busy.",
			percent(o.Waiting, o.Seconds)))
	}
	return sentences
}

// Measures lists what a profile says of a loop.
func (r *Report) Measures(v *Verdict) (list []Detail) {
	o, ran := r.Profile, v.Ran
	if ran == nil {
		return nil
	}
	var times []string
	if ran.Serial > 0 {
		times = append(times, fmt.Sprintf("%s of the run (%s) on one thread", percent(ran.Serial, o.Seconds), seconds(ran.Serial)))
	}
	if ran.Parallel > 0 {
		times = append(times, fmt.Sprintf("%s of the run (%s) in parallel", percent(ran.Parallel, o.Seconds), seconds(ran.Parallel)))
	}
	if v.Rank > 0 && ran.Own < 0.95*ran.Serial {
		times = append(times, percent(ran.Own, o.Seconds)+" in none of its inner loops")
	}
	if len(times) > 0 {
		list = append(list, Detail{"time", strings.Join(times, "; ")})
	}
	if ran.Gain >= 1.005 {
		list = append(list, Detail{"gain", fmt.Sprintf("the program would be at most %.2f times as fast, with this on %d threads",
			ran.Gain, o.threads())})
	}
	if ran.Runs != nil {
		list = append(list, Detail{"runs", ran.Runs.String(o.capped)})
	} else if v.isUncounted() {
		list = append(list, Detail{"runs", "all were far too small for threads, and were not counted"})
	}
	if caller := ran.Caller; caller != nil && v.Rank > 0 {
		list = append(list, Detail{"under", "the loop" + onLines(v.File, *caller) + r.gist(*caller)})
	}
	return list
}

// gist gives the verdict on the loop at a position, if the report still has it.
func (r *Report) gist(at Position) string {
	for _, v := range r.Verdicts {
		if v.Position == at && v.Subject == finding.Loop {
			return ": " + strings.TrimPrefix(v.Message, "loop ")
		}
	}
	return ""
}

// String lists the counts. With capped, some are only lower bounds.
func (r *Runs) String(capped bool) string {
	var parts []string
	add := func(n int64, bounded bool, what string) {
		if text := finding.Number(n) + " " + what; n > 0 && bounded && capped {
			parts = append(parts, "at least "+text)
		} else if n > 0 {
			parts = append(parts, text)
		}
	}
	add(r.Parallel, false, "in parallel")
	add(r.OneThread, false, "on one thread")
	add(r.Inside, true, "inside parallel code")
	add(r.TooSmall, true, "too small")
	add(r.Lost, false, "left to the original, which was faster or was being tried")
	for _, f := range r.Failed {
		add(f.Runs, false, "failed the check that "+f.Condition)
	}
	return strings.Join(parts, "; ")
}

// FoldedSummary says in one line what is not shown.
func (r *Report) FoldedSummary(folded []*Verdict) string {
	if r.Profile != nil {
		text := fmt.Sprintf("Not shown: %s with little or none of the time. --all shows them.", counted(int64(len(folded)), "verdict", "verdicts"))
		if idle := seq.Keep(folded, (*Verdict).isUncounted); len(idle) > 0 {
			text += " Never reached, or always far too small for threads: " + somePlaces(idle) + "."
		}
		return text
	}
	return fmt.Sprintf("Too short to matter: %s, at %s. --all shows them.", counted(int64(len(folded)), "loop", "loops"), somePlaces(folded))
}

// isUncounted reports whether a loop that is parallel from some size on has no runs in the profile.
func (v *Verdict) isUncounted() bool {
	return v.Outcome == finding.Parallel && len(v.Conditions) > 0 && (v.Ran == nil || v.Ran.Runs == nil && v.Ran.Parallel == 0)
}

func somePlaces(verdicts []*Verdict) string {
	const most = 6
	places := seq.Map(verdicts[:min(len(verdicts), most)], func(v *Verdict) string { return fmt.Sprint(v.File, ":", v.Line) })
	if len(verdicts) > most {
		places = append(places, fmt.Sprint(len(verdicts)-most, " more"))
	}
	return finding.List(places)
}
