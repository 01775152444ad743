package linkscan

// This file lists the files of a link as the linker finds them, and puts others in their place.

import (
	"bytes"
	"debug/elf"
	"errors"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/ar"
)

// Inputs are the objects, members of archives and shared libraries of a link.
type Inputs struct {
	Parts []Part
	// Named has the words of the options and scripts, any of which may be a symbol.
	Named map[string]bool
	// Incomplete says that there are more, which could not be found or read.
	Incomplete bool

	args  []string
	files map[string]*File
}

// A File is an object, an archive or a shared library.
type File struct {
	Path     string
	Contents []byte
	Position int // of the first argument that leads to it

	mentions []argument
	scripted bool // a linker script names it
}

// Replaceable reports whether only the arguments themselves name the file.
func (f *File) Replaceable() bool { return !f.scripted }

// A Part is a file, or a member of one.
type Part struct {
	File   *File
	Offset int // of a member's header, and else 0
	Data   []byte
}

// IsMember reports whether the linker takes the part only if it needs one of its symbols.
func (p Part) IsMember() bool { return p.Offset > 0 }

// ListInputs reads no more of each file than it takes to tell its parts.
func ListInputs(args []string) *Inputs {
	in := &Inputs{args: args, files: map[string]*File{}}
	s := newScanner(args, nil)
	s.binary = func(path string, data []byte) error { return in.add(s, path, data) }
	s.again = func(path string) { in.files[path].mention(s) }
	for _, arg := range s.args {
		in.Incomplete = s.argument(arg) != nil || in.Incomplete
	}
	in.Named, in.Incomplete = s.names, in.Incomplete || s.missed
	return in
}

func (in *Inputs) add(s *scanner, path string, data []byte) error {
	f := &File{Path: path, Contents: data, Position: s.current.start}
	in.files[path] = f
	if f.mention(s); !bytes.HasPrefix(data, []byte(ar.Magic)) {
		in.Parts = append(in.Parts, Part{f, 0, data})
		return nil
	}
	members, err := ar.Read(data)
	in.Parts = append(in.Parts, seq.Map(members, func(m ar.Member) Part { return Part{f, m.Offset, m.Object} })...)
	return err
}

// mention notes that the scanner has come to the file, which may be nil.
func (f *File) mention(s *scanner) {
	if f != nil {
		f.mentions, f.scripted = append(f.mentions, s.current), f.scripted || s.scripts > 0
	}
}

// Replace returns the arguments with other paths for some files.
func (in *Inputs) Replace(paths map[*File]string) []string {
	words := seq.Map(in.args, func(arg string) []string { return []string{arg} })
	for f, path := range paths {
		for _, arg := range f.mentions {
			clear(words[arg.start:arg.end])
			words[arg.start] = []string{path}
		}
	}
	return slices.Concat(words...)
}

// Symbols are the global ones of an object or a shared library.
type Symbols struct {
	Defined, Undefined []string
	// Functions has the visibility of those that are plain functions, and not weak.
	Functions map[string]elf.SymVis
	// Aliased are the variables that have another name too.
	Aliased []string
}

// SymbolsOf reads an ELF file's. It drops their versions.
func SymbolsOf(data []byte) (Symbols, error) {
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return Symbols{}, errUnreadable
	}
	return symbolsOf(f)
}

func symbolsOf(f *elf.File) (Symbols, error) {
	all := Symbols{Functions: map[string]elf.SymVis{}}
	read := f.Symbols
	if f.Type == elf.ET_DYN {
		read = f.DynamicSymbols
	}
	symbols, err := read()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return all, err
	}
	all.Aliased = aliased(symbols)
	for _, symbol := range symbols {
		switch name, _, _ := strings.Cut(symbol.Name, "@"); {
		case elf.ST_BIND(symbol.Info) == elf.STB_LOCAL:
		case name == "__gnu_lto_slim": // gcc keeps the real table in a section of its own
			return all, errUnreadable
		case symbol.Section == elf.SHN_UNDEF:
			all.Undefined = append(all.Undefined, name)
		default:
			all.Defined = append(all.Defined, name)
			if symbol.Info == elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC) && name == symbol.Name {
				all.Functions[name] = elf.ST_VISIBILITY(symbol.Other)
			}
		}
	}
	return all, nil
}

func aliased(symbols []elf.Symbol) (names []string) {
	type place struct {
		section elf.SectionIndex
		offset  uint64
	}
	first := map[place]string{}
	for _, s := range symbols {
		kind := elf.ST_TYPE(s.Info)
		// LLVM gives a variable a second, local name for the references from its own file.
		if kind != elf.STT_OBJECT && kind != elf.STT_TLS || s.Size == 0 || s.Section >= elf.SHN_LORESERVE || strings.HasSuffix(s.Name, "$local") {
			continue
		}
		if other, taken := first[place{s.Section, s.Value}]; taken {
			names = append(names, other, s.Name)
		}
		first[place{s.Section, s.Value}] = s.Name
	}
	return names
}
