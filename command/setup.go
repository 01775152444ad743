package command

// The commands that tell of the installation.

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/command/internal/driver"
	"github.com/weft-compiler/weft/internal/system/gpusim"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

func doctorCommand() *cobra.Command {
	var printClang bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is installed, what is missing, and how to get it",
		Example: `  weft doctor
  $(weft doctor --print-clang) -O3 prog.c`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !printClang {
				return driver.Doctor(cmd.Context(), os.Stdout)
			}
			clang, err := toolchain.Find(cmd.Context())
			if err == nil {
				fmt.Println(clang.Path)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&printClang, "print-clang", false, "print only the path of the clang that weft uses")
	return cmd
}

func gpusimCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "gpusim",
		Short: "Print the path of the simulated CUDA driver, building it on first use",
		Example: `  weft cc -O3 -fweft-target=cuda prog.c -o prog
  WEFT_CUDA_DRIVER=$(weft gpusim) WEFT_GPU=require ./prog`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			clang, err := toolchain.Find(cmd.Context())
			if err != nil {
				return err
			}
			path, err := gpusim.Library(cmd.Context(), clang)
			if err == nil {
				fmt.Println(path)
			}
			return err
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print weft's version, and the Go that built it",
		Example:           "  weft version\n  weft cc --version     # that of the clang behind it",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		Run:               func(*cobra.Command, []string) { fmt.Println("weft version", version()) },
	}
}

// version starts with the tag or the commit that Go saw when it built weft.
func version() string {
	release := "devel"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == "github.com/weft-compiler/weft" && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
				release = m.Version
			}
		}
	}
	return fmt.Sprintf("%s %s %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
