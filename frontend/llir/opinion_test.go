package llir_test

// llir's parser shares no code with weft's reader, so the two check each other: each turns the same
// text into its own objects, and these are described in the same words and compared.

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/weft-compiler/weft/frontend/llir"
	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
)

func TestReaderAgreesWithLlir(t *testing.T) {
	clang := testenv.Tool(t, "clang-14")
	sources, _ := filepath.Glob("../../tests/tapir/testdata/typed*.c*")
	if len(sources) == 0 {
		t.Fatal("found no sources")
	}
	for _, source := range sources {
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(filepath.Base(source)+level, func(t *testing.T) {
				// What the reader rewrites, and not merely reads, is left out of these builds.
				text, err := exec.Command(clang, level, "-DPLAIN", "-S", "-emit-llvm", "-o", "-", source).Output()
				if err != nil {
					t.Fatal(err)
				}
				compareReaders(t, text)
			})
		}
	}
}

func compareReaders(t *testing.T, text []byte) {
	theirs, err := asm.ParseBytes("typed.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	read, err := llvm.Read("typed.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	imported, err := llir.Import("typed.ll", theirs)
	if err != nil {
		t.Fatal(err)
	}
	want := describeTheirs(theirs)
	for how, m := range map[string]*ssa.Module{"read": read, "imported": imported} {
		if diff := cmp.Diff(want, describeOurs(m)); diff != "" {
			t.Errorf("-llir +%s:\n%s", how, diff)
		}
	}
}

// symbolName leaves out the types in the name of an intrinsic, which opaque pointers change.
func symbolName(name string) string {
	if strings.HasPrefix(name, "llvm.") {
		name, _, _ = strings.Cut(name, ".p0")
	}
	return "@" + name
}

func each[T any](items []T, describe func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = describe(item)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// ours names the parameters, blocks and instructions of a function by their places.
type ours struct {
	values map[ssa.Value]string
	blocks map[*ssa.Block]string
}

func describeOurs(m *ssa.Module) (lines []string) {
	for _, g := range m.Globals() {
		lines = append(lines, fmt.Sprint(symbolName(g.Name), " ", g.ValueType, " ", ours{}.operand(g.Init)))
	}
	for _, f := range m.Funcs() {
		lines = append(lines, fmt.Sprint(symbolName(f.Name), " ", f.Sig))
		o := ours{map[ssa.Value]string{}, map[*ssa.Block]string{}}
		for _, p := range f.Params {
			o.values[p] = fmt.Sprint("v", len(o.values))
		}
		for in := range f.Instrs() {
			o.values[in] = fmt.Sprint("v", len(o.values))
		}
		for b := range f.Blocks() {
			o.blocks[b] = fmt.Sprint("b", len(o.blocks))
		}
		for b := range f.Blocks() {
			for in := range b.Instrs() {
				lines = append(lines, fmt.Sprint(o.blocks[b], ": ", in.Op, " ", in.Type(), " ", o.detail(in), " ",
					each(in.Args(), o.operand), each(in.Targets(), func(b *ssa.Block) string { return o.blocks[b] })))
			}
		}
	}
	return lines
}

func (ours) detail(in *ssa.Instr) string {
	if in.ElemType != nil {
		return in.ElemType.String()
	}
	if in.Address() != nil {
		return fmt.Sprint(in.Align)
	}
	return string(in.Pred)
}

func (o ours) operand(v ssa.Value) string {
	switch c := v.(type) {
	case nil:
		return "none"
	case *ssa.Func:
		return symbolName(c.Name)
	case *ssa.Global:
		return symbolName(c.Name)
	case ssa.Int:
		return fmt.Sprint(c.Type(), " ", c.Uint64())
	case ssa.Float:
		return fmt.Sprint(c.Type(), " ", c.Float64())
	case ssa.Literal:
		return fmt.Sprint(c.Typ, " ", c.Text)
	case *ssa.Aggregate:
		return c.Typ.String() + each(c.Elems, o.operand)
	case *ssa.ConstExpr:
		return c.Op.String() + each(c.Args, o.operand)
	}
	return o.values[v]
}

// theirs does for llir's objects what ours does.
type theirs map[value.Value]string

func describeTheirs(m *ir.Module) (lines []string) {
	for _, g := range m.Globals {
		lines = append(lines, fmt.Sprint(symbolName(g.Name()), " ", opaque(g.ContentType), " ", theirs{}.operand(g.Init)))
	}
	for _, f := range m.Funcs {
		lines = append(lines, fmt.Sprint(symbolName(f.Name()), " ", opaque(f.Sig)))
		names, n := theirs{}, len(f.Params)
		for i, p := range f.Params {
			names[p] = fmt.Sprint("v", i)
		}
		for i, b := range f.Blocks {
			names[b] = fmt.Sprint("b", i)
			for _, in := range code(b) {
				if v, ok := in.(value.Value); ok {
					names[v] = fmt.Sprint("v", n)
				}
				n++
			}
		}
		for _, b := range f.Blocks {
			for _, in := range code(b) {
				lines = append(lines, names[b]+": "+names.instruction(in))
			}
		}
	}
	return lines
}

// code lists the instructions of b, less the casts from one pointer to another.
func code(b *ir.Block) (list []value.User) {
	for _, in := range b.Insts {
		if cast, ok := in.(*ir.InstBitCast); !ok || !types.IsPointer(cast.To) {
			list = append(list, in)
		}
	}
	return append(list, b.Term)
}

func (n theirs) instruction(in value.User) string {
	op := strings.ToLower(fmt.Sprintf("%T", in)[len("*ir.Inst"):]) // or *ir.Term
	var operands, blocks []value.Value
	for _, v := range in.Operands() {
		if _, ok := (*v).(*ir.Block); ok {
			blocks = append(blocks, *v)
		} else {
			operands = append(operands, *v)
		}
	}
	if op == "call" || op == "invoke" { // weft has the callee last
		operands = slices.Concat(operands[1:], operands[:1])
	}
	result := "void"
	if v, ok := in.(value.Value); ok {
		result = opaque(v.Type())
	}
	op = strings.NewReplacer("condbr", "br", "vaarg", "va_arg").Replace(op)
	return fmt.Sprint(op, " ", result, " ", n.detail(in), " ", each(operands, n.operand), each(blocks, n.operand))
}

func (theirs) detail(in value.User) string {
	switch in := in.(type) {
	case *ir.InstAlloca:
		return opaque(in.ElemType)
	case *ir.InstGetElementPtr:
		return opaque(in.ElemType)
	case *ir.InstLoad:
		return fmt.Sprint(uint64(in.Align))
	case *ir.InstStore:
		return fmt.Sprint(uint64(in.Align))
	case *ir.InstICmp:
		return in.Pred.String()
	case *ir.InstFCmp:
		return in.Pred.String()
	}
	return ""
}

func (n theirs) operand(v value.Value) string {
	element := func(c constant.Constant) string { return n.operand(c) }
	switch c := v.(type) {
	case nil:
		return "none"
	case *ir.Func:
		return symbolName(c.Name())
	case *ir.Global:
		return symbolName(c.Name())
	case *ir.Arg:
		return n.operand(c.Value)
	case *constant.Index:
		return n.operand(c.Constant)
	case *constant.ExprBitCast:
		return n.operand(c.From)
	case *ir.InstBitCast:
		if types.IsPointer(c.To) {
			return n.operand(c.From)
		}
	case *constant.Int:
		return fmt.Sprint(c.Typ, " ", uint64(c.X.Int64())&(math.MaxUint64>>(64-min(c.Typ.BitSize, 64))))
	case *constant.Float:
		x, _ := c.X.Float64()
		return fmt.Sprint(c.Typ, " ", x)
	case *constant.Array:
		return opaque(c.Typ) + each(c.Elems, element)
	case *constant.Vector:
		return opaque(c.Typ) + each(c.Elems, element)
	case *constant.Struct:
		return opaque(c.Typ) + each(c.Fields, element)
	case *constant.ExprGetElementPtr:
		return "getelementptr" + each(append([]constant.Constant{c.Src}, c.Indices...), element)
	case *constant.ExprPtrToInt:
		return "ptrtoint(" + n.operand(c.From) + ")"
	case constant.Constant:
		return opaque(c.Type()) + " " + c.Ident()
	}
	return n[v]
}

// opaque spells a type as it is without typed pointers.
func opaque(t types.Type) string {
	list := func(members []types.Type) string { return strings.TrimSuffix(each(members, opaque)[1:], ")") }
	switch t := t.(type) {
	case *types.PointerType:
		return "ptr"
	case *types.ArrayType:
		return fmt.Sprintf("[%d x %s]", t.Len, opaque(t.ElemType))
	case *types.VectorType:
		return fmt.Sprintf("<%d x %s>", t.Len, opaque(t.ElemType))
	case *types.FuncType:
		params := list(t.Params)
		if t.Variadic {
			params = strings.TrimPrefix(params+", ...", ", ")
		}
		return opaque(t.RetType) + " (" + params + ")"
	case *types.StructType:
		if t.Name() == "" && t.Packed {
			return "<{ " + list(t.Fields) + " }>"
		} else if t.Name() == "" {
			return "{ " + list(t.Fields) + " }"
		}
	}
	return t.String()
}
