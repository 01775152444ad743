// Package ar writes and reads System V archives, so that no ar need be installed. An archive is a magic line
// and then members, each a 60-byte header and data padded to an even length. The first member,
// called "/", tells the linker which member defines each symbol.
package ar

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// Magic starts every archive.
const Magic = "!<arch>\n"

const (
	memberHeaderSize = 60
	memberNameSize   = 16
	// The size of a member is between these places in its header.
	sizeStart, sizeEnd = 48, 58
)

// A Member is a file in an archive.
type Member struct {
	Name   string
	Object []byte
	Offset int // of its header in the archive that it was read from
}

// Write returns an archive of ELF objects.
func Write(members []Member) ([]byte, error) {
	var body, names []byte
	var offsets []int // in body, of the member that defines each name
	for _, m := range members {
		if len(m.Name) >= memberNameSize {
			return nil, fmt.Errorf("the name %s is too long for an archive", m.Name)
		}
		symbols, err := definedSymbols(m.Object)
		if err != nil {
			return nil, fmt.Errorf("%s is not an ELF object, and weft supports no other kind: %w", m.Name, err)
		}
		for _, s := range symbols {
			names = append(append(names, s...), 0)
			offsets = append(offsets, len(body))
		}
		body = appendMember(body, m.Name, m.Object)
	}

	indexSize := 4 + 4*len(offsets) + len(names)
	bodyStart := len(Magic) + memberHeaderSize + indexSize + indexSize%2
	index := binary.BigEndian.AppendUint32(nil, uint32(len(offsets)))
	for _, offset := range offsets {
		index = binary.BigEndian.AppendUint32(index, uint32(bodyStart+offset))
	}
	return append(appendMember([]byte(Magic), "", append(index, names...)), body...), nil
}

func appendMember(archive []byte, name string, data []byte) []byte {
	const date, owner, group, mode = 0, 0, 0, 0o644
	archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name+"/", date, owner, group, mode, len(data))
	return appendPadded(archive, data)
}

func appendPadded(archive, data []byte) []byte {
	archive = append(archive, data...)
	if len(data)%2 != 0 {
		archive = append(archive, '\n')
	}
	return archive
}

// Read returns the members of an archive, less its indexes. Long names are left as their numbers.
func Read(archive []byte) ([]Member, error) {
	members, err := split(archive)
	return slices.DeleteFunc(members, func(m Member) bool { return m.Name == "" || m.Name == "/" || m.Name == wideIndex }), err
}

// wideIndex is the name of an index with offsets of 64 bits. The usual one has no name.
const wideIndex = "/SYM64"

// split returns all members, each without the slash that ends its name.
func split(archive []byte) (members []Member, err error) {
	for rest := bytes.TrimPrefix(archive, []byte(Magic)); len(rest) > 0; {
		if len(rest) < memberHeaderSize {
			return nil, errDamaged
		}
		name, data := string(bytes.TrimSpace(rest[:memberNameSize])), rest[memberHeaderSize:]
		size, err := strconv.Atoi(string(bytes.TrimSpace(rest[sizeStart:sizeEnd])))
		if err != nil || size < 0 || size > len(data) {
			return nil, errDamaged
		}
		members = append(members, Member{strings.TrimSuffix(name, "/"), data[:size], len(archive) - len(rest)})
		rest = data[min(size+size%2, len(data)):]
	}
	return members, nil
}

// Replace returns an archive with new contents for the members at some offsets. They must define what the old did.
func Replace(archive []byte, objects map[int][]byte) ([]byte, error) {
	members, err := split(archive)
	if err != nil {
		return nil, err
	}
	out, moved := append(make([]byte, 0, len(archive)), Magic...), map[uint32]uint32{}
	for _, m := range members {
		if object, ok := objects[m.Offset]; ok {
			m.Object = object
		}
		if m.Name == wideIndex || uint64(len(out)) > math.MaxUint32 {
			return nil, errors.New("the archive is too large")
		}
		moved[uint32(m.Offset)] = uint32(len(out))
		header := archive[m.Offset:]
		out = fmt.Appendf(out, "%s%-10d%s", header[:sizeStart], len(m.Object), header[sizeEnd:memberHeaderSize])
		out = appendPadded(out, m.Object)
	}
	if len(members) == 0 || members[0].Name != "" {
		return out, nil
	}
	index := out[len(Magic)+memberHeaderSize:][:len(members[0].Object)]
	if len(index) < 4 || int(binary.BigEndian.Uint32(index)) >= len(index)/4 {
		return nil, errDamaged
	}
	for offset := range slices.Chunk(index[4:][:4*binary.BigEndian.Uint32(index)], 4) {
		binary.BigEndian.PutUint32(offset, moved[binary.BigEndian.Uint32(offset)])
	}
	return out, nil
}

var errDamaged = errors.New("the archive is damaged")

func definedSymbols(object []byte) ([]string, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	exported := seq.Keep(symbols, func(s elf.Symbol) bool { return elf.ST_BIND(s.Info) != elf.STB_LOCAL && s.Section != elf.SHN_UNDEF })
	return seq.Map(exported, func(s elf.Symbol) string { return s.Name }), nil
}
