package openmp

// This file leads the program to a copy. Each fork becomes a call of
//
//	void body.region(int threads, captured...) {
//	  if (run = weft_rt_region_begin(body.raised, threads)) run(captured...), weft_rt_region_end();
//	  else __kmpc_fork_call(body, captured...);
//	}

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// pushesFor lists the calls that give libomp the clauses of a fork.
func pushesFor(fork *ssa.Instr) []*ssa.Instr {
	return seq.Filter(fork.Block().Func().Instrs(), func(in *ssa.Instr) bool {
		return strings.HasPrefix(entryPoint(in), "push_") && slices.Contains(following(in, calling(forkCall, serialized)), fork)
	})
}

func (x *finisher) checkForks(r *region) error {
	for _, fork := range r.forks {
		if fork.IsFoldable() {
			return foldable(fork)
		}
		if pushes := pushesFor(fork); len(pushes) > 1 || len(pushes) == 1 && entryPoint(pushes[0]) != pushThreads {
			return finding.New("it has a proc_bind clause, or demands its number of threads")
		}
	}
	return nil
}

func (x *finisher) enter(r *region, raised *ssa.Func) {
	first := r.forks[0]
	x.Applied(first.Block().Func(), first.Loc, "%v", r.describe(finding.Of(finding.Region, finding.Parallel, "OpenMP region runs as fork-join")))
	x.spare(r, raised)
	none := ssa.Zero(ssa.Ptr)
	for _, number := range raised.Params[:2] {
		number.Attrs = nil
		for _, user := range seq.Keep(number.Users(), func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad }) {
			user.ReplaceWith(ssa.Zero(user.Type()))
		}
	}
	var chooser *ssa.Func
	if !x.serial {
		chooser = x.writeChooser(r, raised)
	}
	var pushes []*ssa.Instr
	for _, fork := range r.forks {
		threads := ssa.Zero(ssa.I32)
		for _, push := range pushesFor(fork) {
			threads, pushes = push.Arg(2), seq.Add(pushes, push)
		}
		if b := ssa.Before(fork); x.serial {
			b.Call(raised, slices.Concat([]ssa.Value{none, none}, captured(fork))...)
		} else {
			b.Call(chooser, slices.Concat([]ssa.Value{threads}, captured(fork))...)
		}
		x.Improved(fork.Block().Func())
	}
	for _, call := range append(pushes, r.forks...) {
		call.Erase()
	}
}

func (x *finisher) writeChooser(r *region, raised *ssa.Func) *ssa.Func {
	fork := r.forks[0]
	f := x.module.NewFunc(r.body.Name+".region", ssa.FuncType(ssa.Void, false, slices.Concat([]*ssa.Type{ssa.I32}, raised.Sig.Fields[2:])...))
	f.Linkage = "internal"
	f.Attrs = slices.Concat(ssa.NewAttrs("noinline", "nounwind"), seq.Keep(r.body.Attrs, func(a ssa.Attr) bool {
		return a.Name == "uwtable" || a.Name == `"frame-pointer"` || strings.HasPrefix(a.Name, "sanitize_")
	}))
	x.module.AddFunc(f)
	w := code.At(ssa.AtEnd(f.NewBlock("")))
	threads, args := f.Params[0], seq.Map(f.Params[1:], func(p *ssa.Param) ssa.Value { return p })
	none, location := ssa.Zero(ssa.Ptr), fork.Arg(0)
	run := code.CallRuntime(w.Builder, "weft_rt_region_begin", ssa.Ptr, raised, threads)
	w.If(w.Compare(ssa.NE, run, none), func() {
		w.CallIndirect(raised.Sig, run, slices.Concat([]ssa.Value{none, none}, args)...)
		code.CallRuntime(w.Builder, "weft_rt_region_end", ssa.Void)
	}, func() {
		w.If(w.Compare(ssa.NE, threads, ssa.Zero(ssa.I32)), func() {
			code.CallRuntime(w.Builder, prefix+pushThreads, ssa.Void, location,
				code.CallRuntime(w.Builder, prefix+threadNumber, ssa.I32, location), threads)
		}, nil)
		w.Call(fork.CalledFunc(), slices.Concat(fork.CallArgs()[:3], args)...)
	})
	w.Ret()
	return f
}

// spare keeps the planner from the code that only the original runs, which is seldom.
func (x *finisher) spare(r *region, raised *ssa.Func) {
	originals := seq.Set(seq.Map(copiesUnder(raised), originalOf))
	onlyHere := func(f *ssa.Func) bool {
		return isHelper(f) || originals[f] && f.IsLocal() && x.Calls.CallSites(f) <= 1
	}
	for _, f := range flood.From(func(f *ssa.Func) []*ssa.Func { return seq.Keep(functionsIn(f), onlyHere) }, r.body) {
		f.Attrs = f.Attrs.With(ssa.Attr{Name: ssa.OutlinedAttr})
	}
}
