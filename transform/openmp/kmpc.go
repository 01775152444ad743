package openmp

// This file knows the calls of libomp, and walks the code between them.

import (
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

const prefix = "__kmpc_"

// The entry points, less the prefix and any suffix for the type of a counter. All but the first two take a
// location and a thread's number, and then what the comment lists.
const (
	forkCall     = "fork_call"         // location, number of arguments, body, arguments...
	threadNumber = "global_thread_num" // location
	pushThreads  = "push_num_threads"  // count
	serialized   = "serialized_parallel"

	staticInit   = "for_static_init" // schedule, &last, &lower, &upper, &stride, step, chunk
	dispatchInit = "dispatch_init"   // schedule, lower, upper, step, chunk
	dispatchNext = "dispatch_next"   // &last, &lower, &upper, &stride
	reduce       = "reduce"          // variables, size, list of their addresses, combiner, lock
	endReduce    = "end_reduce"
	barrier      = "barrier"
	single       = "single"
	endSingle    = "end_single"
	master       = "master"
	endMaster    = "end_master"
	critical     = "critical" // lock
	endCritical  = "end_critical"

	taskAlloc    = "omp_task_alloc" // flags, size, size of the shared variables' addresses, entry
	taskStart    = "omp_task"       // task
	taskWait     = "omp_taskwait"
	taskLoop     = "taskloop" // task, deferred, &lower, &upper, step, no group, kind of grain, grain, duplicator
	endTaskGroup = "end_taskgroup"
)

// entryPoint returns the name of what an instruction calls in libomp, or "".
func entryPoint(in *ssa.Instr) string {
	callee := in.CalledFunc()
	if callee == nil || in.Op != ssa.OpCall || !callee.IsDeclaration() || !strings.HasPrefix(callee.Name, prefix) {
		return ""
	}
	name := strings.TrimPrefix(callee.Name, prefix)
	for _, suffix := range []string{"_4", "_4u", "_8", "_8u", "_nowait", "_with_hint"} {
		name = strings.TrimSuffix(name, suffix)
	}
	// Without a filter, masked is master.
	if name == "masked" && isZero(in.Arg(2)) || name == "end_masked" {
		return strings.Replace(name, "masked", master, 1)
	}
	return name
}

// calling returns a test for calls of some entry points.
func calling(names ...string) func(*ssa.Instr) bool {
	wanted := seq.Set(names)
	return func(in *ssa.Instr) bool { return wanted[entryPoint(in)] }
}

func callsIn(f *ssa.Func, names ...string) []*ssa.Instr {
	return seq.Filter(f.Instrs(), calling(names...))
}

// forked returns the body of the region that an instruction starts, or nil.
func forked(in *ssa.Instr) *ssa.Func {
	if entryPoint(in) != forkCall {
		return nil
	}
	body, _ := in.Arg(2).(*ssa.Func)
	if body == nil || body.IsDeclaration() || len(body.Params) != len(in.CallArgs())-1 {
		return nil
	}
	return body
}

// captured returns the arguments of a fork that go to the body, after the two that number the thread.
func captured(fork *ssa.Instr) []ssa.Value { return fork.CallArgs()[3:] }

var errShape = finding.New("it has a form that weft does not raise, as distribute, scan and optimised IR have")

// following lists what may run after an instruction, up to and including the first that stops on each way.
func following(start *ssa.Instr, stops func(*ssa.Instr) bool) []*ssa.Instr {
	after := func(in *ssa.Instr) []*ssa.Instr {
		if in.Next() != nil {
			return []*ssa.Instr{in.Next()}
		}
		return seq.Map(in.Targets(), (*ssa.Block).First)
	}
	return flood.From(func(in *ssa.Instr) []*ssa.Instr {
		if stops(in) {
			return nil
		}
		return after(in)
	}, after(start)...)
}

// storesTo lists the stores to a variable.
func storesTo(variable ssa.Value) (stores []*ssa.Instr) {
	for _, use := range ssa.UsesOf(variable) {
		if use.User.Op == ssa.OpStore && use.Index == 1 {
			stores = append(stores, use.User)
		}
	}
	return stores
}

// copyOfVariable returns the only store of what a variable holds, perhaps narrowed, or nil.
func copyOfVariable(variable ssa.Value) *ssa.Instr {
	var found []*ssa.Instr
	for _, use := range ssa.UsesOf(variable) {
		if use.User.Op != ssa.OpLoad {
			continue
		}
		for _, user := range use.User.Users() {
			if user.Op == ssa.OpTrunc && len(user.Uses()) == 1 {
				user = user.Users()[0]
			}
			if user.Op == ssa.OpStore {
				found = append(found, user)
			}
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// newVariable adds an alloca to the start of a function or a task.
func newVariable(frame *ssa.Block, t *ssa.Type, name string) *ssa.Instr {
	alloca := ssa.Before(frame.InsertionPoint()).Alloca(t)
	alloca.Name, alloca.Loc = name, nil
	return alloca
}
