package rewrite

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/frontend/cilk"
	"github.com/weft-compiler/weft/internal/base/limit"
)

var samples = []string{
	"int f(int n) { int x = _Cilk_spawn f(n - 1), y = _Cilk_spawn f(n);\n _Cilk_sync; return f(x); }",
	"# 7 \"a.c\"\r\nvoid f() {\r\n#define G 4\n#pragma cilk grainsize G\r\n _Cilk_for (int i = 0; n > i; i += 2) { if (i) continue; " +
		"a[i].b->c = _Cilk_spawn g(i); } }",
	"void f() <% l: _Cilk_scope { switch (x) { case 1 ? 2 : 3: _Cilk_spawn { do x++; while (x); } default: goto l; } } %>",
	"typedef long _Hyperobject(z, p) sum; sum a = 1, b; void f() { struct { int x; } _Hyperobject(z, p) c; }",
	"typedef long _Hyperobject(z, p) c; struct s { c a[2], *b; }; c *f(c *p, c q[]) { __auto_type r = (c *)g(&*p); return __builtin_addressof(*r); }",
	dialectMark + "cxx; template <class T> using c = T _Hyperobject(z<T>, p<T>); using n::c; struct s { static c<int> a; c<int> b, &r; }; " +
		"template <class T> void f(T &t) { u<v<c<T>>> v(new c<T>[2]); auto &x = *static_cast<c<T> *>(t); printf(\"\", v[0].x, v->y); }",
	dialectMark + "throwing_cxx; namespace n { template <class T> struct s { s() : a{1} { try { auto x = _Cilk_spawn t.template g<1, 2>(); " +
		"} catch (...) {} " +
		"[&]() -> int { _Cilk_for (auto &e : v) _Cilk_spawn [=] { e++; }(); return g(); }; } }; }",
}

func TestTextThatOnlyLooksLikeKeywordsIsKept(t *testing.T) {
	for _, text := range []string{
		`char *s = "_Cilk_spawn \" _Cilk_sync {";`,
		"char *s = u8R\"a(\n)\" _Cilk_sync ( \n# 1 \"x\"\n)a\";",
		"/* _Cilk_for ( */ int a; // _Cilk_sync {\nint n = 1'000, c = '{', \xff\x00_Cilk_spawn2;",
	} {
		if out, err := Source("a.c", []byte(text)); err != nil || string(out) != text+"\n" {
			t.Errorf("%q became %q, %v", text, out, err)
		}
	}
}

func TestTokensKeepTheirPlaces(t *testing.T) {
	out, err := Source("a.c", []byte("# 10 \"b.c\"\nvoid f() {\n  x = _Cilk_spawn callee(first,\n      second); after(); }\n"))
	if err != nil {
		t.Fatal(err)
	}
	tokens := lex(out).tokens
	// The user wrote cilk_spawn, which is one letter shorter.
	for name, want := range map[string][2]int{"callee": {11, 18}, "first": {11, 25}, "second": {12, 7}, "after": {12, 16}} {
		got := tokens[slices.IndexFunc(tokens, func(t token) bool { return t.text == name })]
		if got.place != (place{file: `"b.c"`, line: want[0], col: want[1]}) {
			t.Errorf("%s is at %+v, want %v", name, got.place, want)
		}
	}
}

func TestSamplesLoseTheirKeywords(t *testing.T) {
	for _, text := range samples {
		out, err := Source("a.c", []byte(text))
		if err != nil || strings.Contains(string(out), "_Cilk") || strings.Contains(string(out), reducerWord) {
			t.Errorf("%q became %q, %v", text, out, err)
		}
	}
}

// FuzzSource demands a result or a located error, and never a panic.
func FuzzSource(f *testing.F) {
	for _, text := range samples {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_, err := Source("a.c", text)
		if _, past := errors.AsType[*limit.Error](err); err != nil && !past {
			if misuse, ok := errors.AsType[*cilk.Misuse](err); !ok || misuse.File == "" || misuse.Column < 1 {
				t.Errorf("not a located error: %v", err)
			}
		}
	})
}
