package llvm_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/ssa"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func mustRead(t *testing.T, src string) *ssa.Module {
	t.Helper()
	m, err := llvm.Read("test.ll", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// An invalidModule is one paragraph of a file in testdata/invalid, at its own line numbers, after
// the file's "; shared" paragraph. A comment "; error: text" marks the line of its error.
type invalidModule struct {
	path, src, want string
	line            int
}

func invalidModules(t testing.TB) (modules []invalidModule) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/invalid/*.ll")
	for _, path := range paths {
		var before string
		for paragraph := range strings.SplitSeq(strings.TrimSpace(readFile(t, path)), "\n\n") {
			if strings.HasPrefix(paragraph, "; shared") {
				before = paragraph + "\n\n"
				continue
			}
			head, tail, _ := strings.Cut(before+paragraph, "; error: ")
			want, _, _ := strings.Cut(tail, "\n")
			modules = append(modules, invalidModule{path, before + paragraph, want, 1 + strings.Count(head, "\n")})
			before += strings.Repeat("\n", strings.Count(paragraph, "\n")+2)
		}
	}
	if len(modules) == 0 {
		t.Fatal("testdata/invalid is empty")
	}
	return modules
}

func TestEveryLineEndingEndsAComment(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		_, err := llvm.Read("test.ll", []byte("; comment"+ending+"é"))
		if err == nil || !strings.HasSuffix(err.Error(), `found "é"`) {
			t.Errorf("after %q, got %v, want the next line refused", ending, err)
		}
	}
}

func TestInvalidModules(t *testing.T) {
	for _, m := range invalidModules(t) {
		place := fmt.Sprintf("%s:%d:", m.path, m.line)
		_, err := llvm.Read(m.path, []byte(m.src))
		if err == nil || m.want == "" || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), m.want) {
			t.Errorf("%s want an error with %q, got %v", place, m.want, err)
		}
	}
}

func TestVerifierErrorIsLocatedAndTyped(t *testing.T) {
	_, err := llvm.Read("a.ll", []byte("define i8 @f() {\n  ret void\n}"))
	broken, ok := errors.AsType[*ssa.VerifyError](err)
	if !ok || broken.Func.Name != "f" || broken.Instr.Op != ssa.OpRet || !strings.HasPrefix(err.Error(), "a.ll:2:3: error: ") {
		t.Errorf("got %v", err)
	}
}

func TestPrintsAsRead(t *testing.T) {
	want := readFile(t, "testdata/printed.ll")
	for _, src := range []string{want, "\uFEFF" + strings.ReplaceAll(want, "\n", "\r\n")} {
		if diff := cmp.Diff(want, string(mustRead(t, src).Print())); diff != "" {
			t.Error(diff)
		}
	}
}

func TestUnknownInstructionHasOperands(t *testing.T) {
	m := mustRead(t, readFile(t, "testdata/printed.ll"))
	f := m.Lookup("unknown").(*ssa.Func)
	in := f.Entry().First()
	if want := []ssa.Value{f.Params[0], f.Params[0], m.Lookup("wide")}; in.Op != ssa.OpUnknown || in.Type() != ssa.I32 ||
		!slices.Equal(in.Args(), want) {
		t.Errorf("%s has type %s and operands %v", in, in.Type(), in.Args())
	}
}

func TestEqualConstantsAreTheSameValue(t *testing.T) {
	globals := mustRead(t, `
		@a = global { ptr } { ptr getelementptr (i8, ptr @a, i64 1) }
		@b = global {ptr} {ptr getelementptr(i8,ptr @"a",i64 1)}
		@c = global { ptr } { ptr getelementptr (i8, ptr @a, i64 2) }
		@d = global { ptr } { ptr getelementptr inbounds (i8, ptr @a, i64 1) }
		@e = global { ptr } { ptr getelementptr (i16, ptr @a, i64 1) }`).Globals()
	for i, g := range globals {
		if same := g.Init == globals[0].Init; same != (i < 2) {
			t.Errorf("@%s and @a have the same initialiser: %v", g.Name, same)
		}
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]ssa.Value{
		"i8 255":                     ssa.ConstInt(ssa.I8, -1),
		"i64 18446744073709551615":   ssa.ConstInt(ssa.I64, -1),
		"i32 u0xFF":                  ssa.ConstInt(ssa.I32, 255),
		"i32 zeroinitializer":        ssa.ConstInt(ssa.I32, 0),
		"double -0.000000e+00":       ssa.ConstFloat(ssa.F64, math.Copysign(0, -1)),
		"double f0x3FF8000000000000": ssa.ConstFloat(ssa.F64, 1.5),
		"float f0x3FC00000":          ssa.ConstFloat(ssa.F32, 1.5),
		"float f0x7F800001":          ssa.ConstFloat(ssa.F32, math.Float64frombits(0x7FF0000020000000)),
		"float 1.000000e-01":         ssa.ConstFloat(ssa.F32, float64(float32(0.1))),
		"float -inf":                 ssa.ConstFloat(ssa.F32, math.Inf(-1)),
	} {
		if got := mustRead(t, "@g = global "+text).Globals()[0].Init; got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestBinaryInputIsAnError(t *testing.T) {
	for src, want := range map[string]string{"BC\xC0\xDE5\x14": "bitcode", "\x7fELF\x02\x01\x01\x00": "control character"} {
		if _, err := llvm.Read("a.o", []byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", src, err)
		}
	}
}

var locatedError = regexp.MustCompile(`^fuzz\.ll:\d+:\d+: error: `)

// checkAnyInput demands a located error, or a module that prints the same when it is read again.
func checkAnyInput(t *testing.T, src []byte) {
	m, err := llvm.Read("fuzz.ll", src)
	if err != nil {
		if !locatedError.MatchString(err.Error()) || strings.Contains(err.Error(), "runtime error") {
			t.Fatalf("%v\n%s", err, src)
		}
		return
	}
	printed := m.Print()
	if m, err = llvm.Read("printed.ll", printed); err != nil {
		t.Fatalf("%v\n%s\nprinted as\n%s", err, src, printed)
	}
	if again := m.Print(); !bytes.Equal(printed, again) {
		t.Fatal(cmp.Diff(string(printed), string(again)))
	}
}

var seeds = []string{"testdata/printed.ll", "../../tests/tapir/testdata/llvm5.ll", "../../tests/tapir/testdata/frames.ll"}

func TestEveryTruncationAndDeletion(t *testing.T) {
	for _, path := range seeds {
		src := []byte(readFile(t, path))
		for i := range src {
			checkAnyInput(t, src[:i])
			checkAnyInput(t, slices.Concat(src[:i], src[i+1:]))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range seeds {
		f.Add([]byte(readFile(f, path)))
	}
	for _, m := range invalidModules(f) {
		f.Add([]byte(m.src))
	}
	f.Fuzz(checkAnyInput)
}

func TestAtomicsAndPadsAreTyped(t *testing.T) {
	const body = `
  fence syncscope("singlethread") acquire
  %a = cmpxchg weak volatile ptr %p, i32 0, i32 1 syncscope("agent") release acquire, align 4
  %b = atomicrmw volatile uinc_wrap ptr %p, i32 1 monotonic, align 8
  store atomic i32 %b, ptr %p seq_cst, align 4
  invoke void @f(ptr %p) to label %done unwind label %pad

pad:
  %c = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
`
	m := mustRead(t, "define void @f(ptr %p) personality ptr @f {"+body+"br label %done\ndone:\nret void\n}")
	instrs := slices.Collect(m.Funcs()[0].Instrs())
	for i, want := range []ssa.Atomic{
		{Ordering: ssa.Acquire, Scope: `"singlethread"`},
		{Ordering: ssa.Release, Failure: ssa.Acquire, Scope: `"agent"`},
		{Ordering: ssa.Monotonic, Update: "uinc_wrap"},
		{Ordering: ssa.SeqCst},
	} {
		if got := *instrs[i].Atomic; got != want {
			t.Errorf("%s has %+v, want %+v", instrs[i], got, want)
		}
	}
	if pad := instrs[5]; !pad.Flags.Has(ssa.Cleanup) || len(pad.Args()) != 2 {
		t.Errorf("%s has flags %q and %d clauses", pad, pad.Flags, len(pad.Args()))
	}
	if printed := string(m.Print()); !strings.Contains(printed, body) {
		t.Errorf("printed as\n%s", printed)
	}
}
