// Package report turns the times of a benchmark run into the tables and charts of a Markdown page,
// and those of an experiment into CSV and a chart.
package report

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// A Suite is a set of programs, each built and run in the same ways.
type Suite struct {
	// Builds names those ways. The others are measured against the first.
	Builds   []string
	Programs []Program
}

// A Program has one sample for each build of its suite.
type Program struct {
	Name    string
	Samples []Sample
}

// A Sample is what came of one build of one program.
type Sample struct {
	// Runs holds the seconds of each round. It is empty if the build or any run failed.
	Runs         []float64
	BuildSeconds float64
	// Differs says that the output was not the first build's.
	Differs bool
	// Identical says that the executable was the first build's, byte for byte, so that it has no Runs.
	Identical bool
}

// Failed reports whether s has no time to give.
func (s Sample) Failed() bool { return len(s.Runs) == 0 }

// Median is the time that stands for s.
func (s Sample) Median() float64 {
	sorted := slices.Sorted(slices.Values(s.Runs))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// spread is half the range of the runs, as a part of their median.
func (s Sample) spread() float64 { return (slices.Max(s.Runs) - slices.Min(s.Runs)) / 2 / s.Median() }

// Speedup compares a build that has not failed with the first.
func (p Program) Speedup(build int) float64 { return p.Samples[0].Median() / p.Samples[build].Median() }

// noGain marks the programs that show what weft costs where it cannot help.
const noGain = "nogain_"

func (p Program) counts() bool { return !strings.HasPrefix(p.Name, noGain) }

// Mean is the geometric mean of a build's speed-ups. Where it failed, a user would fall back on the
// first build, so that counts as 1. There is no mean unless some program counts.
func (s Suite) Mean(build int) (mean float64, ok bool) {
	var speedups []float64
	for _, p := range s.Programs {
		switch {
		case !p.counts():
		case p.Samples[build].Failed():
			speedups = append(speedups, 1)
		default:
			speedups = append(speedups, p.Speedup(build))
		}
	}
	return stat.GeometricMean(speedups, nil), len(speedups) > 0
}
