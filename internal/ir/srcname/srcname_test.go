package srcname

import "testing"

func TestDemangled(t *testing.T) {
	for name, want := range map[string]string{
		"_Znam":                       "'new[]'",
		"_Z5solvePdi":                 "'solve'",
		"_ZSt20__throw_length_errorv": "'__throw_length_error'",
		"_ZNK4grid4sizeEv":            "'size'",
		"_ZNSolsEd":                   "'operator<<'",
		"_ZNSt6vectorIdE5clearEv":     "a function of a library",
		"_Z99x":                       "a function of a library",
		"_Z":                          "a function of a library",
	} {
		if got := demangled(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
