package clangjob

import (
	"slices"
	"strings"
)

// This file has LLVM link the modules of several jobs, with no tool but clang.

// Assemble turns the IR on standard input into bitcode for the job's target, and changes nothing.
func (j Job) Assemble(output string) Job {
	return Job{j[0], "-cc1", "-triple", j.Triple(), "-emit-llvm-bc", "-disable-llvm-passes", "-o", output, "-x", "ir", "-"}
}

// Merge prints the IR of bitcode files, linked. clang links only into a module that it makes from
// a source, so it reads an empty one on standard input. That takes the job's options, so that its
// module flags agree with the others', but not those that would give it a compile unit.
func (j Job) Merge(bitcode []string) Job {
	merge := j.FromPreprocessed().without(
		[]string{"-discard-value-names", "-ftest-coverage", "-fprofile-arcs", "-fcoverage-mapping"},
		[]string{"-coverage-notes-file", "-coverage-data-file", "-opt-record-file", "-stack-usage-file"})
	merge = slices.DeleteFunc(merge, func(word string) bool {
		option, _, _ := strings.Cut(word, "=")
		return slices.Contains([]string{"-debug-info-kind", "-coverage-notes-file", "-coverage-data-file"}, option)
	})
	if i := merge.valueIndex("-x"); merge[i] == "ir" {
		merge[i] = preprocessedLanguage["c"]
	}
	merge = merge.FrontEnd(false)
	for _, file := range bitcode {
		merge = append(merge, "-mlink-bitcode-file", file)
	}
	return merge
}
