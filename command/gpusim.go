package command

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/internal/system/gpusim"
	"github.com/weft-compiler/weft/internal/system/toolchain"
)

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
