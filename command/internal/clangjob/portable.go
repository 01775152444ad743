package clangjob

// This file reduces a job to what its back end reads, so that a link can run it again in another folder.

import (
	"slices"
	"strings"
)

var (
	// These options, the first with a value after them, concern only the front end, diagnostics or paths.
	frontValued = strings.Fields(`-o -D -U -I -F -include -include-pch -imacros -isystem -iquote -idirafter -isysroot -iwithprefix
		-iwithprefixbefore -iprefix -internal-isystem -internal-externc-isystem -internal-iframework -c-isystem -cxx-isystem -objc-isystem
		-objcxx-isystem -resource-dir -dumpdir -main-file-name -MT -MQ -ferror-limit -ivfsoverlay -record-command-line -dwarf-debug-flags
		-dependency-file -header-include-file -serialize-diagnostic-file -source-date-epoch`)
	frontPrefixes = strings.Fields(`-W -R -I -D -U -M -fdebug-compilation-dir= -fcoverage-compilation-dir= -fdebug-prefix-map=
		-fmacro-prefix-map= -fcoverage-prefix-map= -object-file-name= -fcolor-diagnostics -fdiagnostics- -fmessage-length= -pedantic
		-fno-caret-diagnostics -sys-header-deps`)
	// These instrument the code, load other code, or read or write further files.
	unportable = strings.Fields(`@ -fsanitize -fprofile -fcoverage -coverage -ftest-coverage -fmemory-profile -fxray -pg -finstrument
		-flto -ffat-lto -split-dwarf -stack-usage-file -opt-record -ftime- -stats-file -dependency-dot -diagnostic-log-file -fmodule-
		-fmodules -fbasic-block-sections -load -plugin -add-plugin -fpass-plugin -mllvm -mlink- -fembed- -fopenmp-targets -fcuda`)
)

func hasPrefixAmong(word string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// Portable returns the options of a job that writes an object, less its program, its files and all paths. It returns
// nil if those options alone might not make the same object of the job's IR, or might do more than that.
func (j Job) Portable() Job {
	at := j.valueIndex("-x")
	if !j.Splits() || !j.Has("-emit-obj") {
		return nil
	}
	options := slices.Concat(j[1:at-1], j[at+2:]).without([]string{"-v", "-w", "-H"}, frontValued)
	options = slices.DeleteFunc(options, func(word string) bool { return hasPrefixAmong(word, frontPrefixes) })
	if i := slices.Index(options, "-treat-scalable-fixed-error-as-warning"); i > 0 { // clang 16 always passes this to LLVM
		options = slices.Delete(options, i-1, i+1)
	}
	if slices.ContainsFunc(options, func(word string) bool { return strings.Contains(word, "/") || hasPrefixAmong(word, unportable) }) {
		return nil
	}
	return options
}

// Resume makes a job again of Portable options. It reads standard input.
func (j Job) Resume(clang, output string) Job {
	return slices.Concat(Job{clang}, j, Job{"-w", "-o", output, "-x", "ir", "-"})
}

// These options change no result of code that has passed the front end.
var (
	neutralValued   = []string{"-mrelocation-model", "-pic-level"}
	neutralPrefixes = strings.Fields(`-g -debug -dwarf -std= -pic-is-pie -fvisibility -fhalf-no-semantic-interposition -pthread
		-ffunction-sections -fdata-sections -fexceptions -fcxx-exceptions -fdeprecated-macro -fno-implicit-modules -fno-rtti -discard-value-names`)
)

// RoundsLike reports whether code may move between two jobs with these Portable options, and keep its bits.
func (j Job) RoundsLike(other Job) bool {
	relevant := func(options Job) Job {
		return slices.DeleteFunc(options.without(nil, neutralValued), func(word string) bool { return hasPrefixAmong(word, neutralPrefixes) })
	}
	return slices.Equal(relevant(j), relevant(other))
}
