// Package linkscan finds the symbols that the inputs of a link define or refer to.
//
// It errs towards too many: every member of an archive counts, whether the linker will take it or
// not, and so does every word that a linker option is given, or a linker script holds.
package linkscan

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/ar"
)

var (
	errUnreadable = errors.New("it is neither ELF, an archive of ELF, nor a linker script")
	anyLibrary    = []string{".so", ".a"}
	word          = lazy.Regexp(`[^\s=,:;(){}"]+`)
	symbolWord    = lazy.Regexp(`[\w.$]+`)
	joinedValue   = lazy.Regexp(`^-[LlTue][^=]+$`)
	comment       = lazy.Regexp(`(?s)/\*.*?\*/`)
)

type scanner struct {
	folders    []string
	extensions []string // of libraries, as the options so far have it
	seen       map[string]bool
	names      map[string]bool
}

// Names returns the symbols named by the arguments of a linker, and by the files that those lead to.
// It fails if it cannot tell for one of them. The files in ignore are not read.
func Names(args, ignore []string) (map[string]bool, error) {
	s := &scanner{seen: seq.Set(ignore), names: map[string]bool{}, extensions: anyLibrary}
	args = joinValues(args)
	for _, arg := range args {
		if option, folders, _ := strings.Cut(arg, "="); option == "-L" || strings.HasPrefix(strings.TrimLeft(option, "-"), "rpath") {
			s.folders = append(s.folders, filepath.SplitList(folders)...)
		}
	}
	s.folders = append(s.folders, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))...)
	for _, arg := range args {
		if err := s.argument(arg); err != nil {
			return nil, err
		}
	}
	return s.names, nil
}

// joinValues spells the options that matter here as -option=value.
func joinValues(args []string) (joined []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch valued := []string{"-L", "-l", "-o", "-rpath", "--rpath", "-rpath-link", "-plugin", "-Map", "-z", "-m"}; {
		case slices.Contains(valued, arg) && i+1 < len(args):
			i++
			arg += "=" + args[i]
		case joinedValue().MatchString(arg):
			arg = arg[:2] + "=" + arg[2:]
		}
		joined = append(joined, arg)
	}
	return joined
}

func (s *scanner) argument(arg string) error {
	option, value, _ := strings.Cut(arg, "=")
	switch {
	case !strings.HasPrefix(arg, "-") && isFile(strings.TrimPrefix(arg, "@")):
		return s.file(strings.TrimPrefix(arg, "@"))
	case slices.Contains([]string{"-static", "-Bstatic", "-dn", "-non_shared"}, arg):
		s.extensions = []string{".a"}
	case slices.Contains([]string{"-Bdynamic", "-dy", "-call_shared", "--pop-state"}, arg):
		s.extensions = anyLibrary
	case option == "-l" || option == "--library":
		return s.library(value)
	case option == "-T" || option == "--script":
		return s.file(s.find(value))
	case !strings.HasPrefix(arg, "-"):
		s.addWords(arg)
	case !slices.Contains([]string{"-L", "-o", "-Map", "-plugin", "-z", "-m", "--hash-style", "-rpath", "--rpath"}, option):
		s.addWords(value)
	}
	return nil
}

func (s *scanner) addWords(text string) {
	for _, name := range symbolWord().FindAllString(text, -1) {
		s.names[name] = true
	}
}

func (s *scanner) library(name string) error {
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		return s.file(s.find(exact))
	}
	for _, folder := range s.folders {
		for _, extension := range s.extensions {
			if path := filepath.Join(folder, "lib"+name+extension); isFile(path) {
				return s.file(path)
			}
		}
	}
	return nil // the linker will say so
}

// find returns "" for a file that is nowhere.
func (s *scanner) find(name string, first ...string) string {
	if isFile(name) {
		return name
	}
	paths := seq.Map(slices.Concat(first, s.folders), func(folder string) string { return filepath.Join(folder, name) })
	return seq.Find(slices.Values(paths), isFile)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (s *scanner) file(path string) error {
	if path == "" || s.seen[path] {
		return nil
	}
	s.seen[path] = true
	data, err := os.ReadFile(path)
	switch {
	case err != nil:
	case bytes.HasPrefix(data, []byte(elf.ELFMAG)):
		err = s.object(data, filepath.Dir(path))
	case bytes.HasPrefix(data, []byte(ar.Magic)):
		err = s.archive(data)
	case bytes.HasPrefix(data, []byte("!<thin>")), bytes.IndexByte(data, 0) >= 0:
		err = errUnreadable
	default:
		return s.script(string(data), filepath.Dir(path))
	}
	if err != nil {
		return fmt.Errorf("cannot tell which symbols %s uses: %w", path, err)
	}
	return nil
}

// script reads a linker script, such as libc.so, or a file of arguments.
func (s *scanner) script(text, folder string) error {
	text = comment().ReplaceAllString(text, " ")
	for _, w := range word().FindAllString(text, -1) {
		if !filepath.IsAbs(w) {
			s.addWords(w)
		}
		var err error
		if name, ok := strings.CutPrefix(w, "-l"); ok {
			err = s.library(name)
		} else if strings.Contains(w, ".") {
			err = s.file(s.find(w, folder))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
