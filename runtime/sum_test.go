package runtime_test

import "testing"

func TestSumsKeepTheirBits(t *testing.T) {
	t.Parallel()
	program := cilk.build(t, "sum.c")
	for _, vectors := range []string{"sse2", "avx2", "avx512"} {
		run(t, []string{"WEFT_VECTORS=" + vectors}, program)
	}
}
