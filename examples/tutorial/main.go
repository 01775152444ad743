// Command tutorial is weft with one more pass. docs/library.md explains it.
package main

import (
	"github.com/weft-compiler/weft"
	"github.com/weft-compiler/weft/command"
)

func main() {
	weft.AddPass(overlap, "inline")
	command.Main()
}
