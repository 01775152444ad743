// Package cilktool instruments fork-join IR for the race detector and for the scalability analyser. Both watch a serial
// run, so the tasks are left for the serial target to elide, with calls of the runtime at their borders.
//
//	cilk_spawn f();          spawn(&region); f(); end(&region);
//	g();                →    g();
//	cilk_sync;               sync(&region);
package cilktool

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// A Tool is a kind of instrumentation, by OpenCilk's name for it. The zero Tool is none.
type Tool string

// The tools.
const (
	Race         Tool = "cilksan"
	Scale        Tool = "cilkscale"
	Instructions Tool = "cilkscale-instructions"
	Benchmark    Tool = "cilkscale-benchmark"
)

// All lists the tools.
func All() []Tool { return []Tool{Race, Scale, Instructions, Benchmark} }

// Serial reports whether the program must be lowered for the serial target, with no other passes.
func (t Tool) Serial() bool { return t != "" && t != Benchmark }

// Passes returns those that instrument a module whose OpenMP has just been raised.
func (t Tool) Passes() []transform.Pass {
	switch t {
	case "":
		return nil
	case Race:
		return slices.Concat(serialRun, racePasses)
	case Benchmark:
		return []transform.Pass{startScale(t)}
	}
	return slices.Concat(serialRun, scalePasses(t))
}

func modulePass(name string, run func(*ssa.Module)) transform.Pass {
	return transform.Pass{Name: name, Required: true, Calls: transform.NoCalls, Module: func(_ *transform.Context, m *ssa.Module) { run(m) }}
}

// definitions lists the functions that code can be added to.
func definitions(m *ssa.Module) []*ssa.Func {
	return seq.Keep(m.Funcs(), func(f *ssa.Func) bool { return !f.IsDeclaration() && !f.Attrs.Has("naked") })
}

// forgetEffects drops the promises of const and pure, which the runtime's calls break, here or in another file.
func forgetEffects(m *ssa.Module) {
	broken := []string{"memory", "speculatable", "nosync", "nocallback"}
	keeps := func(f *ssa.Func) bool { return f != nil && (f.IsIntrinsic() || libc.Declared(f).Name != "") }
	for in := range m.Instrs() {
		if in.Call != nil && !in.CallsAssembly() && !keeps(in.CalledFunc()) {
			in.Call.Attrs = in.Call.Attrs.Without(broken...)
		}
	}
	for _, f := range m.Funcs() {
		if !keeps(f) {
			f.Attrs = f.Attrs.Without(broken...)
		}
	}
}

// regions gives each sync region of a function a record for the runtime, which is zero when the region starts.
func regions(f *ssa.Func, record *ssa.Type) map[ssa.Value]ssa.Value {
	records := map[ssa.Value]ssa.Value{}
	for _, start := range seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Calls(ssa.SyncRegionStart) }) {
		records[start] = ssa.Before(f.Entry().First()).Alloca(record)
		ssa.Before(start).Store(ssa.Zero(record), records[start])
	}
	return records
}

// borders lists the detaches, reattaches and syncs of a function.
func borders(f *ssa.Func) []*ssa.Instr {
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op.Form() == ssa.FormForkJoin })
}

// firstCode returns the first instruction of a block that is not a phi, a pad or a variable of the frame.
func firstCode(b *ssa.Block) *ssa.Instr {
	in := b.InsertionPoint()
	for stackvar.IsFixed(in) {
		in = in.Next()
	}
	return in
}

// threadLocal returns the address of a thread-local variable of the runtime.
func threadLocal(b *ssa.Builder, name string, t *ssa.Type) ssa.Value {
	m := b.Func().Module()
	if m.Lookup(name) == nil {
		m.AddGlobal(&ssa.Global{
			Symbol: ssa.Symbol{Name: name, Linkage: "external"}, Kind: ssa.Variable, ValueType: t, ThreadLocal: "thread_local(initialexec)",
		})
	}
	return b.CallNamed("llvm.threadlocal.address.p0", ssa.Ptr, ssa.PureAttrs(), m.Lookup(name))
}

// callAtStart has the module call the runtime before any constructor of the program's own.
func callAtStart(m *ssa.Module, name string, args ...ssa.Value) {
	const list, priority = "llvm.global_ctors", 100
	f := m.NewFunc("weft_tool_start", ssa.FuncType(ssa.Void, false))
	f.Linkage, f.Attrs = "internal", ssa.NewAttrs("nounwind")
	m.AddFunc(f)
	b := ssa.AtEnd(f.NewBlock(""))
	code.CallRuntime(b, name, ssa.Void, args...)
	b.Ret()

	entry := structOf(ssa.ConstInt(ssa.I32, priority), f, null)
	constructors, ok := m.Lookup(list).(*ssa.Global)
	if !ok {
		constructors = &ssa.Global{Symbol: ssa.Symbol{Name: list, Linkage: "appending"}, Kind: ssa.Variable}
		m.AddGlobal(constructors)
	}
	constructors.Init = arrayOf(entry.Type(), slices.Concat(ssa.Parts(constructors.Init), []ssa.Value{entry}))
	constructors.ValueType = constructors.Init.Type()
}

var null = ssa.Zero(ssa.Ptr)

func structOf(fields ...ssa.Value) ssa.Value {
	return &ssa.Aggregate{Typ: ssa.StructType(false, seq.Map(fields, ssa.Value.Type)...), Elems: fields}
}

func arrayOf(t *ssa.Type, elems []ssa.Value) ssa.Value {
	return &ssa.Aggregate{Typ: ssa.ArrayType(int64(len(elems)), t), Elems: elems}
}
