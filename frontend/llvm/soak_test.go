//go:build soak

package llvm_test

import (
	"strings"
	"testing"

	"github.com/weft-compiler/weft/internal/base/limit"
)

func TestTooMuchCodeIsRefused(t *testing.T) {
	expectRefusal(t, lines(limit.Functions+1, "declare void @f%d.%d()"), "functions")
	expectRefusal(t, "define void @f() {\n"+lines(limit.Blocks+1, "b%d:\nbr label %%b%d"), "blocks")
	expectRefusal(t, "define void @f() {\n"+strings.Repeat("add i8 1, 1\n", limit.Instructions+1), "instructions")
}
