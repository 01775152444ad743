package heapsra

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/arith"
	"github.com/weft-compiler/weft/ssa"
)

// A place says that a pointer lies from lo to hi bytes after the start of some element. Places flow
// forwards from the allocations and grow where they meet, a bounded number of times.
type place struct {
	lo, hi int64
	known  bool
}

func (p place) exact() bool { return p.lo == p.hi }

func (p place) union(q place) place {
	if !p.known {
		return q
	}
	return place{min(p.lo, q.lo), max(p.hi, q.hi), true}
}

// elementSizes lists the sizes that an element may have, the likeliest first: what sizes are multiplied
// by, what indices are, and what pointers advance by.
func elementSizes(f *family) []int64 {
	const most = 6
	var factors, scales []int64
	for _, site := range f.sites {
		for _, arg := range slices.Backward(sizeFactors(site)) {
			factor := factorOf(arg)
			if c, ok := constant(arg); ok && heapCallOf(site) == calloc && arg == site.Arg(1) && site.Arg(0) != i64(1) {
				factor = c
			}
			factors = append(factors, factor)
		}
	}
	for _, m := range f.members {
		if m.step != nil {
			for _, t := range m.step.terms {
				scales = append(scales, t.Scale)
			}
		}
	}
	slices.SortFunc(scales, func(x, y int64) int { return cmp.Compare(y, x) })
	var sizes []int64
	for _, size := range slices.Concat(factors, scales, strides(f)) {
		if size > 1 && size <= maxOffset && len(sizes) < most && !slices.Contains(sizes, size) {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// strides lists the amounts by which the constant offsets of two paths to a member differ, after their
// greatest common divisor.
func strides(f *family) []int64 {
	found := []int64{0}
	_, gaps := constantOffsets(f)
	for _, m := range f.members {
		for _, gap := range gaps[m] {
			found[0], found = arith.GCD(found[0], gap), append(found, gap)
		}
	}
	return found
}

// constantOffsets sums the constants on one path from an allocation to each member. The gaps are how far
// from that the other paths arrive.
func constantOffsets(f *family) (offsets map[*member]int64, gaps map[*member][]int64) {
	offsets, gaps = map[*member]int64{}, map[*member][]int64{}
	var work []*member
	for _, site := range f.sites {
		offsets[f.values[site]], work = 0, append(work, f.values[site])
	}
	for i := 0; i < len(work); i++ {
		for _, heir := range work[i].heirs {
			offset := offsets[work[i]]
			if heir.step != nil {
				offset += heir.step.offset
			}
			if old, seen := offsets[heir]; !seen {
				offsets[heir], work = offset, append(work, heir)
			} else if gap := max(old-offset, offset-old); gap > 0 {
				gaps[heir] = append(gaps[heir], gap)
			}
		}
	}
	return offsets, gaps
}

// lengthsHold reports whether subscripts may be taken to stay in their arrays. A struct that has an
// array, and is no part of an array's element, may be a header that was allocated with more room.
func lengthsHold(f *family) bool {
	indexed, others := f.structs()
	var drop func(*ssa.Type)
	drop = func(t *ssa.Type) {
		if delete(others, t); t.Kind == ssa.ArrayKind {
			drop(t.Elem)
		}
		for _, member := range t.Fields {
			drop(member)
		}
	}
	for t := range indexed {
		drop(t)
	}
	for t := range others {
		if slices.ContainsFunc(t.Fields, func(member *ssa.Type) bool { return member.Kind == ssa.ArrayKind }) {
			return false
		}
	}
	return len(indexed) > 0
}

// A placer gives each member its place in elements of one size.
type placer struct {
	*family
	size     int64
	trusting bool
	changes  map[*member]int
	work     []*member
}

func placeMembers(f *family, size int64) *obstacle {
	p := &placer{family: f, size: size, trusting: lengthsHold(f), changes: map[*member]int{}}
	for _, m := range f.members {
		m.place = place{}
	}
	for _, site := range f.sites {
		p.seed(f.values[site])
	}
	why := p.spread()
	for _, m := range f.members {
		if why == nil && !m.place.known && m.step == nil { // it is always null
			p.seed(m)
			why = p.spread()
		}
	}
	return why
}

func (p *placer) seed(m *member) {
	m.place, p.work = place{known: true}, append(p.work, m)
}

func (p *placer) spread() *obstacle {
	const maxChanges = 16
	for ; len(p.work) > 0; p.work = p.work[1:] {
		from := p.work[0]
		for _, m := range from.heirs {
			arriving, ok := from.place, true
			if m.step != nil {
				arriving, ok = p.advance(m, from.place)
			} else {
				arriving = m.place.union(arriving)
			}
			if ok && arriving == m.place {
				continue
			}
			if p.changes[m]++; !ok || p.changes[m] > maxChanges || arriving.hi-arriving.lo >= p.size {
				return because(blame(m, from), "it is addressed as bytes, or across its fields,").advise("access it field by field")
			}
			m.place, p.work = arriving, append(p.work, m)
		}
	}
	return nil
}

// advance returns the place after a getelementptr, and notes how many elements it passes.
func (p *placer) advance(m *member, from place) (place, bool) {
	to := place{from.lo + m.step.offset, from.hi + m.step.offset, true}
	for _, t := range m.step.terms {
		if t.Scale%p.size != 0 {
			lo, hi, ok := p.bounds(m.value.(*ssa.Instr), t)
			if !ok {
				return to, false
			}
			to.lo, to.hi = to.lo+lo, to.hi+hi
		}
	}
	m.step.passed = scev.FloorDiv(to.lo, p.size)
	return place{to.lo - m.step.passed*p.size, to.hi - m.step.passed*p.size, true}, true
}

// blame returns the arithmetic among the members, as phis and parameters have no line.
func blame(m, from *member) *ssa.Instr {
	for _, suspect := range []*member{m, from} {
		if suspect.step != nil {
			return suspect.value.(*ssa.Instr)
		}
	}
	return m.at
}
