package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"text/tabwriter"

	"github.com/ebitengine/purego"

	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

// A finding is one row of weft doctor.
type finding struct {
	name     string
	detail   string // what is there, or else what that costs and how to mend it
	ok       bool
	required bool
}

// Doctor says what is installed and what is missing. It fails if weft cc cannot work.
func Doctor(ctx context.Context, w io.Writer) error {
	var failed error
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range examine(ctx) {
		status := "ok"
		if !f.ok {
			status = "missing"
			if f.required {
				failed = errReported
			}
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", status, f.name, f.detail)
	}
	return errors.Join(failed, table.Flush())
}

func examine(ctx context.Context) []finding {
	cpus := finding{name: "cpus", ok: true, detail: fmt.Sprint(runtime.NumCPU())}
	clang, err := toolchain.Find(ctx)
	if err != nil {
		return []finding{{name: "clang", detail: err.Error(), required: true}, examineISL(), cpus}
	}
	return []finding{
		{name: "clang", ok: true, detail: fmt.Sprintf("%s (%s)", clang.Path, clang.Version)},
		examineRuntime(ctx, clang),
		examineISL(),
		examineOpenMP(ctx, clang, "libgomp", "-lgomp", "g++"),
		examineOpenMP(ctx, clang, "libomp", "-fopenmp=libomp", fmt.Sprintf("libomp-%d-dev", clang.Major)),
		examineNVPTX(ctx, clang),
		examineDeviceLibm(clang),
		examineGPUDriver(),
		cpus,
	}
}

func examineRuntime(ctx context.Context, clang toolchain.Clang) finding {
	archive, err := runtimeArchive(ctx, clang, nil)
	if err != nil {
		return finding{name: "runtime", required: true,
			detail: firstLine(err.Error()) + "; it needs the C headers (sudo apt-get install libc6-dev) and a writable cache folder"}
	}
	return finding{name: "runtime", ok: true, detail: archive}
}

func examineISL() finding {
	if isl.Available() != nil {
		return finding{name: "isl", detail: "without libisl.so.23 no loop is tiled or rescheduled: sudo apt-get install libisl23"}
	}
	return finding{name: "isl", ok: true, detail: "libisl.so.23"}
}

// examineOpenMP links a program that calls into the library.
func examineOpenMP(ctx context.Context, clang toolchain.Clang, library, flag, debianPackage string) finding {
	const program = "void GOMP_barrier(void); int main(void) { GOMP_barrier(); }"
	use := "-fweft-target=openmp"
	if library == "libomp" {
		use += " -fopenmp"
	}
	if capture(command(ctx, clang.Path, "-xc", "-", flag, "-o", os.DevNull), []byte(program)).err != nil {
		return finding{name: library, detail: "needed only for " + use + ": sudo apt-get install " + debianPackage}
	}
	return finding{name: library, ok: true, detail: "for " + use}
}

func examineNVPTX(ctx context.Context, clang toolchain.Clang) finding {
	if !clang.HasNVPTX(ctx) {
		return finding{name: "nvptx", detail: "needed only for -fweft-target=cuda, and this clang was built without it: " + toolchain.InstallClang}
	}
	return finding{name: "nvptx", ok: true, detail: "for -fweft-target=cuda"}
}

func examineDeviceLibm(clang toolchain.Clang) finding {
	libm, err := clang.FindDeviceLibm()
	if err != nil {
		return finding{name: "gpu-libm", detail: "loops that call exp, sin and the like stay on the CPU: " + err.Error()}
	}
	return finding{name: "gpu-libm", ok: true, detail: libm.Path}
}

func examineGPUDriver() finding {
	const soname = "libcuda.so.1"
	if _, err := purego.Dlopen(soname, purego.RTLD_LAZY|purego.RTLD_LOCAL); err != nil {
		return finding{name: "gpu-driver", detail: "without NVIDIA's " + soname + " programs for cuda run on the CPU, or on weft gpusim"}
	}
	return finding{name: "gpu-driver", ok: true, detail: soname}
}
