package llvm

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfFile   tokenKind = iota
	punctuation           // one character, or "..."
	keyword               // define, i32, DW_TAG_member
	number                // 1, -2.5e+00, 0x3FF0000000000000
	quoted                // "text"
	charArray             // c"text"
	table                 // [i32 1, i32 2, ...], if it is long and names no symbol
	label                 // name: (the text is without the colon)
	localName             // %name
	globalName            // @name
	comdatName            // $name
	hashName              // #0, #dbg_value
	metaName              // !dbg, !DILocation
	metaNumber            // !0
	metaString            // !"text"
)

type token struct {
	text       string // as spelled
	pos        int
	kind       tokenKind
	startsLine bool
}

// A lexer holds one token. It is small, so to look ahead is to copy it.
type lexer struct {
	src     string
	tok     token
	end     int // of tok
	prevEnd int // of the token before
}

var nameChars = func() (set [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._" {
		set[c] = true
	}
	return set
}()

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNumeral(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

// at returns byte i of the source, or 0 past its end.
func (l *lexer) at(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

// seek makes the token at pos the current one.
func (l *lexer) seek(pos int) {
	l.end = pos
	l.advance()
}

// tokenAt returns the token at pos, or the next one, and leaves the current one as it is.
func (l *lexer) tokenAt(pos int) token {
	ahead := *l
	ahead.seek(pos)
	return ahead.tok
}

func (l *lexer) peek() token { return l.tokenAt(l.end) }

func (l *lexer) advance() {
	l.prevEnd = l.end
	start, startsLine := l.skipSpace(l.end)
	kind, end := l.scan(start)
	l.tok, l.end = token{l.src[start:end], start, kind, startsLine}, end
	if kind >= keyword && kind <= quoted && l.at(end) == ':' {
		l.tok.kind, l.end = label, end+1
	}
}

func (l *lexer) skipSpace(i int) (end int, sawNewline bool) {
	for ; i < len(l.src); i++ {
		switch l.src[i] {
		case ' ', '\t':
		case '\n', '\r':
			sawNewline = true
		case ';':
			i = l.lineEnd(i) - 1
		default:
			return i, sawNewline
		}
	}
	return i, true
}

func (l *lexer) lineEnd(i int) int {
	if n := strings.IndexAny(l.src[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(l.src)
}

func (l *lexer) scan(i int) (tokenKind, int) {
	c, next := l.at(i), l.at(i+1)
	switch {
	case i == len(l.src):
		return endOfFile, i
	case c == '%':
		return localName, l.sigilEnd(i)
	case c == '@':
		return globalName, l.sigilEnd(i)
	case c == '#':
		return hashName, l.sigilEnd(i)
	case c == '$' && l.at(l.nameEnd(i)) != ':':
		return comdatName, l.sigilEnd(i)
	case c == '!':
		return l.scanMetadata(i)
	case c == '[':
		if end := l.tableEnd(i); end-i >= shortestTable {
			return table, end
		}
	case c == '"':
		return quoted, l.stringEnd(i)
	case c == 'c' && next == '"':
		return charArray, l.stringEnd(i + 1)
	case isDigit(c) || c == '+' || c == '-' && isDigit(next):
		end := l.nameEnd(i + 1)
		if l.at(end) == '+' && l.src[end-1]|0x20 == 'e' {
			end = l.nameEnd(end + 1)
		}
		return number, end
	case c == '.' && l.src[i:l.nameEnd(i)] == "...":
		return punctuation, i + 3
	case nameChars[c]:
		return keyword, l.nameEnd(i)
	}
	_, size := utf8.DecodeRuneInString(l.src[i:]) // so that an error shows the whole character
	return punctuation, i + size
}

// shortestTable is the bytes of text from which an array of plain data is kept as it is spelled. No pass
// needs its elements, and a value for each would cost many times what clang spends on them.
const shortestTable = 64 << 10

// tableEnd returns the end of the constant array that opens at i, or 0 if it is something else, leaves its
// line, or names what the printer may rename.
func (l *lexer) tableEnd(i int) int {
	const deepest = 16 // this bounds how often a byte is scanned
	if first := l.at(i + 1); first == ' ' || isDigit(first) || strings.HasPrefix(l.src[i+1:], "label") {
		return 0
	}
	for depth := 0; i < len(l.src) && depth <= deepest; i++ {
		switch l.src[i] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"':
			i = l.stringEnd(i) - 1
		case '%':
			if isDigit(l.at(i + 1)) {
				return 0
			}
		case '@', '*', '!', ';', '\n', '\r':
			return 0
		}
	}
	return 0
}

func (l *lexer) scanMetadata(i int) (tokenKind, int) {
	switch next := l.at(i + 1); {
	case next == '"':
		return metaString, l.stringEnd(i + 1)
	case isDigit(next):
		return metaNumber, l.nameEnd(i + 1)
	case nameChars[next] || next == '\\':
		end := l.nameEnd(i + 1)
		for l.at(end) == '\\' {
			end = l.nameEnd(end + 1)
		}
		return metaName, end
	}
	return punctuation, i + 1
}

func (l *lexer) nameEnd(i int) int {
	for i < len(l.src) && nameChars[l.src[i]] {
		i++
	}
	return i
}

func (l *lexer) sigilEnd(i int) int {
	if l.at(i+1) == '"' {
		return l.stringEnd(i + 1)
	}
	end := l.nameEnd(i + 1)
	if end == i+1 {
		failAt(i, "expected a name after '%c'", l.src[i])
	}
	return end
}

func (l *lexer) stringEnd(open int) int {
	n := strings.IndexByte(l.src[open+1:], '"')
	if n < 0 {
		failAt(open, "the string has no closing quote")
	}
	return open + n + 2
}

// unquote returns the bytes that a quoted string stands for.
func unquote(s string) string {
	s = s[1 : len(s)-1]
	if !strings.Contains(s, `\`) {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) && s[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// A name identifies a type, a symbol, a value or a block. %7 and %"7" are different names.
type name struct {
	text     string
	numbered bool
}

func (t token) name() name {
	s := t.text
	if t.kind != label {
		s = s[1:]
	}
	if s[0] != '"' {
		return name{s, isNumeral(s)}
	}
	if s == `""` {
		failAt(t.pos, "a name cannot be empty")
	}
	return name{text: unquote(s)}
}

// kept returns the name as the IR keeps it: numbers are given out anew by the printer.
func (n name) kept() string {
	if n.numbered {
		return ""
	}
	return n.text
}
