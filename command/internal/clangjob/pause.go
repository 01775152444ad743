package clangjob

import (
	"slices"
	"strings"
)

// This file stops an ordinary run of clang between its front end and its optimiser.

// PauseMajor is the first version of clang that has the options of Pause.
const PauseMajor = 18

// Pause returns the cc1 options with which LLVM writes the unoptimised IR to a file in a folder, and then
// waits until it has read the gate to its end. It takes that for a list of attributes to force on
// functions, so an empty gate changes nothing.
func Pause(folder, gate string) []string {
	return []string{"-mllvm", "-print-before=forceattrs", "-mllvm", "-ir-dump-directory=" + folder, "-mllvm", "-forceattrs-csv-path=" + gate}
}

// CanPause reports whether a job that Splits would write the same files with more options. LLVM's own
// options may clash with those of Pause.
func (j Job) CanPause() bool {
	language, _ := j.Input()
	return language != "ir" && !j.Has("-mllvm", "-record-command-line", "-dwarf-debug-flags")
}

// Passed spells cc1 options for clang's driver, which keeps them together.
func Passed(options []string) (args []string) {
	for _, option := range options {
		args = append(args, "-Xclang", option)
	}
	return args
}

// LogVariables make clang's driver write each job to a file as it starts it.
func LogVariables(file string) []string {
	return []string{"CC_PRINT_OPTIONS=1", "CC_PRINT_OPTIONS_FILE=" + file}
}

// OnlyJob returns the job in such a log, less the options that were Passed, if the command has no other.
// The driver runs a job in its own process only then.
func OnlyJob(log string, passed []string) (job Job, ok bool) {
	_, text, only := strings.Cut(log, " (in-process)\n")
	job, _ = parseJob(text)
	for i := range job {
		if end := i + len(passed); only && end <= len(job) && slices.Equal(job[i:end], Job(passed)) {
			return slices.Delete(job, i, end), true
		}
	}
	return nil, false
}

// Triple is the target of a cc1 job.
func (j Job) Triple() string { return j[j.valueIndex("-triple")] }

// Remainder returns the cheapest job that writes what the front end leaves until after the optimiser, or nil
// if there is nothing. That is its side outputs, and the count of its warnings if it has warned.
func (j Job) Remainder(warned bool) Job {
	switch {
	case warned || j.without(nil, []string{"-dependency-file"}).Has(sideOutputs...):
		return j.FrontEnd(false)
	case j.Has("-dependency-file"):
		return j.without(codeActions, nil).With("-Eonly")
	}
	return nil
}
