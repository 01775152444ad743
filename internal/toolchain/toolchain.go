// Package toolchain finds the clang that weft stands in front of.
package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// MinMajor is the oldest major version of clang that weft supports.
const MinMajor = 16

// InstallClang is the command that installs a supported clang on Debian.
const InstallClang = "sudo apt-get install clang-22"

// Clang is an installed clang.
type Clang struct {
	Path    string
	Version string // the first line of clang --version
	Major   int
}

var (
	programName = regexp.MustCompile(`^clang(?:-(\d+))?$`)
	versionLine = regexp.MustCompile(`(?m)^.*clang version (\d+).*$`)
)

// Find returns the clang that WEFT_CLANG names, or else the newest on PATH.
func Find(ctx context.Context) (Clang, error) {
	clang, err := choose(ctx)
	if err == nil && clang.Major < MinMajor {
		err = fmt.Errorf("%s is clang %d, and weft needs %d or later; install one (%s) or set WEFT_CLANG to it",
			clang.Path, clang.Major, MinMajor, InstallClang)
	}
	return clang, err
}

func choose(ctx context.Context) (Clang, error) {
	name := os.Getenv("WEFT_CLANG")
	if name == "" {
		return newestOnPath(ctx)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return Clang{}, fmt.Errorf("WEFT_CLANG names %s, which is not a program; set it to clang %d or later, or unset it",
			name, MinMajor)
	}
	return Identify(ctx, path)
}

// newestOnPath trusts the number in a name such as clang-22, so that it need not start every clang.
func newestOnPath(ctx context.Context) (Clang, error) {
	var best Clang
	for _, c := range installed() {
		if c.Major == 0 {
			c, _ = Identify(ctx, c.Path) // a broken one keeps version 0, and loses
		}
		if c.Major > best.Major {
			best = c
		}
	}
	switch {
	case best.Path == "":
		return best, errors.New("no clang on PATH; install one (" + InstallClang + ") or set WEFT_CLANG to it")
	case best.Version == "":
		return Identify(ctx, best.Path)
	}
	return best, nil
}

// installed lists the clangs on PATH, with the major version where the name gives it.
func installed() []Clang {
	var found []Clang
	seen := map[string]bool{}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		paths, _ := filepath.Glob(filepath.Join(dir, "clang*"))
		for _, path := range paths {
			name := programName.FindStringSubmatch(filepath.Base(path))
			if name == nil || seen[name[0]] || !filepath.IsAbs(path) {
				continue
			}
			if _, err := exec.LookPath(path); err == nil {
				seen[name[0]] = true
				major, _ := strconv.Atoi(name[1])
				found = append(found, Clang{Path: path, Major: major})
			}
		}
	}
	return found
}

// Identify asks the clang at path for its version.
func Identify(ctx context.Context, path string) (Clang, error) {
	out, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return Clang{}, fmt.Errorf("%s --version failed (%w); set WEFT_CLANG to a working clang", path, err)
	}
	line := versionLine.FindStringSubmatch(string(out))
	if line == nil {
		return Clang{}, fmt.Errorf("%s is not clang; set WEFT_CLANG to clang %d or later", path, MinMajor)
	}
	major, _ := strconv.Atoi(line[1])
	return Clang{Path: path, Version: strings.TrimSpace(line[0]), Major: major}, nil
}
