package command

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command/internal/inspect"
	"github.com/weft-compiler/weft/internal/base/seq"
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the script that lets a shell complete weft's commands, flags and passes",
		Example: `  source <(weft completion bash)     # needs the package bash-completion
  weft completion zsh > "${fpath[1]}/_weft"
  weft completion fish > ~/.config/fish/completions/weft.fish`,
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch strings.Join(args, " ") {
			case "bash":
				return cmd.Root().GenBashCompletionV2(os.Stdout, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(os.Stdout)
			case "fish":
				return cmd.Root().GenFishCompletion(os.Stdout, true)
			}
			return fmt.Errorf("weft completion takes a shell: %s", strings.Join(cmd.ValidArgs, ", "))
		},
	}
}

func passChoices(first ...cobra.Completion) []cobra.Completion {
	for _, pass := range weft.Passes() {
		first = append(first, cobra.CompletionWithDesc(pass.Name, pass.Summary))
	}
	return first
}

func viewChoices(views []inspect.View) (choices []cobra.Completion) {
	return seq.Map(views, func(v inspect.View) cobra.Completion { return cobra.CompletionWithDesc(v.Name, v.Summary) })
}

func completeFlags(cmd *cobra.Command, byName map[string]cobra.CompletionFunc) {
	for name, complete := range byName {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
	}
}

// matching lists the choices that, after prefix, would complete word.
func matching(word, prefix string, choices []cobra.Completion) (matches []cobra.Completion) {
	for _, choice := range choices {
		if strings.HasPrefix(prefix+choice, word) {
			matches = append(matches, prefix+choice)
		}
	}
	return matches
}

func oneOf(choices []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return matching(word, "", choices), cobra.ShellCompDirectiveNoFileComp
	}
}

// someOf completes the last item of a list with commas.
func someOf(choices []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return matching(word, word[:strings.LastIndex(word, ",")+1], choices), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeCompilerFlags offers the flags that start the lines of help, and their values. As for any
// flag, cobra's scripts expect a value without what precedes it.
func completeCompilerFlags(help string) cobra.CompletionFunc {
	values := map[string]cobra.CompletionFunc{
		"-fweft-target": oneOf(weft.Targets()), "-fweft-disable": someOf(passChoices()), "-fweft-gpu-memory": oneOf(gpuMemoryModes),
	}
	return func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		name, value, hasValue := strings.Cut(word, "=")
		switch {
		case hasValue && values[name] != nil:
			return values[name](cmd, args, value)
		case hasValue || !strings.HasPrefix(word, "-") || slices.Contains(args, "--"):
			return nil, cobra.ShellCompDirectiveDefault
		}
		matches, directive := matching(word, "", flagsIn(help)), cobra.ShellCompDirectiveNoFileComp
		if len(matches) == 1 && strings.Contains(matches[0], "=\t") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return matches, directive
	}
}

func flagsIn(help string) (flags []cobra.Completion) {
	for line := range strings.Lines(help) {
		flag, summary, _ := strings.Cut(strings.TrimSpace(line), " ")
		flags = append(flags, cobra.CompletionWithDesc(strings.TrimRight(flag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ,."), strings.TrimSpace(summary)))
	}
	return flags
}
