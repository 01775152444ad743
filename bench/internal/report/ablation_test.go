package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var experiment = Experiment{Names: []string{"s"}, Suites: []Suite{{
	Builds: []string{"weft", "idle", "a,b", "needed"},
	Programs: []Program{
		// A slow round slows both builds, and so does not widen the interval.
		{"steady", []Sample{{Runs: []float64{1, 3, 1}}, {Identical: true}, {Runs: []float64{4, 12, 4}}, {}}},
		{"noisy", []Sample{{Runs: []float64{1, 1, 1}}, {Identical: true}, {Runs: []float64{0.5, 1, 2}}, {Runs: []float64{1, 1, 1}, Differs: true}}},
		{"nogain_x", []Sample{{Runs: []float64{1, 1, 1}}, {Identical: true}, {Runs: []float64{9, 9, 9}}, {Identical: true}}},
	},
}}}

func TestExperimentCSV(t *testing.T) {
	// With two degrees of freedom t is 4.3027, and exp(4.3027 × ln 2 / √3) is 5.595.
	const want = `suite,program,without,status,rounds,full_seconds,seconds,slowdown,low,high
s,steady,idle,identical,0,1.000000,,1.0000,1.0000,1.0000
s,noisy,idle,identical,0,1.000000,,1.0000,1.0000,1.0000
s,nogain_x,idle,identical,0,1.000000,,1.0000,1.0000,1.0000
s,geometric mean,idle,identical,,,,1.0000,1.0000,1.0000
s,steady,"a,b",measured,3,1.000000,4.000000,4.0000,4.0000,4.0000
s,noisy,"a,b",measured,3,1.000000,1.000000,1.0000,0.1787,5.5950
s,nogain_x,"a,b",measured,3,1.000000,9.000000,9.0000,9.0000,9.0000
s,geometric mean,"a,b",measured,,,,2.0000,0.8455,4.7307
s,steady,needed,failed,0,1.000000,,,,
s,noisy,needed,differs,3,1.000000,1.000000,,,
s,nogain_x,needed,identical,0,1.000000,,1.0000,1.0000,1.0000
s,geometric mean,needed,none,,,,,,
`
	got, err := experiment.CSV()
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Errorf("error %v; -want +got:\n%s", err, diff)
	}
}

func TestExperimentChartStartsWithTheGreatestLoss(t *testing.T) {
	svg, err := experiment.Chart()
	if err != nil {
		t.Fatal(err)
	}
	// The labels of an axis are drawn from the bottom up.
	if idle, pair := strings.Index(string(svg), ">idle<"), strings.Index(string(svg), ">a,b<"); idle < 0 || pair < idle {
		t.Errorf("the rows are missing, or out of order:\n%s", svg)
	}
}
