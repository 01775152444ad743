package promote

import (
	"strconv"

	"github.com/weft-compiler/weft/ssa"
)

const opFragment = ssa.MDWord("DW_OP_LLVM_fragment")

// takeDeclarations erases the records that say that a source variable lives in alloca, and returns
// those that can be restated for its value.
func takeDeclarations(alloca *ssa.Instr) []*ssa.Record {
	var list []*ssa.Record
	for _, r := range alloca.Records() {
		if r.Kind != ssa.DeclareRecord || r.Owner() == nil {
			continue
		}
		r.Erase()
		if r.Expr.At(0) == nil || r.Expr.At(0) == opFragment || isIndirect(r) {
			list = append(list, r)
		}
	}
	return list
}

// isIndirect reports whether the alloca holds only the address of the source variable.
func isIndirect(r *ssa.Record) bool {
	return r.Expr.At(0) == ssa.MDWord("DW_OP_deref") && r.Expr.At(1) == nil
}

// describe says that the declared variables have a value from just before an instruction.
func describe(declarations []*ssa.Record, value ssa.Value, before *ssa.Instr) {
	for _, r := range declarations {
		restate(r, ssa.ValueRecord, r.Expr, value, before)
	}
}

func restate(r *ssa.Record, kind ssa.RecordKind, expr *ssa.Node, value ssa.Value, before *ssa.Instr) {
	out := *r
	out.Kind, out.Expr = kind, expr
	out.SetValues(value)
	before.AddRecord(&out)
}

// declarePiece says that a piece holds its fragment of each declared variable.
func declarePiece(declarations []*ssa.Record, p *piece, before *ssa.Instr) {
	for _, r := range declarations {
		base, bits := int64(0), sizeInBits(r.Variable)
		if r.Expr.At(0) == opFragment {
			base, bits = number(r.Expr.At(1)), number(r.Expr.At(2))
		}
		switch {
		case isIndirect(r) || 8*p.end > bits:
		case 8*p.size() == bits:
			restate(r, r.Kind, r.Expr, p.alloca, before)
		default:
			fragment := ssa.Tuple(opFragment, word(base+8*p.start), word(8*p.size()))
			fragment.Kind = "DIExpression"
			restate(r, r.Kind, fragment, p.alloca, before)
		}
	}
}

// sizeInBits looks through typedefs and qualifiers. It gives 0 for a size that is not known.
func sizeInBits(variable *ssa.Node) int64 {
	for t := variable.Node("type"); t != nil; t = t.Node("baseType") {
		if t.Get("size") != nil || t.Kind != "DIDerivedType" {
			return int64(t.Int("size"))
		}
	}
	return 0
}

func number(m ssa.Metadata) int64 {
	text, _ := m.(ssa.MDWord)
	n, _ := strconv.ParseInt(string(text), 10, 64)
	return n
}

func word(n int64) ssa.MDWord { return ssa.MDWord(strconv.FormatInt(n, 10)) }
