package ranges_test

import (
	"math"
	"testing"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/test/irtest"
	"github.com/weft-compiler/weft/ssa"
)

// The footprint package's oracle shows that the ranges are never too narrow. These must not be wider.
func TestResultsAreNarrow(t *testing.T) {
	const least, most = math.MinInt32, math.MaxInt32
	for text, want := range map[string][2]float64{
		"sub i32 %byte, 5":                         {-5, 250},
		"shl i32 %byte, 2":                         {0, 1020},
		"lshr i32 %x, 28":                          {0, 15},
		"ashr i32 %byte, %x":                       {0, 255},
		"and i32 %x, %byte":                        {0, 255},
		"xor i32 %byte, -1":                        {-256, -1},
		"srem i32 %x, 10":                          {-9, 9},
		"urem i32 %x, 10":                          {0, 9},
		"udiv i32 %byte, 16":                       {0, 15},
		"call i32 @llvm.umin.i32(i32 %x, i32 7)":   {0, 7},
		"call i32 @llvm.smax.i32(i32 %x, i32 7)":   {7, most},
		"add nsw i32 %x, 1":                        {least, most},
		"call i32 @llvm.abs.i32(i32 %x, i1 false)": {least, most},
	} {
		f := irtest.Func(t, `declare i32 @llvm.umin.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.abs.i32(i32, i1)
define void @f(i32 %x, i8 %b) {
  %byte = zext i8 %b to i32
  %v = `+text+"\n ret void\n}")
		got := scev.New([]*ssa.Block{f.Entry()}, nil).Opaque(irtest.Instr(f, "v")).Interval()
		if [2]float64{got.Lo, got.Hi} != want {
			t.Errorf("%s is in %v, want %v", text, got, want)
		}
	}
}
