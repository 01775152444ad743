// Package hpvmir knows how HPVM is written in IR: its intrinsics, and the shape of a node's code. It is what the
// front end, the analysis and the lowering of dataflow graphs share.
package hpvmir

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Prefix starts the name of each intrinsic.
const Prefix = "llvm.hpvm."

// The intrinsics. Four stand for families: CreateNode may be followed by 1D, 2D or 3D, InstanceID and
// Instances are followed by .x, .y or .z, and Atomic by a dot and the operation.
const (
	Init       = Prefix + "init"
	Cleanup    = Prefix + "cleanup"
	Start      = Prefix + "launch" // root, arguments, streaming
	Wait       = Prefix + "wait"
	Push       = Prefix + "push"
	Pop        = Prefix + "pop"
	CreateNode = Prefix + "createNode"  // function, extents
	CreateEdge = Prefix + "createEdge"  // source, destination, all-to-all, their ports, streaming
	BindInput  = Prefix + "bind.input"  // child, the parent's port, the child's, streaming
	BindOutput = Prefix + "bind.output" // child, the child's port, the parent's, streaming
	GetNode    = Prefix + "getNode"
	GetParent  = Prefix + "getParentNode"
	InstanceID = Prefix + "getNodeInstanceID"
	Instances  = Prefix + "getNumNodeInstances"
	Barrier    = Prefix + "barrier"
	Malloc     = Prefix + "malloc"
	Atomic     = Prefix + "atomic"
)

// Tracker lists the functions with which a host tells of the memory that graphs use.
var Tracker = []string{"llvm_hpvm_track_mem", "llvm_hpvm_request_mem", "llvm_hpvm_untrack_mem"}

// LoweredAttr marks a function that takes a launch's arguments, does its work and returns its handle.
// A launch of such a function has no graph any more.
const LoweredAttr = `"weft-graph"`

type intrinsic struct {
	family string
	sig    *ssa.Type
}

var intrinsics = func() map[string]intrinsic {
	table := map[string]intrinsic{}
	add := func(family, suffixes string, result *ssa.Type, params ...*ssa.Type) {
		for suffix := range strings.SplitSeq(suffixes, " ") {
			table[family+suffix] = intrinsic{family, ssa.FuncType(result, false, params...)}
		}
	}
	void, ptr, flag, port, long := ssa.Void, ssa.Ptr, ssa.I1, ssa.I32, ssa.I64
	add(Init, "", void)
	add(Cleanup, "", void)
	add(Start, "", ptr, ptr, ptr, flag)
	add(Wait, "", void, ptr)
	add(Push, "", void, ptr, ptr)
	add(Pop, "", ptr, ptr)
	add(CreateNode, "", ptr, ptr)
	add(CreateNode, "1D", ptr, ptr, long)
	add(CreateNode, "2D", ptr, ptr, long, long)
	add(CreateNode, "3D", ptr, ptr, long, long, long)
	add(CreateEdge, "", ptr, ptr, ptr, flag, port, port, flag)
	add(BindInput, "", void, ptr, port, port, flag)
	add(BindOutput, "", void, ptr, port, port, flag)
	add(GetNode, "", ptr)
	add(GetParent, "", ptr, ptr)
	add(InstanceID, ".x .y .z", long, ptr)
	add(Instances, ".x .y .z", long, ptr)
	add(Barrier, "", void)
	add(Malloc, "", ptr, long)
	add(Atomic, ".add .sub .xchg .min .max .and .or .xor", ssa.I32, ptr, ssa.I32)
	return table
}()

// Signature returns that of the intrinsic with this whole name, or nil if there is none.
func Signature(name string) *ssa.Type { return intrinsics[name].sig }

// CreateName returns the intrinsic that creates a node with up to three dimensions.
func CreateName(dimensions int) string {
	return CreateNode + []string{"", "1D", "2D", "3D"}[dimensions]
}

// Call adds a call of the intrinsic with this whole name.
func Call(b *ssa.Builder, name string, args ...ssa.Value) *ssa.Instr {
	return b.CallNamed(name, Signature(name).Elem, ssa.NewAttrs("nounwind"), args...)
}

// Intrinsic returns the intrinsic, or the family, that v is a call of, or "".
func Intrinsic(v ssa.Value) string {
	if in, ok := v.(*ssa.Instr); ok && in.CalledFunc() != nil {
		return intrinsics[in.CalledFunc().Name].family
	}
	return ""
}

// Calls lists the calls of the intrinsics or families in f.
func Calls(f *ssa.Func, families ...string) []*ssa.Instr {
	return seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return slices.Contains(families, Intrinsic(in)) })
}

var (
	queries  = []string{GetNode, GetParent, InstanceID, Instances}
	builders = []string{CreateNode, CreateEdge, BindInput, BindOutput}
)

// IsQuery reports whether in asks for a node, or for the place of an instance in a grid.
func IsQuery(in *ssa.Instr) bool { return slices.Contains(queries, Intrinsic(in)) }

// Builds reports whether in adds a node or a link to a graph.
func Builds(in *ssa.Instr) bool { return slices.Contains(builders, Intrinsic(in)) }

// NeedsNode reports whether in is an intrinsic that means something only in a node.
func NeedsNode(in *ssa.Instr) bool {
	return IsQuery(in) || Builds(in) || Intrinsic(in) == Barrier || Intrinsic(in) == Malloc
}

// Dimension returns 0, 1 or 2 for a call of InstanceID or Instances.
func Dimension(query *ssa.Instr) int {
	name := query.CalledFunc().Name
	return int(name[len(name)-1] - 'x')
}

// HintMetadata is the named metadata that lists the functions with each dataflow.Hint.
var HintMetadata = [...]string{"hpvm_hint_cpu_gpu", "hpvm_hint_cpu", "hpvm_hint_gpu"}
