package survey

// The IR gives memory no type, so an array of structs is known by the declared type of the variable or
// the member that its address is first stored in.

import (
	"iter"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
	"github.com/weft-compiler/weft/transform/heapsra"
)

// arraysOf yields the allocations of arrays of structs in unoptimised IR, each with the reason why
// heap-sra would pass it over in silence.
func arraysOf(f *ssa.Func) iter.Seq2[*ssa.Instr, *finding.Finding] {
	return func(yield func(*ssa.Instr, *finding.Finding) bool) {
		for call := range f.Instrs() {
			if sizesOf(call) == nil {
				continue
			}
			if found := asArray(call); found != nil && !yield(call, found) {
				return
			}
		}
	}
}

func sizesOf(call *ssa.Instr) []ssa.Value { return libc.Declared(call.CalledFunc()).Sizes(call) }

func asArray(call *ssa.Instr) *finding.Finding {
	i := slices.IndexFunc(call.Uses(), func(u ssa.Use) bool { return u.User.Op == ssa.OpStore && u.Index == 0 })
	if i < 0 {
		return nil
	}
	store, f := call.Uses()[i].User, call.Block().Func()
	holder := srcname.Declared(store.Address(), f.Module().Layout)
	if size := holder.StructSize(); size == 0 || !holdsSeveral(call, size) {
		return nil
	}
	unsplit := func(reason ...any) *finding.Finding {
		return finding.Of(finding.Array, finding.Unsplit, append([]any{"'", holder.Name, "' not split: "}, reason...)...)
	}
	switch {
	case !heapsra.Allocates(call):
		return unsplit("only memory from malloc, calloc, realloc, aligned_alloc or new can be").Advise("allocate it with one of those")
	case transform.Untouchable(f) != "":
		return unsplit(transform.Untouchable(f))
	case holder.Indirect:
		return unsplit("its address is kept in other memory", finding.Note(store, "stored here")).Advise("keep it in a local or static variable")
	}
	return unsplit("weft sees no access to a field of its elements by a subscript").
		Advise("if those are in other files, build with -fweft-whole-program")
}

func holdsSeveral(call *ssa.Instr, elementSize int64) bool {
	bytes := int64(1)
	for _, arg := range sizesOf(call) {
		factor, constant := arg.(ssa.Int)
		if !constant {
			sum, _ := arg.(*ssa.Instr)
			return sum == nil || sum.Op != ssa.OpAdd // which is a header with more room after it
		}
		bytes *= factor.Int64()
	}
	return bytes >= 2*elementSize
}

// vectorsOf lists the local vectors of structs, each with the reason why heap-sra would pass it over in silence.
func vectorsOf(f *ssa.Func) (all []*finding.Finding) {
	for in := range f.Instrs() {
		for _, r := range in.Debug() {
			if r.Kind != ssa.DeclareRecord || r.Variable.Int("arg") > 0 || !srcname.IsVectorOfStructs(r.Variable) {
				continue
			}
			found := finding.Of(finding.Array, finding.Unsplit, "'", r.Variable.Text("name"),
				"' not split: weft cannot follow its elements from one allocation to accesses by a subscript").
				Advise("give the vector its size where it is declared, and use it only in that function and in those that are inlined there")
			site := finding.SiteOf(f, r.Loc)
			site.Nth = -1 // as what the library does in its constructor has
			found.Sites, found.Weak = []finding.Site{site}, true
			all = append(all, found)
		}
	}
	return all
}
