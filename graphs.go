package weft

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/backend/cuda"
	"github.com/weft-compiler/weft/frontend/hpvm"
	reader "github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	lowering "github.com/weft-compiler/weft/transform/dataflow"
)

var prepareGraphs = lowering.Prepare(hpvm.Returns)

// graphPasses turn dataflow graphs into fork-join. They run before the pipeline, at every level.
var graphPasses = []transform.Pass{prepareGraphs, lowering.Fuse, lowering.Lower(false), lowering.Clear}

// lowerGraphs takes the dataflow graphs out of m. Options that name graph passes, and no target, get
// the graphs in the form of intrinsics, for those passes to work on.
func lowerGraphs(m *ssa.Module, opts Options, result *Result) error {
	if !hpvm.Present(m) || opts.Target == "" && !opts.Optimize && len(opts.Passes) == 0 {
		return nil
	}
	if _, err := raiseGraphs(m, opts.manager()); err != nil {
		return err
	}
	if opts.Target == "" && slices.ContainsFunc(graphPasses, func(p transform.Pass) bool { return slices.Contains(opts.Passes, p.Name) }) {
		return nil
	}
	passes := []transform.Pass{lowering.Lower(opts.Target == cuda.Name), lowering.Clear}
	if fuse := lowering.Fuse; (opts.Optimize || slices.Contains(opts.Passes, fuse.Name)) && !slices.Contains(opts.Disable, fuse.Name) {
		passes = slices.Insert(passes, 0, fuse)
	}
	return result.run(opts.manager(), m, passes)
}

// raiseGraphs brings the graphs of m into the form of intrinsics, and verifies them.
func raiseGraphs(m *ssa.Module, manager *transform.Manager) (*dataflow.Graphs, error) {
	if err := hpvm.RaiseCalls(m); err != nil {
		return nil, err
	}
	if err := manager.Run(m, prepareGraphs); err != nil {
		return nil, err
	}
	if err := hpvm.RaisePorts(m); err != nil {
		return nil, err
	}
	return dataflow.Verify(m)
}

// Graphs returns the dataflow graphs that the module in ir launches, as the program describes them.
func Graphs(name string, ir []byte) (*dataflow.Graphs, error) {
	m, err := reader.Read(name, ir)
	if err != nil {
		return nil, err
	}
	return raiseGraphs(m, &transform.Manager{})
}
