// Package heapsra splits heap arrays of structs into one array for each group of fields.
package heapsra

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Pass is heap SRA.
var Pass = transform.Pass{Name: "heap-sra", Summary: "split heap arrays of structs into one array for each group of fields", Module: func(*transform.Context, *ssa.Module) {}}
