package layout

import (
	"testing"

	"github.com/weft-compiler/weft/internal/test/cprog"
)

// Each program is linked with the library's operator new, and with one that prints what it is asked for.
func TestCxx(t *testing.T) {
	for _, source := range cprog.Files(t, "testdata/cxx") {
		for _, library := range []string{"libstdc++", "libc++"} {
			t.Run(cprog.Name(source)+"/"+library, func(t *testing.T) {
				t.Parallel()
				demands := cprog.DemandsOf(t, source)
				flags := append([]string{"-w", "-O2", "-stdlib=" + library}, demands.Flags...)
				clang, weft := cprog.Clang(t, flags...), cprog.Weft(t, flags...).With("-Rpass=weft", "-Rpass-missed=weft").Verifying()
				if !demands.Costs {
					weft = weft.With(noCostModel)
				}
				plain, split := clang.Compile(t, source), weft.Compile(t, source)
				for _, inputs := range [][]string{nil, clang.Compile(t, "testdata/own_new.cpp").Paths} {
					program := split.Link(t, inputs...)
					run := program.Threads(2).Expect(t, reference(t, plain.Link(t, inputs...)), "small")
					if complaints := demands.Unmet(pass, program.Remarks, run); len(complaints) > 0 {
						t.Fatalf("%q", complaints)
					}
				}
			})
		}
	}
}
