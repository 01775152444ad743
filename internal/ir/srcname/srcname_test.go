package srcname

import "testing"

func TestNamesOfFunctions(t *testing.T) {
	for symbol, want := range map[string]string{
		"_Znam":                   "operator new[]",
		"_Z5solvePdi":             "solve",
		"_ZNSolsEd":               "operator<<",
		"_ZNSt6vectorIdE5clearEv": "clear",
		"main":                    "main",
	} {
		if got := unqualified(Demangled(symbol)); got != want {
			t.Errorf("%s: got %s, want %s", symbol, got, want)
		}
	}
	for name, want := range map[string]string{
		"transform<double *, (lambda at a.cpp:1:2)>": "transform",
		"operator<<<std::char_traits<char> >":        "operator<<",
		"operator+<double>":                          "operator+",
		"operator()":                                 "operator()",
	} {
		if got := Plain(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
