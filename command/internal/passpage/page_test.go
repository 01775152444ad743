package passpage

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/transform"
)

const hostile = `</template><img src=x onerror=document.title='hit'>`

const dump = `; *** IR after first ***
define i32 @f(i32 %x) {
entry:
  %0 = add i32 %x, 0, !dbg !7
  %1 = mul i32 %x, 3, !dbg !8
  ret i32 %1
}

define void @"` + hostile + `"() {
  call void asm "` + hostile + `", ""()
  ret void
}
; *** IR after idle ***
define i32 @f(i32 %x) #0 {
entry:
    #dbg_value(i32 %x, !1, !DIExpression(), !2)
  %0 = add i32 %x, 0, !dbg !17
  %1 = mul i32 %x, 3, !dbg !18
  ret i32 %1
}
; *** IR after simplify ***
define i32 @f(i32 %x) {
entry:
  %0 = mul i32 %x, 3
  ret i32 %0
}
`

func samplePage(t *testing.T) string {
	remark := transform.Remark{Pass: "simplify", Func: "f", Line: 3, Message: hostile}
	html, err := Page{Title: hostile, Stages: Stages([]byte(dump)), Remarks: []transform.Remark{remark},
		Shows: func(string) bool { return true }}.HTML()
	if err != nil {
		t.Fatal(err)
	}
	return string(html)
}

func TestPageEscapesEverythingAndLoadsNothing(t *testing.T) {
	page := samplePage(t)
	if strings.Contains(page, "<img") || strings.Contains(page, "://") || strings.Count(page, "&lt;img") < 6 {
		t.Errorf("in:\n%s", page)
	}
}

// visit acts as a user would, and leaves what it sees in the title.
const visit = `<script>
const all = query => [...document.querySelectorAll(query)], texts = query => all(query).map(e => e.textContent.trim()).join("|");
const seen = [texts("section.shut > button"), all("p.added, p.removed").length];
all("var").find(v => v.textContent == "%1").click();
seen.push(texts("section:last-child var[style]"));
all("button")[1].click();
seen.push(all("section.shut").length, texts("section.same var[style]"));
chooser.selectedIndex = 1;
chooser.onchange();
seen.push(all("img").length, texts("button"));
document.title = seen.join("; ");
</script>`

func TestPageInABrowser(t *testing.T) {
	browser, dir := testenv.Tool(t, "chromium"), t.TempDir()
	file := filepath.Join(dir, "page.html")
	if err := os.WriteFile(file, []byte(samplePage(t)+visit), 0o644); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+filepath.Join(dir, "profile"), "file://"+file)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	const want = "<title>idle; 1; %0|%0; 0; %1|%1; 0; first|idle +0 −4|simplify</title>"
	if got := regexp.MustCompile(`<title>.*</title>`).Find(dom); string(got) != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
