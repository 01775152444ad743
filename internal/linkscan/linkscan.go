// Package linkscan finds the symbols that the inputs of a link define or refer to.
//
// It errs towards too many: every member of an archive counts, whether the linker will take it or
// not, and so does every word of the command and of a linker script.
package linkscan

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	archiveMagic = "!<arch>\n"
	headerSize   = 60 // of a member of an archive
)

var (
	errUnreadable = errors.New("it is neither ELF, an archive of ELF, nor a linker script")
	anyLibrary    = []string{".so", ".a"}
	word          = regexp.MustCompile(`[^\s=,:;(){}"]+`)
	symbolWord    = regexp.MustCompile(`[\w.$]+`)
	joinedValue   = regexp.MustCompile(`^-[LlTue][^=]+$`)
	comment       = regexp.MustCompile(`(?s)/\*.*?\*/`)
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
	s := &scanner{seen: map[string]bool{}, names: map[string]bool{}, extensions: anyLibrary}
	for _, path := range ignore {
		s.seen[path] = true
	}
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
		switch valued := []string{"-L", "-l", "-o", "-rpath", "--rpath", "-rpath-link", "-plugin", "-Map"}; {
		case slices.Contains(valued, arg) && i+1 < len(args):
			i++
			arg += "=" + args[i]
		case joinedValue.MatchString(arg):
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
	case !slices.Contains([]string{"-L", "-o", "-Map", "-plugin"}, option):
		s.addWords(arg)
	}
	return nil
}

func (s *scanner) addWords(text string) {
	for _, name := range symbolWord.FindAllString(text, -1) {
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
	for _, folder := range slices.Concat(first, s.folders) {
		if path := filepath.Join(folder, name); isFile(path) {
			return path
		}
	}
	return ""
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
	case bytes.HasPrefix(data, []byte(archiveMagic)):
		err = s.archive(data[len(archiveMagic):])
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

func (s *scanner) object(data []byte, folder string) error {
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return errUnreadable
	}
	read := f.Symbols
	if f.Type == elf.ET_DYN {
		read = f.DynamicSymbols
	}
	symbols, err := read()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) && !errors.Is(err, io.EOF) {
		return err
	}
	for _, symbol := range symbols {
		if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			s.names[symbol.Name] = true
		}
	}
	if s.names["__gnu_lto_slim"] { // gcc keeps the real table in a section of its own
		return errUnreadable
	}
	return s.dependencies(f, folder)
}

func (s *scanner) dependencies(f *elf.File, folder string) error {
	var paths []string
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		lists, _ := f.DynString(tag)
		paths = append(paths, filepath.SplitList(strings.ReplaceAll(strings.Join(lists, ":"), "$ORIGIN", folder))...)
	}
	needed, err := f.ImportedLibraries()
	for _, name := range needed {
		err = errors.Join(err, s.file(s.find(name, append(paths, folder)...)))
	}
	return err
}

func (s *scanner) archive(members []byte) error {
	for len(members) >= headerSize {
		name, rest := string(bytes.TrimSpace(members[:16])), members[headerSize:]
		size, err := strconv.Atoi(string(bytes.TrimSpace(members[48:58])))
		if err != nil || size < 0 || size > len(rest) {
			return errUnreadable
		}
		if name != "/" && name != "//" && name != "/SYM64/" { // the indexes
			if err := s.object(rest[:size], ""); err != nil {
				return err
			}
		}
		members = rest[min(size+size%2, len(rest)):]
	}
	return nil
}

// script reads a linker script, such as libc.so, or a file of arguments.
func (s *scanner) script(text, folder string) error {
	text = comment.ReplaceAllString(text, " ")
	s.addWords(text)
	for _, w := range word.FindAllString(text, -1) {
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
