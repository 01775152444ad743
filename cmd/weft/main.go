// Command weft is a parallelising C and C++ compiler that stands in front of clang.
package main

import "github.com/weft-compiler/weft/command"

func main() { command.Main() }
