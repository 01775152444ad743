package command

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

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
