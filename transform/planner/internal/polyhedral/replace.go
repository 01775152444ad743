package polyhedral

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/internal/flow"
)

// Replace is for a nest that another pass has made only to have it rescheduled. It puts the new order
// in its place, going to fallback where a check fails, or else says why not and changes nothing.
func Replace(c *transform.Context, nest *loops.Loop, fallback *ssa.Block) error {
	if err := isl.Available(); err != nil {
		return err
	}
	return newSearch(c, nest.Header.Func(), false).replace(nest, fallback)
}

func (s *search) replace(nest *loops.Loop, fallback *ssa.Block) error {
	p, err := s.plan([]*region.Region{{Blocks: nest.Blocks, Loop: nest}})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(p.heavy(), p.serial) {
		return errors.New("its new order would not run in parallel")
	}
	s.Applied(s.f, nest.Loc(), "%v", p.verdict(nest, s.NoCostModel))
	p.standIn = true
	p.rewrite(s.NoCostModel).Terminator().SetTarget(0, fallback)
	flow.Prune(s.f)
	return nil
}
