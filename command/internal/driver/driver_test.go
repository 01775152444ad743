package driver

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/transform"
)

func TestRemarks(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.c", []byte("void f(void) {\n\t  for (;;);\n}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := parseFlags([]string{"-Rpass=weft", "-O2", "-Rpass-missed=weft-tile"})
	if err != nil || !slices.Equal(f.clangArgs, []string{"-O2"}) || !f.remarks.onlyWeft() {
		t.Fatalf("got %+v, %v", f, err)
	}
	var got strings.Builder
	printRemarks(&got, "in.c", f.remarks.apply("a.c", []transform.Remark{
		{Pass: "tile", File: "a.c", Line: 2, Col: 4, Message: "tiled"},
		{Pass: "fuse", Missed: true, File: "a.c", Line: 2, Col: 4, Message: "not asked for"},
		{Pass: "tile", Missed: true, File: "gone.c", Line: 9, Col: 1, Message: "too small"},
		{Pass: "fuse", Func: "g", Message: "fused"},
	}), true)
	want := "a.c:2:4: remark: tiled [-Rpass=weft-tile]\n" +
		"    2 | \t  for (;;);\n" +
		"      | \t  ^\n" +
		"gone.c:9:1: remark: too small [-Rpass-missed=weft-tile]\n" +
		"in.c: remark: in function 'g': fused [-Rpass=weft-fuse]\n"
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestClangKeepsItsRemarks(t *testing.T) {
	for _, arg := range []string{"-Rpass=.*", "-Rpass=weft|inline", "-Rpass-analysis=loop-vectorize", "-Rpass"} {
		f, err := parseFlags([]string{"-Rpass-missed=weft", arg})
		if err != nil || !slices.Equal(f.clangArgs, []string{arg}) || f.remarks.onlyWeft() {
			t.Errorf("%s: got %+v, %v", arg, f, err)
		}
	}
}

func TestABIFlags(t *testing.T) {
	got := abiFlags(strings.Fields("-O2 -target aarch64-linux-gnu --sysroot=/s a.c -fsanitize=undefined,thread -march=native -m32"))
	want := strings.Fields("-target aarch64-linux-gnu --sysroot=/s -fsanitize=thread -m32")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
