package command

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/weft-compiler/weft/command/internal/driver"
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
