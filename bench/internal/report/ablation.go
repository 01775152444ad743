package report

// In an experiment the first build of each suite has every pass, and each of the others lacks one. The
// builds of a round run one after another, so a variant is compared with the full build of its own round.
// The logarithms of those ratios are taken to be normal, and give an interval by Student's t.

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Experiment is suites that have the same builds, and at least two rounds.
type Experiment struct {
	Names  []string
	Suites []Suite
}

const confidence = 0.95

// An estimate is how many times longer a variant takes, within a confidence interval.
type estimate struct{ ratio, low, high float64 }

// estimateOf takes no ratios at all for those of a build that is known to be the same.
func estimateOf(logRatios []float64) estimate {
	if len(logRatios) == 0 {
		return estimate{1, 1, 1}
	}
	n := float64(len(logRatios))
	mean, deviation := stat.MeanStdDev(logRatios, nil)
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile((1+confidence)/2) * stat.StdErr(deviation, n)
	return estimate{math.Exp(mean), math.Exp(mean - margin), math.Exp(mean + margin)}
}

func (e estimate) fields() []string {
	return []string{fmt.Sprintf("%.4f", e.ratio), fmt.Sprintf("%.4f", e.low), fmt.Sprintf("%.4f", e.high)}
}

func (p Program) logRatios(build int) (logs []float64) {
	for round, seconds := range p.Samples[build].Runs {
		logs = append(logs, math.Log(seconds/p.Samples[0].Runs[round]))
	}
	return logs
}

func (s Sample) status() string {
	switch {
	case s.Identical:
		return "identical"
	case s.Failed():
		return "failed"
	case s.Differs:
		return "differs"
	}
	return "measured"
}

// Sound reports whether the build did what the first did.
func (s Sample) Sound() bool { return s.Identical || !s.Failed() && !s.Differs }

// meanSlowdown estimates the geometric mean over the programs from its value in each round. There is none
// if a build that counts is not sound, as a mean of the others could not be compared with any other.
func (s Suite) meanSlowdown(build int) (_ estimate, status string) {
	counted := slices.DeleteFunc(slices.Clone(s.Programs), func(p Program) bool { return !p.counts() })
	if len(counted) == 0 || slices.ContainsFunc(counted, func(p Program) bool { return !p.Samples[build].Sound() }) {
		return estimate{}, "none"
	}
	status = "identical"
	means := make([]float64, len(counted[0].Samples[0].Runs))
	for _, p := range counted {
		if !p.Samples[build].Identical {
			floats.AddScaled(means, 1/float64(len(counted)), p.logRatios(build))
			status = "measured"
		}
	}
	return estimateOf(means), status
}

// CSV has a row for each variant of each program, and one for its mean over each suite.
func (e Experiment) CSV() ([]byte, error) {
	rows := [][]string{{"suite", "program", "without", "status", "rounds", "full_seconds", "seconds", "slowdown", "low", "high"}}
	add := func(fields ...string) {
		rows = append(rows, append(fields, make([]string, len(rows[0])-len(fields))...))
	}
	for i, s := range e.Suites {
		for build := 1; build < len(s.Builds); build++ {
			for _, p := range s.Programs {
				add(append([]string{e.Names[i], p.Name, s.Builds[build]}, p.fields(build)...)...)
			}
			mean, status := s.meanSlowdown(build)
			fields := []string{e.Names[i], "geometric mean", s.Builds[build], status, "", "", ""}
			if status != "none" {
				fields = append(fields, mean.fields()...)
			}
			add(fields...)
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(rows)
	return out.Bytes(), err
}

func (p Program) fields(build int) []string {
	sample := p.Samples[build]
	fields := []string{sample.status(), fmt.Sprint(len(sample.Runs)), p.Samples[0].seconds(), sample.seconds()}
	if sample.Sound() {
		fields = append(fields, estimateOf(p.logRatios(build)).fields()...)
	}
	return fields
}

func (s Sample) seconds() string {
	if s.Failed() {
		return ""
	}
	return fmt.Sprintf("%.6f", s.Median())
}

// Chart draws each suite's means and their intervals, with the passes that matter most at the top.
func (e Experiment) Chart() ([]byte, error) {
	names := e.Suites[0].Builds
	var builds []int
	worst := make([]float64, len(names))
	for build := 1; build < len(names); build++ {
		builds = append(builds, build)
		for _, s := range e.Suites {
			mean, _ := s.meanSlowdown(build)
			worst[build] = max(worst[build], mean.ratio)
		}
	}
	slices.SortStableFunc(builds, func(a, b int) int { return cmp.Compare(worst[b], worst[a]) })
	rows, all := make([]string, len(builds)), make([]series, len(e.Suites))
	for i, s := range e.Suites {
		all[i].name = e.Names[i]
		for row, build := range builds {
			rows[row] = names[build]
			if mean, status := s.meanSlowdown(build); status != "none" {
				all[i].add(float64(len(builds)-1-row)+nudge(i, len(all)), mean.ratio, mean.low, mean.high)
			}
		}
	}
	axis := fmt.Sprintf("mean slowdown without the pass, and %.0f%% interval", 100*confidence)
	return ratioChart(rows, all, axis, fineTicks)
}

// fineTicks suits ratios that are mostly near 1.
func fineTicks(least, most float64) []float64 {
	if least < 0.5 || most > 8 {
		return powersOfTwo(least, most)
	}
	ticks := []float64{0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10}
	first := slices.IndexFunc(ticks, func(x float64) bool { return x >= least }) - 1
	return ticks[first : slices.IndexFunc(ticks, func(x float64) bool { return x > most })+1]
}
