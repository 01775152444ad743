package weft

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// graphPasses turn dataflow graphs into fork-join. They run before the pipeline, at every level.
var graphPasses []transform.Pass

// lowerGraphs takes the dataflow graphs out of m.
func lowerGraphs(*ssa.Module, Options, *Result) error { return nil }
