package callgraph

import (
	"github.com/weft-compiler/weft/ssa"
)

// Reach returns how many bytes, from where argument i points, hold all that a call accesses through it. That is
// known if the callee, or each of its Targets, only names fields, as most members of a small class do.
func (g *Graph) Reach(call *ssa.Instr, i int) (bytes int64, known bool) {
	if byval, copied := call.ArgAttr(i, "byval"); copied && byval.Type != nil {
		return g.module.Layout.Size(byval.Type), true
	}
	callees := g.Targets(call)
	if f := call.CalledFunc(); f != nil && f.Sig == call.Call.Sig && len(call.Call.Bundles) == 0 {
		callees = []*ssa.Func{f}
	}
	for _, f := range callees {
		reach := g.node(f).reach
		if i >= len(reach) || reach[i] < 0 {
			return 0, false
		}
		bytes = max(bytes, reach[i])
	}
	return bytes, bytes > 0
}

// reachOf returns that for each parameter of a definition, or -1.
func (g *Graph) reachOf(n *node) []int64 {
	if !n.exact || n.recursive {
		return nil
	}
	reach := make([]int64, len(n.fn.Params))
	for i, p := range n.fn.Params {
		if reach[i] = -1; p.Type() == ssa.Ptr {
			reach[i] = g.reachFrom(p, 0)
		}
	}
	return reach
}

func (g *Graph) reachFrom(p ssa.Value, offset int64) (end int64) {
	const largest = 1 << 20
	layout := g.module.Layout
	for _, u := range ssa.UsesOf(p) {
		in, own := u.User, int64(-1)
		switch address, steps := layout.AddressOf(in); {
		case offset < 0 || offset > largest:
		case steps && len(address.Terms) == 0:
			own = g.reachFrom(in, offset+address.Offset)
		case in.Op == ssa.OpICmp:
			own = 0
		case in.Address() != nil && u.Index == len(in.Args())-1 && layout.Sized(in.AccessType()):
			own = offset + layout.StoreSize(in.AccessType())
		case (in.Calls("llvm.memcpy") || in.Calls("llvm.memmove") || in.Calls("llvm.memset")) && ssa.IsConst(in.Arg(2)):
			if bytes, ok := in.Arg(2).(ssa.Int); ok && bytes.Uint64() <= largest {
				own = offset + bytes.Int64()
			}
		case in.CalledFunc() != nil && u.Index >= 0 && u.Index < len(in.CallArgs()) && !g.Captures(in, u.Index):
			if bytes, known := g.Reach(in, u.Index); known {
				own = offset + bytes
			} else if g.Of(in).Args[u.Index] == 0 {
				own = 0
			}
		}
		if own < 0 {
			return -1
		}
		end = max(end, own)
	}
	return end
}
