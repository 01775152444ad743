package summary

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

const (
	sectionName = ".weft.ir"
	// excluded is SHF_EXCLUDE, by which a linker leaves a section out of programs and shared libraries.
	excluded = 0x80000000
)

// withLastSection returns the object with the header of one more section, whose bytes the caller must append.
// It takes only what LLVM writes for a little-endian 64-bit target: the table of names, and then the headers, come last.
func withLastSection(object []byte, size int) (out []byte, ok bool) {
	var file elf.Header64
	if _, err := binary.Decode(object, order, &file); err != nil || string(file.Ident[:6]) != elf.ELFMAG+"\x02\x01" ||
		file.Shstrndx >= file.Shnum || elf.SectionIndex(file.Shnum)+1 >= elf.SHN_LORESERVE || file.Shoff > uint64(len(object)) {
		return nil, false
	}
	sections := make([]elf.Section64, file.Shnum)
	if n, err := binary.Decode(object[file.Shoff:], order, sections); err != nil || int(file.Shoff)+n != len(object) {
		return nil, false
	}
	names := &sections[file.Shstrndx]
	end := names.Off + names.Size
	follows := func(s elf.Section64) bool { return elf.SectionType(s.Type) != elf.SHT_NOBITS && s.Off+s.Size > end }
	if end > file.Shoff || slices.ContainsFunc(sections, follows) {
		return nil, false
	}
	added := elf.Section64{Name: uint32(names.Size), Type: uint32(elf.SHT_PROGBITS), Flags: excluded, Size: uint64(size), Addralign: 1}
	out = append(make([]byte, 0, len(object)+size+128), object[:end]...)
	out = append(out, sectionName+"\x00"...)
	names.Size += uint64(len(sectionName) + 1)
	out = append(out, make([]byte, -len(out)&7)...)

	file.Shoff, file.Shnum = uint64(len(out)), file.Shnum+1
	added.Off = file.Shoff + uint64(file.Shnum)*uint64(file.Shentsize)
	if _, err := binary.Encode(out, order, file); err != nil {
		return nil, false
	}
	out, err := binary.Append(out, order, append(sections, added))
	return out, err == nil
}
