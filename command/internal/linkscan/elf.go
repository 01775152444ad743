package linkscan

import (
	"bytes"
	"debug/elf"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/system/ar"
)

func (s *scanner) addSymbols(path string, data []byte) error {
	if bytes.HasPrefix(data, []byte(ar.Magic)) {
		return s.archive(data)
	}
	return s.object(data, filepath.Dir(path))
}

func (s *scanner) object(data []byte, folder string) error {
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return errUnreadable
	}
	if f.Type == elf.ET_DYN {
		return errors.Join(s.sharedLibrary(f), s.dependencies(f, folder))
	}
	symbols, err := symbolsOf(f)
	for _, name := range slices.Concat(symbols.Defined, symbols.Undefined) {
		s.names[name] = true
	}
	return err
}

// sharedLibrary adds what a library looks up as it runs. A program's symbol is nothing to one that
// merely defines the same name, as glibc does "step" and "y1".
func (s *scanner) sharedLibrary(f *elf.File) error {
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return err
	}
	relocated, err := relocatedSymbols(f)
	for i, symbol := range symbols {
		// Relocations count from a null symbol. MIPS binds symbols without any.
		if symbol.Section == elf.SHN_UNDEF || relocated[uint32(i+1)] || f.Machine == elf.EM_MIPS {
			s.names[symbol.Name] = true
		}
	}
	return err
}

// relocatedSymbols reads each relocation as an offset, a word that holds the symbol, and perhaps more.
func relocatedSymbols(f *elf.File) (map[uint32]bool, error) {
	relocated := map[uint32]bool{}
	for _, section := range f.Sections {
		if section.Type != elf.SHT_RELA && section.Type != elf.SHT_REL {
			continue
		}
		data, err := section.Data()
		if err != nil {
			return nil, err
		}
		for entry := range slices.Chunk(data, max(int(section.Entsize), 1)) {
			switch {
			case f.Class == elf.ELFCLASS64 && len(entry) >= 16:
				relocated[elf.R_SYM64(f.ByteOrder.Uint64(entry[8:]))] = true
			case f.Class == elf.ELFCLASS32 && len(entry) >= 8:
				relocated[elf.R_SYM32(f.ByteOrder.Uint32(entry[4:]))] = true
			default:
				return nil, errUnreadable
			}
		}
	}
	return relocated, nil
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

func (s *scanner) archive(data []byte) error {
	members, err := ar.Read(data)
	for _, m := range members {
		if err := s.object(m.Object, ""); err != nil {
			return err
		}
	}
	return err
}
