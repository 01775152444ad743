package planning

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/region"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Facts answers questions about the loops of one function. It forgets its answers when that changes.
type Facts struct {
	*transform.Context
	Func    *ssa.Func
	Machine machine.Machine
	// Untimed says that the nest is a draft whose version the chooser cannot time, so that no bad guess is put right.
	Untimed bool
	// Overruns counts the steps of isl's that have used up their budget.
	Overruns int

	known known
}

type known struct {
	version     uint64
	independent map[*loops.Loop]bool
	declared    *loops.Loop
	models      map[*loops.Loop]*scop.Scop
	position    map[*ssa.Block]int
}

func (f *Facts) current() *known {
	if f.known.models == nil || f.known.version != f.Func.Version() {
		f.known = known{version: f.Func.Version(), independent: map[*loops.Loop]bool{}, models: map[*loops.Loop]*scop.Scop{}}
	}
	return &f.known
}

// Alias returns the function's alias analysis.
func (f *Facts) Alias() *alias.Analysis { return alias.Of(f.Func, f.Calls) }

// LoopAt returns the loop of a header. Headers name loops in a way that outlasts changes.
func (f *Facts) LoopAt(header *ssa.Block) *loops.Loop { return loops.Of(f.Func).Innermost(header) }

// A Test is depend.Independent, or one of its kin.
type Test func(*loops.Loop, *alias.Analysis, bool) (*depend.Loop, error)

// Dependences puts a loop to a test.
func (f *Facts) Dependences(l *loops.Loop, test Test) (*depend.Loop, error) {
	return test(l, f.Alias(), f.Reassociate)
}

// Declare notes that the programmer has made a nest parallel.
func (f *Facts) Declare(l *loops.Loop) { f.current().declared = l }

// Declared reports whether a loop is in such a nest.
func (f *Facts) Declared(l *loops.Loop) bool {
	return f.current().declared != nil && f.known.declared.Encloses(l)
}

// Independent reports whether a loop's iterations are independent, if some checks pass.
func (f *Facts) Independent(l *loops.Loop) bool {
	return seq.Memo(f.current().independent, l, func() bool {
		_, err := depend.Independent(l, f.Alias(), f.Reassociate)
		return err == nil
	}) || f.Declared(l)
}

// ErrDirected is the reason for a loop whose pragma lets clang regroup sums as the loop stands.
var ErrDirected = finding.New("it has a pragma of its own, which leaves it to clang's vectoriser").Advise("remove the pragma")

// Directed returns ErrDirected if any loop of a nest has such a pragma.
func Directed(l *loops.Loop) error {
	if slices.ContainsFunc(slices.Collect(l.Nest()), (*loops.Loop).Directed) {
		return ErrDirected
	}
	return nil
}

// Regrouped returns the reason why the innermost loops of a nest must stay innermost. From version 22, LLVM regroups
// a reduction by fmin or fmax there, and that decides between zeros of opposite sign.
func Regrouped(nest *loops.Loop) error {
	for l := range nest.Nest() {
		for phi := range l.Header.Phis() {
			step := ssa.Match(phi.ValueFrom(cmp.Or(l.Latch(), l.Header)), ssa.OpCall)
			if len(l.Children) > 0 || step == nil || !step.Calls("llvm.minnum") && !step.Calls("llvm.maxnum") ||
				step.Flags.Has(ssa.NoSignedZeros) || !slices.Contains(step.CallArgs(), ssa.Value(phi)) {
				continue
			}
			if slices.ContainsFunc(step.CallArgs(), func(v ssa.Value) bool { return v != ssa.Value(phi) && mayBeMinusZero(v) }) {
				return finding.New("clang may regroup the fmin or fmax", finding.Line(step, "it is here"), ", which decides between 0 and -0").
					Advise("write it as a comparison, or build with -fno-signed-zeros")
			}
		}
	}
	return nil
}

func mayBeMinusZero(v ssa.Value) bool {
	switch in := ssa.Match(v, ssa.OpCall, ssa.OpFAdd, ssa.OpFMul, ssa.OpSIToFP, ssa.OpUIToFP); {
	case in == nil:
		return true
	case in.Op == ssa.OpFAdd:
		return mayBeMinusZero(in.Arg(0)) && mayBeMinusZero(in.Arg(1))
	case in.Op == ssa.OpFMul:
		return in.Arg(0) != in.Arg(1)
	case in.Calls("llvm.fmuladd"):
		return in.Arg(0) != in.Arg(1) && mayBeMinusZero(in.Arg(2))
	default:
		return in.Op == ssa.OpCall && !in.Calls("llvm.fabs")
	}
}

// Affine returns the polyhedral model of a nest, or of several that are each Adjacent to the next.
func (f *Facts) Affine(nests ...*loops.Loop) (*scop.Scop, error) {
	last := nests[len(nests)-1]
	if model := f.current().models[last]; model != nil && len(nests) == 1 {
		return model, nil
	}
	var blocks []*ssa.Block
	for i, l := range nests[1:] {
		blocks = append(blocks, f.upTo(nests[i], l)...)
	}
	model, err := scop.New([]*region.Region{{Blocks: append(blocks, last.Blocks...)}}, f.Alias())
	if err := finding.All(Directed(last), Regrouped(last), err); err != nil {
		return nil, err
	}
	if len(nests) == 1 {
		f.known.models[last] = model
	}
	return model, nil
}

// Adjacent reports whether two nests are affine, and one always follows the other, with no loop between.
func (f *Facts) Adjacent(first, second *loops.Loop) bool {
	affine := func(l *loops.Loop) bool {
		_, err := f.Affine(l)
		return err == nil
	}
	return f.upTo(first, second) != nil && affine(first) && affine(second)
}

// upTo lists, in reverse postorder, the blocks from the start of one loop to the start of the next.
func (f *Facts) upTo(first, second *loops.Loop) []*ssa.Block {
	if !dom.Of(f.Func).Dominates(first.Header, second.Header) || !dom.PostOf(f.Func).Dominates(second.Header, first.Header) {
		return nil
	}
	blocks, ok := region.Between(first.Header, second.Header)
	for _, b := range blocks {
		enters := func(pred *ssa.Block) bool { return !slices.Contains(blocks, pred) }
		if !ok || !first.Contains(b) && (f.LoopAt(b) != first.Parent || len(b.Succs()) == 0 || slices.ContainsFunc(b.Preds(), enters)) {
			return nil
		}
	}
	if !slices.Contains(blocks, second.Preheader()) {
		return nil
	}
	if f.current().position == nil {
		f.known.position = map[*ssa.Block]int{}
		for i, b := range f.Func.ReversePostorder() {
			f.known.position[b] = i
		}
	}
	slices.SortFunc(blocks, func(a, b *ssa.Block) int { return f.known.position[a] - f.known.position[b] })
	return blocks
}
