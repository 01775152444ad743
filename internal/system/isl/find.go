package isl

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ebitengine/purego"
)

const variable = "WEFT_ISL"

// sonames are those of isl from 0.23 on, and of 0.22.
var sonames = []string{"libisl.so.23", "libisl.so.22"}

// A loaded is the library in use, with the name that the loader was given.
type loaded struct {
	handle uintptr
	name   string
}

var library = sync.OnceValues(func() (loaded, error) {
	if name := os.Getenv(variable); name != "" {
		lib, err := load(name)
		if err != nil {
			err = fmt.Errorf("%s names %s: %w", variable, name, err)
		}
		return lib, err
	}
	var first error
	for _, name := range candidates("/", os.Getenv("CONDA_PREFIX")) {
		lib, err := load(name)
		if err == nil {
			return lib, nil
		}
		first = cmp.Or(first, err)
	}
	return loaded{}, fmt.Errorf("cannot load isl: %w", first)
})

// candidates lists what to load, best first: what the loader finds, conda's copy, and those that Fedora and Red Hat's
// toolsets keep in gcc's own folder.
func candidates(root, conda string) []string {
	names := slices.Clone(sonames)
	for _, soname := range sonames {
		if conda != "" {
			names = append(names, filepath.Join(conda, "lib", soname))
		}
		for _, prefix := range []string{"usr", "opt/rh/*/root/usr"} {
			found, _ := filepath.Glob(filepath.Join(root, prefix, "lib/gcc/*/*", soname))
			names = append(names, found...)
		}
	}
	return names
}

func load(name string) (loaded, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return loaded{}, err
	}
	// This is among the youngest functions that weft calls.
	if _, err := purego.Dlsym(handle, "isl_ast_expr_op_get_arg"); err != nil {
		return loaded{}, fmt.Errorf("it is not isl 0.22 or later: %w", err)
	}
	return loaded{handle, name}, nil
}

// Available reports why isl cannot be used, or nil.
func Available() error {
	_, err := library()
	return err
}

// Describe returns the name and version of the library in use, or "".
func Describe() string {
	lib, err := library()
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s (%s)", lib.name, strings.TrimSpace(goString(call("version"))))
}

// InstallCommand says how to get isl on the system that a text in the format of /etc/os-release describes.
func InstallCommand(osRelease string) string {
	const conda = "conda install -c conda-forge isl"
	// Red Hat's systems are like Fedora, but have no isl, so the system's own name comes first.
	for _, key := range []string{"ID=", "ID_LIKE="} {
		for line := range strings.Lines(osRelease) {
			value, ok := strings.CutPrefix(line, key)
			if !ok {
				continue
			}
			for id := range strings.FieldsSeq(strings.Trim(value, "\"'\n")) {
				switch id {
				case "debian", "ubuntu":
					return "sudo apt-get install libisl-dev, or " + conda
				case "fedora":
					return "sudo dnf install gcc, or " + conda
				case "arch":
					return "sudo pacman -S libisl, or " + conda
				case "suse":
					return "sudo zypper install isl-devel, or " + conda
				case "rhel":
					return conda
				}
			}
		}
	}
	return conda
}
