package code

import "github.com/weft-compiler/weft/ssa"

// Rescoper maps the metadata of code that goes from one function to another. Every location and variable in a
// function must lead, through its scopes and the calls that it was inlined at, to that function's own subprogram.
func Rescoper(from, to *ssa.Func) func(*ssa.Node) *ssa.Node {
	return Remapper(func(n *ssa.Node, mapped func(*ssa.Node) *ssa.Node) *ssa.Node {
		field := func(n *ssa.Node, name string) *ssa.Node {
			if old := n.Node(name); mapped(old) != old {
				return n.With(name, mapped(old))
			}
			return n
		}
		switch n.Kind {
		case "DISubprogram":
			if n == from.Subprogram() {
				return to.Subprogram()
			}
		case "DILocation":
			return field(field(n, "scope"), "inlinedAt")
		case "DILexicalBlock", "DILexicalBlockFile", "DILabel":
			return field(n, "scope")
		case "DILocalVariable":
			if moved := field(n, "scope"); moved != n {
				return moved.With("arg", nil)
			}
		}
		return n
	})
}

// CopyBody gives a new function the body of another, with debug information of its own.
func CopyBody(from, to *ssa.Func) {
	if described := from.Subprogram(); described != nil {
		own := described.With("retainedNodes", nil).With("linkageName", ssa.MDString(to.Name))
		own.Distinct = true
		to.Meta = to.Meta.With("dbg", own)
	}
	cloner := ssa.NewCloner()
	cloner.Node = Rescoper(from, to)
	cloner.CloneBody(from, to)
}
