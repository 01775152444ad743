package ssa

import (
	"fmt"
	"math"
	"strconv"
)

// badRef stands for a value or block that is not in the function, so that broken IR can be shown.
const badRef = "<badref>"

func (p *printer) typed(v Value) {
	p.put(v.Type().spelling, " ")
	p.value(v)
}

func (p *printer) typedList(values []Value) {
	p.list(len(values), func(i int) { p.typed(values[i]) })
}

func (p *printer) symbol(s *Symbol) {
	if s.Name == "" {
		p.put("@", strconv.Itoa(p.unnamed[s]))
	} else {
		p.put("@", spellName(s.Name))
	}
}

func (p *printer) local(names []string, i int) {
	if i < len(names) && names[i] != "" {
		p.put("%", names[i])
	} else {
		p.put(badRef)
	}
}

func (p *printer) label(b *Block) {
	p.put("label ")
	p.local(p.locals.blocks, b.ID())
}

func (p *printer) value(v Value) {
	switch v := v.(type) {
	case *Instr:
		p.local(p.locals.instrs, v.ID())
	case *Param:
		p.local(p.locals.params, v.index)
	case *Global:
		p.symbol(&v.Symbol)
	case *Func:
		p.symbol(&v.Symbol)
	case Int:
		if v.typ == I1 {
			p.put(strconv.FormatBool(v.value != 0))
		} else {
			p.number(v.value)
		}
	case Float:
		p.float(v)
	case Literal:
		p.put(v.Text)
	case *Aggregate:
		p.aggregate(v)
	case *ConstExpr:
		p.constExpr(v)
	case *BlockAddress:
		p.blockAddress(v)
	case MetadataArg:
		p.metadata(v.Metadata, "!")
	default:
		p.put(badRef)
	}
}

// float writes the two spellings that every version of LLVM reads.
func (p *printer) float(c Float) {
	x := c.Float64()
	short := strconv.FormatFloat(x, 'e', 6, 64)
	if back, err := strconv.ParseFloat(short, 64); err == nil && back == x && !math.IsInf(x, 0) {
		p.put(short)
	} else {
		p.out = fmt.Appendf(p.out, "0x%016X", c.bits)
	}
}

func (p *printer) aggregate(c *Aggregate) {
	open, end := "{ ", " }"
	switch {
	case c.Typ.Kind == ArrayKind:
		open, end = "[", "]"
	case c.Typ.Kind == VectorKind:
		open, end = "<", ">"
	case c.Typ.Packed:
		open, end = "<{ ", " }>"
	}
	p.put(open)
	p.typedList(c.Elems)
	p.put(end)
}

func (p *printer) constExpr(c *ConstExpr) {
	if c.Template != "" {
		p.template(c.Template, c.Args, nil)
		return
	}
	p.words(c.Op.String(), c.Flags.String(), string(c.Pred))
	p.put("(")
	if c.Op == OpGEP {
		p.put(c.ElemType.spelling, ", ")
	}
	p.typedList(c.Args)
	if c.Op.Form() == FormCast {
		p.put(" to ", c.Typ.spelling)
	}
	p.put(")")
}

func (p *printer) blockAddress(c *BlockAddress) {
	if p.names[c.Func] == nil {
		p.names[c.Func] = nameLocals(c.Func)
	}
	p.put("blockaddress(")
	p.symbol(&c.Func.Symbol)
	p.put(", ")
	p.local(p.names[c.Func].blocks, c.Block.ID())
	p.put(")")
}

func (p *printer) template(t Template, values []Value, blocks []*Block) {
	for _, c := range []byte(t) {
		switch c {
		case ValueHole[0]:
			p.value(values[0])
			values = values[1:]
		case BlockHole[0]:
			p.local(p.locals.blocks, blocks[0].ID())
			blocks = blocks[1:]
		default:
			p.out = append(p.out, c)
		}
	}
}
