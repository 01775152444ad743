// Package finding is the structure behind a remark: how a loop, a task or an array ends up, which
// places in the source are to blame, and what would change it.
package finding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/ssa"
)

// A Subject is a kind of thing that gets a verdict.
type Subject string

// The subjects.
const (
	Loop  Subject = "loop"
	Task  Subject = "task"
	Array Subject = "array"
	// Region is a parallel region of OpenMP.
	Region Subject = "region"
	// Function gets no verdict. Its two Sites are its first and last lines.
	Function Subject = "function"
	// Program has Conditions on which all parallel code depends, since one of its files may keep it on one thread.
	Program Subject = "program"
	// Call gets none either. It leads to loops in the function that its Phrase names as the IR does.
	Call Subject = "call"
	// Version is new code for the nests at its Sites. A profile knows it by its Key, and counts which of its Conditions failed.
	Version Subject = "version"
)

// An Outcome is how a subject ends up.
type Outcome string

// The outcomes.
const (
	GPU       Outcome = "gpu"
	Parallel  Outcome = "parallel"
	OpenMP    Outcome = "openmp"    // left to it
	Inside    Outcome = "inside"    // of parallel code
	Optimised Outcome = "optimised" // but on one thread
	Serial    Outcome = "serial"
	Split     Outcome = "split"
	Unsplit   Outcome = "unsplit"
	Removed   Outcome = "removed"
)

// Outcomes lists them, the best first.
var Outcomes = []Outcome{GPU, Parallel, OpenMP, Inside, Optimised, Split, Serial, Unsplit, Removed}

// A Finding is a sentence with its structure. It also serves as an error, whose text is a reason.
type Finding struct {
	Subject Subject
	Outcome Outcome
	Phrases []Phrase
	Advice  string
	// Others are the further obstacles, if Phrases give one and all were asked for.
	Others []*Finding
	// Conditions are what is tested at run time before the new code is chosen.
	Conditions []string

	// Nest says that the finding speaks for the loops inside too, and that whatever later passes say
	// of these loops concerns a fallback.
	Nest bool
	// Weak says that any other finding about the same loop says more.
	Weak bool
	// Final says that a value flows from one iteration to the next, and that no advice changes that.
	Final bool
	// Unseen says that the reason is a function whose body may be in another file.
	Unseen bool
	// OnGPU says that the finding concerns only the version for the GPU.
	OnGPU bool

	// Sites are where the subject is. They default to the place of the remark.
	Sites []Site
	// Dead says that the function with this copy of the subject never runs.
	Dead bool
	// Only a survey knows the loop or task Around a copy, and that nothing in the module is left to
	// call the function which has it.
	Around   *Site
	Uncalled bool
	// It also knows where a loop Ends, a guess of its Cycles in a whole run, and that it is Trivial: short whatever the input.
	Ends    Place
	Cycles  float64
	Trivial bool

	Key uint64
}

// A Phrase is a part of a sentence. Whoever has the source can say an access or a line better than Text does.
type Phrase struct {
	Text   string
	Access []Place // where the access is that Text names; see Trail
	Callee []Place // where the call is whose function Text names
	Line   []Place // the place whose line Text gives
	Note   string  // what happens on that line
}

// Access mentions what an instruction accesses, which is known by name.
func Access(in *ssa.Instr, name string) Phrase { return Phrase{Text: name, Access: Trail(in.Loc)} }

// Callee mentions the function of a call.
func Callee(call *ssa.Instr) Phrase {
	return Phrase{Text: srcname.Callee(call), Callee: Trail(call.Loc)}
}

// Line reads " on line N", and asks for a note there.
func Line(in *ssa.Instr, note string) Phrase {
	return Phrase{Text: srcname.OnLine(in), Line: Trail(in.Loc), Note: note}
}

// Note asks for a note, and adds nothing to the sentence.
func Note(in *ssa.Instr, note string) Phrase { return At(in.Loc, note) }

// At is Note for a location.
func At(loc *ssa.Node, note string) Phrase { return Phrase{Line: Trail(loc), Note: note} }

// New makes a sentence of strings, phrases and errors, and of anything else as fmt prints it. From an
// error that is or wraps a Finding it takes the structure too.
func New(parts ...any) *Finding {
	f := &Finding{Subject: Loop}
	for _, part := range parts {
		switch part := part.(type) {
		case Phrase:
			f.Phrases = append(f.Phrases, part)
		case error:
			f.quote(part)
		default:
			f.Phrases = append(f.Phrases, Phrase{Text: fmt.Sprint(part)})
		}
	}
	return f
}

func (f *Finding) quote(err error) {
	inner, ok := errors.AsType[*Finding](err)
	if !ok {
		f.Phrases = append(f.Phrases, Phrase{Text: err.Error()})
		return
	}
	before, after, _ := strings.Cut(err.Error(), inner.Error())
	f.Phrases = slices.Concat(f.Phrases, []Phrase{{Text: before}}, inner.Phrases, []Phrase{{Text: after}})
	f.Advice, f.Others = inner.Advice, inner.Others
	f.Weak, f.Final, f.Unseen = inner.Weak, inner.Final, inner.Unseen
}

// All makes one reason of several: it reads as the first, and has the rest as its Others. Those that are
// nil do not count, and if all are, so is the result.
func All(reasons ...error) error {
	reasons = slices.DeleteFunc(reasons, func(reason error) bool { return reason == nil })
	if len(reasons) < 2 {
		return cmp.Or(reasons...)
	}
	all := New(reasons[0])
	for _, reason := range reasons[1:] {
		next := New(reason)
		for _, other := range slices.Concat([]*Finding{next}, next.Others) {
			if !slices.ContainsFunc(append(slices.Clip(all.Others), all), func(f *Finding) bool { return f.Sentence() == other.Sentence() }) {
				all.Others = append(slices.Clip(all.Others), other)
			}
		}
		next.Others = nil
	}
	return all
}

// Of is New for a sentence that says how a subject ends up.
func Of(subject Subject, outcome Outcome, parts ...any) *Finding {
	f := New(parts...)
	f.Subject, f.Outcome = subject, outcome
	return f
}

// Advise says what would remove the obstacle.
func (f *Finding) Advise(advice string) *Finding {
	f.Advice = advice
	return f
}

// OrAdvise adds another way to remove the obstacle, unless advice is empty.
func (f *Finding) OrAdvise(advice string) *Finding {
	if f.Advice != "" && advice != "" {
		f.Advice += "; or, "
	}
	f.Advice += advice
	return f
}

// If adds conditions, each a clause such as "it has enough work".
func (f *Finding) If(conditions ...string) *Finding {
	f.Conditions = append(f.Conditions, conditions...)
	return f
}

// ForNest sets Nest.
func (f *Finding) ForNest() *Finding {
	f.Nest = true
	return f
}

// ForGPU sets OnGPU.
func (f *Finding) ForGPU() *Finding {
	f.OnGPU = true
	return f
}

// Weakly sets Weak.
func (f *Finding) Weakly() *Finding {
	f.Weak = true
	return f
}

// Sentence is the text of the phrases.
func (f *Finding) Sentence() string {
	var text strings.Builder
	for _, p := range f.Phrases {
		text.WriteString(p.Text)
	}
	return text.String()
}

// Error is the sentence, and then the advice.
func (f *Finding) Error() string {
	if f.Advice != "" {
		return f.Sentence() + "; " + f.Advice
	}
	return f.Sentence()
}

// List joins words as in "a, b and c".
func List(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// Number spells a count as in "120,000".
func Number(n int64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}
