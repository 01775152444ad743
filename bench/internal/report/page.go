package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Section is the part of a Markdown file between the lines <!-- bench NAME --> and <!-- end NAME -->.
type Section struct {
	Page, Name string
}

// Check returns the error that writing would meet in the page, so that no run is wasted.
func (s Section) Check() error {
	_, _, err := s.surroundings()
	return err
}

// Write replaces the section's text, and leaves the rest of the page as it is.
func (s Section) Write(text string) error {
	before, after, err := s.surroundings()
	if err != nil {
		return err
	}
	return os.WriteFile(s.Page, []byte(before+"\n"+text+"\n"+after), 0o644)
}

// WriteSuite writes a caption, a table and a chart. The chart goes in a folder beside the page.
func (s Section) WriteSuite(caption string, suite Suite) error {
	svg, err := suite.chart()
	if err != nil {
		return err
	}
	link := "charts/" + s.Name + ".svg"
	path := filepath.Join(filepath.Dir(s.Page), link)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, svg, 0o644); err != nil {
		return err
	}
	return s.Write(fmt.Sprintf("%s\n\n%s\n![The table's speed-ups](%s)\n", caption, suite.Table(), link))
}

func (s Section) surroundings() (before, after string, err error) {
	page, err := os.ReadFile(s.Page)
	if err != nil {
		return "", "", err
	}
	begin, end := "<!-- bench "+s.Name+" -->", "<!-- end "+s.Name+" -->"
	before, rest, _ := strings.Cut(string(page), begin+"\n")
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", "", fmt.Errorf("%s: error: no place for the suite %q; add a line %s and then a line %s", s.Page, s.Name, begin, end)
	}
	return before + begin + "\n", end + after, nil
}
