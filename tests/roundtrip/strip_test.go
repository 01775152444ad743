package roundtrip

import (
	"bytes"
	"strings"
	"testing"

	writer "github.com/weft-compiler/weft/backend/llvm"
	reader "github.com/weft-compiler/weft/frontend/llvm"
)

func TestStrippedCompilesAsWithoutDebug(t *testing.T) {
	for _, version := range versions {
		for _, source := range []string{features, language} {
			t.Run(version+" "+source, func(t *testing.T) {
				t.Parallel()
				args := source + " " + unoptimised
				m, err := reader.Read("clang.ll", emit(t, version, strings.Fields(args+" -g")...))
				if err != nil {
					t.Fatal(err)
				}
				writer.StripDebug(m)
				stripped, err := writer.Write(m)
				if err != nil {
					t.Fatal(err)
				}
				for _, trace := range []string{"!DI", "dbg", "Dwarf"} {
					if bytes.Contains(stripped, []byte(trace)) {
						t.Errorf("%s is left", trace)
					}
				}
				compile := func(text []byte) []byte {
					return run(t, text, "clang-"+version, "-w", "-O2", "-c", "-xir", "-", "-o", "-")
				}
				if !bytes.Equal(compile(stripped), compile(emit(t, version, strings.Fields(args)...))) {
					t.Error("the object files differ")
				}
			})
		}
	}
}
