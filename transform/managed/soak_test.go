//go:build soak

package managed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft-compiler/weft/internal/test/cprog"
	"github.com/weft-compiler/weft/internal/test/passtest"
	"github.com/weft-compiler/weft/internal/test/testenv"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// TestCsmith has a kernel call the whole of a random program, so that the globals move and the
// locals stay. Each access that the analysis puts in a moved global is tested as it runs.
func TestCsmith(t *testing.T) {
	csmith := testenv.Tool(t, "csmith")
	include := filepath.Dir(testenv.File(t, "/usr/include/csmith/csmith.h"))
	buildSupport(t)
	for seed := 1; seed <= 30; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			generate := exec.CommandContext(t.Context(), csmith, "--seed", fmt.Sprint(seed), "--max-funcs", "4")
			generate.Dir = t.TempDir()
			text, err := generate.Output()
			if err != nil {
				t.Fatal(err)
			}
			source := filepath.Join(generate.Dir, "random.c")
			program := strings.Replace(string(text), "    func_1();", "    KERNEL(func_1());", 1)
			if err := os.WriteFile(source, []byte(program), 0o600); err != nil {
				t.Fatal(err)
			}
			want := cprog.Clang(t, "-w", "-I", include, "-DKERNEL=").Build(t, source).Within(time.Second).Run(t)
			if !want.Succeeded() {
				t.Skipf("clang's own build: %s", want.Status)
			}
			ir := passtest.Lower(t, source, "-g", "-I", include, "-include", "testdata/support/support.h")
			m, manager := passtest.Read(t, source, ir), &transform.Manager{VerifyEach: true}
			passtest.Apply(t, manager, m, kernelsPass, claimsPass)
			if m.Lookup("weft_move_globals") == nil {
				t.Skip("the program uses no globals")
			}
			if got := passtest.Output(t, m, "-lsupport"); got != want.Stdout {
				t.Errorf("got %q, want %q", got, want.Stdout)
			}
		})
	}
}

// claimsPass moves the globals, and puts the tests in once they can no longer sway the analysis.
var claimsPass = transform.Pass{Name: "claims", Module: func(c *transform.Context, m *ssa.Module) {
	p := newPlan(c, m)
	globals := p.chooseGlobals()
	managed := p.flow.Within(func(object ssa.Value) bool { return p.moves[object] })
	for _, in := range p.device.instrs {
		if address := in.Address(); address != nil && managed(address) {
			ssa.Before(in).CallNamed("expect_managed", ssa.Void, nil, address)
		}
	}
	globals.move()
}}
