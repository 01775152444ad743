package rewrite

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/base/seq"
)

type kind uint8

const (
	punctuation kind = iota
	word
	literal
	pragma
	keyword // of Cilk; also #pragma cilk
)

// A place is where a token came from.
type place struct {
	file      string // with its quotes, as line markers spell it
	system    bool
	line, col int
}

type token struct {
	place
	kind       kind
	text       string
	start, end int
	partner    int // the index of the matching bracket
}

// A directive is a line that is no token: a line marker, a #define or an #undef.
type directive struct {
	start int
	macro string
	text  string
}

// A source is preprocessed text, cut up.
type source struct {
	text            []byte // with the definitions of macros blanked
	tokens          []token
	markers, macros []directive
}

type lexer struct {
	source
	place
	pos, lineStart int
}

var (
	lineMarker = lazy.Regexp(`^#\s*(?:line\s+)?(\d+)(?:\s+("(?:[^"\\]|\\.)*"))?([\s\d]*)$`)
	definition = lazy.Regexp(`^#\s*(?:define|undef)\s+([^\s(]+)`)
	cilkPragma = lazy.Regexp(`^#\s*pragma\s+cilk\b`)

	keywords    = []string{spawnWord, syncWord, scopeWord, forWord, reducerWord}
	rawPrefixes = []string{"R", "LR", "uR", "UR", "u8R"}
	operators   = strings.Fields("<<= >>= <=> ->* ... :: -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= <% %> <: :>")
	digraphs    = map[string]string{"<%": "{", "%>": "}", "<:": "[", ":>": "]"}
)

func lex(text []byte) source {
	l := &lexer{source: source{text: slices.Clone(text)}, place: place{line: 1}}
	for first := true; l.pos < len(l.text); {
		switch c := l.text[l.pos]; {
		case c == '\n':
			l.advance(l.pos + 1)
			first = true
		case c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v':
			l.pos++
		case l.sees("//"):
			l.pos = l.find("\n", l.pos)
		case l.sees("/*"):
			l.advance(l.find("*/", l.pos+2) + 2)
		case c == '#' && first:
			l.directive()
		default:
			l.token()
			first = false
		}
	}
	return l.source
}

// A Token is a word, a literal, an operator or a whole directive of preprocessed source.
type Token struct {
	Text   string
	File   string // with its quotes, as line markers spell it
	Line   int
	System bool // the file is a header of the system
}

// Tokens cuts up preprocessed C or C++, which need not be Cilk.
func Tokens(preprocessed []byte) (list []Token) {
	return seq.Map(lex(preprocessed).tokens, func(t token) Token { return Token{t.text, t.file, t.line, t.system} })
}

func (l *lexer) sees(s string) bool {
	return len(l.text)-l.pos >= len(s) && string(l.text[l.pos:l.pos+len(s)]) == s
}

// find returns the offset of the next s, or that of the end.
func (l *lexer) find(s string, from int) int {
	if i := bytes.Index(l.text[from:], []byte(s)); i >= 0 {
		return from + i
	}
	return len(l.text)
}

func (l *lexer) advance(to int) {
	for to = min(to, len(l.text)); l.pos < to; l.pos++ {
		if l.text[l.pos] == '\n' {
			l.line, l.lineStart = l.line+1, l.pos+1
		}
	}
}

func (l *lexer) add(k kind, end int) {
	end = min(end, len(l.text))
	t := token{place: l.place, kind: k, text: string(l.text[l.pos:end]), start: l.pos, end: end}
	t.col = max(l.pos-l.lineStart+1, 1)
	switch {
	case k == word && slices.Contains(keywords, t.text):
		t.kind = keyword
		if t.text != reducerWord {
			l.lineStart++ // the macro that the user wrote is one letter shorter
		}
	case k == punctuation && digraphs[t.text] != "":
		t.text = digraphs[t.text]
	}
	l.tokens = append(l.tokens, t)
	l.advance(end)
}

func (l *lexer) directive() {
	end := l.find("\n", l.pos)
	line := string(l.text[l.pos:end])
	if m := definition().FindStringSubmatch(line); m != nil {
		l.macros = append(l.macros, directive{l.pos, m[1], line})
		copy(l.text[l.pos:end], strings.Repeat(" ", len(line)))
	} else if m := lineMarker().FindStringSubmatch(line); m != nil {
		l.markers = append(l.markers, directive{start: l.pos, text: line})
		next, _ := strconv.ParseInt(m[1], 10, 32)
		l.line = int(next) - 1
		if m[2] != "" {
			l.file, l.system = m[2], strings.Contains(m[3], "3")
		}
	} else if cilkPragma().MatchString(line) {
		l.add(keyword, end)
	} else {
		l.add(pragma, end)
	}
	l.pos = end
}

func (l *lexer) token() {
	switch c := l.text[l.pos]; {
	case isDigit(c):
		l.add(literal, l.numberEnd())
	case isLetter(c):
		l.wordOrRawString()
	case c == '"' || c == '\'':
		l.add(literal, l.quoteEnd())
	case l.sees("<::"):
		l.add(punctuation, l.pos+1)
	default:
		length := 1
		if i := slices.IndexFunc(operators, l.sees); i >= 0 {
			length = len(operators[i])
		}
		l.add(punctuation, l.pos+length)
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c == '\\' || c >= 0x80
}

func (l *lexer) continuesWord(i int) bool {
	return i < len(l.text) && (isLetter(l.text[i]) || isDigit(l.text[i]))
}

func (l *lexer) numberEnd() int {
	i := l.pos
	for l.continuesWord(i) || i < len(l.text) && (l.text[i] == '.' || l.text[i] == '\'' && l.continuesWord(i+1)) {
		i++
	}
	return i
}

func (l *lexer) wordOrRawString() {
	end := l.pos
	for l.continuesWord(end) {
		end++
	}
	if end < len(l.text) && l.text[end] == '"' && slices.Contains(rawPrefixes, string(l.text[l.pos:end])) {
		const longestDelimiter = 16
		delimiter, _, ok := strings.Cut(string(l.text[end+1:min(end+2+longestDelimiter, len(l.text))]), "(")
		if ok && !strings.ContainsAny(delimiter, " )\\\t\n") {
			l.add(literal, l.find(")"+delimiter+`"`, end+2+len(delimiter))+len(delimiter)+2)
			return
		}
	}
	l.add(word, end)
}

// quoteEnd ends an unclosed literal with its line.
func (l *lexer) quoteEnd() int {
	i := l.pos + 1
	for ; i < len(l.text) && l.text[i] != '\n'; i++ {
		switch l.text[i] {
		case '\\':
			i++
		case l.text[l.pos]:
			return i + 1
		}
	}
	return i
}
