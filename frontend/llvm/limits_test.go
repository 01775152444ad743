package llvm_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/weft-compiler/weft/frontend/llvm"
	"github.com/weft-compiler/weft/internal/base/limit"
)

// lines repeats a format, in which the first operand counts from 0 and the second from 1.
func lines(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i, i+1)
	}
	return text.String()
}

func loopNest(depth int) string {
	return "define void @f(i1 %c) {\nentry:\nbr label %h0\n" + lines(depth, "h%d:\nbr label %%h%d") +
		fmt.Sprintf("h%d:\nbr label %%t%[1]d\n", depth) + lines(depth, "t%[2]d:\nbr i1 %%c, label %%h%[1]d, label %%t%[1]d") + "t0:\nret void\n}"
}

func taskNest(depth int) string {
	return "declare token @llvm.syncregion.start()\ndefine void @f() {\nd0:\n" +
		lines(depth, "%%r%[1]d = call token @llvm.syncregion.start()\ndetach within %%r%[1]d, label %%d%[2]d, label %%c%[1]d\nd%[2]d:") +
		fmt.Sprintf("br label %%s%d\n", depth) +
		lines(depth, "s%[2]d:\nreattach within %%r%[1]d, label %%c%[1]d\nc%[1]d:\nsync within %%r%[1]d, label %%s%[1]d") + "s0:\nret void\n}"
}

func expectRefusal(t *testing.T, src, want string) {
	t.Helper()
	_, err := llvm.Read("big.ll", []byte(src))
	if _, ok := errors.AsType[*limit.Error](err); !ok || !regexp.MustCompile(`^big.ll:\d+:\d+: error: .*`+want).MatchString(err.Error()) {
		t.Errorf("%.40q: got %.200v, want a located limit with %q", src, err, want)
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	const n = 20_000
	for _, c := range []struct{ src, want string }{
		{"@g = global " + strings.Repeat("[1 x ", n), "deeper than 512"},
		{"@g = global ptr " + strings.Repeat("bitcast (ptr ", n), "deeper than 512"},
		{"!0 = " + strings.Repeat("!{", n), "deeper than 512"},
		{"!0 = " + strings.Repeat("!N(f: ", n), "deeper than 512"},
		{"%0 = type {}\n" + lines(n, "%%%[2]d = type { %%%[1]d }"), "deeper than 512"},
		{"%0 = type i8\n" + lines(n, "%%%[2]d = type [1 x %%%[1]d]"), "deeper than 512"},
		{"%0 = type {}\n" + lines(60, "%%%[2]d = type { %%%[1]d, %%%[1]d }"), "members in all"},
		{"%0 = type i8\n" + lines(60, "%%%[2]d = type [1 x { %%%[1]d, %%%[1]d }]"), "members in all"},
		{"!0 = !{}\n" + lines(limit.DebugChain+1, "!%[2]d = !DILexicalBlock(scope: !%[1]d)"), "debug scopes"},
		{lines(limit.DebugChain+1, "!%d = !DILocation(inlinedAt: !%d)") + fmt.Sprintf("!%d = !{}", limit.DebugChain+1), "inlined calls"},
		{loopNest(limit.LoopNesting + 1), "loops of function 'f'"},
		{loopNest(n), "loops of function 'f'"},
		{taskNest(limit.TaskNesting + 1), "tasks of function 'f'"},
		{taskNest(n), "tasks of function 'f'"},
	} {
		expectRefusal(t, c.src, c.want)
	}
}

func TestInputAtALimitIsRead(t *testing.T) {
	const many = 4 * limit.LoopNesting
	for _, src := range []string{
		loopNest(limit.LoopNesting),
		taskNest(limit.TaskNesting),
		"define void @f(i1 %c) {\nbr label %h0\n" + lines(many, "h%[1]d:\nbr i1 %%c, label %%h%[1]d, label %%h%[2]d") +
			fmt.Sprintf("h%d:\nret void\n}", many),
		"%0 = type {}\n" + lines(limit.Nesting-1, "%%%[2]d = type { %%%[1]d }"),
		"!0 = !{}\n" + lines(limit.DebugChain, "!%[2]d = !DILexicalBlock(scope: !%[1]d)"),
	} {
		if _, err := llvm.Read("big.ll", []byte(src)); err != nil {
			t.Errorf("%.40q: %v", src, err)
		}
	}
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	_, err := llvm.Read("big.ll", make([]byte, limit.FileSize+1)) // its pages are never touched
	if _, ok := errors.AsType[*limit.Error](err); !ok {
		t.Errorf("got %v", err)
	}
}
