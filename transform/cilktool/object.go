package cilktool

// The strings and streams of libstdc++ are extern templates, whose code is in the library. A call stands for an access
// to the object: a write, unless the member is const or only gives access.

import (
	"strings"

	"github.com/weft-compiler/weft/internal/base/lazy"
	"github.com/weft-compiler/weft/internal/ir/srcname"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// These match names without their parameters and template arguments, and leave out static members and nested classes.
var (
	stringMember       = lazy.Regexp(`^std::__cxx11::basic_string::(?:[^:_]|_M_)[^:]*$`)
	stringStreamMember = lazy.Regexp(`^std::__cxx11::basic_[io]?stringstream::[^:]+$`)
	streamMember       = lazy.Regexp(`^std::(?:basic_)?[io]stream::[^:]+$`)
	streamOperator     = lazy.Regexp(`^std::(?:operator<<|operator>>|__ostream_insert|__istream_extract|getline|endl|ends|flush|ws) ?$`)
	accessor           = lazy.Regexp(`::(?:operator\[\]|data|r?begin|r?end|at|front|back|tell[gp]|_M_(?:use_)?local_data|_M_get_allocator)$`)
)

// stringParameter matches the symbol of a string's member whose first parameter is a reference to another string.
var stringParameter = lazy.Regexp(`E(RK|R|O)S4_(?:mm|m|RKS3_)?$`)

// standardName returns the name of a function of namespace std whose code the library has, or else "".
func standardName(f *ssa.Func) string {
	if f == nil || !strings.HasPrefix(f.Name, "_Z") || !f.IsDeclaration() && f.Linkage != "available_externally" {
		return ""
	}
	return srcname.Demangled(f.Name)
}

func isStreamFunction(f *ssa.Func) bool {
	name := standardName(f)
	return stringStreamMember().MatchString(name) || streamMember().MatchString(name) || streamOperator().MatchString(name)
}

func onlyReads(f *ssa.Func) bool {
	return strings.HasPrefix(f.Name, "_ZNK") || accessor().MatchString(standardName(f))
}

func changesString(f *ssa.Func) bool {
	return stringMember().MatchString(standardName(f)) && !onlyReads(f)
}

// objectTouches returns nil for a call that is not known to touch a string or a stream.
func objectTouches(call *ssa.Instr) []touch {
	symbol, name := libraryName(call), standardName(call.CalledFunc())
	if name == "" || strings.HasSuffix(name, "::rdbuf") {
		return nil
	}
	// Only a string's pointer and length count, since the rest may hold characters that tasks share out.
	layout := call.CalledFunc().Module().Layout
	header := fixed(2 * layout.Size(ssa.Ptr))
	this := writing(0, unlessStandardStream)
	if _, hasResult := call.ArgAttr(0, "sret"); hasResult {
		this.arg++
	}
	if onlyReads(call.CalledFunc()) {
		this.kind = reads
	}
	switch {
	case stringMember().MatchString(name):
		this.size = header
		if match := stringParameter().FindStringSubmatch(symbol); match != nil {
			return []touch{this, readingIf(match[1] == "RK", this.arg+1, header)}
		}
	case !isPointerArg(call, this.arg):
		return nil
	case stringStreamMember().MatchString(name): // it has its input and output streams at different offsets
		size, _ := call.ArgAttr(this.arg, "dereferenceable")
		this.size = fixed(max(1, ssa.Attrs{size}.Int("dereferenceable")))
	case streamOperator().MatchString(name) && strings.Contains(symbol, "__cxx1112basic_string"):
		return []touch{this, readingIf(strings.HasPrefix(symbol, "_ZStls"), 1, header)}
	case this.arg > 0, !isStreamFunction(call.CalledFunc()):
		return nil
	}
	return []touch{this}
}

func readingIf(isConst bool, arg int, size extent) touch {
	if isConst {
		return reading(arg, size)
	}
	return writing(arg, size)
}

// unlessStandardStream is the first byte of the first argument, or nothing of std::cout and its kin, which threads may share.
func unlessStandardStream(w *code.Writer, call *ssa.Instr) ssa.Value {
	m, size := w.Func().Module(), code.I64(1)
	for _, stream := range []string{"3cin", "4cout", "4cerr", "4clog", "4wcin", "5wcout", "5wcerr", "5wclog"} {
		name := "_ZSt" + stream
		if m.Lookup(name) == nil {
			m.AddGlobal(&ssa.Global{Symbol: ssa.Symbol{Name: name, Linkage: "external"}, Kind: ssa.Variable, ValueType: ssa.I8})
		}
		size = w.Mul(size, w.Resize(w.Compare(ssa.NE, call.Arg(0), m.Lookup(name)), ssa.I64, false))
	}
	return size
}
