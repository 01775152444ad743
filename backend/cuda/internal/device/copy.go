package device

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A copier fills the device's module with kernels and with all that they lead to.
type copier struct {
	*Compiler
	module  *ssa.Module
	copies  map[ssa.Value]ssa.Value
	pending []*ssa.Func // originals whose bodies are still to be copied
	sources []*ssa.Module
	err     error
}

func (c *Compiler) deviceIR(kernels []*ssa.Func) ([]byte, error) {
	cp := &copier{Compiler: c, module: ssa.NewModule(), copies: map[ssa.Value]ssa.Value{}}
	unstated := cp.module.Layout
	cp.module.Triple, cp.module.Layout = triple, deviceLayout()
	annotations := ssa.NamedMetadata{Name: "nvvm.annotations"}
	for _, k := range kernels {
		entry := cp.declare(k, k.Name)
		entry.Linkage, entry.Conv = "", "ptx_kernel"
		// Later versions of LLVM upgrade these annotations to their attributes.
		for _, limit := range [][2]string{{MaxThreadsAttr, "maxntidx"}, {MinBlocksAttr, "minctasm"}} {
			if n := k.Attrs.Int(limit[0]); n > 0 {
				annotations.Nodes = append(annotations.Nodes,
					ssa.Tuple(ssa.MDValue{Value: entry}, ssa.MDString(limit[1]), ssa.MDValue{Value: ssa.ConstInt(ssa.I32, n)}))
			}
		}
	}
	cp.module.NamedMeta = []ssa.NamedMetadata{annotations}
	for i := 0; i < len(cp.pending) && cp.err == nil; i++ {
		cp.define(cp.pending[i])
	}
	if cp.err != nil {
		return nil, cp.err
	}
	cp.module.Layout = unstated // each LLVM spells it in its own way, and clang fills it in
	return cp.module.Print(), nil
}

func (cp *copier) fail(format string, args ...any) {
	if cp.err == nil {
		cp.err = fmt.Errorf(format, args...)
	}
}

var notInName = regexp.MustCompile(`\W`)

// privateName returns a name that PTX allows, and that neither LLVM nor a kernel has a claim to.
func (cp *copier) privateName(s *ssa.Symbol) string {
	return fmt.Sprintf("_%s$%d", notInName.ReplaceAllString(s.Name, "_"), len(cp.copies))
}

func (cp *copier) declare(f *ssa.Func, name string) *ssa.Func {
	if from := f.Module(); !slices.Contains(cp.sources, from) {
		cp.sources = append(cp.sources, from)
		cp.module.Types = append(cp.module.Types, from.Types...)
	}
	out := cp.module.NewFunc(name, f.Sig)
	out.Linkage, out.RetAttrs = "internal", f.RetAttrs
	out.Attrs = ssa.NewAttrs("convergent", "nounwind") // LLVM drops the first where no barrier is in reach
	cp.module.AddFunc(out)
	cp.copies[f], cp.pending = out, append(cp.pending, f)
	return out
}

func (cp *copier) define(f *ssa.Func) {
	out := cp.copies[f].(*ssa.Func)
	ssa.NewCloner().CloneBody(f, out)
	for _, in := range slices.Collect(out.Instrs()) {
		strip(in)
		for i, arg := range in.Args() {
			if ssa.IsConst(arg) {
				in.SetArg(i, cp.constant(arg))
			}
		}
	}
	for _, in := range slices.Collect(out.Instrs()) {
		cp.legalise(in, f)
	}
}

// constant returns what stands for v on the device. Calls of declarations are left to legalise.
func (cp *copier) constant(v ssa.Value) ssa.Value {
	return ssa.Substitute(v, func(symbol ssa.Value) ssa.Value {
		if f, ok := symbol.(*ssa.Func); ok && !f.IsDeclaration() && cp.copies[f] == nil {
			cp.declare(f, cp.privateName(&f.Symbol))
		} else if g, ok := symbol.(*ssa.Global); ok && cp.copies[g] == nil {
			cp.copyGlobal(g)
		}
		return cmp.Or(cp.copies[symbol], symbol)
	})
}

func (cp *copier) copyGlobal(g *ssa.Global) {
	if g.AddrSpace == 0 && (g.Kind != ssa.Constant || g.Init == nil) {
		cp.fail("a kernel names the global %s, which is not a known constant", g.Name)
	}
	const widestAccess = 16 // libclc reads a table of bytes as vectors
	out := &ssa.Global{Kind: g.Kind, ValueType: g.ValueType, Symbol: ssa.Symbol{
		Name: cp.privateName(&g.Symbol), Linkage: "internal", AddrSpace: g.AddrSpace,
	}}
	if g.AddrSpace == GlobalSpace && g.Name == domainErrorFlag { // the runtime looks it up
		out.Name, out.Linkage = g.Name, ""
	}
	align := g.Align()
	if g.AddrSpace != SharedSpace || align == 0 {
		align = max(align, widestAccess, cp.module.Layout.Align(g.ValueType))
	}
	out.Placement = []string{fmt.Sprint("align ", align)}
	cp.copies[g] = out
	if g.Init == nil {
		out.Linkage = "external"
	} else {
		out.Init = cp.constant(g.Init)
	}
	cp.module.AddGlobal(out)
}

// strip removes debug information, and what concerns only the host's code generator.
func strip(in *ssa.Instr) {
	code.DropRecords(in)
	loop := code.KeepProperties(in.LoopID(), isUnrolling)
	if loop.At(1) == nil {
		loop = nil
	}
	in.Loc = nil
	in.Meta = in.Meta.Only("tbaa", "alias.scope", "noalias", "invariant.load", "range").With("llvm.loop", loop)
	if in.Call != nil {
		in.Call.Tail, in.Call.Conv, in.Call.Attrs = "", "", nil
	}
}

func isUnrolling(property string) bool {
	rest, ok := strings.CutPrefix(property, "llvm.loop.unroll.")
	return ok && !strings.HasPrefix(rest, "followup")
}
