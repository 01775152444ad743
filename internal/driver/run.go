package driver

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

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
	program := filepath.Join(dir, "a.out")
	defaults := []string{"-O3", "-march=native"}
	if slices.ContainsFunc(args, isCXXSource) {
		defaults = append(defaults, CXXMode)
	}
	if err := CC(ctx, slices.Concat(defaults, args, []string{"-o", program})); err != nil {
		return err
	}
	if info, err := os.Stat(program); err != nil || info.Mode()&0o100 == 0 {
		return errors.New("these flags build no program to run; use weft cc for them")
	}
	return foreground(ctx, append([]string{program}, programArgs...)...)
}

func isCXXSource(arg string) bool {
	return slices.Contains([]string{".cc", ".cpp", ".cxx", ".c++", ".C", ".ii"}, filepath.Ext(arg))
}
