package finding

import (
	"fmt"
	"path/filepath"

	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A Place is a position in a source file. Col counts bytes, from 1.
type Place struct {
	File      string
	Line, Col int
	Func      string // as the source names it
	Member    bool   // of a class
}

// PlaceOf returns the place that a debug location names. File leads there from the working directory.
func PlaceOf(loc *ssa.Node) Place {
	p, function := Place{}, srcname.Function(loc)
	p.File, p.Line, p.Col = ssa.Position(loc)
	p.Func, p.Member = srcname.Plain(function.Text("name")), function.Node("declaration") != nil
	// clang moves what an absolute path shares with the working directory into a field of its own.
	dir := loc.Node("scope").Node("file").Text("directory")
	if dir != function.Node("unit").Node("file").Text("directory") && !filepath.IsAbs(p.File) {
		p.File = filepath.Join(dir, p.File)
	}
	return p
}

// Trail returns the place of a location, and then those of the calls through which it was inlined.
func Trail(loc *ssa.Node) (trail []Place) {
	for ; loc != nil; loc = loc.Node("inlinedAt") {
		trail = append(trail, PlaceOf(loc))
	}
	return trail
}

// A Site is one copy of a subject.
type Site struct {
	Trail []Place
	Nth   int    // among those that a macro has put in one place
	Func  string // that holds the copy, as the IR names it
	// Name, if known, is that of an array. It stands in for the first phrase of a finding about several.
	Name string
}

// SiteOf returns the site of what is at loc in f.
func SiteOf(f *ssa.Func, loc *ssa.Node) Site {
	return Site{Trail: Trail(loc), Nth: loc.Node("scope").Int("discriminator"), Func: f.Name}
}

// Key is the same for equal sites.
func (s Site) Key() string { return fmt.Sprint(s.Trail, s.Nth, s.Func) }

// Numbered returns a location at the same place whose site has the given Nth.
func Numbered(loc *ssa.Node, nth int) *ssa.Node {
	scope := loc.Node("scope")
	return loc.With("scope", &ssa.Node{Kind: "DILexicalBlockFile", Fields: []ssa.Field{
		{Name: "scope", Value: scope}, {Name: "file", Value: scope.Node("file")}, {Name: "discriminator", Value: ssa.MDWord(fmt.Sprint(nth))},
	}})
}

// Resolve makes the files of a finding's places absolute, for a compilation that has run in a folder.
func (f *Finding) Resolve(folder string) {
	resolve := func(p *Place) {
		if p.File != "" && !filepath.IsAbs(p.File) {
			p.File = filepath.Join(folder, p.File)
		}
	}
	var trails [][]Place
	for _, p := range f.Phrases {
		trails = append(trails, p.Access, p.Callee, p.Line)
	}
	for _, site := range f.Sites {
		trails = append(trails, site.Trail)
	}
	if f.Around != nil {
		trails = append(trails, f.Around.Trail)
	}
	for _, trail := range trails {
		for i := range trail {
			resolve(&trail[i])
		}
	}
	resolve(&f.Ends)
	for _, other := range f.Others {
		other.Resolve(folder)
	}
}
