//go:build soak

package roundtrip

import "testing"

func TestEveryCombination(t *testing.T) {
	for _, version := range versions {
		for _, source := range []string{duktape, stb, exceptions, features, features + " " + arm, language, language + " " + windows} {
			for _, level := range []string{"-O0", "-O2", unoptimised} {
				check(t, version, source, level)
				check(t, version, source, level, "-g")
			}
		}
	}
}

func TestInstrumentedAndUnusual(t *testing.T) {
	for _, version := range versions {
		for _, flags := range []string{
			"-O3 -march=x86-64-v4 -ffast-math", "-Os -fno-discard-value-names", "-O1 -g3 -fdebug-macro", "-O1 -gline-tables-only",
			"-O1 -g -fsanitize=address,undefined", "-O1 -fsanitize=thread", "-O1 -fsanitize=memory", "-O1 -fsanitize=fuzzer-no-link",
			"-O1 -fprofile-generate", "-O1 -fopenmp", "-O1 -fsanitize=kcfi", "-O1 -fPIC -fstack-protector-all -fcf-protection",
			"-O1 -fstrict-vtable-pointers -fexperimental-relative-c++-abi-vtables",
		} {
			check(t, version, exceptions, flags)
			check(t, version, features, flags)
		}
	}
}
