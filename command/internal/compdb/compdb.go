// Package compdb reads and adds to compile_commands.json, the list of a project's compilations that CMake, Meson and
// weft can write.
package compdb

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
)

// File is the name of the list. The format has no room for links, so weft notes those beside it.
const File, linksFile = "compile_commands.json", "weft_links.json"

// An Entry is the compilation of one source.
type Entry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Output    string   `json:"output,omitempty"`
	Arguments []string `json:"arguments,omitempty"`
	Command   string   `json:"command,omitempty"`

	// Links are those that are known to take the object.
	Links []Link `json:"-"`
}

// A Link makes an executable or a shared library.
type Link struct {
	Output string `json:"output"`
	Shared bool   `json:"shared,omitempty"`
}

// A recordedLink also has the absolute paths of its inputs.
type recordedLink struct {
	Link
	Inputs []string `json:"inputs"`
}

// Path makes a path of the entry absolute.
func (e Entry) Path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(e.Directory, name)
}

// Read takes the file, or the folder that has it. Each entry then has its Arguments, and an absolute Directory.
func Read(path string) (entries []Entry, err error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		path = filepath.Join(path, File)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "+
			"and any build with weft does if WEFT_RECORD names its folder", path, errors.Unwrap(err))
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if err := json.Unmarshal(text, &entries); err != nil {
		return nil, fmt.Errorf("%s%s: not a list of compilations: %w", path, lineOf(text, err), err)
	}
	var links []recordedLink
	if text, err := os.ReadFile(filepath.Join(filepath.Dir(path), linksFile)); err == nil {
		if err := json.Unmarshal(text, &links); err != nil {
			return nil, fmt.Errorf("%s: %w", linksFile, err)
		}
	}
	for i := range entries {
		e := &entries[i]
		if len(e.Arguments) == 0 {
			e.Arguments = clangjob.Words(e.Command)
		}
		if len(e.Arguments) == 0 || e.File == "" {
			return nil, fmt.Errorf("%s: entry %d has no command or no file", path, i+1)
		}
		if !filepath.IsAbs(e.Directory) {
			e.Directory, _ = filepath.Abs(filepath.Join(filepath.Dir(path), e.Directory)) // it has been read from there
		}
		e.Links = e.linksAmong(links)
	}
	return entries, nil
}

func lineOf(text []byte, err error) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprint(":", 1+strings.Count(string(text[:syntax.Offset]), "\n"))
	}
	return ""
}

// sharedMark matches what CMake and Meson put in the commands for a shared library.
var sharedMark = lazy.Regexp(`^-D\w+_EXPORTS$|[^/]+\.so[.\d]*\.p/`)

func (e Entry) linksAmong(recorded []recordedLink) (links []Link) {
	for _, l := range recorded {
		if l.Output == e.Path(e.Output) { // one command has compiled and linked
			return []Link{l.Link}
		}
	}
	for _, l := range recorded {
		if slices.Contains(l.Inputs, e.Path(e.Output)) {
			links = append(links, l.Link)
		}
	}
	for _, arg := range e.Arguments {
		if mark := sharedMark().FindString(arg); mark != "" && links == nil {
			return []Link{{Output: mark, Shared: true}}
		}
	}
	return links
}

// launchers run the compiler that follows them.
var launchers = []string{"ccache", "sccache", "distcc", "icecc"}

// Flags returns the arguments after the compiler, and whether that is one for C++.
func (e Entry) Flags() (args []string, cxx bool) {
	args = e.Arguments
	for len(args) > 1 && (slices.Contains(launchers, filepath.Base(args[0])) || filepath.Base(args[0]) == "weft") {
		args = args[1:]
	}
	name := filepath.Base(args[0])
	return args[1:], strings.Contains(name, "++") || strings.HasSuffix(name, "cxx")
}

// Add puts entries in a folder's list, in place of those for the same sources and outputs. Any number of processes
// may call it at once.
func Add(folder string, entries []Entry) error {
	return update(filepath.Join(folder, File), entries, func(e Entry) string { return e.Path(e.File) + "\n" + e.Path(e.Output) })
}

// AddLink is Add for a link, whose paths are absolute.
func AddLink(folder string, l Link, inputs []string) error {
	return update(filepath.Join(folder, linksFile), []recordedLink{{l, inputs}}, func(l recordedLink) string { return l.Output })
}

func update[T Entry | recordedLink](path string, added []T, key func(T) string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	var list []T
	if err := json.NewDecoder(file).Decode(&list); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", path, err)
	}
	replaced := seq.Set(seq.Map(added, key))
	text, err := json.MarshalIndent(append(slices.DeleteFunc(list, func(old T) bool { return replaced[key(old)] }), added...), "", "  ")
	if err != nil {
		return err
	}
	n, err := file.WriteAt(append(text, '\n'), 0)
	return errors.Join(err, file.Truncate(int64(n)))
}
