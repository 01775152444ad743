package srcname

import (
	"fmt"

	"github.com/weft-compiler/weft/ssa"
)

// Function returns the DISubprogram that a location lies in, or nil.
func Function(loc *ssa.Node) *ssa.Node {
	scope := loc.Node("scope")
	for scope != nil && scope.Kind != "DISubprogram" {
		scope = scope.Node("scope")
	}
	return scope
}

// OnLine returns " on line N" for an instruction, or "" if its line is not known.
func OnLine(in *ssa.Instr) string {
	if _, line, _ := ssa.Position(InOwnFile(in.Loc)); line > 0 {
		return fmt.Sprintf(" on line %d", line)
	}
	return ""
}

// InOwnFile leads from code that was inlined from another file to its call. A bare line number means
// the file of the remark, and the names inside a library's header mean nothing to its user.
func InOwnFile(loc *ssa.Node) *ssa.Node {
	caller := loc.Node("inlinedAt")
	if caller == nil {
		return loc
	}
	own := InOwnFile(caller)
	file, _, _ := ssa.Position(loc)
	if ownFile, _, _ := ssa.Position(own); file == ownFile {
		return loc
	}
	return own
}

// ForStatement returns the scope of the for statement that starts at loc, or nil if none does. clang
// opens that scope at the keyword, and opens none for a while or a do.
func ForStatement(loc *ssa.Node) *ssa.Node {
	scope := blockOf(loc)
	if scope == nil || scope.Kind != "DILexicalBlock" || scope.Int("line") != loc.Int("line") || scope.Int("column") != loc.Int("column") {
		return nil
	}
	return scope
}

// Within reports whether loc, or a call through which it was inlined, is in the scope of outer.
func Within(loc, outer *ssa.Node) bool {
	for loc != nil && loc.Node("inlinedAt") != outer.Node("inlinedAt") {
		loc = loc.Node("inlinedAt")
	}
	for scope := loc.Node("scope"); scope != nil; scope = scope.Node("scope") {
		if scope == blockOf(outer) {
			return true
		}
	}
	return false
}

// blockOf returns the scope of a location, less the wrappers that only name a file or a discriminator.
func blockOf(loc *ssa.Node) *ssa.Node {
	scope := loc.Node("scope")
	for scope != nil && scope.Kind == "DILexicalBlockFile" {
		scope = scope.Node("scope")
	}
	return scope
}
