package bench

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/transform"
)

func BenchmarkLayout(b *testing.B) { benchmarkFolder(b, "layout", processTime) }

// BenchmarkPhiWeb measures heap SRA alone. Its time for each phi must not grow with the web.
func BenchmarkPhiWeb(b *testing.B) {
	for _, phis := range []int{1000, 10000} {
		b.Run(fmt.Sprint(phis), func(b *testing.B) {
			ir := phiWeb(phis)
			var total time.Duration
			for b.Loop() {
				r, err := weft.Compile("web.ll", ir, weft.Options{Passes: []string{"heap-sra"}})
				if err != nil {
					b.Fatal(err)
				}
				if len(r.Remarks) != 1 || r.Remarks[0].Missed {
					b.Fatalf("the array was not split: %+v", r.Remarks)
				}
				total += r.Timings[slices.IndexFunc(r.Timings, func(t transform.Timing) bool { return t.Step == "heap-sra" })].Elapsed
			}
			b.ReportMetric(float64(total.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(total.Nanoseconds())/float64(b.N*phis), "ns/phi")
		})
	}
}

// phiWeb returns a loop that carries a pointer through a chain of phis. Before each, the pointer may
// step on or be loaded again; after each, one of its fields is used.
func phiWeb(phis int) []byte {
	var ir bytes.Buffer
	fmt.Fprintf(&ir, `@array = internal global ptr null
declare ptr @malloc(i64)
declare i1 @more(i64)
define void @walk(i64 %%n) {
entry:
  %%bytes = mul i64 %%n, 128
  %%block = call ptr @malloc(i64 %%bytes)
  store ptr %%block, ptr @array
  br label %%join1
join1:
  %%p1 = phi ptr [ %%block, %%entry ], [ %%p%d, %%join%[1]d ]
`, phis)
	for i := 1; i < phis; i++ {
		other := "load ptr, ptr @array"
		if i%2 == 0 {
			other = fmt.Sprintf("getelementptr i8, ptr %%p%d, i64 128", i)
		}
		fmt.Fprintf(&ir, `  %%field%[1]d = getelementptr i8, ptr %%p%[1]d, i64 %[3]d
  %%x%[1]d = load i64, ptr %%field%[1]d, align 8
  %%c%[1]d = call i1 @more(i64 %%x%[1]d)
  br i1 %%c%[1]d, label %%side%[1]d, label %%join%[2]d
side%[1]d:
  %%q%[1]d = %[4]s
  br label %%join%[2]d
join%[2]d:
  %%p%[2]d = phi ptr [ %%p%[1]d, %%join%[1]d ], [ %%q%[1]d, %%side%[1]d ]
`, i, i+1, i%3*8, other)
	}
	fmt.Fprintf(&ir, `  store i64 0, ptr %%p%d, align 8
  %%again = call i1 @more(i64 0)
  br i1 %%again, label %%join1, label %%exit
exit:
  ret void
}
`, phis)
	return ir.Bytes()
}
