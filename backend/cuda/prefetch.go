package cuda

// In managed mode a kernel's data is prefetched before its launch. That is only a hint, so it need not be
// complete, and it scans no array: to read one would draw it back to the host. An access that has no bound
// without a scan, such as x[col[k]], stands for the whole allocation that x points into.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
)

// A prefetch is the arguments of the runtime's weft_rt_gpu_prefetch.
type prefetch struct {
	table   *footprint.Table
	objects int
}

// planPrefetch returns nil if the module has no managed memory.
func (s *session) planPrefetch(p *plan) *prefetch {
	if !slices.ContainsFunc(s.f.Module().Funcs(), func(f *ssa.Func) bool { return strings.HasPrefix(f.Name, "weft_rt_managed_") }) {
		return nil
	}
	r := footprint.NewRegion(p.loop.Blocks(), s.aliases())
	r.OnlySteady = true // and no load is steady
	accesses := slices.Clone(p.accesses)
	for _, in := range p.managed {
		accesses = append(accesses, footprint.AccessesOf(in, s.aliases())...)
	}
	var objects []ssa.Value
	for _, a := range accesses {
		root := r.Root(a.Ptr())
		if !r.Defines(root) && root.Type().IsPtr() && !slices.Contains(objects, root) && len(r.Estimate([]footprint.Access{a})) == 0 {
			objects = append(objects, root)
		}
	}
	return &prefetch{r.Table(r.Estimate(accesses), objects...), len(objects)}
}

func (s *session) emitPrefetch(b *ssa.Builder, p *prefetch) {
	if p == nil {
		return
	}
	m := s.f.Module()
	described := footprint.Private(m, "weft.prefetch", ssa.Constant, p.table.Footprint(m))
	callRuntime(b, "prefetch", ssa.Void, s.state, described, s.pass(b, p.table), code.I64(int64(p.objects)))
}
