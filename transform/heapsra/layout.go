package heapsra

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A layout puts the columns of an array of n elements one after another, each n times its size long.
// Their sizes add up to no more than an element's, so they fit where the array did. The most aligned
// come first, so none needs padding before it.
type layout struct {
	*element
	columns []*column
}

// A column is the array of a group of fields, which keep their order.
type column struct {
	fields      []*field
	index       int
	size, align int64
	before      int64 // the sum of the sizes of the earlier columns
}

// arrange makes a column of the fields that are read and have the same key.
func arrange(e *element, key func(*field) string) *layout {
	l := arrangePadded(e, key)
	if last := l.columns[len(l.columns)-1]; last.before+last.size > e.size {
		l = arrangePadded(e, func(f *field) string { return fmt.Sprint(key(f), "/", f.align) })
	}
	return l
}

func arrangePadded(e *element, key func(*field) string) *layout {
	l, columns := &layout{element: e}, map[string]*column{}
	for _, f := range e.fields {
		if !f.read {
			continue
		}
		c := columns[key(f)]
		if c == nil {
			c = &column{}
			columns[key(f)], l.columns = c, append(l.columns, c)
		}
		f.column, f.offset = c, roundUp(c.size, f.align)
		c.fields, c.size, c.align = append(c.fields, f), f.offset+f.size(), max(c.align, f.align)
	}
	slices.SortStableFunc(l.columns, func(x, y *column) int { return cmp.Compare(y.align, x.align) })
	var before int64
	for i, c := range l.columns {
		c.index, c.size, c.before = i, roundUp(c.size, c.align), before
		before += c.size
	}
	return l
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// position returns how many bytes of the column hold what lay in the first n bytes of the array.
func (l *layout) position(c *column, n int64) int64 {
	var inside int64
	for _, f := range c.fields {
		if rest := n%l.size - f.start; rest > 0 {
			inside = f.offset + min(rest, f.size())
		}
	}
	return n/l.size*c.size + inside
}

func (l *layout) String() string {
	var sizes []string
	unread := l.size
	for _, c := range l.columns {
		sizes = append(sizes, strconv.FormatInt(c.size, 10))
		for _, f := range c.fields {
			unread -= f.size()
		}
	}
	text := fmt.Sprintf("its elements of %d bytes become arrays of %s", l.size, strings.Join(sizes, " + "))
	if unread > 0 {
		text += fmt.Sprintf(", and %d that are never read go", unread)
	}
	return text
}
