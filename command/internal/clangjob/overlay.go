package clangjob

import (
	"fmt"
	"path/filepath"
)

// Overlay describes, for -ivfsoverlay, a file system in which the file called name has the contents
// of another. LLVM names a module after the file that it reads, and sanitizers and LTO put that name
// in their output, so it must not be a temporary file's.
func Overlay(name, contents string) ([]byte, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	const layout = `{"version": 0, "use-external-names": false, "roots": [{"type": "file", "name": "%s", "external-contents": "%s"}]}`
	return fmt.Appendf(nil, layout, escapePath(name), escapePath(contents)), nil
}

// escapePath keeps the bytes of a path that is not UTF-8, which a JSON encoder would replace.
func escapePath(path string) (escaped []byte) {
	for _, c := range []byte(path) {
		if c < ' ' || c == '"' || c == '\\' {
			escaped = fmt.Appendf(escaped, `\x%02x`, c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return escaped
}
