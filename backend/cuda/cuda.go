// Package cuda is the target that runs parallel loops on an NVIDIA GPU, and all else as cilk does.
//
// Earlier passes have put a version for the GPU beside each loop nest that could have one, behind a
// gate. Here the parallel loops of those versions become kernels, each gate asks the runtime's cost
// model, and the host says what it is about to touch, so that data can stay on the device until then.
// A kernel's loop stays too, for when it cannot be launched.
package cuda

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/backend/cilk"
	"github.com/weft-compiler/weft/backend/cuda/internal/device"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/footprint"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Name is what users call the target.
const Name = "cuda"

// A Target is a backend.Target for one module. Its Pass must run last, just before Lower.
type Target struct {
	// Clang is the program that compiles kernels. When it is empty, one is looked for.
	Clang string
	// Read parses LLVM IR, as which the GPU's libm comes.
	Read func(name string, ir []byte) (*ssa.Module, error)

	steps
	compiler *device.Compiler
	module   *ssa.Global // the runtime's struct weft_module
	kernels  []*ssa.Func
	ptx      []byte
}

// Name returns the name of the target.
func (t *Target) Name() string { return Name }

// Pass returns the pass that makes the kernels.
func (t *Target) Pass() transform.Pass {
	return transform.Pass{Name: "gpu-kernels", Summary: "make kernels of the loops that were shaped for the GPU, and keep their data on it",
		Module: t.run}
}

func (t *Target) run(c *transform.Context, m *ssa.Module) {
	t.compiler = device.New(t.Clang, t.Read, m)
	var hosts []*host
	for _, f := range m.Funcs() {
		if len(gatesOf(f)) > 0 || t.sharers[f] {
			h := &host{Target: t, Context: c, f: f}
			h.closeUnfitGates()
			hosts = append(hosts, h)
		}
	}
	hosts = append(hosts, t.addTwins(c, m)...)
	for _, h := range hosts {
		if h.twin || t.sharers[h.f] {
			h.lending = t.lendingCalls(h.f, h.twin)
		}
	}
	for _, h := range hosts {
		h.offload()
	}
	for _, f := range m.Funcs() {
		boundAllocas(f)
	}
	announceMain(m)
}

// A host is a function that has versions for the GPU, or shares a session with one.
type host struct {
	*Target
	*transform.Context
	f       *ssa.Func
	twin    bool         // its last parameter is its caller's session
	lending []*ssa.Instr // the calls that get its session
}

// Applied leaves the remarks on a twin to its original.
func (h *host) Applied(f *ssa.Func, loc *ssa.Node, format string, args ...any) {
	if !h.twin {
		h.Context.Applied(f, loc, format, args...)
	}
}

func (h *host) aliases() *alias.Analysis { return alias.Of(h.f, h.Calls) }

// offload plans all before it emits any: once an address has been handed to the runtime, alias
// analysis no longer knows what it did.
func (h *host) offload() {
	h.addGlue()
	addPreheaders(h.f)

	var sessions []*session
	for _, t := range slices.AppendSeq([]*task.Task{task.Of(h.f).Root}, task.Of(h.f).All()) {
		if s := h.planSession(t); s != nil {
			sessions = append(sessions, s)
		}
	}
	for _, s := range sessions {
		s.emit()
	}
	if len(h.lending) > 0 {
		h.f.EraseBlocks(code.Unreachable(h.f)...) // the calls for which a twin stands
	}
}

// announceMain tells the runtime when main starts, since the driver may not be called before.
func announceMain(m *ssa.Module) {
	main, ok := m.Lookup("main").(*ssa.Func)
	if !ok || main.IsDeclaration() || m.Layout.IntPtr() != ssa.I64 {
		return
	}
	callRuntime(ssa.Before(main.Entry().InsertionPoint()), "start", ssa.Void)
	main.Attrs = main.Attrs.Without("memory", "nosync", "nofree", "nocallback", "speculatable")
	addMarker(m, "awaited")
}

// addMarker defines a symbol that the runtime refers to weakly, to learn whether any module has it.
func addMarker(m *ssa.Module, name string) {
	m.AddGlobal(&ssa.Global{Symbol: ssa.Symbol{Name: "weft_rt_gpu_" + name, Linkage: "weak"}, Kind: ssa.Constant, ValueType: ssa.I8,
		Init: ssa.Zero(ssa.I8)})
}

func callRuntime(b *ssa.Builder, name string, result *ssa.Type, args ...ssa.Value) *ssa.Instr {
	return code.CallRuntime(b, "weft_rt_gpu_"+name, result, args...)
}

// Lower embeds the kernels as PTX, and gives the tasks that are left to the cilk target.
func (t *Target) Lower(m *ssa.Module) (err error) {
	if len(t.kernels) > 0 {
		if t.ptx, err = t.compiler.PTX(t.kernels); err != nil {
			return err
		}
		t.module.Init = footprint.Struct(text(m, "weft.ptx", string(t.ptx)))
	}
	m.RemoveFuncs(func(f *ssa.Func) bool { return strings.HasPrefix(f.Name, "llvm.nvvm.") })
	return cilk.Target.Lower(m)
}

// PTX returns what Lower embedded, or nil if there was no kernel.
func (t *Target) PTX() []byte { return t.ptx }

// text adds a C string to a module.
func text(m *ssa.Module, name, s string) *ssa.Global {
	return footprint.Private(m, name, ssa.Constant, ssa.ConstString(s))
}
