// Package planner holds the loop optimisers.
package planner

import (
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/planner/internal/offload"
	"github.com/weft-compiler/weft/transform/planner/internal/parallelize"
	"github.com/weft-compiler/weft/transform/planner/internal/polyhedral"
	"github.com/weft-compiler/weft/transform/planner/internal/rotate"
	"github.com/weft-compiler/weft/transform/planner/internal/split"
	"github.com/weft-compiler/weft/transform/planner/internal/vectorize"
)

// Passes lists them in their order.
var Passes = []transform.Pass{
	polyhedral.ForGPU, parallelize.ForGPU, offload.Pass, rotate.Pass, polyhedral.Pass, split.Pass, parallelize.Pass, vectorize.Pass,
}
