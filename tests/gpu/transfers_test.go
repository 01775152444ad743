package gpu

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

func TestStencilsStayOnTheDevice(t *testing.T) {
	t.Parallel()
	const source = "testdata/stencils.c"
	expectNoCopiesInSteps(t, cprog.Clang(t, "-O1", serialElision).Build(t, source), build(t, source, noCostModel, "-g"),
		"affine", "swapped", "rows", "scalar_borders", "loop_borders", "copied_back", "step_function", "progress", "temporaries", "automaton")
}

func TestStepFunctionsShareTheirCallersData(t *testing.T) {
	t.Parallel()
	const source = "testdata/steps"
	reference := cprog.Clang(t, "-O1").Build(t, source)
	weft := cprog.Weft(t, "-O2", "-g", "-fopenmp", "-fweft-target=cuda", noCostModel).Verifying()
	expectNoCopiesInSteps(t, reference, weft.Build(t, source).OnSimulator(t).Threads(2),
		"not_inlined", "other_file", "beside_own", "third_file", "companions", "in_place", "tables", "statics", "inspected", "regions")
}

// expectNoCopiesInSteps runs each of a program's time loops for two numbers of steps.
func expectNoCopiesInSteps(t *testing.T, reference, program cprog.Program, loops ...string) {
	t.Helper()
	for _, loop := range loops {
		t.Run(loop, func(t *testing.T) {
			run := func(steps string) cprog.Result { return program.Expect(t, reference.Run(t, loop, steps), loop, steps) }
			few, many := run("4"), run("12")
			if many.Stat("kernels") < few.Stat("kernels")+8 {
				t.Errorf("not every step launched a kernel:\n%s%s", few.Stderr, many.Stderr)
			}
			for _, counter := range []string{"h2d_bytes", "d2h_bytes", "parallel_loops"} { // an inspector is a parallel loop
				if few.Stat(counter) != many.Stat(counter) {
					t.Errorf("%s is %d for 4 steps and %d for 12", counter, few.Stat(counter), many.Stat(counter))
				}
			}
		})
	}
}

func TestCostModel(t *testing.T) {
	t.Parallel()
	const source = "testdata/costs.c"
	reference, program := cprog.Clang(t, "-O3").Build(t, source), build(t, source)
	for _, c := range []struct {
		loop, mode      string
		onGPU, parallel bool
	}{
		{loop: "small", mode: "require"},
		{loop: "transfer-bound", mode: "require", parallel: true},
		{loop: "compute-bound", mode: "require", onGPU: true},
		{loop: "compute-bound", mode: "auto", parallel: true}, // it would not pay for starting the driver
		{loop: "compute-bound", mode: "off", parallel: true},
	} {
		run := program.Env("WEFT_GPU="+c.mode).Expect(t, reference.Run(t, c.loop), c.loop)
		if run.Stat("kernels") > 0 != c.onGPU || run.Stat("parallel_loops") > 0 != c.parallel {
			t.Errorf("want %+v, got %s", c, run.Stderr)
		}
	}
}
