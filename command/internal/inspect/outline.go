package inspect

import (
	"bytes"
	"fmt"
	"strings"
)

// An outline is text in which depth is shown by indenting.
type outline struct {
	bytes.Buffer
	depth int
}

func (o *outline) line(format string, args ...any) {
	fmt.Fprintf(o, "%s%s\n", strings.Repeat("  ", o.depth), fmt.Sprintf(format, args...))
}

// under writes a heading, and then what body writes, one step deeper.
func (o *outline) under(heading string, body func()) {
	o.line("%s", heading)
	o.depth++
	body()
	o.depth--
}

// field writes a line unless its value is empty.
func (o *outline) field(name, value string) {
	if value != "" {
		o.line("%s: %s", name, value)
	}
}

// section is field for several values, each on a line of its own.
func (o *outline) section(name string, values []string) {
	if len(values) == 0 {
		return
	}
	o.under(name+":", func() {
		for _, value := range values {
			o.line("%s", value)
		}
	})
}

// A report is an outline about one function.
type report struct {
	*outline
	*listing
	Subject
}

func eachFunc(noun string, write func(report)) func(Subject) []byte {
	return func(s Subject) []byte {
		var o outline
		for _, f := range s.Funcs {
			o.under(fmt.Sprintf("%s of %s:", noun, title(f)), func() {
				before := o.Len()
				if write(report{&o, newListing(f), s}); o.Len() == before {
					o.line("none")
				}
			})
		}
		return o.Bytes()
	}
}
