package clangjob

import (
	"slices"
	"strings"
)

// This file splits a job between the preprocessor and the parser.

var preprocessedLanguage = map[string]string{"c": "cpp-output", "c++": "c++-cpp-output"}

// ReadsSource reports whether the job is a cc1 that reads C or C++.
func (j Job) ReadsSource() bool {
	language, _ := j.Input()
	return j.ReadsPreprocessed() || slices.Contains([]string{"c", "c++", "c-header", "c++-header"}, language)
}

// ReadsPreprocessed reports whether the job reads what the preprocessor made of C or C++.
func (j Job) ReadsPreprocessed() bool {
	language, _ := j.Input()
	return language == "cpp-output" || language == "c++-cpp-output"
}

// GeneratesCode reports whether the job ends in IR, assembly or an object.
func (j Job) GeneratesCode() bool { return j.Has(codeActions...) }

// Parses reports whether the job compiles or checks its input, and does not just preprocess or precompile it.
func (j Job) Parses() bool { return j.GeneratesCode() || j.Has("-fsyntax-only") }

// With returns the job with more arguments.
func (j Job) With(args ...string) Job { return slices.Concat(j, args) }

// without drops flags that stand alone, and others together with the value that follows them.
func (j Job) without(alone, valued []string) Job {
	var kept Job
	for i := 0; i < len(j); i++ {
		if slices.Contains(valued, j[i]) {
			i++
		} else if !slices.Contains(alone, j[i]) {
			kept = append(kept, j[i])
		}
	}
	return kept
}

// sideOutputs are the flags for files that just one of the runs over a source should write.
var sideOutputs = []string{"-dependency-file", "-header-include-file", "-serialize-diagnostic-file"}

// Preprocess prints the job's input after preprocessing, and no warnings.
func (j Job) Preprocess() Job {
	return j.without(append([]string{"-fsyntax-only", "-H"}, codeActions...), sideOutputs).With("-E", "-w", "-o", "-")
}

// Check gives the job's diagnostics and its dependency file, and no code.
func (j Job) Check() Job { return j.without(codeActions, nil).With("-fsyntax-only") }

// FromPreprocessed is the job with standard input, which is preprocessed, for its input, and no warnings.
func (j Job) FromPreprocessed() Job {
	job := j.without([]string{"-H"}, append([]string{"-D", "-U", "-include", "-include-pch", "-imacros"}, sideOutputs...))
	i := job.valueIndex("-x")
	if language, ok := preprocessedLanguage[job[i]]; ok {
		job[i] = language
	}
	job[i+1] = "-"
	return job.With("-undef", "-w")
}

// Expanding is the job with macros at work even if its input is preprocessed.
func (j Job) Expanding() Job {
	job, i := slices.Clone(j), j.valueIndex("-x")
	for plain, preprocessed := range preprocessedLanguage {
		if j[i] == preprocessed {
			job[i] = plain
			return job.With("-undef", "-Wno-gnu-line-marker")
		}
	}
	return job
}

// Descriptive is the job with the names of values and the lifetimes of variables in its IR, at any level.
func (j Job) Descriptive() Job {
	return j.without([]string{"-discard-value-names", "-disable-lifetime-markers"}, nil).With("-fsanitize-address-use-after-scope")
}

// Quick is a job that leaves out all of LLVM's optimisation.
func (j Job) Quick() Job { return j.With("-O0", "-disable-llvm-passes") }

// WithoutOutputs drops from the arguments of a driver those that name, or ask for, a file to write.
func WithoutOutputs(args []string) []string {
	kept := Job(args).without(strings.Fields("-c -S -MD -MMD -MP -save-temps --save-temps -ftime-trace"),
		strings.Fields("-o -MF -MT -MQ -MJ --serialize-diagnostics"))
	return slices.DeleteFunc(kept, func(word string) bool {
		return hasPrefixAmong(word, strings.Fields("-Wp,-MD -Wp,-MMD -MF -MJ -save-temps= -ftime-trace= -fweft-emit-ptx"))
	})
}
