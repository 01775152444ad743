package summary

// This file matches what loops want with what other objects offer. The right result rests on one thing here: that
// a call of each bound name ends in the very function whose IR is imported.

import (
	"bytes"
	"debug/elf"
	"slices"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/command/internal/linkscan"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/transform/crossfile"
)

// An Object is an input of a link, or a member of one.
type Object struct {
	linkscan.Part
	*Record // nil for one that has none from this weft and this clang
	linkscan.Symbols
}

// A Helper is an object to import from.
type Helper struct {
	*Object
	crossfile.Terms
}

// A Task is an object to compile again.
type Task struct {
	*Object
	Helpers []Helper
}

// maxHelpers bounds the files that one imports from.
const maxHelpers = 64

// A Link is the objects of a command of the linker.
type Link struct {
	*linkscan.Inputs
	job      clangjob.Job
	objects  []*Object
	offers   map[string]offer
	definers map[string][]*Object
}

type offer struct {
	from *Object
	crossfile.Offer
}

// Scan reads the records of a link's objects. It returns nil if they show that nothing is to be imported. maker
// gives what a record must have as its Maker.
func Scan(job clangjob.Job, maker func() string) *Link { return scan(job, maker, false) }

// Inquire is Scan for a link that imports whatever any loop calls, though it could not gain by that.
func Inquire(job clangjob.Job, maker func() string) *Link { return scan(job, maker, true) }

func scan(job clangjob.Job, maker func() string, all bool) *Link {
	if job.Has("-r", "--relocatable") || job.ChoosesDefinitions() ||
		job.HasPrefix("@", "-T", "--script", "--start-lib", "--format", "--defsym", "-defsym") || job.Has("-b") {
		return nil
	}
	l := &Link{Inputs: linkscan.ListInputs(job[1:]), job: job, offers: map[string]offer{}}
	for _, part := range l.Parts {
		o := &Object{Part: part}
		if r := read(part.Data); r != nil && r.Maker == maker() {
			if o.Record = r; all {
				r.Offers = append(r.Offers, r.Withheld...)
				r.Wants = seq.Map(r.Called, func(name string) []crossfile.Call { return []crossfile.Call{{Name: name}} })
			}
			for _, f := range r.Offers {
				l.offers[f.Name] = offer{o, f}
			}
		}
		l.objects = append(l.objects, o)
	}
	offered := func(name string) bool { return l.offers[name].from != nil }
	for name, f := range l.offers {
		if all {
			f.Needs = seq.Keep(f.Needs, offered)
			l.offers[name] = f
		}
	}
	if !slices.ContainsFunc(l.objects, func(o *Object) bool { return len(l.satisfied(o, offered)) > 0 }) {
		return nil
	}
	return l
}

// satisfied returns, for each loop of o whose wants are all available, those and what they need in turn.
func (l *Link) satisfied(o *Object, available func(string) bool) (loops [][]string) {
	if o.Record == nil || !o.File.Replaceable() {
		return nil
	}
	takesTurns := func(call crossfile.Call) bool { return call.Shared&l.offers[call.Name].Relinks != 0 }
	for _, calls := range o.Wants {
		wanted := seq.Map(calls, func(call crossfile.Call) string { return call.Name })
		names := flood.From(func(name string) []string { return l.offers[name].Needs }, wanted...)
		if !slices.ContainsFunc(calls, takesTurns) && !slices.ContainsFunc(names, func(name string) bool { return !available(name) }) {
			loops = append(loops, names)
		}
	}
	return loops
}

// Tasks lists the objects that might gain by being compiled again.
func (l *Link) Tasks() (tasks []Task) {
	l.readSymbols()
	intact := map[*Object]bool{}
	trusted := func(o *Object) bool { return seq.Memo(intact, o, func() bool { return isIntact(o.Data) }) }
	for _, o := range l.linked() {
		var names []string
		for _, loop := range l.satisfied(o, func(name string) bool {
			from := l.offers[name].from
			return from != nil && l.binds(o, name, from) && trusted(from) && !l.usesAlias(from)
		}) {
			if more := slices.Concat(names, loop); fits(l.helpers(o, more)) {
				names = more
			}
		}
		if helpers := l.helpers(o, names); len(helpers) > 0 && trusted(o) {
			for i, h := range helpers {
				helpers[i].Bound = seq.Keep(h.Defined, func(name string) bool { return l.binds(o, name, h.Object) })
				helpers[i].Alike = h.Job.RoundsLike(o.Job) && h.StripReassoc == o.StripReassoc
			}
			tasks = append(tasks, Task{o, helpers})
		}
	}
	return tasks
}

func (l *Link) readSymbols() {
	l.definers = map[string][]*Object{}
	for _, o := range l.objects {
		var err error
		if o.Symbols, err = linkscan.SymbolsOf(o.Data); err != nil {
			l.Incomplete = true
		}
		for _, name := range o.Defined {
			l.definers[name] = seq.Add(l.definers[name], o)
		}
	}
}

// usesAlias reports whether an object names a variable that has two names, which the passes would take for two variables.
func (l *Link) usesAlias(o *Object) bool {
	return len(o.Aliased) > 0 || slices.ContainsFunc(o.Undefined, func(name string) bool {
		return slices.ContainsFunc(l.definers[name], func(definer *Object) bool { return slices.Contains(definer.Aliased, name) })
	})
}

// linked lists the objects that the linker may take. Most of a large archive is not among them.
func (l *Link) linked() []*Object {
	if l.Incomplete || l.job.Has("--whole-archive", "-whole-archive") {
		return l.objects
	}
	taken := seq.Set(flood.From(func(o *Object) []*Object {
		return seq.Flat(o.Undefined, func(name string) []*Object { return l.definers[name] })
	}, seq.Keep(l.objects, func(o *Object) bool {
		return !o.IsMember() || slices.ContainsFunc(o.Defined, func(name string) bool { return l.Named[name] })
	})...))
	return seq.Keep(l.objects, func(o *Object) bool { return taken[o] })
}

// binds reports whether a call of a name in user is sure to reach the definition in another object.
func (l *Link) binds(user *Object, name string, definer *Object) bool {
	visibility, strong := definer.Functions[name]
	if !strong || len(l.definers[name]) != 1 || l.Named[name] || definer.IsMember() && l.Incomplete {
		return false
	}
	if !l.job.Has("-shared", "-Bshareable") {
		return true
	}
	if definer.IsMember() && definer.File.Position < user.File.Position { // the name may stay undefined
		return false
	}
	symbolic := l.job.Has("-Bsymbolic", "-Bsymbolic-functions") &&
		!l.job.HasPrefix("-Bno-symbolic", "--dynamic-list", "-dynamic-list", "--export-dynamic-symbol")
	return visibility != elf.STV_DEFAULT || symbolic
}

// helpers groups some offered names by their objects. The user's own need no import.
func (l *Link) helpers(user *Object, names []string) (helpers []Helper) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		from := l.offers[name].from
		if i := slices.IndexFunc(helpers, func(h Helper) bool { return h.Object == from }); i >= 0 {
			helpers[i].Wanted = append(helpers[i].Wanted, name)
		} else if from != user {
			helpers = append(helpers, Helper{from, crossfile.Terms{Wanted: []string{name}}})
		}
	}
	return helpers
}

func fits(helpers []Helper) bool {
	size := 0
	for _, h := range helpers {
		size += h.Size
	}
	return size <= MaxIR && len(helpers) <= maxHelpers
}

// Accepts reports whether an object may take the place of the task's. Inlined code brings references of its own,
// which must not make the linker take another member of an archive than it would have.
func (l *Link) Accepts(t Task, object []byte) bool {
	symbols, err := linkscan.SymbolsOf(object)
	return err == nil && !slices.ContainsFunc(symbols.Undefined, func(name string) bool {
		members := seq.Keep(l.definers[name], func(o *Object) bool { return o.IsMember() })
		return len(members) > 0 && len(l.definers[name]) > 1 && !slices.Contains(t.Undefined, name) && t.helpersUse(name)
	})
}

func (t Task) helpersUse(name string) bool {
	return slices.ContainsFunc(t.Helpers, func(h Helper) bool { return slices.Contains(h.Undefined, name) || slices.Contains(h.Defined, name) })
}

// KeepReferences returns IR whose object refers to each function that the task's did and that was imported. If all
// its calls were inlined, the linker would otherwise leave out its member of an archive, and that one's constructors.
func (t Task) KeepReferences(ir []byte) []byte {
	out := bytes.NewBuffer(ir)
	for _, h := range t.Helpers {
		for _, name := range h.Wanted {
			if h.IsMember() && slices.Contains(t.Undefined, name) {
				out.WriteString(`module asm ".globl \22` + name + `\22"` + "\n")
			}
		}
	}
	return out.Bytes()
}
