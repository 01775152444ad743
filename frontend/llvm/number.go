package llvm

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/ssa"
)

// isNumberKeyword reports whether a number is spelled so that it looks like a keyword.
func isNumberKeyword(word string) bool {
	return strings.HasPrefix(word, "f0x") || strings.HasPrefix(word, "u0x") || word[0] == '-'
}

func (p *parser) number(t *ssa.Type) ssa.Value {
	var v ssa.Value
	switch text := p.tok.text; {
	case t.IsInt():
		v = parseInt(t, text)
	case t == ssa.F32 || t == ssa.F64:
		v = parseFloat(t, text)
	case t.IsFloat():
		v = ssa.Literal{Typ: t, Text: text}
	}
	if v == nil {
		p.expected("a value of type " + t.String())
	}
	p.advance()
	return v
}

// parseInt returns nil if text is not an integer. Like LLVM, it wraps one that t cannot hold.
func parseInt(t *ssa.Type, text string) ssa.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return ssa.ConstInt(t, n)
	}
	digits, base := text, 10
	if hex, ok := strings.CutPrefix(text, "u0x"); ok {
		digits, base = hex, 16
	} else if t.Bits > 64 && isNumeral(strings.TrimPrefix(text, "-")) {
		return ssa.Literal{Typ: t, Text: text}
	}
	const maxDigits = 1 << 12 // conversion takes quadratic time
	if len(digits) > maxDigits {
		return nil
	}
	switch n, ok := new(big.Int).SetString(digits, base); {
	case !ok:
		return nil
	case t.Bits > 64 && !n.IsInt64():
		return ssa.Literal{Typ: t, Text: text}
	default:
		return ssa.ConstInt(t, int64(n.And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
	}
}

// floatWords are the bits, as a double, of the values that LLVM 23 spells by name.
var floatWords = map[string]uint64{
	"+inf": 0x7FF0 << 48, "-inf": 0xFFF0 << 48, "+qnan": 0x7FF8 << 48, "-qnan": 0xFFF8 << 48,
}

// parseFloat returns nil if text is not a value of t, which is float or double.
func parseFloat(t *ssa.Type, text string) ssa.Value {
	bits, named := floatWords[text]
	var err error
	switch {
	case named:
	case strings.HasPrefix(text, "0x"): // the bits of a double, whatever the type
		bits, err = strconv.ParseUint(text[2:], 16, 64)
	case strings.HasPrefix(text, "f0x"): // the bits of the type itself
		if bits, err = strconv.ParseUint(text[3:], 16, t.Bits); t == ssa.F32 {
			bits = widen(uint32(bits))
		}
	case strings.Contains(text, "."):
		var x float64
		x, err = strconv.ParseFloat(text, t.Bits)
		bits = math.Float64bits(x)
	default:
		return nil
	}
	x := math.Float64frombits(bits)
	if err != nil || t == ssa.F32 && (bits<<35 != 0 || !math.IsNaN(x) && float64(float32(x)) != x) {
		return nil
	}
	return ssa.ConstFloat(t, x)
}

// widen turns the bits of a float into those of a double. A conversion would make a NaN quiet.
func widen(bits uint32) uint64 {
	if x := float64(math.Float32frombits(bits)); !math.IsNaN(x) {
		return math.Float64bits(x)
	}
	return uint64(bits>>31)<<63 | 0x7FF<<52 | uint64(bits&(1<<23-1))<<29
}
