package weft

import (
	"slices"

	"github.com/weft-compiler/weft/internal/survey"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/planner"
)

// surveyed returns the standard pipeline with the passes that Options.Survey asks for.
func surveyed() []transform.Pass {
	loopOptimisers := slices.IndexFunc(pipeline, func(p transform.Pass) bool { return p.Name == planner.Passes[0].Name })
	return slices.Concat([]transform.Pass{survey.Source}, pipeline[:loopOptimisers], []transform.Pass{survey.Copies}, pipeline[loopOptimisers:])
}
