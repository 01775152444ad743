// Package lazy puts off work that most runs of weft never need, since a build starts it twice for each file.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the compiled pattern, which must be valid.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
