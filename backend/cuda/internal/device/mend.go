package device

// This file mends PTX that would compute the wrong result, where that cannot be done in the IR.

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var unmaskedRotation = regexp.MustCompile(`(sh[lr]\.b64\s+%[lr]hs, %\w+), (%\w+);\s+sub\.u32\s+%amt2, 64, %\w+;`)

// maskRotations mends LLVM 16's 64-bit rotations, which fail to reduce their count. The back end finds
// rotations by itself, and drops their masks.
func maskRotations(ptx []byte) []byte {
	if !bytes.Contains(ptx, []byte("%amt2")) {
		return ptx
	}
	return unmaskedRotation.ReplaceAll(ptx, []byte("and.b32 \t%amt2, $2, 63;\n\t$1, %amt2;\n\tsub.u32 \t%amt2, 64, %amt2;"))
}

var (
	integerStore = regexp.MustCompile(`(?m)^\t(st[\w.:]*\.[bus](8|16|32)\s+\[.*\],\s*)(.*);$`)
	wideRegister = regexp.MustCompile(`%rd?\d+`)
)

// narrowBeforeStores gives each store registers no wider than it needs. PTX lets a store take the low bits of
// a wider one. But if a floating-point instruction wrote that register, ptxas 13.0 stores the number, rounded
// to an integer, and not its bits.
func narrowBeforeStores(ptx []byte) []byte {
	return integerStore.ReplaceAllFunc(ptx, func(line []byte) []byte {
		parts := integerStore.FindStringSubmatch(string(line))
		stored, _ := strconv.Atoi(parts[2])
		needed := max(stored, 16) // no register is narrower
		var narrowing []string
		values := wideRegister.ReplaceAllStringFunc(parts[3], func(register string) string {
			bits := 32
			if strings.HasPrefix(register, "%rd") {
				bits = 64
			}
			if bits <= needed {
				return register
			}
			narrow := fmt.Sprint("%narrow", len(narrowing))
			narrowing = append(narrowing, fmt.Sprintf(".reg .b%d %s; cvt.u%[1]d.u%[3]d %[2]s, %[4]s;", needed, narrow, bits, register))
			return narrow
		})
		if narrowing == nil {
			return line
		}
		return fmt.Appendf(nil, "\t{ %s %s%s; }", strings.Join(narrowing, " "), parts[1], values)
	})
}
