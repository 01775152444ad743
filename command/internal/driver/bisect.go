package driver

// -fweft-bisect builds and tests a program again and again, for package bisect to search. Each build is
// a weft cc of its own, or many under the user's build system, and finds the trial in its environment.

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft-compiler/weft/command/internal/bisect"
	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/transform"
)

const (
	bisectFlag = "-fweft-bisect"
	// programVariable gives the user's test the path of what was linked.
	programVariable = "WEFT_PROGRAM"
	// A race does not show in every run, so a build must pass several times, and a quick test more often.
	fewestRuns, mostRuns = 3, 30
	quickTest            = 10 * time.Millisecond
)

// A hunt is one search.
type hunt struct {
	*build
	args    []string // of weft cc; nil if the user's test does the building
	program string   // empty if nothing is linked
	folder  bisect.Folder
	env     []string

	want     string        // how the reference ends, and a digest of its output
	patience time.Duration // a test that takes longer has hung; zero until one has passed
	log      []byte        // of the latest test
}

func (b *build) search(ctx context.Context, args []string) error {
	if b.noScratch != nil {
		return b.noScratch
	}
	h := &hunt{build: b, folder: bisect.Folder(filepath.Join(b.scratch, "trial"))}
	if err := h.survey(ctx, args); err != nil {
		return err
	}
	// A compiler cache would answer each trial with the objects of the first.
	h.env = append(os.Environ(), trialVariable+"="+string(h.folder), programVariable+"="+h.program, "CCACHE_DISABLE=1")
	if b.test == "" {
		if err := h.consultReference(ctx); err != nil {
			return err
		}
	}
	found, err := bisect.Search(func(f bisect.Filter) (bool, [][]transform.Site, error) { return h.try(ctx, f) }, os.Stderr)
	printCulprits(os.Stdout, found)
	switch {
	case err != nil:
		removeFile(h.program)
	case len(found.Culprits) == 0:
		return errors.New("the result is right with all transforms, so there is nothing to search for")
	}
	if errors.Is(err, bisect.ErrAlwaysWrong) {
		return fmt.Errorf("%w; look for a fault in the test, for a race among explicit tasks, or try -fweft-target=serial%s", err, tail(h.log))
	}
	return err
}

// survey finds out what the command builds.
func (h *hunt) survey(ctx context.Context, args []string) error {
	if !slices.ContainsFunc(h.clangArgs, func(arg string) bool { return arg != CXXMode }) && h.test != "" {
		return nil
	}
	plan, ok := h.plan(ctx)
	jobs := slices.Concat(plan.Units...)
	switch {
	case !ok || len(jobs) == 0:
		fmt.Fprint(os.Stderr, plan.Diagnostics)
		return fmt.Errorf("%s needs sources to compile; or give it no other arguments, and a command that builds and tests, "+
			"as in %[1]s='make clean; make check'", bisectFlag)
	case slices.ContainsFunc(jobs, func(job clangjob.Job) bool { return isStream(job[len(job)-1]) }):
		return fmt.Errorf("%s builds many times, so the source must be a file and not a stream", bisectFlag)
	case h.test == "" && (plan.Link == nil || plan.Link.Has("-shared", "-r")):
		return fmt.Errorf("this command links no program to run; say how to test its output with %s=COMMAND", bisectFlag)
	}
	var err error
	if h.args = args; plan.Link != nil {
		h.program, err = filepath.Abs(plan.Link.Output())
	}
	return err
}

// consultReference learns the right result from clang's build. A program that clang cannot build, as
// with dataflow graphs, is held against weft's build without transforms.
func (h *hunt) consultReference(ctx context.Context) error {
	if buildReference(ctx, h.args, h.program) != nil {
		if err := cmp.Or(h.folder.Prepare(bisect.Filter{Listed: true}), h.rebuild(ctx)); err != nil {
			return err
		}
	}
	defer removeFile(h.program)
	for range 2 {
		got, err := h.runProgram(ctx)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if h.want = cmp.Or(h.want, got); got != h.want {
			return fmt.Errorf("the program's output differs from run to run; say how to test it with %s=COMMAND", bisectFlag)
		}
	}
	return nil
}

func (h *hunt) try(ctx context.Context, f bisect.Filter) (right bool, modules [][]transform.Site, err error) {
	if err := h.folder.Prepare(f); err != nil {
		return false, nil, err
	}
	if h.args == nil {
		right, err = h.passes(ctx)
	} else if err = h.rebuild(ctx); err == nil {
		right, err = h.keepsPassing(ctx)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return false, nil, err
	}
	if modules, err = h.folder.Modules(); err == nil && len(modules) == 0 {
		err = fmt.Errorf("nothing went through weft's passes; each trial must compile afresh, with weft cc at -O2 or above, "+
			"as make does after make clean%s", tail(h.log))
	}
	return right, modules, err
}

func (h *hunt) rebuild(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	file := filepath.Join(h.scratch, "command")
	if err := os.WriteFile(file, []byte(clangjob.Quote(h.args)), 0o600); err != nil {
		return err
	}
	cmd := command(ctx, self, "cc", "@"+file)
	cmd.Env = h.env
	done := capture(cmd, nil)
	if done.err != nil {
		fmt.Fprintf(os.Stderr, "%s", done.stderr)
	}
	return childError("weft cc", done.err)
}

func (h *hunt) keepsPassing(ctx context.Context) (bool, error) {
	for runs, start := 0, time.Now(); runs < fewestRuns || runs < mostRuns && time.Since(start) < mostRuns*quickTest; runs++ {
		if right, err := h.passes(ctx); !right || err != nil {
			return false, err
		}
	}
	return true, nil
}

// passes runs the test once. One that takes far longer than with a right build has failed.
func (h *hunt) passes(ctx context.Context) (right bool, err error) {
	if h.patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, h.patience)
		defer cancel()
	}
	start := time.Now()
	if h.test == "" {
		var got string
		got, err = h.runProgram(ctx)
		right = got == h.want
	} else {
		cmd := command(ctx, "sh", "-c", h.test)
		cmd.Env = h.env
		h.log, err = cmd.CombinedOutput()
		right, err = cmd.ProcessState != nil && cmd.ProcessState.Success(), failureToStart(cmd, err)
	}
	if right && h.patience == 0 {
		h.patience = 10*time.Since(start) + 10*time.Second
	}
	return right, err
}

// runProgram returns how the program ends, and a digest of its standard output.
func (h *hunt) runProgram(ctx context.Context) (string, error) {
	cmd, digest := command(ctx, h.program), sha256.New()
	cmd.Stdout = digest
	err := cmd.Run()
	return fmt.Sprintf("%v %x", cmd.ProcessState, digest.Sum(nil)), failureToStart(cmd, err)
}

func failureToStart(cmd *exec.Cmd, err error) error {
	if cmd.ProcessState != nil {
		return nil
	}
	return err
}

// tail gives the end of a test's output, to follow an error.
func tail(log []byte) string {
	const most = 10
	text := strings.TrimSpace(string(log))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return "\nthe test's last lines:\n" + strings.Join(lines[max(len(lines)-most, 0):], "\n")
}

func printCulprits(w io.Writer, found bisect.Findings) {
	var all bisect.Filter
	for i, c := range found.Culprits {
		place, what := describeSite(c.Site)
		also := map[bool]string{true: "without that, "}[i > 0]
		fmt.Fprintf(w, "%s: note: %sthe result goes wrong when %s\n", place, also, what)
		if c.Trigger != nil {
			_, what = describeSite(*c.Trigger)
			fmt.Fprintf(w, "%s: note: it shows once %s\n", place, what)
		}
		if c.Replay.Active() {
			fmt.Fprintf(w, "%s: note: to replay it: %s\n", place, spellFilter(c.Replay))
		}
		all.Skip = append(all.Skip, bisect.Name(c.Site))
	}
	switch {
	case len(found.Culprits) == 0:
	case found.Cured:
		fmt.Fprintln(w, "weft: the result is right with", spellFilter(all))
	default:
		fmt.Fprintln(w, "weft: the search ended early; there may be more to leave out than", spellFilter(all))
	}
}

func describeSite(s transform.Site) (place, what string) {
	if place = "weft"; s.File != "" {
		place = fmt.Sprintf("%s:%d:%d", s.File, s.Line, max(s.Col, 1))
	}
	switch {
	case s.Func == "":
		return place, fmt.Sprintf("pass '%s' changes the module", s.Pass)
	case s.Whole || s.File == "":
		return place, fmt.Sprintf("pass '%s' changes function '%s'", s.Pass, s.Func)
	}
	return place, fmt.Sprintf("pass '%s' changes the code here, in function '%s'", s.Pass, s.Func)
}
