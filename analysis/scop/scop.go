// Package scop describes static control parts: sequences of loop nests whose bounds, conditions and
// written subscripts are affine in the loop counters and some parameters. A Scop is the polyhedral
// model of one: statements, the integer sets of their instances, and the elements they access, all
// in isl's notation, and right if its Checks pass.
//
// An error from this package is a reason for the user, in the terms of the source.
package scop

import (
	"errors"
	"fmt"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A Scop is the model of a sequence of regions that starts and ends with a loop.
type Scop struct {
	*depend.Prover
	Nests      []*loops.Loop // the outermost loops
	Params     []scev.Poly   // the parameter that isl calls pN
	Statements []*Statement
	Arrays     []*depend.Array
	Variables  []*Variable
	// LiveOut is no part of the schedule. Run after it, it computes Results, the values that are
	// used after the scop.
	LiveOut *Statement
	Results []*ssa.Instr

	model      Model
	domains    map[*ssa.Block]string
	conditions map[*ssa.Block]string // when an affine branch takes its first successor
	units      []*unit
	accesses   map[*ssa.Instr]*Access
	variable   map[*ssa.Instr]*Variable // of a phi
	saved      map[*ssa.Instr]*Variable // of a value that cannot be computed again where it is used
}

// The limits keep isl, whose algorithms are exponential at worst, away from its worst.
const (
	maxInstrs     = 2000
	maxDepth      = 8
	maxStatements = 32
	maxParams     = 16
)

var errNotCanonical = errors.New("its control flow is not in canonical form")

// New models consecutive regions, the first and last of which are loops in canonical form.
func New(sequence []*region.Region, aa *alias.Analysis) (*Scop, error) {
	s := &Scop{}
	blocks := seq.Flat(sequence, func(r *region.Region) []*ssa.Block { return r.Blocks })
	if err := admit(blocks, aa); err != nil {
		return nil, err
	}
	s.Prover = depend.NewProver(scev.New(blocks, aa))
	for _, l := range s.Scope.Loops() {
		if err := depend.Shape(l); err != nil {
			return nil, err
		}
		switch depth := len(s.Scope.LoopsAround(l.Header)); {
		case len(l.Exits()[0].To.Preds()) > 1:
			return nil, errNotCanonical
		case depth > maxDepth:
			return nil, errors.New("it is nested too deeply")
		case depth == 1:
			s.Nests = append(s.Nests, l)
		}
	}
	for _, step := range []func() error{s.findDomains, s.findAccesses, s.findStatements, s.sizeVariables} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if s.model = s.spellModel(func(int) bool { return false }); len(s.Params) > maxParams || len(s.Statements) > maxStatements {
		return nil, errors.New("it has too many statements or sizes")
	}
	if err := s.Separate(s.Arrays); err != nil {
		return nil, err
	}
	return s, nil
}

// Exit returns the edge by which the scop is left.
func (s *Scop) Exit() loops.Edge { return s.Scope.Count(s.Nests[len(s.Nests)-1]).Exit }

// admit reports the first instruction that does more than compute, load or store.
func admit(blocks []*ssa.Block, aa *alias.Analysis) error {
	size, errno := 0, ""
	for in := range ssa.InstrsOf(blocks) {
		if size++; size > maxInstrs {
			return errors.New("it is too large")
		}
		if err := depend.Reorderable(in, aa); err != nil {
			return err
		}
		if in.Call == nil {
			continue
		}
		if in.LifetimeObject() != nil {
			return fmt.Errorf("it holds the declaration of %s, which lives in memory", srcname.At(in.LifetimeObject(), in, "a variable"))
		}
		effects := aa.Effects(in)
		if effects.Access() != 0 || effects.Allocates || effects.MayLoop {
			return fmt.Errorf("the call of %s%s accesses memory", srcname.Callee(in), srcname.OnLine(in))
		}
		if effects.Errno {
			if code := depend.ErrorOf(in); code != "" && (errno == "" || errno == code) {
				errno = code
				continue
			}
			return fmt.Errorf("what the call of %s%s leaves in errno depends on the order of the iterations", srcname.Callee(in),
				srcname.OnLine(in))
		}
	}
	return nil
}

func (s *Scop) setsErrno(in *ssa.Instr) bool {
	return in.Call != nil && s.Scope.Alias.Effects(in).Errno
}
