package transform

import "github.com/weft-compiler/weft/analysis/finding"

// A Remark tells the user what a pass did at a place in the source, or why it did nothing.
type Remark struct {
	Pass    string
	Missed  bool   // the pass declined, and Message is its reason
	Func    string // the function as the IR names it
	File    string // empty without debug information
	Line    int
	Col     int
	Message string
	// Finding is what weft explain makes its verdicts of. Most remarks have none.
	Finding finding.Finding
}
