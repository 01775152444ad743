// Package crossfile lets the passes see the functions that a loop calls in other files.
//
// When a file is compiled, Summarize says which functions it has to offer, and which its loops want. If a
// link finds all that a loop wants, the file is compiled again, and Import gives it their bodies:
//
//	double f(double);                          double f(double x) { return x * x; }    // until the passes end
//	for (i = 0; i < n; i++) y[i] = f(x[i]);    cilk_for (i = 0; i < n; i++) y[i] = f(x[i]);
//
// LLVM never gets those bodies. A call that weft has not inlined goes to the real symbol.
package crossfile

// A summary only chooses what to try. No result rests on it, so it may be wrong either way.

import (
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/ir/pointer"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// Name is that of the package's passes.
const Name = "import"

const description = "note the loops that call into other files, and at the link show them those functions"

// A Summary is what a link must know of a file, to tell whether compiling one again might pay.
type Summary struct {
	Offers []Offer
	// Wants has, for each loop that only functions of other files may keep serial, its calls of them.
	Wants [][]Call

	// Where all reasons are asked for, Withheld are the exported functions that are not offered, and Called those of other
	// files that any loop calls. With their bodies, weft explain can say what else keeps a loop serial.
	Withheld []Offer  `json:",omitempty"`
	Called   []string `json:",omitempty"`
}

// A Call is of a function in another file.
type Call struct {
	Name string
	// Shared has a bit for each argument that leads every iteration to the same memory.
	Shared uint64 `json:",omitempty"`
}

// An Offer is an exported function that has no ordered effect, if those of other files that it Needs have none.
type Offer struct {
	Name  string
	Needs []string `json:",omitempty"`
	// Relinks has a bit for each parameter through which it overwrites a pointer in a fixed place, as one does to push
	// on a stack or a list. Iterations that share such an argument must take turns.
	Relinks uint64 `json:",omitempty"`
}

// Empty reports whether the file has nothing to do with others.
func (s Summary) Empty() bool { return len(s.Offers)+len(s.Wants)+len(s.Withheld)+len(s.Called) == 0 }

// Summarize returns a pass that fills in a summary, and changes nothing.
func Summarize(summary *Summary) transform.Pass {
	return transform.Pass{Name: Name, Summary: description, Required: true, Module: func(c *transform.Context, m *ssa.Module) {
		*summary = Summary{}
		s := &surveyor{calls: c.Calls, known: map[*ssa.Func]*reach{}}
		for _, f := range m.Funcs() {
			if isExported(f) && f.Name != "main" {
				if r := s.function(f); !r.ordered && !r.sharesStatic {
					summary.Offers = append(summary.Offers, Offer{f.Name, r.foreign, r.relinks})
				} else if c.AllReasons {
					summary.Withheld = append(summary.Withheld, Offer{Name: f.Name, Needs: r.foreign})
				}
			}
			if c.Wants(f) && c.Calls.Live(f) {
				s.addWants(summary, f)
			}
			if c.AllReasons && c.Wants(f) && c.Calls.Live(f) {
				s.addCalled(summary, f)
			}
		}
	}}
}

func (s *surveyor) addCalled(summary *Summary, f *ssa.Func) {
	for _, l := range loops.Of(f).Roots {
		for in := range l.Instrs() {
			if r := (&reach{}); in.Call != nil {
				s.call(r, in)
				for _, name := range r.foreign {
					summary.Called = seq.Add(summary.Called, name)
				}
			}
		}
	}
}

// isExported reports whether f is a definition that other files can call, and that a static link cannot replace.
func isExported(f *ssa.Func) bool {
	return !f.IsDeclaration() && f.Linkage == "" && !f.Module().Interposable(&f.Symbol)
}

// A reach is what some code does, with all that it calls in its file.
type reach struct {
	foreign      []string // the functions of other files that it calls
	ordered      bool     // it must keep its turn, whatever those do
	sharesStatic bool     // it writes a static variable, or uses one whose address escapes
	relinks      uint64   // see Offer
}

// maxForeign bounds the names in a reach. Code that calls more is hardly a kernel.
const maxForeign = 32

func (r *reach) add(names ...string) {
	for _, name := range names {
		r.foreign = seq.Add(r.foreign, name)
	}
	r.ordered = r.ordered || len(r.foreign) > maxForeign
}

type surveyor struct {
	calls *callgraph.Graph
	known map[*ssa.Func]*reach
}

// function leaves out the blocks that end in a failure, such as an assertion's.
func (s *surveyor) function(f *ssa.Func) *reach {
	if s.known[f] == nil {
		s.known[f] = &reach{ordered: true} // for the functions that f calls, if they call it back
		returning := callgraph.Returning(f)
		if returning[f.Entry()] && !f.Module().Interposable(&f.Symbol) {
			s.known[f] = s.blocks(seq.Filter(f.Blocks(), func(b *ssa.Block) bool { return returning[b] }))
		}
	}
	return s.known[f]
}

func (s *surveyor) blocks(blocks []*ssa.Block) *reach {
	r := &reach{}
	for in := range ssa.InstrsOf(blocks) {
		if s.instr(r, in); r.ordered {
			break
		}
	}
	return r
}

func (s *surveyor) instr(r *reach, in *ssa.Instr) {
	in.VisitSymbols(func(symbol ssa.Value) {
		if g, ok := symbol.(*ssa.Global); ok {
			r.ordered = r.ordered || g.ThreadLocal != ""
			r.sharesStatic = r.sharesStatic || isStatic(g) && !s.calls.Global(g).Private
		}
	})
	switch {
	case in.Call != nil:
		s.call(r, in)
	case in.Atomic != nil, in.Address() != nil && !in.IsPlainAccess():
		r.ordered = true
	case in.Op == ssa.OpStore:
		g, ok := pointer.Sum(in.Block().Func().Module().Layout, in.Address()).Base.(*ssa.Global)
		r.sharesStatic = r.sharesStatic || ok && isStatic(g)
		if in.AccessType().IsPtr() && ssa.Match(in.Address(), ssa.OpAlloca) == nil {
			r.relink(in, in.Address())
		}
	}
}

func (r *reach) relink(user *ssa.Instr, address ssa.Value) {
	if param, ok := fixedBase(user, address).(*ssa.Param); ok {
		r.relinks |= 1 << param.Index()
	}
}

// fixedBase goes back from an operand through constant offsets, loads, and variables that are set once.
func fixedBase(user *ssa.Instr, p ssa.Value) ssa.Value {
	const mostSteps = 8
	for range mostSteps {
		p, _ = pointer.Split(user.Block().Func().Module().Layout, p)
		load := ssa.Match(p, ssa.OpLoad)
		if load == nil {
			break
		}
		if p = load.Address(); ssa.Match(p, ssa.OpAlloca) != nil {
			stores := seq.Keep(ssa.UsesOf(p), func(u ssa.Use) bool { return u.User.Op == ssa.OpStore && u.Index == 1 })
			if len(stores) != 1 {
				break
			}
			p = stores[0].User.Arg(0)
		}
	}
	return p
}

func isStatic(g *ssa.Global) bool { return g.IsLocal() && g.Kind == ssa.Variable }

func (s *surveyor) call(r *reach, in *ssa.Instr) {
	switch callee := in.CalledFunc(); {
	case callee == in.Block().Func(), in.Calls("llvm.stacksave"), in.Calls("llvm.stackrestore"):
	case callee != nil && !callee.IsDeclaration() && libc.Declared(callee).Name == "":
		inner := s.function(callee)
		r.ordered, r.sharesStatic = r.ordered || inner.ordered, r.sharesStatic || inner.sharesStatic
		r.add(inner.foreign...)
		for i, arg := range in.CallArgs() {
			if inner.relinks&(1<<i) != 0 {
				r.relink(in, arg)
			}
		}
	case callee != nil && isForeign(callee):
		if e := s.calls.Of(in); e.Ordered || e.Opaque {
			r.add(callee.Name)
		}
	default:
		e := s.calls.Hoped(in)
		r.ordered = r.ordered || e.Ordered || e.ThreadLocal
	}
}

// isForeign reports whether a declaration may be of a function in another of the program's files.
func isForeign(f *ssa.Func) bool {
	return f.Linkage == "" && !f.Sig.Variadic && libc.Declared(f).Name == "" && !libc.Reserved(f.Name)
}
