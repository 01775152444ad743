package weft

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/openmp"
)

// raiseOpenMP raises OpenMP's constructs ahead of the pipeline, if they are to run serially under a tool.
func raiseOpenMP(m *ssa.Module, opts Options, result *Result, serial bool) error {
	if !serial {
		return nil
	}
	return result.run(opts.manager(), m, openmp.ForTool)
}
