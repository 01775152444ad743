package driver

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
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
	defaults := []string{"-O3", "-march=native"}
	if slices.ContainsFunc(args, isCXXSource) {
		defaults = append(defaults, CXXMode)
	}
	args = slices.Concat(defaults, args)
	if slices.Contains(args, CompareFlag) {
		return compareBuilds(ctx, dir, slices.DeleteFunc(args, func(arg string) bool { return arg == CompareFlag }), programArgs)
	}
	program := filepath.Join(dir, programName)
	if err := buildProgram(ctx, args, program); err != nil {
		return err
	}
	return foreground(ctx, append([]string{program}, programArgs...)...)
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
