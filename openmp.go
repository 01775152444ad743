package weft

import "github.com/weft-compiler/weft/ssa"

// raiseOpenMP raises OpenMP's constructs ahead of the pipeline, if they are to run serially under a tool.
func raiseOpenMP(_ *ssa.Module, _ Options, _ *Result, _ bool) error { return nil }
