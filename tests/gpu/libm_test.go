package gpu

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// A price is S·N(d₁) − K·exp(−rT)·N(d₂). The host's exp, log and erf and the device's are each within
// 1 ulp of the truth, and so within 2ε of each other; any other operation may add ε.
//
// With S and K from 60 to 140, |log(S/K)| < 0.85 and the numerator of d₁ is below 1.45, so it is off by
// 3.2ε. Its divisor is at least 0.075, and N's slope at most 0.4, which makes 17ε in N. Three more
// roundings of d add ε, as |d·N′(d)| < 0.25, and erf and its sum 2ε. Then exp adds 2ε, the products
// and their difference 3ε, and the mean of three scenarios 4ε, all of S + K.
const priceError = (17 + 1 + 2 + 2 + 3 + 4) * 0x1p-52 * (140 + 140)

func TestBlackScholesIsWithinLibmsError(t *testing.T) {
	t.Parallel()
	const source = "testdata/prices.c"
	run := build(t, source, noCostModel, "-fapprox-func").Run(t, "small")
	got, want := numbers(t, run.Stdout), numbers(t, cprog.Reference(t, source, "-O3").Stdout)
	if !run.Succeeded() || run.Stat("kernels") == 0 || len(got) != len(want) {
		t.Fatalf("%s after %d of %d prices, which kernels should compute:\n%s", run.Status, len(got), len(want), run.Stderr)
	}
	for i := range want {
		if off := math.Abs(got[i] - want[i]); math.IsNaN(off) || off > priceError {
			t.Fatalf("price %d is %v, want %v within %.2g", i, got[i], want[i], priceError)
		}
	}
}

func numbers(t *testing.T, text string) (list []float64) {
	for word := range strings.FieldsSeq(text) {
		x, err := strconv.ParseFloat(word, 64)
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, x)
	}
	return list
}
