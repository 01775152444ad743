package clangjob

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Job is a program and its arguments.
type Job []string

// codeActions are the cc1 actions that run LLVM's optimiser.
var codeActions = []string{"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"}

// Has reports whether any of the flags is among the arguments.
func (j Job) Has(flags ...string) bool {
	return slices.ContainsFunc(j, func(word string) bool { return slices.Contains(flags, word) })
}

// HasPrefix reports whether some argument starts with one of the prefixes.
func (j Job) HasPrefix(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return len(j.Joined(prefix)) > 0 })
}

// Joined returns what follows the prefix in each argument that starts with it.
func (j Job) Joined(prefix string) []string {
	var values []string
	for _, word := range j {
		if value, ok := strings.CutPrefix(word, prefix); ok {
			values = append(values, value)
		}
	}
	return values
}

// Last is the last value of Joined, which is the one that counts, or "".
func (j Job) Last(prefix string) string {
	if values := j.Joined(prefix); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// valueIndex is the position of the word after the last occurrence of flag, or 0.
func (j Job) valueIndex(flag string) int {
	for i := len(j) - 2; i > 0; i-- {
		if j[i] == flag {
			return i + 1
		}
	}
	return 0
}

// Output is the file that the job writes, or "".
func (j Job) Output() string {
	if i := j.valueIndex("-o"); i > 0 {
		return j[i]
	}
	return ""
}

// SideFiles are the other files that the job writes.
func (j Job) SideFiles() (files []string) {
	for _, flag := range []string{"-dependency-file", "-split-dwarf-output", "-stack-usage-file", "-opt-record-file", "-coverage-notes-file"} {
		if i := j.valueIndex(flag); i > 0 {
			files = append(files, j[i])
		}
	}
	return append(files, j.Joined("-coverage-notes-file=")...)
}

// Input returns the language and file that a cc1 job reads, or empty strings for another job.
func (j Job) Input() (language, file string) {
	if i := j.valueIndex("-x"); j.isCC1() && i > 0 && i+1 < len(j) {
		return j[i], j[i+1]
	}
	return "", ""
}

func (j Job) isCC1() bool { return len(j) > 1 && j[1] == "-cc1" }

// links recognises a Linux linker, whatever its name, by the emulation that clang always selects.
func (j Job) links() bool { return !j.isCC1() && j.Has("-m") }

// ChoosesDefinitions reports whether a link may bind a name to another than its one definition.
func (j Job) ChoosesDefinitions() bool {
	return j.HasPrefix("-wrap", "--wrap", "--allow-multiple-definition", "-zmuldefs") || j.Has("muldefs")
}

// Splits reports whether the job generates code in a way that FrontEnd and BackEnd reproduce.
func (j Job) Splits() bool {
	language, _ := j.Input()
	return slices.Contains([]string{"c", "c++", "cpp-output", "c++-cpp-output", "ir"}, language) &&
		j.Has(codeActions...) &&
		!j.Has("-disable-llvm-passes", "-disable-llvm-optzns", "-ast-dump", "-ast-print", "-fsyntax-only") &&
		// These add to the module or rewrite it in a step that both halves would take.
		!j.HasPrefix("-fembed-", "-mlink-", "-fthinlto-index=", "-fopenmp-is-", "-fsycl-is-")
}

// OptimizesForSpeed reports whether the level is -O2 or above.
func (j Job) OptimizesForSpeed() bool {
	return slices.Contains([]string{"2", "3", "fast"}, j.Last("-O"))
}

// NeedsLocations reports whether the back end reads debug information, or the line numbers that
// cc1 tracks for coverage, profiles and reports.
func (j Job) NeedsLocations() bool {
	return j.HasPrefix("-debug-info-kind=", "-coverage-notes-file", "-coverage-data-file",
		"-fprofile-sample-use=", "-opt-record-file", "-stack-usage-file")
}

// FrontEnd is the first half of a job that Splits: it prints unoptimised IR on standard output.
func (j Job) FrontEnd(debugInfo bool) Job {
	front := slices.DeleteFunc(slices.Clone(j), func(word string) bool {
		// Under -flto a summary would follow the module.
		return slices.Contains(codeActions, word) || word == "-emit-llvm-uselists" || word == "-fsyntax-only" || strings.HasPrefix(word, "-flto=")
	})
	front = append(front, "-emit-llvm", "-disable-llvm-passes", "-o", "-")
	if debugInfo {
		front = append(front, "-debug-info-kind=constructor", "-dwarf-version=5")
	}
	return front
}

// BackEnd is the second half: it takes the input file, as seen through a file system overlay, for IR.
// cc1 ignores preprocessor and language flags on IR without a word.
func (j Job) BackEnd(overlay string) Job {
	back := slices.Clone(j)
	back[back.valueIndex("-x")] = "ir"
	back = slices.DeleteFunc(back, func(word string) bool {
		return word == "-discard-value-names" || word == "-disable-llvm-verifier"
	})
	return append(back, "-ivfsoverlay", overlay)
}

// Optimizer runs the job's optimiser on the IR on standard input, and prints the result. It is nil if the optimiser
// does something that must not be done twice, or is not the last to see the code.
func (j Job) Optimizer() Job {
	if j.HasPrefix("-fsanitize", "-fprofile", "-coverage", "-ftest-coverage", "-flto", "-fveclib", "-finstrument", "-pg",
		"-fxray", "-fpass-plugin", "-opt-record", "-mllvm", "-fembed", "-fmemory-profile", "-fpseudo-probe", "-disable-llvm-passes") {
		return nil
	}
	job := j[:len(j)-1].without(append([]string{"-emit-llvm-uselists", "-discard-value-names"}, codeActions...),
		append([]string{"-x", "-o"}, sideOutputs...))
	return job.With("-emit-llvm", "-o", "-", "-x", "ir", "-")
}

// Overlay describes, for -ivfsoverlay, a file system in which the file called name has the contents
// of another. LLVM names a module after the file that it reads, and sanitizers and LTO put that name
// in their output, so it must not be a temporary file's.
func Overlay(name, contents string) ([]byte, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	const layout = `{"version": 0, "use-external-names": false, "roots": [{"type": "file", "name": "%s", "external-contents": "%s"}]}`
	return fmt.Appendf(nil, layout, escapePath(name), escapePath(contents)), nil
}

// escapePath keeps the bytes of a path that is not UTF-8, which a JSON encoder would replace.
func escapePath(path string) (escaped []byte) {
	for _, c := range []byte(path) {
		if c < ' ' || c == '"' || c == '\\' {
			escaped = fmt.Appendf(escaped, `\x%02x`, c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return escaped
}
