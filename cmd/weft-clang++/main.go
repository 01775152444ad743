// Command weft-clang++ is weft c++, for Makefiles that tell a compiler by its name.
package main

import "github.com/weft-compiler/weft/cmd/internal/launcher"

func main() { launcher.Become("c++") }
