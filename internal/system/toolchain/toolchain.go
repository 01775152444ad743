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
	"slices"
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
	clang, err := Choose(ctx)
	if err != nil {
		return clang, err
	}
	return clang.Confirm(ctx, "")
}

// Confirm finishes what Choose began. It takes the version from the banner, which is anything that c
// has printed, and starts c only if none is there.
func (c Clang) Confirm(ctx context.Context, banner string) (_ Clang, err error) {
	if known, ok := fromBanner(c.Path, banner); ok {
		c = known
	} else if c.Version == "" {
		c, err = Identify(ctx, c.Path)
	}
	if err == nil && c.Major < MinMajor {
		err = fmt.Errorf("%s is clang %d, and weft needs %d or later; install one (%s) or set WEFT_CLANG to it",
			c.Path, c.Major, MinMajor, InstallClang)
	}
	return c, err
}

// Choose is Find for a caller that will start the clang anyway, which takes as long as compiling a small
// file. Only the path is sure until Confirm.
func Choose(ctx context.Context) (Clang, error) {
	name := os.Getenv("WEFT_CLANG")
	if name == "" {
		return newestOnPath(ctx)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return Clang{}, fmt.Errorf("WEFT_CLANG names %s, which is not a program; set it to clang %d or later, or unset it",
			name, MinMajor)
	}
	return Clang{Path: path}, nil
}

// newestOnPath trusts the number in a name such as clang-22, so that it need not start every clang.
func newestOnPath(ctx context.Context) (Clang, error) {
	var best Clang
	none := errors.New("no clang on PATH; install one (" + InstallClang + ") or set WEFT_CLANG to it")
	all := installed()
	for _, c := range all {
		if c.Major == 0 && !slices.ContainsFunc(all, c.isAliasOf) {
			var err error
			if c, err = Identify(ctx, c.Path); errors.Is(err, errReentered) { // a broken one keeps version 0, and loses
				none = err
			}
		}
		if c.Major > best.Major {
			best = c
		}
	}
	if best.Path == "" {
		return best, none
	}
	return best, nil
}

func (c Clang) isAliasOf(numbered Clang) bool {
	a, errA := os.Stat(c.Path)
	b, errB := os.Stat(numbered.Path)
	return numbered.Major > 0 && errA == nil && errB == nil && os.SameFile(a, b) && IsCompiler(c.Path)
}

// IsCompiler tells clang from a launcher such as ccache, which stands for whatever its link is named.
func IsCompiler(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	return err == nil && programName.MatchString(filepath.Base(target))
}

// installed lists the clangs on PATH, with the major version where the name gives it.
func installed() []Clang {
	var found []Clang
	seen := map[string]bool{} // folders and programs
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// Listing a large folder takes a millisecond, and /bin is often /usr/bin again.
		target, err := filepath.EvalSymlinks(dir)
		if err != nil || seen[target] || !filepath.IsAbs(dir) {
			continue
		}
		seen[target] = true
		paths, _ := filepath.Glob(filepath.Join(dir, "clang*"))
		for _, path := range paths {
			name := programName.FindStringSubmatch(filepath.Base(path))
			if name == nil || seen[name[0]] {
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
	out, err := Mark(exec.CommandContext(ctx, path, "--version")).Output()
	if refusedEntry(err) {
		return Clang{}, reentered(path)
	}
	if err != nil {
		return Clang{}, fmt.Errorf("%s --version failed (%w); set WEFT_CLANG to a working clang", path, err)
	}
	clang, ok := fromBanner(path, string(out))
	if !ok {
		return Clang{}, fmt.Errorf("%s is not clang; set WEFT_CLANG to clang %d or later", path, MinMajor)
	}
	return clang, nil
}

func fromBanner(path, banner string) (Clang, bool) {
	line := versionLine.FindStringSubmatch(banner)
	if line == nil {
		return Clang{}, false
	}
	major, _ := strconv.Atoi(line[1])
	return Clang{Path: path, Version: strings.TrimSpace(line[0]), Major: major}, true
}
