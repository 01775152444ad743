package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	goruntime "runtime"
	"text/tabwriter"

	"github.com/ebitengine/purego"

	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/internal/system/toolchain"
	"github.com/weft-compiler/weft/runtime"
)

// Doctor says what is installed and what is missing. It fails if weft cc cannot work.
func Doctor(ctx context.Context, w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	// row says what is there, or else what its lack costs and how to mend that.
	row := func(name string, ok bool, present, missing string) {
		if ok {
			fmt.Fprintf(table, "ok\t%s\t%s\n", name, present)
		} else {
			fmt.Fprintf(table, "missing\t%s\t%s\n", name, missing)
		}
	}
	clang, err := toolchain.Find(ctx)
	hasClang := err == nil
	row("clang", hasClang, fmt.Sprintf("%s (%s)", clang.Path, clang.Version), fmt.Sprint(err))
	if hasClang {
		var archive string
		archive, err = runtime.Archive(ctx, toolchainOf(clang, nil))
		row("runtime", err == nil, archive,
			firstLine(fmt.Sprint(err))+"; it needs the C headers (sudo apt-get install libc6-dev) and a writable cache folder")
	}
	osRelease, _ := os.ReadFile("/etc/os-release")
	row("isl", isl.Available() == nil, isl.Describe(),
		fmt.Sprint(isl.Available(), "; no loop is tiled or rescheduled: ", isl.InstallCommand(string(osRelease))))
	if hasClang {
		const openMP, gpuDriver = "-fweft-target=openmp", "libcuda.so.1"
		row("libgomp", linksOpenMP(ctx, clang, "-lgomp"), "for "+openMP, "needed only for "+openMP+": sudo apt-get install g++")
		row("libomp", linksOpenMP(ctx, clang, "-fopenmp=libomp"), "for "+openMP+" -fopenmp",
			fmt.Sprintf("needed only for %s -fopenmp: sudo apt-get install libomp-%d-dev", openMP, clang.Major))
		row("nvptx", clang.HasNVPTX(ctx), "for -fweft-target=cuda",
			"needed only for -fweft-target=cuda, and this clang was built without it: "+toolchain.InstallClang)
		libm, err := clang.FindDeviceLibm()
		row("gpu-libm", err == nil, libm.Path, fmt.Sprint("loops that call exp, sin and the like stay on the CPU: ", err))
		_, err = purego.Dlopen(gpuDriver, purego.RTLD_LAZY|purego.RTLD_LOCAL)
		row("gpu-driver", err == nil, gpuDriver, "without NVIDIA's "+gpuDriver+" programs for cuda run on the CPU, or on weft gpusim")
	}
	row("cpus", true, fmt.Sprint(goruntime.NumCPU()), "")
	if err != nil {
		err = errReported
	}
	return errors.Join(err, table.Flush())
}

// linksOpenMP links a program that calls into the library.
func linksOpenMP(ctx context.Context, clang toolchain.Clang, flag string) bool {
	const program = "void GOMP_barrier(void); int main(void) { GOMP_barrier(); }"
	return capture(command(ctx, clang.Path, "-xc", "-", flag, "-o", os.DevNull), []byte(program)).err == nil
}
