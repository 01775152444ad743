package depend

import (
	"slices"

	"github.com/weft-compiler/weft/ssa"
)

// remedies is the table of run-time checks. Each is offered the hazards of its kind, and either adds to
// the prover's Checks what rules the hazard out, or returns false.
var remedies = []remedy{
	against(compareRanges),
	against(compareStarts),
	against(compareRows),
	against(askForHeap),
	// An inspector costs far more than those.
	against(inspectPair),
	against(inspectRows),
	against(inspectIterations),
}

// A hazard is a dependence that cannot be ruled out at compile time.
type hazard interface{ reason() error }

type (
	// overlap is that the accesses of two arrays may be to the same bytes.
	overlap struct {
		arrays [2]*Array
		xs, ys []*Access // those of each that may depend on one of the other
	}
	// amongRows is that an array's rows may overlap each other or another array, or that it may overlap a row.
	amongRows struct {
		array *Array
		all   []*Array
	}
	// carried is that two iterations may make two accesses to the same bytes of an array.
	carried struct {
		loop         *Loop
		array        *Array
		write, other *Access
	}
	// allocation is that a call allocates or frees, and that the allocator may care in which order.
	allocation struct{ call *ssa.Instr }
)

type remedy func(*Prover, hazard) bool

func against[H hazard](try func(*Prover, H) bool) remedy {
	return func(p *Prover, h hazard) bool {
		own, ok := h.(H)
		return ok && try(p, own)
	}
}

// overcome returns the hazard's reason unless a check rules it out.
func (p *Prover) overcome(h hazard) error {
	if slices.ContainsFunc(remedies, func(try remedy) bool { return try(p, h) }) {
		return nil
	}
	if p.passedOver != nil {
		*p.passedOver = append(*p.passedOver, h.reason())
		return nil
	}
	return h.reason()
}
