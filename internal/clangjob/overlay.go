package clangjob

import (
	"encoding/json"
	"path/filepath"
)

// Overlay describes, for -ivfsoverlay, a file system in which the file called name has the contents
// of another. LLVM names a module after the file that it reads, and sanitizers and LTO put that name
// in their output, so it must not be a temporary file's.
func Overlay(name, contents string) ([]byte, error) {
	type entry struct {
		Type     string `json:"type"`
		Name     string `json:"name"`
		Contents string `json:"external-contents"`
	}
	type overlay struct {
		Version       int     `json:"version"`
		ExternalNames bool    `json:"use-external-names"`
		Roots         []entry `json:"roots"`
	}
	name, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	return json.Marshal(overlay{Roots: []entry{{"file", name, contents}}})
}
