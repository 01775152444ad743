package explain

import (
	"strings"
	"testing"
)

// In each line, @ stands before the place that clang gives the access.
func TestAccessAt(t *testing.T) {
	for line, want := range map[string]string{
		"x = 2 * @a[i][j - 1] + b;":    "a[i][j - 1]",
		"x = a[f(i, b[j])].p->@x + 1;": "a[f(i, b[j])].p->x",
		"s += A->@val[k] * y;":         "A->val[k]",
		"if (c) p[i].x @+= 1;":         "p[i].x",
		"if (c) *out++ @= 1;":          "*out++",
		"n = m * @*p->q;":              "*p->q",
		"*(a + i) @<<= 1;":             "*(a + i)",
		"s = @h->size[i].n++ - 1;":     "h->size[i].n",
		"bins[b]@++;":                  "bins[b]",
		"(*p)@--;":                     "(*p)",
		"if (c) @++bins[b].n;":         "bins[b].n",
		"else @--left;":                "left",
		"AT(i, j) @= 0;":               "AT(i, j)",
		"ns::table[i] @= 0;":           "ns::table[i]",
		"x = @a[i +":                   "",
		"    j] @= 0;":                 "",
		"    @= 0;":                    "",
		"x = y @+ 1;":                  "",
		"x = wo@rd;":                   "",
	} {
		before, after, _ := strings.Cut(line, "@")
		if got := accessAt(before+after, len(before)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func FuzzAccessAt(f *testing.F) {
	f.Add(")]++ = --*(->.::[")
	f.Fuzz(func(t *testing.T, line string) {
		for offset := range len(line) {
			if got := accessAt(line, offset); !strings.Contains(line, got) {
				t.Errorf("%q is not in %q", got, line)
			}
		}
	})
}
