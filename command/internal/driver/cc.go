// Package driver carries out weft's commands: it runs clang, the compiler proper and the linker.
package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// CXXMode is the argument that makes clang behave as clang++.
const CXXMode = "--driver-mode=g++"

// A build is one weft cc command.
type build struct {
	flags
	clang     toolchain.Clang
	scratch   string
	noScratch error // why there is no such folder
	headers   func() (string, error)
	warned    []string
	printed   []byte   // the diagnostics of the units that have finished
	ptx       [][]byte // the kernels of those units
	parts     []*part  // nil unless sources are being set aside

	early       *pausedRun // of the command's only job, until its unit takes it
	cannotPause bool       // it has been tried
}

// newBuild returns a build that the caller must close.
func newBuild(ctx context.Context, args []string, find func(context.Context) (toolchain.Clang, error)) (_ *build, err error) {
	b := &build{headers: sync.OnceValues(cilkHeaders)}
	if b.flags, err = parseFlags(args); err != nil {
		return nil, err
	}
	if b.clang, err = find(ctx); err != nil {
		return nil, err
	}
	b.options.Clang = b.clang.Path
	b.scratch, b.noScratch = scratchDir("weft-") // clang alone may need none
	return b, nil
}

func (b *build) close() {
	b.early.abandon()
	os.RemoveAll(b.scratch)
}

// CC does what clang would with args, putting weft's passes between its front end and its optimiser.
func CC(ctx context.Context, args []string) error {
	args = clangjob.Expand(args)
	b, err := newBuild(ctx, args, toolchain.Choose)
	if err != nil {
		return err
	}
	defer b.close()
	if !b.bisect {
		clangArgs := slices.Clone(b.clangArgs)
		if err = b.buildInMode(ctx); err != nil || os.Getenv(recordVariable) == "" {
			return err
		}
		return b.record(ctx, os.Getenv(recordVariable), args, clangArgs)
	}
	if b.clang, err = b.clang.Confirm(ctx, ""); err != nil {
		return err
	}
	return b.search(ctx, args)
}

func (b *build) run(ctx context.Context) (err error) {
	if plan, ok := b.startEarly(ctx); ok {
		return b.savingPTX(plan, func() error { return b.carryOut(ctx, plan) })
	}
	plan, ok := b.plan(ctx)
	if b.clang, err = b.clang.Confirm(ctx, plan.Banner); err != nil {
		return err
	}
	if b.printLink {
		return b.printLinkFlags(ctx)
	}
	if !ok || slices.Contains(b.clangArgs, "-###") {
		return b.clangAlone(ctx, nil)
	}
	return b.savingPTX(plan, func() error { return b.follow(ctx, plan) })
}

// follow carries out the plan, or leaves it to clang if there is nothing in it for weft.
func (b *build) follow(ctx context.Context, plan clangjob.Plan) error {
	if !strings.Contains(plan.Triple, "linux") {
		return b.clangAlone(ctx, plan.Link)
	}
	transforming := slices.ContainsFunc(slices.Concat(plan.Units...), func(job clangjob.Job) bool { return b.concerns(job) || job.ReadsSource() })
	if plan.Link != nil {
		linkArgs, err := b.linkArgs(ctx, plan)
		if err != nil {
			return b.withoutRuntime(ctx, plan.Link, err)
		}
		b.clangArgs = appendOptions(b.clangArgs, linkArgs)
		if transforming = transforming || b.scanForImports(plan.Link) != nil; transforming {
			plan, transforming = b.plan(ctx)
		}
	}
	if !transforming {
		return b.clangAlone(ctx, plan.Link)
	}
	return b.carryOut(ctx, plan)
}

// appendOptions puts options last, where libraries belong. After a "--" they would be taken for files.
func appendOptions(args, options []string) []string {
	if i := slices.Index(args, "--"); i >= 0 {
		return slices.Concat(args[:i], args[i+1:], options)
	}
	return slices.Concat(args, options)
}

// concernsWeft reports whether a job goes through weft. IR always does, as it may hold fork-join.
// A freestanding program has no threads to run on.
func concernsWeft(job clangjob.Job) bool {
	language, _ := job.Input()
	return job.Splits() && (language == "ir" || optimizes(job))
}

// concerns is concernsWeft for this command. A tool must see every source, at any level.
func (f *flags) concerns(job clangjob.Job) bool {
	return concernsWeft(job) || f.options.Tool != "" && job.Splits()
}

func optimizes(job clangjob.Job) bool { return job.OptimizesForSpeed() && !job.Has("-ffreestanding") }

func (b *build) clangCommand(first ...string) []string {
	return b.fitted(slices.Concat([]string{b.clang.Path}, first, b.clangArgs))
}

// fitted moves the arguments of a long command into a response file, as the system may not take them.
func (b *build) fitted(argv []string) []string {
	const longest = 64 << 10
	text := clangjob.Quote(argv[1:])
	if len(text) <= longest || b.noScratch != nil {
		return argv
	}
	file := filepath.Join(b.scratch, "arguments")
	if os.WriteFile(file, []byte(text), 0o600) != nil {
		return argv
	}
	return []string{argv[0], "@" + file}
}

// clangAlone hands the command over. link is the job that clang will run for it, if there is one.
func (b *build) clangAlone(ctx context.Context, link clangjob.Job) error {
	cmd := toolchain.Mark(command(ctx, b.clangCommand()...))
	if link == nil {
		return attend(ctx, cmd)
	}
	// A driver that a signal ends leaves its temporary objects, and what the linker has written.
	b.confine(cmd)
	err := attend(ctx, cmd)
	if status, _ := errors.AsType[ExitStatus](err); err != nil && (ctx.Err() != nil || status > 128) {
		removeOutput(link)
	}
	return err
}

// confine makes a child put its temporary files where weft will remove them. clang prefers its own
// variable, for all of them.
func (b *build) confine(cmd *exec.Cmd) {
	if b.noScratch == nil {
		cmd.Env = append(cmd.Environ(), "TMPDIR="+b.scratch, "CLANG_CRASH_DIAGNOSTICS_DIR="+b.scratch)
	}
}

// tempDir makes a folder in the scratch folder.
func (b *build) tempDir() (string, error) {
	if b.noScratch != nil {
		return "", b.noScratch
	}
	return os.MkdirTemp(b.scratch, "")
}

// plan asks clang what it would do. If it refuses the command, it is best left to say so itself.
func (b *build) plan(ctx context.Context) (plan clangjob.Plan, ok bool) {
	cmd := toolchain.Mark(command(ctx, b.clangCommand(append(colourOptions(), "-###")...)...))
	b.confine(cmd)
	done := capture(cmd, nil)
	plan = clangjob.Parse(string(done.stderr))
	return plan, !interrupted(ctx, done.err) && done.err == nil && !plan.Refused()
}

// colourOptions stand in for the terminal, as clang itself will see only pipes.
func colourOptions() []string {
	if colourful(os.Stderr) {
		return []string{"-fcolor-diagnostics"}
	}
	return nil
}

func colourful(f *os.File) bool {
	path, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", f.Fd()))
	terminal := strings.HasPrefix(path, "/dev/pts/") || strings.HasPrefix(path, "/dev/tty")
	return terminal && !slices.Contains([]string{"", "dumb"}, os.Getenv("TERM")) && os.Getenv("NO_COLOR") == ""
}

// carryOut stands in for clang's driver.
func (b *build) carryOut(ctx context.Context, plan clangjob.Plan) error {
	if b.verbose() {
		fmt.Fprint(os.Stderr, plan.Banner)
	}
	fmt.Fprint(os.Stderr, plan.Diagnostics)
	if clangjob.Job(b.clangArgs).HasPrefix("-MJ", "-gen-cdb-fragment-path") {
		// The driver writes compilation databases itself, but not under -###.
		if done := capture(command(ctx, b.clangCommand("-fdriver-only")...), nil); done.err != nil {
			fmt.Fprintf(os.Stderr, "%s", done.stderr)
			return childError(b.clang.Path, done.err)
		}
	}
	if err := b.compileAll(ctx, plan); err != nil || plan.Link == nil {
		return err
	}
	return b.linkWithImports(ctx, plan.Link)
}

func (b *build) verbose() bool { return clangjob.Job(b.clangArgs).Has("-v", "--verbose") }

// trace shows a job as clang -v does; build systems read the linker's line.
func (b *build) trace(w io.Writer, job clangjob.Job) {
	if b.verbose() {
		fmt.Fprintf(w, " %q %s\n", job[0], strings.Join(job[1:], " "))
	}
}

func warn(message string) { fmt.Fprintln(os.Stderr, "weft: warning:", message) }

// compileUnits compiles in parallel, and prints what each unit has to say in the command's order.
func (b *build) compileUnits(ctx context.Context, plan clangjob.Plan) error {
	units := plan.Units
	finished := make([]chan *unit, len(units))
	for i := range finished {
		finished[i] = make(chan *unit, 1)
	}
	go func() {
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for i, jobs := range units {
			workers.Go(func() error {
				finished[i] <- b.compileUnit(ctx, jobs)
				return nil
			})
		}
	}()
	var failed error
	for _, next := range finished {
		u := <-next
		if ctx.Err() != nil {
			failed = ctx.Err()
			continue
		}
		if err := u.finish(); err != nil && (failed == nil || errors.Is(failed, errReported)) {
			failed = err
		}
	}
	return failed
}
