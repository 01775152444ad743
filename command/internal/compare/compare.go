// Package compare runs two builds of a program on the same input, and compares what they print, how they
// end and how long they take.
package compare

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"time"
)

// An Entrant is one build of the program.
type Entrant struct {
	Name string
	Cmd  *exec.Cmd
	// Build, if set, is called just before the run.
	Build func() error
}

// A finish is what came of an entrant's run.
type finish struct {
	name    string
	stdout  *io.SectionReader
	judged  *io.SectionReader // what is compared of it
	state   *os.ProcessState
	elapsed time.Duration
}

// Run runs the two in turn, keeping their output in dir. If they agree it prints that output and the
// speed-up on standard output, and if not, the first difference on standard error. The lines that ignored matches,
// if it is set, count as empty.
func Run(ctx context.Context, dir string, ignored *regexp.Regexp, reference, challenger Entrant) (agree bool, err error) {
	in := newInput(os.Stdin)
	var finishes []finish
	for _, e := range []Entrant{reference, challenger} {
		if e.Build != nil {
			if err := e.Build(); err != nil {
				return false, err
			}
		}
		stdout, err := os.Create(filepath.Join(dir, e.Name+".stdout"))
		if err != nil {
			return false, err
		}
		defer stdout.Close()
		f, err := e.run(in, stdout)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return false, err
		}
		if f.judged = f.stdout; ignored != nil {
			judged, err := os.Create(filepath.Join(dir, e.Name+".judged"))
			if err != nil {
				return false, err
			}
			defer judged.Close()
			if f.judged, err = blankLines(judged, f.stdout, ignored); err != nil {
				return false, err
			}
		}
		finishes = append(finishes, f)
	}
	want, got := finishes[0], finishes[1]
	report, err := differences(want, got)
	if report != "" || err != nil {
		fmt.Fprint(os.Stderr, report)
		return false, err
	}
	return true, summarize(os.Stdout, want, got)
}

// blankLines copies an output to a file, less the text of the lines that match.
func blankLines(file *os.File, output *io.SectionReader, ignored *regexp.Regexp) (*io.SectionReader, error) {
	in, out := bufio.NewReader(io.NewSectionReader(output, 0, output.Size())), bufio.NewWriter(file)
	for size := int64(0); ; {
		line, err := in.ReadBytes('\n')
		if text := bytes.TrimSuffix(line, []byte("\n")); ignored.Match(text) {
			line = line[len(text):]
		}
		n, writeErr := out.Write(line)
		if size += int64(n); errors.Is(err, io.EOF) {
			return io.NewSectionReader(file, 0, size), cmp.Or(writeErr, out.Flush())
		} else if err = cmp.Or(err, writeErr); err != nil {
			return nil, err
		}
	}
}

func (e Entrant) run(in *input, stdout *os.File) (finish, error) {
	disconnect, err := in.connect(e.Cmd)
	if err != nil {
		return finish{}, err
	}
	e.Cmd.Stdout, e.Cmd.Stderr = stdout, os.Stderr
	stop := showProgress(os.Stderr, fmt.Sprintf("running %s's build", e.Name))
	start := time.Now()
	err = e.Cmd.Run()
	f := finish{name: e.Name, state: e.Cmd.ProcessState, elapsed: time.Since(start)}
	stop()
	disconnect()
	if f.state == nil {
		return f, fmt.Errorf("cannot run %s's build: %w", e.Name, err)
	}
	size, err := stdout.Seek(0, io.SeekEnd)
	f.stdout = io.NewSectionReader(stdout, 0, size)
	return f, err
}

// tooBrief is a time of which starting a process, and the machine's noise, are a good part.
const tooBrief = 50 * time.Millisecond

func summarize(w io.Writer, want, got finish) error {
	if _, err := io.Copy(w, got.stdout); err != nil {
		return err
	}
	if size := got.stdout.Size(); size > 0 && excerpt(got.stdout, size-1, size) != "\n" {
		fmt.Fprintln(w)
	}
	verdict := "Same output"
	if !got.state.Success() {
		verdict += fmt.Sprintf(", and both ended with %s", got.state)
	}
	_, err := fmt.Fprintf(w, "%s. Speed-up: %.2fx (%s %.3f s, %s %.3f s; CPUs: %d)\n", verdict,
		want.elapsed.Seconds()/got.elapsed.Seconds(), want.name, want.elapsed.Seconds(), got.name, got.elapsed.Seconds(), runtime.GOMAXPROCS(0))
	if max(want.elapsed, got.elapsed) < tooBrief {
		fmt.Fprintln(w, "These runs are too short for that figure to mean much.")
	}
	return err
}
