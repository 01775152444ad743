package profile

import (
	"debug/dwarf"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
)

// locate finds the place of each of some sorted addresses, and then those of the calls through which it was inlined.
func locate(data *dwarf.Data, addresses []uint64, places map[uint64][]finding.Place) error {
	covered := func(entry *dwarf.Entry) (inside []uint64) {
		ranges, _ := data.Ranges(entry) // one without any covers nothing
		for _, r := range ranges {
			inside = append(inside, between(addresses, r[0], r[1])...)
		}
		return inside
	}
	var unit *compileUnit
	for reader := data.Reader(); ; {
		entry, err := reader.Next()
		if entry == nil {
			return err
		}
		switch entry.Tag {
		case dwarf.TagCompileUnit:
			if len(covered(entry)) == 0 {
				reader.SkipChildren()
			} else if unit, err = readLines(data, entry, addresses, places); err != nil {
				return err
			}
		case dwarf.TagInlinedSubroutine: // the outer calls come first
			for _, address := range covered(entry) {
				if unit != nil && len(places[address]) > 0 {
					places[address] = slices.Insert(places[address], 1, unit.callOf(entry))
				}
			}
		}
	}
}

type compileUnit struct {
	folder string
	files  []*dwarf.LineFile
}

func readLines(data *dwarf.Data, entry *dwarf.Entry, addresses []uint64, places map[uint64][]finding.Place) (*compileUnit, error) {
	lines, err := data.LineReader(entry)
	if lines == nil {
		return nil, err
	}
	u := &compileUnit{}
	u.folder, _ = entry.Val(dwarf.AttrCompDir).(string)
	var place finding.Place
	for last := (dwarf.LineEntry{EndSequence: true}); ; {
		var row dwarf.LineEntry
		if err := lines.Next(&row); errors.Is(err, io.EOF) {
			u.files = lines.Files()
			return u, nil
		} else if err != nil {
			return nil, err
		}
		if !last.EndSequence {
			for _, address := range between(addresses, last.Address, row.Address) {
				places[address] = []finding.Place{place}
			}
		}
		// Code that LLVM has merged from several lines has none, and counts with what comes before it.
		if last = row; row.Line > 0 {
			place = u.place(row.File, row.Line, row.Column)
		}
	}
}

func (u *compileUnit) place(file *dwarf.LineFile, line, column int) finding.Place {
	p := finding.Place{Line: line, Col: column}
	if file == nil {
		return p
	}
	if p.File = filepath.Clean(file.Name); !filepath.IsAbs(p.File) {
		p.File = filepath.Join(u.folder, p.File)
	}
	return p
}

func (u *compileUnit) callOf(inlined *dwarf.Entry) finding.Place {
	number := func(attr dwarf.Attr) int {
		n, _ := inlined.Val(attr).(int64)
		return int(n)
	}
	if i := number(dwarf.AttrCallFile); 0 <= i && i < len(u.files) {
		return u.place(u.files[i], number(dwarf.AttrCallLine), number(dwarf.AttrCallColumn))
	}
	return finding.Place{}
}
