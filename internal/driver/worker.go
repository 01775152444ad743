package driver

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/analysis/dataflow"
	"github.com/weft-compiler/weft/frontend/cilk"
)

// WorkerCommand is the hidden subcommand that must call Worker. weft.Compile runs in a child
// process, because a fault in isl or a stack overflow cannot be recovered from in Go.
const WorkerCommand = "compile-worker"

type request struct {
	Name    string
	IR      []byte
	Options weft.Options
}

type response struct {
	Result weft.Result
	Error  string
	Misuse bool // the error is in a Cilk program or a dataflow graph
}

// Worker answers one request. Dumps go to descriptor 3, as standard error is kept for crashes.
func Worker(in io.Reader, out io.Writer) error {
	// Nearly all that a compilation allocates stays alive until it ends, so collections find little.
	debug.SetGCPercent(300)
	var req request
	if err := gob.NewDecoder(in).Decode(&req); err != nil {
		return err
	}
	req.Options.Dump = os.NewFile(3, "dump")
	result, err := weft.Compile(req.Name, req.IR, req.Options)
	if err != nil {
		_, inCilk := errors.AsType[*cilk.Misuse](err)
		_, inGraph := errors.AsType[*dataflow.Error](err)
		return gob.NewEncoder(out).Encode(response{Error: err.Error(), Misuse: inCilk || inGraph})
	}
	return gob.NewEncoder(out).Encode(response{Result: *result})
}

// A failure is a request that gave no usable IR.
type failure struct {
	request
	summary string // one line, for the user
	log     string // everything, stack traces included
	output  []byte // the IR that weft made, if it was clang that refused it
	misuse  bool   // the summary is an error in a Cilk program or a dataflow graph
}

func (r request) compile(ctx context.Context) (*weft.Result, *failure) {
	resp, stderr, err := r.send(ctx)
	if err != nil {
		return nil, &failure{request: r, summary: fmt.Sprintf("the compiler crashed (%v)", err), log: string(stderr)}
	}
	if resp.Error != "" {
		return nil, &failure{request: r, summary: firstLine(resp.Error), log: resp.Error + "\n" + string(stderr), misuse: resp.Misuse}
	}
	return &resp.Result, nil
}

func (r request) send(ctx context.Context) (resp response, stderr []byte, err error) {
	self, err := os.Executable()
	if err != nil {
		return resp, nil, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(r); err != nil {
		return resp, nil, err
	}
	cmd := command(ctx, self, WorkerCommand)
	cmd.ExtraFiles = []*os.File{os.Stderr}
	done := capture(cmd, encoded.Bytes())
	if done.err != nil {
		return resp, done.stderr, done.err
	}
	err = gob.NewDecoder(bytes.NewReader(done.stdout)).Decode(&resp)
	return resp, done.stderr, err
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

var locatedError = regexp.MustCompile(`^(:\d+)*: error: `)

// inputError returns the reason, and true, if it is the IR given to weft that is at fault.
func (f *failure) inputError() (string, bool) {
	if f.misuse {
		return f.summary, true
	}
	rest, ok := strings.CutPrefix(f.summary, f.Name)
	if !ok || !locatedError.MatchString(rest) {
		return "", false
	}
	return locatedError.ReplaceAllString(rest, ""), true
}

// report tells the user of a failure that is weft's own, and keeps what it takes to repeat it.
func (f *failure) report(w io.Writer, severity, consequence string) {
	summary := f.summary
	if reason, ok := f.inputError(); ok {
		summary = reason // its position is in the IR, not in the file that the user wrote
	}
	fmt.Fprintf(w, "%s: %s: weft failed: %s; %s\n", f.Name, severity, summary, consequence)
	dir, err := f.keep()
	if err != nil {
		fmt.Fprintf(w, "%s: note: no reproducer was kept: %v\n", f.Name, err)
		return
	}
	fmt.Fprintf(w, "%s: note: to reproduce: %s %s\n", f.Name, optCommand(f.Options), filepath.Join(dir, "input.ll"))
	fmt.Fprintf(w, "%s: note: the details are in %s\n", f.Name, filepath.Join(dir, "log.txt"))
}

func (f *failure) keep() (dir string, err error) {
	dir, err = scratchDir("weft-failure-")
	write := func(name string, data []byte) {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o600)
		}
	}
	write("input.ll", f.IR)
	write("log.txt", []byte(f.log))
	if f.output != nil {
		write("output.ll", f.output)
	}
	return dir, err
}

// optCommand spells options as a weft opt command.
func optCommand(o weft.Options) string {
	words := []string{"weft", "opt", "--verify-each"}
	add := func(wanted bool, more ...string) {
		if wanted {
			words = append(words, more...)
		}
	}
	add(o.Optimize, "--passes", DefaultPasses)
	add(len(o.Passes) > 0, "--passes", strings.Join(o.Passes, ","))
	add(len(o.Disable) > 0, "--disable", strings.Join(o.Disable, ","))
	add(o.Target != "", "--target", o.Target)
	add(o.ManagedMemory, "--gpu-memory", "managed")
	add(o.WholeProgram, "--whole-program")
	for _, size := range o.Tile {
		add(true, "--tile", fmt.Sprint(size))
	}
	add(o.NoCostModel, "--no-cost-model")
	add(o.Reassociate, "--reassociate")
	add(o.StripDebug, "--strip-debug")
	return strings.Join(words, " ")
}
