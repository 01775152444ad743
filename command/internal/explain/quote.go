package explain

// clang locates a store at its operator, an element at its first name, and a member at the
// member's name. From any of these the whole operand can be found by matching brackets.

import (
	"slices"
	"strings"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/transform"
)

// Quoted returns the message of a remark, with the source's own text for the accesses in its file.
func (s Sources) Quoted(r transform.Remark) string {
	quoted := r.Finding
	quoted.Phrases = slices.Clone(quoted.Phrases)
	for i, p := range quoted.Phrases {
		if at := slices.IndexFunc(p.Access, func(place finding.Place) bool { return place.File == r.File }); at >= 0 {
			quoted.Phrases[i].Text = s.quote(Position{r.File, p.Access[at].Line, p.Access[at].Col}, p.Text)
		}
	}
	return strings.Replace(r.Message, r.Finding.Error(), quoted.Error(), 1)
}

// quote returns the text of the access at p, in quotes, or name if that cannot be cut from the line.
func (s Sources) quote(p Position, name string) string {
	const longest = 60
	line, offset, ok := s.at(p)
	if !ok {
		return name
	}
	text := accessAt(line, offset)
	before := strings.TrimRight(line[:offset], " \t")
	isStatement := strings.HasSuffix(text, ")") && strings.HasPrefix(line[offset:], text) &&
		(before == "" || strings.ContainsAny(before[len(before)-1:], "{;}"))
	if text == "" || len(text) > longest || isStatement || s.mayHaveMoved(p) && !strings.Contains(text, strings.Trim(name, "'")) {
		return name
	}
	return "'" + readable(text) + "'"
}

var assignment = lazy.Regexp(`^(\+\+|--|([-+*/%&|^]|<<|>>)?=)`)

// accessAt returns "" if there is no access at the offset, or it goes beyond the line.
func accessAt(line string, offset int) string {
	operator := assignment().FindString(line[offset:])
	before := strings.TrimRight(line[:offset], " \t")
	switch {
	case (operator == "++" || operator == "--") && !endsOperand(before):
		return operandFrom(strings.TrimLeft(line[offset+2:], " \t"))
	case operator != "":
		start := operandStart(before)
		return before[len(strings.TrimRight(before[:start], "*")):]
	case line[offset] == '*':
		return operandFrom(line[offset:])
	case !isWordByte(line[offset]) || offset > 0 && isWordByte(line[offset-1]):
		return ""
	}
	start, rest := operandStart(line[:offset+wordLength(line[offset:])]), operandFrom(line[offset:])
	if rest == "" {
		return ""
	}
	return line[start:offset] + strings.TrimRight(rest, "+-")
}

// operandFrom returns the unary expression that text starts with.
func operandFrom(text string) string {
	end := len(text) - len(strings.TrimLeft(text, "*"))
	for end < len(text) {
		length := max(wordLength(text[end:]), bracketed(text[end:]), len(selector().FindString(text[end:])))
		if length == 0 {
			break
		}
		end += length
	}
	if strings.HasPrefix(text[end:], "[") || strings.HasPrefix(text[end:], "(") {
		return ""
	}
	return text[:end]
}

var selector = lazy.Regexp(`^(\.|->|::|\+\+|--)`)

// operandStart returns where the postfix expression starts that text ends with, or len(text).
func operandStart(text string) int {
	rest := text
	for {
		switch last := len(rest) - 1; {
		case last < 0:
			return 0
		case rest[last] == ']' || rest[last] == ')':
			open := opening(rest)
			if open < 0 {
				return len(text)
			}
			rest = rest[:open]
			continue
		case isWordByte(rest[last]):
			for rest != "" && isWordByte(rest[len(rest)-1]) {
				rest = rest[:len(rest)-1]
			}
		case rest == text && (strings.HasSuffix(rest, "++") || strings.HasSuffix(rest, "--")):
			rest = rest[:last-1]
			continue
		}
		switch {
		case strings.HasSuffix(rest, "."):
			rest = rest[:len(rest)-1]
		case strings.HasSuffix(rest, "->"), strings.HasSuffix(rest, "::"):
			rest = rest[:len(rest)-2]
		default:
			return len(rest)
		}
	}
}

// bracketed returns the length of the brackets that text starts with, or 0.
func bracketed(text string) int {
	depth := 0
	for i := range len(text) {
		if depth += nesting(text[i]); depth <= 0 {
			if i == 0 {
				return 0
			}
			return i + 1
		}
	}
	return 0
}

// opening returns where the brackets start that text ends with, or -1.
func opening(text string) int {
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		if depth += nesting(text[i]); depth == 0 {
			return i
		}
	}
	return -1
}

func nesting(c byte) int {
	switch c {
	case '(', '[':
		return 1
	case ')', ']':
		return -1
	}
	return 0
}

func endsOperand(text string) bool {
	return strings.HasSuffix(text, "]") || text != "" && isWordByte(text[len(text)-1]) && !strings.HasSuffix(text, "else") ||
		strings.HasSuffix(text, ")") && strings.HasPrefix(text[opening(text)+1:], "*")
}

func wordLength(text string) (n int) {
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return n
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
