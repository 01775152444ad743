package clangjob

// This file reads and writes response files as clang does on Linux: words are parted by white space,
// either kind of quote groups them, and a backslash escapes any character, even within quotes.

import (
	"os"
	"slices"
	"strings"
)

// Expand replaces each @FILE by the words in FILE. Any that it cannot follow is left for clang, which
// knows more encodings and words the errors.
func Expand(args []string) []string {
	if slices.Contains(args, "--rsp-quoting=windows") {
		return args
	}
	return expand(args, nil)
}

func expand(args []string, enclosing []os.FileInfo) []string {
	var expanded []string
	for _, arg := range args {
		if text, file, ok := readResponse(arg, enclosing); ok {
			expanded = append(expanded, expand(Words(text), append(enclosing, file))...)
		} else {
			expanded = append(expanded, arg)
		}
	}
	return expanded
}

func readResponse(arg string, enclosing []os.FileInfo) (text string, file os.FileInfo, ok bool) {
	name, ok := strings.CutPrefix(arg, "@")
	if !ok {
		return "", nil, false
	}
	file, err := os.Stat(name)
	if err != nil || slices.ContainsFunc(enclosing, func(outer os.FileInfo) bool { return os.SameFile(outer, file) }) {
		return "", nil, false
	}
	data, err := os.ReadFile(name)
	isUTF16 := slices.Contains(data, 0)
	return strings.TrimPrefix(string(data), "\uFEFF"), file, err == nil && !isUTF16
}

const blanks = " \t\r\n"

// Words splits a response file, or a command of a compilation database, which are quoted alike.
func Words(text string) []string {
	var words []string
	var word []byte
	var quote byte
	endWord := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), nil
		}
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(blanks, c) >= 0:
			endWord()
		default:
			word = append(word, c)
		}
	}
	endWord()
	return words
}

// Quote spells words so that a response file, make and a shell's eval each give them back.
func Quote(words []string) string {
	var text []byte
	for i, word := range words {
		if i > 0 {
			text = append(text, ' ')
		}
		for _, c := range []byte(word) {
			if strings.IndexByte(blanks+"\\\"'`$&;|<>()*?[#", c) >= 0 {
				text = append(text, '\\')
			}
			text = append(text, c)
		}
	}
	return string(text)
}
