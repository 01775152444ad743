package rewrite

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/base/seq"
)

// A piece of the output is the tokens from first up to end, or else new text that takes the place of
// token first. Text is made last, because what a jump must sync is known only at the function's end.
type piece struct {
	first, end int
	text       func() string
}

// copyTo passes the tokens from the cursor up to end through.
func (r *rewriter) copyTo(end int) {
	if end > r.cursor {
		r.pieces, r.cursor = append(r.pieces, piece{first: r.cursor, end: end}), end
	}
}

// drop leaves out the tokens from first up to end.
func (r *rewriter) drop(first, end int) {
	r.copyTo(first)
	r.cursor = end
}

// later adds text that diagnostics and debuggers attribute to token at.
func (r *rewriter) later(at int, text func() string) {
	r.pieces = append(r.pieces, piece{first: at, text: text})
}

func (r *rewriter) emit(at int, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.later(at, func() string { return text })
}

// quote adds an expression or declaration, wherever the cursor was.
func (r *rewriter) quote(s span) {
	r.cursor = s.first
	r.scan(s)
	r.copyTo(s.end)
}

// An edit changes one token, wherever that is copied.
type edit struct {
	before, after string
	omitted       bool
}

func (r *rewriter) edit(i int) *edit { return seq.Memo(r.edits, i, func() *edit { return &edit{} }) }

func (r *rewriter) insertBefore(i int, format string, args ...any) {
	r.edit(i).before += " " + fmt.Sprintf(format, args...)
}

func (r *rewriter) insertAfter(i int, format string, args ...any) {
	r.edit(i).after += " " + fmt.Sprintf(format, args...)
}

// A wrapping is text around an expression.
type wrapping struct {
	span
	opening, closing string
}

func (r *rewriter) wrap(s span, opening, closing string) {
	if !s.empty() {
		r.wrappings = append(r.wrappings, wrapping{s, opening, closing})
	}
}

// nestWrappings turns them into edits, the shorter inside the longer.
func (r *rewriter) nestWrappings() {
	slices.SortStableFunc(r.wrappings, func(a, b wrapping) int { return (b.end - b.first) - (a.end - a.first) })
	for _, w := range r.wrappings {
		r.insertBefore(w.first, "%s", w.opening)
		last := r.edit(w.end - 1)
		last.after = w.closing + last.after
	}
}

func (r *rewriter) omit(s span) {
	for i := s.first; i < s.end; i++ {
		r.edit(i).omitted = true
	}
}

// A printer keeps every token on its line and in its column, by means of line markers.
type printer struct {
	source
	out  bytes.Buffer
	next int // the token that would follow on from what is printed, or -1
}

func render(s source, pieces []piece, edits map[int]*edit) []byte {
	p := &printer{source: s}
	for _, piece := range pieces {
		if piece.text == nil {
			p.copyEdited(piece.first, piece.end, edits)
		} else {
			p.add(piece.first, piece.text())
		}
	}
	p.out.WriteByte('\n')
	return p.out.Bytes()
}

// add prints new text in the place of token at.
func (p *printer) add(at int, text string) {
	if text != "" {
		p.moveTo(p.tokens[at])
		p.out.WriteString(text)
	}
}

func (p *printer) copyEdited(first, end int, edits map[int]*edit) {
	for i := first; i < end && len(edits) > 0; i++ {
		if e := edits[i]; e != nil {
			p.copy(first, i)
			if p.add(i, e.before); !e.omitted {
				p.copy(i, i+1)
			}
			p.add(i, e.after)
			first = i + 1
		}
	}
	p.copy(first, end)
}

func (p *printer) copy(first, end int) {
	if first == end {
		return
	}
	from, to := p.tokens[first].start, p.tokens[end-1].end
	switch {
	case first != p.next:
		p.moveTo(p.tokens[first])
	case first == 0:
		from = 0
	default:
		from = p.tokens[first-1].end
	}
	p.out.Write(p.text[from:to])
	for len(p.markers) > 0 && p.markers[0].start < to {
		p.markers = p.markers[1:]
	}
	p.next = end
}

func (p *printer) moveTo(t token) {
	// The markers that enter and leave headers must stay balanced.
	for ; len(p.markers) > 0 && p.markers[0].start < t.start; p.markers = p.markers[1:] {
		p.startLine()
		p.out.WriteString(p.markers[0].text)
	}
	p.startLine()
	fmt.Fprintf(&p.out, "# %d %s", max(t.line, 0), t.file)
	if t.system {
		p.out.WriteString(" 3")
	}
	const widest = 1000 // a macro may put thousands of keywords on one line
	p.out.WriteString("\n" + strings.Repeat(" ", min(t.col-1, widest)))
	p.next = -1
}

func (p *printer) startLine() {
	if p.out.Len() > 0 {
		p.out.WriteByte('\n')
	}
}
