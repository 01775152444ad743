package runtime

// This file writes and reads System V archives, so that no ar need be installed. An archive is a magic line
// and then members, each a 60-byte header and data padded to an even length. The first member,
// called "/", tells the linker which member defines each symbol.

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
)

const (
	archiveMagic     = "!<arch>\n"
	memberHeaderSize = 60
	memberNameSize   = 16
)

type member struct {
	name   string
	object []byte
}

func writeArchive(members []member) ([]byte, error) {
	var body, names []byte
	var offsets []int // in body, of the member that defines each name
	for _, m := range members {
		if len(m.name) >= memberNameSize {
			return nil, fmt.Errorf("the name %s is too long for an archive", m.name)
		}
		symbols, err := definedSymbols(m.object)
		if err != nil {
			return nil, fmt.Errorf("%s is not an ELF object, and weft supports no other kind: %w", m.name, err)
		}
		for _, s := range symbols {
			names = append(append(names, s...), 0)
			offsets = append(offsets, len(body))
		}
		body = appendMember(body, m.name, m.object)
	}

	indexSize := 4 + 4*len(offsets) + len(names)
	bodyStart := len(archiveMagic) + memberHeaderSize + indexSize + indexSize%2
	index := binary.BigEndian.AppendUint32(nil, uint32(len(offsets)))
	for _, offset := range offsets {
		index = binary.BigEndian.AppendUint32(index, uint32(bodyStart+offset))
	}
	return append(appendMember([]byte(archiveMagic), "", append(index, names...)), body...), nil
}

func appendMember(archive []byte, name string, data []byte) []byte {
	const date, owner, group, mode = 0, 0, 0, 0o644
	archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name+"/", date, owner, group, mode, len(data))
	archive = append(archive, data...)
	if len(data)%2 != 0 {
		archive = append(archive, '\n')
	}
	return archive
}

// readArchive returns the members that writeArchive was given.
func readArchive(path string) (members []member, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for rest := bytes.TrimPrefix(data, []byte(archiveMagic)); len(rest) > 0; {
		var name string
		var ignored, size int
		_, err := fmt.Sscan(string(rest[:min(len(rest), memberHeaderSize-2)]), &name, &ignored, &ignored, &ignored, &ignored, &size)
		if end := memberHeaderSize + size; err != nil || size < 0 || end+size%2 > len(rest) {
			return nil, fmt.Errorf("%s is damaged; remove its folder", path)
		}
		if rest = rest[memberHeaderSize:]; name != "/" {
			members = append(members, member{strings.TrimSuffix(name, "/"), rest[:size]})
		}
		rest = rest[size+size%2:]
	}
	return members, nil
}

func definedSymbols(object []byte) ([]string, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	var names []string
	for _, s := range symbols {
		if elf.ST_BIND(s.Info) != elf.STB_LOCAL && s.Section != elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	return names, nil
}
