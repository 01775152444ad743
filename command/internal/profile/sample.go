package profile

// A sample holds addresses. The files that the program had loaded turn those into places in the source.

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/analysis/finding"
)

// A Sample is the time that a main thread has spent with one stack.
type Sample struct {
	Time     time.Duration
	Parallel bool
	// Places lead from the instruction outwards, through the calls that were inlined and the others. Their files are absolute.
	Places []finding.Place
	// Symbol names the innermost function, if that is known.
	Symbol string
}

type stack struct {
	Time     time.Duration `json:"ns"`
	Parallel bool
	Frames   []uint64
}

// A segment is the code of a file, where a process had it.
type segment struct {
	Bias, Start, End uint64
	Hash             uint64
	Path             string
}

// An object is such a file, with what it says of the addresses that were sampled.
type object struct {
	hashes  []uint64
	places  map[uint64][]finding.Place
	symbols map[uint64]string
}

type objects map[string]*object

// at returns nil for an address in no file.
func (all objects) at(p *process, address uint64) (_ *object, within uint64) {
	for _, s := range p.Segments {
		if s.Start <= address && address < s.End {
			return all[s.Path], address - s.Bias
		}
	}
	return nil, 0
}

// resolve gives the profile its samples and its stamps.
func (all objects) resolve(into *Profile, processes []*process) error {
	for _, p := range processes {
		for _, s := range p.Segments {
			if all[s.Path] == nil {
				all[s.Path] = &object{places: map[uint64][]finding.Place{}, symbols: map[uint64]string{}}
			}
			all[s.Path].hashes = append(all[s.Path].hashes, s.Hash)
		}
		for _, s := range p.Samples {
			for _, address := range s.Frames {
				if o, within := all.at(p, address); o != nil {
					o.places[within] = nil
				}
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if err := all[path].load(path, into.Stamps); err != nil {
			return err
		}
	}
	for _, p := range processes {
		for _, s := range p.Samples {
			sample := Sample{Time: s.Time, Parallel: s.Parallel}
			for i, address := range s.Frames {
				if o, within := all.at(p, address); o != nil {
					if sample.Places = append(sample.Places, o.places[within]...); i == 0 {
						sample.Symbol = o.symbols[within]
					}
				}
			}
			into.Samples = append(into.Samples, sample)
		}
	}
	return nil
}

func (o *object) load(path string, stamps map[Stamp]bool) error {
	file, err := elf.Open(path)
	if err != nil {
		return fmt.Errorf("its samples need the program that ran: %w", err)
	}
	defer file.Close()
	if current := codeHashes(file); slices.ContainsFunc(o.hashes, func(hash uint64) bool { return !slices.Contains(current, hash) }) {
		return fmt.Errorf("it is from another build: %s has changed since it ran; run the program again", path)
	}
	addresses := slices.Sorted(maps.Keys(o.places))
	o.findSymbols(file, addresses)
	section := file.Section(weft.StampSection)
	if section == nil { // weft has not built it to be sampled
		return nil
	}
	list := make([]Stamp, section.Size/uint64(binary.Size(Stamp{})))
	if err := binary.Read(section.Open(), file.ByteOrder, list); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, stamp := range list {
		stamps[stamp] = true
	}
	data, err := file.DWARF()
	if err != nil {
		return fmt.Errorf("%s has no tables of its lines; link it without -s, and do not strip it", path)
	}
	if err := locate(data, addresses, o.places); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func codeHashes(file *elf.File) (hashes []uint64) {
	for _, p := range file.Progs {
		if hash := fnv.New64a(); p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 {
			if _, err := io.Copy(hash, p.Open()); err == nil {
				hashes = append(hashes, hash.Sum64())
			}
		}
	}
	return hashes
}

func (o *object) findSymbols(file *elf.File, addresses []uint64) {
	static, _ := file.Symbols() // either table may be missing
	dynamic, _ := file.DynamicSymbols()
	for _, s := range slices.Concat(static, dynamic) {
		for _, address := range between(addresses, s.Value, s.Value+s.Size) {
			if elf.ST_TYPE(s.Info) == elf.STT_FUNC {
				o.symbols[address] = cmp.Or(o.symbols[address], s.Name)
			}
		}
	}
}

// between returns those of some sorted addresses that lie from lo up to hi.
func between(addresses []uint64, lo, hi uint64) []uint64 {
	first, _ := slices.BinarySearch(addresses, lo)
	end, _ := slices.BinarySearch(addresses, hi)
	return addresses[first:max(first, end)]
}
