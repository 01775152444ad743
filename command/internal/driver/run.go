package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/compare"
	"github.com/weft-compiler/weft/frontend/hpvm"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

const compareOption, profileOption, buildOption, ignoreOption = "--compare", "--profile", "--build", "--ignore"

// RunHelp describes the options that weft run adds to the compiler's.
const RunHelp = `  --compare                build with clang too, check that both print the same, and give the speed-up
  --ignore REGEXP          leave the lines that match out of the comparison, such as those with times
  --profile                time the loops, and say where the time goes and what to change
  --build COMMAND          build a project anew with this shell command; the words after -- are then its program
`

// An errand is one weft run command.
type errand struct {
	compare, profile bool
	build            string // a project's own command
	ignored          *regexp.Regexp
	args             []string // for the compiler
	programArgs      []string
	dir              string // for temporary files
}

func parseErrand(args []string) (e errand, err error) {
	if i := slices.Index(args, "--"); i >= 0 {
		args, e.programArgs = args[:i], args[i+1:]
	}
	var patterns []string
	if args, err = takeOptions(args, map[string]func(string){
		buildOption: func(value string) { e.build = value }, ignoreOption: func(value string) { patterns = append(patterns, value) },
	}); err != nil {
		return e, err
	}
	e.compare, e.profile = slices.Contains(args, compareOption), slices.Contains(args, profileOption)
	e.args = slices.DeleteFunc(args, func(arg string) bool { return arg == compareOption || arg == profileOption })
	if len(patterns) > 0 {
		if e.ignored, err = regexp.Compile(strings.Join(patterns, "|")); err != nil {
			return e, fmt.Errorf("%s: %w", ignoreOption, err)
		}
	}
	switch {
	case e.compare && e.profile:
		return e, fmt.Errorf("give %s or %s, not both", compareOption, profileOption)
	case e.ignored != nil && !e.compare:
		return e, fmt.Errorf("%s goes only with %s", ignoreOption, compareOption)
	case e.build != "" && len(e.args) > 0:
		return e, fmt.Errorf("with %s, %s belongs in that command, or after --", buildOption, e.args[0])
	case e.build != "" && len(e.programArgs) == 0:
		return e, fmt.Errorf("name the program after --, as in: weft run %s 'make clean && make' -- ./prog", buildOption)
	case e.compare && slices.Contains(e.args, "-"):
		return e, errors.New(compareOption + " builds twice, so the source must be a file and not standard input")
	}
	return e, nil
}

// Run builds a program from the flags and files before "--", and runs it with the words after.
func Run(ctx context.Context, args []string) error {
	e, err := parseErrand(args)
	if err != nil {
		return err
	}
	if e.dir, err = scratchDir("weft-run-"); err != nil {
		return err
	}
	defer os.RemoveAll(e.dir)
	if e.build != "" {
		return e.runProject(ctx)
	}
	flags, program := slices.Concat(runDefaults(e.args), e.args), filepath.Join(e.dir, programName)
	if e.compare {
		return e.compareBuilds(ctx, flags)
	} else if e.profile {
		flags = append(flags, profileFlag)
	}
	if err := buildProgram(ctx, flags, program); err != nil {
		return err
	}
	return e.runProgram(ctx, append([]string{program}, e.programArgs...), explanation{args: append(e.args, "-w")})
}

// runProgram follows the run with the explanation, if a profile is wanted.
func (e errand) runProgram(ctx context.Context, argv []string, x explanation) error {
	if !e.profile {
		return foreground(ctx, argv...)
	}
	x.profile, x.output, x.format = filepath.Join(e.dir, "profile"), "-", "text"
	cmd := command(ctx, argv...)
	cmd.Env = append(cmd.Environ(), "WEFT_PROFILE="+x.profile)
	ended := attend(ctx, cmd)
	if info, err := os.Stat(x.profile); ctx.Err() != nil || err != nil || info.Size() == 0 {
		if _, ran := errors.AsType[ExitStatus](ended); ctx.Err() == nil && (ran || ended == nil) {
			warn("there is no profile: the program was ended by a signal or by _exit, or weft has not linked it")
		}
		return cmp.Or[error](ended, errReported)
	}
	fmt.Println()
	return cmp.Or(x.carryOut(ctx), ended)
}

// runDefaults are the flags that come before the user's.
func runDefaults(args []string) []string {
	if slices.ContainsFunc(args, isCXXSource) {
		return []string{"-O3", "-march=native", CXXMode}
	}
	return []string{"-O3", "-march=native"}
}

const programName = "a.out"

func buildProgram(ctx context.Context, args []string, program string) error {
	if err := CC(ctx, slices.Concat(args, []string{"-o", program})); err != nil {
		return err
	}
	if info, err := os.Stat(program); err != nil || info.Mode()&0o100 == 0 {
		return errors.New("these flags build no program to run; use weft cc for them")
	}
	return nil
}

func isCXXSource(arg string) bool {
	return slices.Contains([]string{".cc", ".cpp", ".cxx", ".c++", ".C", ".ii"}, filepath.Ext(arg))
}

// compareBuilds is weft run --compare.
func (e errand) compareBuilds(ctx context.Context, args []string) error {
	byClang, byWeft := filepath.Join(e.dir, "clang"), filepath.Join(e.dir, "weft")
	fmt.Fprintln(os.Stderr, "weft: building with weft")
	if err := buildProgram(ctx, args, byWeft); err != nil {
		return err
	}
	if err := buildReference(ctx, args, byClang); err != nil {
		return err
	}
	entrant := func(name, program string) compare.Entrant {
		cmd := command(ctx, append([]string{program}, e.programArgs...)...)
		cmd.Args[0] = programName // a program may print it
		return compare.Entrant{Name: name, Cmd: cmd}
	}
	return e.compareRuns(ctx, entrant("clang", byClang), entrant("weft", byWeft))
}

func (e errand) compareRuns(ctx context.Context, reference, challenger compare.Entrant) error {
	agree, err := compare.Run(ctx, e.dir, e.ignored, reference, challenger)
	if err == nil && !agree {
		return errReported
	}
	return err
}

// buildReference builds with clang alone, which makes the serial elision of any Cilk.
func buildReference(ctx context.Context, args []string, program string) error {
	b, err := newBuild(ctx, clangjob.Expand(args), toolchain.Find)
	if err != nil {
		return err
	}
	defer b.close()
	fmt.Fprintf(os.Stderr, "weft: building with %s\n", filepath.Base(b.clang.Path))
	b.actAsClang()
	b.clangArgs = append(b.clangArgs, "-w", "-o", program) // weft's build has given the warnings
	done := capture(command(ctx, b.clangCommand()...), nil)
	switch {
	case done.err == nil:
		return nil
	case hpvm.Mentions(done.stderr):
		return errors.New("clang alone cannot build dataflow graphs, so there is nothing to compare with; run without " + compareOption)
	}
	return fmt.Errorf("clang alone cannot build this program, so there is nothing to compare with:\n%s", strings.TrimSpace(string(done.stderr)))
}
