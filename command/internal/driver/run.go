package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/compare"
	"github.com/weft-compiler/weft/frontend/hpvm"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// CompareFlag makes Run hold weft's build against clang's.
const CompareFlag = "--compare"

// Run builds a program from the flags and files before "--", and runs it with the words after.
func Run(ctx context.Context, args []string) error {
	var programArgs []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, programArgs = args[:i], args[i+1:]
	}
	dir, err := scratchDir("weft-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	args = slices.Concat(runDefaults(args), args)
	if slices.Contains(args, CompareFlag) {
		return compareBuilds(ctx, dir, slices.DeleteFunc(args, func(arg string) bool { return arg == CompareFlag }), programArgs)
	}
	program := filepath.Join(dir, programName)
	if err := buildProgram(ctx, args, program); err != nil {
		return err
	}
	return foreground(ctx, append([]string{program}, programArgs...)...)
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
func compareBuilds(ctx context.Context, dir string, args, programArgs []string) error {
	if slices.Contains(args, "-") {
		return errors.New(CompareFlag + " builds twice, so the source must be a file and not standard input")
	}
	byClang, byWeft := filepath.Join(dir, "clang"), filepath.Join(dir, "weft")
	fmt.Fprintln(os.Stderr, "weft: building with weft")
	if err := buildProgram(ctx, args, byWeft); err != nil {
		return err
	}
	if err := buildReference(ctx, args, byClang); err != nil {
		return err
	}
	entrant := func(name, program string) compare.Entrant {
		cmd := command(ctx, append([]string{program}, programArgs...)...)
		cmd.Args[0] = programName // a program may print it
		return compare.Entrant{Name: name, Cmd: cmd}
	}
	agree, err := compare.Run(ctx, dir, entrant("clang", byClang), entrant("weft", byWeft))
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
	// weft's build has given the warnings, and has had these libraries without asking.
	b.clangArgs = slices.Concat(b.clangArgs, b.elisionOptions(), []string{"-w", "-Wl,--as-needed,-lm,-lpthread,-ldl", "-o", program})
	if b.openCilk {
		b.clangArgs = append(b.clangArgs, "-D__cilk=300")
	}
	done := capture(command(ctx, b.clangCommand()...), nil)
	switch {
	case done.err == nil:
		return nil
	case hpvm.Mentions(done.stderr):
		return errors.New("clang alone cannot build dataflow graphs, so there is nothing to compare with; run without " + CompareFlag)
	}
	return fmt.Errorf("clang alone cannot build this program, so there is nothing to compare with:\n%s", strings.TrimSpace(string(done.stderr)))
}
