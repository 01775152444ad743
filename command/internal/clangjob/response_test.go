package clangjob

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestExpand(t *testing.T) {
	t.Chdir(t.TempDir())
	awkward := []string{"a b", `-DS="it's"`, `back\slash`, "two\nlines", "caf\xe9"}
	for name, text := range map[string]string{
		"outer":  "\uFEFF-O2\r\n'a b'\"c\\\"\" @inner\\ file",
		"quoted": Quote(awkward),
		"cycle":  "-g @./cycle",
		"utf16":  "\xff\xfe-\x00g\x00",

		"inner file": "-c\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := Expand([]string{"@outer", "@absent", "@cycle", "@utf16", "@.", "@quoted"})
	want := append([]string{"-O2", `a bc"`, "-c", "@absent", "-g", "@./cycle", "@utf16", "@."}, awkward...)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
