package verdicts

import (
	"context"
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-compiler/weft/internal/test/testenv"
)

// The probe holds the page in a frame for each colour scheme, clicks in it, and prints what it sees.
const probe = `<!doctype html><link rel="icon" href="data:,"><pre id="seen"></pre>
<iframe src="page.html" style="color-scheme: light"></iframe><iframe src="page.html" style="color-scheme: dark"></iframe>
<script>
onload = () => {
  const page = frames[0].document, all = s => [...page.querySelectorAll(s)];
  const visible = s => all(s).filter(e => e.checkVisibility());
  const outcomes = () => visible(".verdict b").map(e => e.textContent).join();
  const seen = {
    Heading: all("h2")[0].textContent,
    Lines: all(".line code").map(e => e.textContent),
    Marked: all(".line mark").map(e => e.textContent).join(),
    Reason: all(".serial.verdict p")[0].textContent,
    Intruders: all("script, img, iframe, svg, body style").length,
    BrokenLinks: all("a").filter(a => !page.getElementById(a.hash.slice(1))).length,
    Before: outcomes(),
    Brightness: [0, 1].flatMap(i => ["backgroundColor", "color"].map(property =>
      frames[i].getComputedStyle(frames[i].document.body)[property].match(/\d+/)[0] > 128 ? "light" : "dark")).join(),
  };
  page.getElementById("show-serial").click();
  page.getElementById("show-source").click();
  seen.After = outcomes();
  seen.LinesAfter = visible(".line").length;
  document.getElementById("seen").textContent = JSON.stringify(seen);
};
</script>`

type sight struct {
	Heading, Marked, Reason, Before, After, Brightness string
	Lines                                              []string
	Intruders, BrokenLinks, LinesAfter                 int
}

func TestPageInBrowser(t *testing.T) {
	const name = `<img src=x>&amp;.c`
	lines := []string{
		`// </script></code></style><script>document.body.remove()</script><img src="/leak"> &lt; {{.}}`,
		`void f(int n, char *a, double *b) {`,
		"\t/* 漢字 é */ for (int i = 1; i < n; i++) a[i + sizeof \"<svg/>\"] = a[i + 6];",
		`  for (int i = 0; i < n; i++) b[i] = 1; // <!-- �t�`,
		`}`,
	}
	dir := folder(t, "probe.html", probe, name, "\ufeff"+strings.Replace(strings.Join(lines, "\r\n"), "�t�", "\xe9t\xe9", 1))
	output(t, dir, "-w", "-o", "page.html", name)

	var strays atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/probe.html" && r.URL.Path != "/page.html" {
			strays.Add(1)
			return
		}
		http.ServeFile(w, r, filepath.Join(dir, r.URL.Path))
	}))
	defer server.Close()

	want := sight{
		Heading: name, Lines: lines, Marked: "for,=,a,for",
		Reason: `serial loop not parallelised: 'a[i + sizeof "<svg/>"]' written on line 3 is read as 'a[i + 6]' by the next iteration`,
		Before: "serial,parallel", After: "parallel", LinesAfter: 2, Brightness: "light,dark,dark,light",
	}
	if diff := cmp.Diff(want, look(t, server.URL+"/probe.html")); diff != "" {
		t.Error(diff)
	}
	if strays.Load() > 0 {
		t.Error("the page asks for other files")
	}
}

var printed = regexp.MustCompile(`(?s)<pre id="seen">(.*?)</pre>`)

func look(t *testing.T, url string) (seen sight) {
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", url,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, testenv.Tool(t, "chromium"), args...).Output()
	match := printed.FindSubmatch(dom)
	if err != nil || match == nil {
		t.Fatalf("chromium: %v\n%s", err, dom)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(string(match[1]))), &seen); err != nil {
		t.Fatalf("%v in\n%s", err, dom)
	}
	return seen
}
