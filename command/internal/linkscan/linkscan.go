// Package linkscan finds the inputs of a link, and the symbols that they define or refer to.
//
// Names errs towards too many: every member of an archive counts, whether the linker will take it or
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
	"syscall"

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
	args    []argument
	folders []string
	// binary takes each ELF file and archive. again, if set, is told when a file comes a second time.
	binary func(path string, data []byte) error
	again  func(path string)

	current    argument
	scripts    int        // that are being read
	extensions []string   // of libraries, as the options so far have it
	pushed     [][]string // by --push-state
	seen       map[string]bool
	names      map[string]bool
	missed     bool // a library was not found
}

// An argument is the words from start to end, spelled as one.
type argument struct {
	text       string
	start, end int
}

func newScanner(args, ignore []string) *scanner {
	s := &scanner{args: joinValues(args), seen: seq.Set(ignore), names: map[string]bool{}, extensions: anyLibrary}
	s.addFolders(func(option string) bool { return option == "-L" || option == "--library-path" })
	return s
}

func (s *scanner) addFolders(listsThem func(option string) bool) {
	for _, arg := range s.args {
		if option, folders, _ := strings.Cut(arg.text, "="); listsThem(option) {
			s.folders = append(s.folders, filepath.SplitList(folders)...)
		}
	}
}

// Names returns the symbols named by the arguments of a linker, and by the files that those lead to.
// It fails if it cannot tell for one of them. The files in ignore are not read.
func Names(args, ignore []string) (map[string]bool, error) {
	s := newScanner(args, ignore)
	s.binary = s.addSymbols
	s.addFolders(func(option string) bool { return strings.HasPrefix(strings.TrimLeft(option, "-"), "rpath") })
	s.folders = append(s.folders, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))...)
	for _, arg := range s.args {
		if err := s.argument(arg); err != nil {
			return nil, err
		}
	}
	return s.names, nil
}

var valued = strings.Fields("-L -l -o -rpath --rpath -rpath-link -plugin -Map -z -m --library --library-path --exclude-libs -soname")

// joinValues spells the options that matter here as -option=value.
func joinValues(args []string) (joined []argument) {
	for i := 0; i < len(args); i++ {
		arg, start := args[i], i
		switch {
		case slices.Contains(valued, arg) && i+1 < len(args):
			i++
			arg += "=" + args[i]
		case joinedValue().MatchString(arg):
			arg = arg[:2] + "=" + arg[2:]
		}
		joined = append(joined, argument{arg, start, i + 1})
	}
	return joined
}

func (s *scanner) argument(current argument) error {
	s.current = current
	arg := current.text
	option, value, _ := strings.Cut(arg, "=")
	switch short := strings.Replace(arg, "--", "-", 1); {
	case !strings.HasPrefix(arg, "-") && isFile(strings.TrimPrefix(arg, "@")):
		return s.file(strings.TrimPrefix(arg, "@"))
	case slices.Contains([]string{"-static", "-Bstatic", "-dn", "-non_shared"}, short):
		s.extensions = []string{".a"}
	case slices.Contains([]string{"-Bdynamic", "-dy", "-call_shared"}, short):
		s.extensions = anyLibrary
	case arg == "--push-state":
		s.pushed = append(s.pushed, s.extensions)
	case arg == "--pop-state" && len(s.pushed) > 0:
		s.extensions = seq.Pop(&s.pushed)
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
	files := seq.Map(s.extensions, func(extension string) string { return "lib" + name + extension })
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		files = []string{exact}
	}
	for _, folder := range s.folders {
		for _, file := range files {
			if path := filepath.Join(folder, file); isFile(path) {
				return s.file(path)
			}
		}
	}
	s.missed = true // the linker has folders of its own, or else will say so
	return nil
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
	if path == "" {
		return nil
	}
	if s.seen[path] {
		if s.again != nil {
			s.again(path)
		}
		return nil
	}
	s.seen[path] = true
	data, err := contents(path)
	switch {
	case err != nil:
	case bytes.HasPrefix(data, []byte(elf.ELFMAG)), bytes.HasPrefix(data, []byte(ar.Magic)):
		err = s.binary(path, data)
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

// contents maps a large file, of which little may be needed, for as long as the command runs.
func contents(path string) ([]byte, error) {
	const large = 64 << 10
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.Size() > large {
			if data, err := syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE); err == nil {
				return data, nil
			}
		}
	}
	return os.ReadFile(path)
}

// script reads a linker script, such as libc.so, or a file of arguments.
func (s *scanner) script(text, folder string) error {
	s.scripts++
	defer func() { s.scripts-- }()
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
