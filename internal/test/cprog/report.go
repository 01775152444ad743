package cprog

import (
	"regexp"
	"strconv"
)

// A Remark is one of weft's located remarks.
type Remark struct {
	File    string
	Line    int
	Message string
	// Pass is the name in the remark's tag, such as "weft-parallelize".
	Pass   string
	Missed bool
}

var remarkLine = regexp.MustCompile(`(?m)^(.+?):(\d+):\d+: remark: (.*) \[-Rpass(-missed)?=(weft-[^\]]+)\]$`)

func parseRemarks(diagnostics string) []Remark {
	var remarks []Remark
	for _, m := range remarkLine.FindAllStringSubmatch(diagnostics, -1) {
		line, _ := strconv.Atoi(m[2])
		remarks = append(remarks, Remark{File: m[1], Line: line, Message: m[3], Missed: m[4] != "", Pass: m[5]})
	}
	return remarks
}

// Stat returns one of the runtime's counters. A program without the runtime counts nothing.
func (r Result) Stat(name string) int {
	m := regexp.MustCompile(`(?m)^weft:.* ` + regexp.QuoteMeta(name) + `=(\d+)`).FindStringSubmatch(r.Stderr)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	return n
}
