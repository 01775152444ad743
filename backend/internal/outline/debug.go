package outline

// Moved code gets a subprogram of its own.

import (
	"strconv"

	"github.com/weft-compiler/weft/ssa"
)

// giveSubprogram describes f as a function that the compiler made at loc, in parent, and returns a
// location in it. Without debug information it returns nil.
func giveSubprogram(f, parent *ssa.Func, loc *ssa.Node) *ssa.Node {
	outer := parent.Subprogram()
	if outer == nil {
		return nil
	}
	for loc.Node("inlinedAt") != nil {
		loc = loc.Node("inlinedAt")
	}
	line := outer.Int("line")
	if loc.Int("line") > 0 && loc.Node("scope").Node("file") == outer.Node("file") {
		line = loc.Int("line")
	}
	signature := &ssa.Node{Kind: "DISubroutineType", Fields: []ssa.Field{{Name: "types", Value: ssa.Tuple(nil)}}}
	subprogram := &ssa.Node{Kind: "DISubprogram", Distinct: true, Fields: []ssa.Field{
		{Name: "name", Value: ssa.MDString(f.Name)},
		{Name: "scope", Value: outer.Get("file")},
		{Name: "file", Value: outer.Get("file")},
		{Name: "line", Value: ssa.MDWord(strconv.Itoa(line))},
		{Name: "type", Value: signature},
		{Name: "scopeLine", Value: ssa.MDWord(strconv.Itoa(line))},
		{Name: "flags", Value: ssa.MDWord("DIFlagArtificial")},
		{Name: "spFlags", Value: ssa.MDWord("DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized")},
		{Name: "unit", Value: outer.Get("unit")},
	}}
	// LLVM checks that a location has an atom group only under a subprogram that expects them.
	subprogram = subprogram.With("keyInstructions", outer.Get("keyInstructions"))
	f.Meta = f.Meta.With("dbg", subprogram)
	return ssa.NewLocation(line, 0, subprogram, nil)
}

// describeVariables shows the debugger, from start on, those of the parent's variables that have one
// location all their life, and whose location the body has.
func (r *region) describeVariables(c *ssa.Cloner, start *ssa.Instr) {
	dropForeignRecords(start.Block().Func())
	if r.parent().Subprogram() == nil {
		return
	}
	var records []*ssa.Record
	count := map[*ssa.Node]int{}
	for in := range r.parent().Instrs() {
		for _, record := range in.Debug() {
			count[record.Variable]++
			if !r.inside[in.Block()] && (record.Kind == ssa.ValueRecord || record.Kind == ssa.DeclareRecord) {
				records = append(records, record)
			}
		}
	}
	for _, old := range records {
		if count[old.Variable] > 1 || len(old.Values()) != 1 || c.Value(old.Values()[0]) == old.Values()[0] {
			continue
		}
		record := *old
		record.Variable, record.Loc = c.Node(old.Variable), c.Node(old.Loc)
		record.SetValues(c.Value(old.Values()[0]))
		start.AddRecord(&record)
	}
}

// dropForeignRecords marks as optimised out the variables whose values stayed in the parent. To pass
// those values would let -g change the code.
func dropForeignRecords(f *ssa.Func) {
	for in := range f.Instrs() {
		for _, record := range in.Debug() {
			record.Forget(func(v ssa.Value) bool { return ownerOf(v) != nil && ownerOf(v) != f })
		}
	}
}

func ownerOf(v ssa.Value) *ssa.Func {
	switch v := v.(type) {
	case *ssa.Param:
		return v.Func()
	case *ssa.Instr:
		return v.Block().Func()
	}
	return nil
}
