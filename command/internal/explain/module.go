package explain

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/transform"
)

// A Module is what came of one compilation with a survey.
type Module struct {
	Folder  string
	Remarks []transform.Remark
	// A profile knows it by these. If a link compiles it again, the Versions are those of both compilations.
	Unit     transform.Unit
	Stamp    uint64
	Versions []finding.Finding
}

func isReason(r transform.Remark) bool {
	return r.Finding.Subject == finding.Loop && r.Finding.Outcome == finding.Serial && !r.Finding.Weak && len(r.Finding.Sites) > 0
}

func blamesUnseenCode(r transform.Remark) bool {
	return isReason(r) && (r.Finding.Unseen || slices.ContainsFunc(r.Finding.Others, func(f *finding.Finding) bool { return f.Unseen }))
}

// BlamesUnseenCode reports whether any reason is a function whose body the module lacks.
func (m *Module) BlamesUnseenCode() bool { return slices.ContainsFunc(m.Remarks, blamesUnseenCode) }

// TakeReasons replaces such reasons with those of a compilation that has seen more, where that leaves the loop serial too.
func (m *Module) TakeReasons(informed []transform.Remark) {
	better := map[string]finding.Finding{}
	for _, r := range informed {
		if isReason(r) {
			better[r.Pass+r.Finding.Sites[0].Key()] = r.Finding
		}
	}
	for i, r := range m.Remarks {
		if !blamesUnseenCode(r) {
			continue
		}
		if reason, ok := better[r.Pass+r.Finding.Sites[0].Key()]; ok {
			f := &m.Remarks[i].Finding
			f.Phrases, f.Advice, f.Others, f.Final = reason.Phrases, reason.Advice, reason.Others, reason.Final
		}
	}
}
