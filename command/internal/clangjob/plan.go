// Package clangjob tells what a clang command line would do, and splits a compilation in two.
//
// clang's driver has thousands of options, so weft does not parse them. It asks clang -### for the
// jobs that the command stands for. In those, every default is spelt out: the language, the
// optimisation level, and the names of the dependency, coverage and split-DWARF files, which thus
// stay the user's however weft then runs the jobs.
package clangjob

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
)

// A Plan is what clang's driver would do.
type Plan struct {
	Triple string
	// Units holds, for each input, the jobs that take it through in turn. Units are independent.
	Units [][]Job
	// Link comes after all units. It is nil when nothing is linked.
	Link Job
	// Banner is what the driver says of itself, and Diagnostics what it says of the command.
	Banner, Diagnostics string
}

var (
	bannerLine = lazy.Regexp(
		`^(.*clang version \d|Target: |Thread model: |InstalledDir: |Build config: |.*[Cc]onfiguration file.*: | \(in-process\))`)
	errorLine = lazy.Regexp(`(?m)^\S+: (\x1b\[[\d;]*m)*(fatal )?error: `)
)

// Parse reads the output of clang -###.
func Parse(text string) Plan {
	var plan Plan
	var jobs []Job
	for text != "" {
		if strings.HasPrefix(text, ` "`) {
			var job Job
			job, text = parseJob(text)
			jobs = append(jobs, job)
			continue
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if triple, ok := strings.CutPrefix(line, "Target: "); ok {
			plan.Triple = triple
		}
		if bannerLine().MatchString(line) {
			plan.Banner += line + "\n"
		} else {
			plan.Diagnostics += line + "\n"
		}
	}
	if n := len(jobs) - 1; n >= 0 && jobs[n].links() {
		jobs, plan.Link = jobs[:n], jobs[n]
	}
	plan.Units = group(jobs)
	return plan
}

// Refused reports whether the driver found an error, for which clang 16 -### does not fail.
func (p Plan) Refused() bool { return errorLine().MatchString(p.Diagnostics) }

// parseJob reads one job. Its words are quoted, with backslash escapes, and may hold newlines.
func parseJob(text string) (job Job, rest string) {
	for strings.HasPrefix(text, ` "`) {
		var word []byte
		i := 2
		for ; i < len(text) && text[i] != '"'; i++ {
			if text[i] == '\\' && i+1 < len(text) {
				i++
			}
			word = append(word, text[i])
		}
		job, text = append(job, string(word)), text[min(i+1, len(text)):]
	}
	return job, strings.TrimPrefix(text, "\n")
}

// group starts a new unit wherever no later job names the output of an earlier one.
func group(jobs []Job) [][]Job {
	var units [][]Job
	start, end := 0, 0
	for i, job := range jobs {
		end = max(end, i)
		output := job.Output()
		for later := end + 1; later < len(jobs); later++ {
			if jobs[later].mentions(output) {
				end = later
			}
		}
		if i == end {
			units, start = append(units, jobs[start:i+1]), i+1
		}
	}
	return units
}

func (j Job) mentions(file string) bool {
	joined := "=" + file
	return file != "" && file != "-" &&
		slices.ContainsFunc(j, func(word string) bool { return word == file || strings.HasSuffix(word, joined) })
}
