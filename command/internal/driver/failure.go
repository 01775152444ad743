package driver

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/internal/base/lazy"
)

// A failure is a request that gave no usable IR.
type failure struct {
	request
	summary string // one line, for the user
	log     string // everything, stack traces included
	output  []byte // the IR that weft made, if it was clang that refused it
	misuse  bool   // the summary is an error in a Cilk program or a dataflow graph
	refused bool   // it is no bug: the input is past a limit, or there is no room for a temporary file
	ownText bool   // a position in the summary is in a file that the user wrote
}

func (r request) refuse(reason error) *failure {
	return &failure{request: r, summary: reason.Error(), refused: true}
}

// diagnose names the pass and the function behind a failure that does not say, such as a fault in isl,
// or IR that is found invalid in the end. It compiles again, a function at a time and with every check.
func (f *failure) diagnose(ctx context.Context) {
	again := f.request
	again.Trace, again.Options.VerifyEach, again.Options.PrintBefore, again.Options.PrintAfter = true, true, nil, nil
	resp, stderr, err := again.send(ctx)
	if resp.Crash {
		f.summary, f.log = firstLine(resp.Error), f.log+"\n"+resp.Error
	} else if step := lastStep(string(stderr)); err != nil && step != "" && !interrupted(ctx, err) {
		f.summary += " " + step
	}
}

var locatedError = lazy.Regexp(`(?s)^(.*?(?::\d+)+): error: (.*)`)

// inputError returns the reason, and true, if it is the input given to weft that is at fault.
func (f *failure) inputError() (string, bool) {
	if f.misuse {
		return f.summary, true
	}
	match := locatedError().FindStringSubmatch(f.summary)
	if match == nil || !f.refused && !strings.HasPrefix(match[1], f.Name+":") {
		return "", false
	}
	return match[2], true
}

// report tells the user of a failure. If that is weft's own, it keeps what it takes to repeat it.
func (f *failure) report(w io.Writer, severity, consequence string) {
	place, summary := f.Name, f.summary
	if reason, ok := f.inputError(); ok {
		if summary = reason; f.ownText { // else the position is in IR that the user never sees
			place = strings.TrimSuffix(f.summary, ": error: "+reason)
		}
	}
	if f.refused {
		fmt.Fprintf(w, "%s: %s: %s; %s\n", place, severity, summary, consequence)
		return
	}
	fmt.Fprintf(w, "%s: %s: weft failed: %s; %s\n", place, severity, summary, consequence)
	if f.Record && severity != "error" { // each trial of a search would leave a folder
		return
	}
	dir, err := f.keep()
	if err != nil {
		fmt.Fprintf(w, "%s: note: no reproducer was kept: %v\n", f.Name, err)
		return
	}
	fmt.Fprintf(w, "%s: note: to reproduce: %s\n", f.Name, f.replay(filepath.Join(dir, "input.ll")))
	fmt.Fprintf(w, "%s: note: the details are in %s\n", f.Name, filepath.Join(dir, "log.txt"))
}

func (f *failure) keep() (dir string, err error) {
	if dir, err = scratchDir("weft-failure-"); err != nil {
		return "", err
	}
	write := func(name string, data []byte) {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o600)
		}
	}
	write("input.ll", f.IR)
	write("log.txt", fmt.Appendf(nil, "%s\n%s\n\n%s", f.summary, f.replay("input.ll"), f.log))
	for i, other := range f.Options.Imports {
		write(fmt.Sprintf("import-%d.ll", i+1), other.IR)
	}
	if f.output != nil {
		write("output.ll", f.output)
	}
	if err != nil {
		os.RemoveAll(dir)
	}
	return dir, err
}

// replay spells the request as a command for a shell. If it was clang that objected, it gets the output.
func (f *failure) replay(input string) string {
	if len(f.Options.Imports) > 0 {
		return "link the same objects again"
	}
	var words []string
	add := func(wanted bool, more ...string) {
		if wanted {
			words = append(words, more...)
		}
	}
	o, sites := f.Options, f.Sites
	add(len(sites.Skip) > 0 || sites.StopAt != "", "env")
	add(len(sites.Skip) > 0, skipVariable+"="+strings.Join(sites.Skip, ","))
	add(sites.StopAt != "", stopVariable+"="+sites.StopAt)
	add(true, "weft", "opt", "--verify-each")
	add(o.Optimize, "--passes", DefaultPasses)
	add(len(o.Passes) > 0, "--passes", strings.Join(o.Passes, ","))
	add(len(o.Disable) > 0, "--disable", strings.Join(o.Disable, ","))
	add(o.Target != "", "--target", o.Target)
	add(o.Tool != "", "--tool", o.Tool)
	add(o.ManagedMemory, "--gpu-memory", "managed")
	add(o.WholeProgram, "--whole-program")
	for _, size := range o.Tile {
		add(true, "--tile", fmt.Sprint(size))
	}
	add(o.NoCostModel, "--no-cost-model")
	add(o.Reassociate, "--reassociate")
	add(o.StripDebug, "--strip-debug")
	line := clangjob.Quote(append(words, input))
	if f.output != nil {
		line += " | " + clangjob.Quote([]string{o.Clang, "-O2", "-c", "-x", "ir", "-", "-o", os.DevNull})
	}
	return line
}
