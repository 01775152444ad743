package cprog

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func parseDemands(t *testing.T, file, text string) Demands {
	file = filepath.Join(t.TempDir(), file)
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return DemandsOf(t, file)
}

func TestDemands(t *testing.T) {
	const text = "// flags: -a -b\nfor // remark: fast // remark: weft-tile\nfor // missed: carried\n// check: x parallel\n"
	if d := parseDemands(t, "a.c", text); !slices.Equal(d.Flags, []string{"-a", "-b"}) {
		t.Errorf("flags = %q", d.Flags)
	}
	met := []Remark{
		{File: "a.c", Line: 2, Message: "made fast", Pass: "weft-tile"},
		{File: "a.c", Line: 3, Message: "carried by x", Pass: "weft-parallelize", Missed: true},
	}
	ran := Result{Stderr: "weft: workers=2 parallel_loops=1\n"}
	for name, c := range map[string]struct {
		source  string
		remarks []Remark
		run     Result
		unmet   int
	}{
		"all met":        {"a.c", met, ran, 0},
		"sequential":     {"a.c", met, Result{}, 1},
		"no miss":        {"a.c", met[:1], ran, 1},
		"another file":   {"b.c", met, ran, 3},
		"miss and apply": {"a.c", append(met, Remark{File: "a.c", Line: 3, Pass: "weft-parallelize"}), ran, 1},
	} {
		if got := parseDemands(t, c.source, text).Unmet("weft-parallelize", c.remarks, c.run); len(got) != c.unmet {
			t.Errorf("%s: want %d complaints, got %q", name, c.unmet, got)
		}
	}
}
