package ssa

import "slices"

// A blockList is the edges at one end: the predecessors of a block, the targets of a terminator, or
// the sources of a phi's operands. Most are short and are searched. A big switch makes long ones,
// which get an index when they are first searched, so that an edit of one edge takes constant time.
type blockList struct {
	blocks []*Block
	index  *blockIndex
}

const longList = 64

type blockIndex struct {
	places map[*Block][]int // in no order
	slots  []int            // places[blocks[i]] has i at slots[i]
}

// indexed reports whether the list has an index, which it makes if that is due.
func (l *blockList) indexed() bool {
	if l.index == nil && len(l.blocks) >= longList {
		l.index = &blockIndex{places: make(map[*Block][]int, len(l.blocks)), slots: make([]int, len(l.blocks))}
		for i, b := range l.blocks {
			l.index.enter(b, i)
		}
	}
	return l.index != nil
}

// find returns a place that holds b, or -1.
func (l *blockList) find(b *Block) int {
	if !l.indexed() {
		return slices.Index(l.blocks, b)
	}
	if places := l.index.places[b]; len(places) > 0 {
		return places[0]
	}
	return -1
}

// findAll returns the places that hold any of blocks, which are distinct, in ascending order.
func (l *blockList) findAll(blocks ...*Block) []int {
	var places []int
	if l.indexed() {
		for _, b := range blocks {
			places = append(places, l.index.places[b]...)
		}
		slices.Sort(places)
		return places
	}
	for i, b := range l.blocks {
		if slices.Contains(blocks, b) {
			places = append(places, i)
		}
	}
	return places
}

func (l *blockList) push(b *Block) {
	l.blocks = append(l.blocks, b)
	if l.index != nil {
		l.index.slots = append(l.index.slots, 0)
		l.index.enter(b, len(l.blocks)-1)
	}
}

func (l *blockList) put(i int, b *Block) {
	if l.index != nil {
		l.index.leave(l.blocks[i], i)
		l.index.enter(b, i)
	}
	l.blocks[i] = b
}

// drop moves the last block into place i.
func (l *blockList) drop(i int) {
	last := len(l.blocks) - 1
	l.put(i, l.blocks[last])
	if l.index != nil {
		l.index.leave(l.blocks[last], last)
		l.index.slots = l.index.slots[:last]
	}
	l.blocks = l.blocks[:last]
}

// dropOne removes one mention of b. A short list keeps its order, which makes printed phis easier to read.
func (l *blockList) dropOne(b *Block) {
	if i := l.find(b); l.index != nil {
		l.drop(i)
	} else {
		l.blocks = slices.Delete(l.blocks, i, i+1)
	}
}

func (x *blockIndex) enter(b *Block, i int) {
	x.slots[i] = len(x.places[b])
	x.places[b] = append(x.places[b], i)
}

func (x *blockIndex) leave(b *Block, i int) {
	places := x.places[b]
	last := places[len(places)-1]
	places[x.slots[i]], x.slots[last] = last, x.slots[i]
	x.places[b] = places[:len(places)-1]
}
