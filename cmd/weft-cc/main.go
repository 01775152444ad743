// Command weft-cc is weft cc in one word, for tools that want that.
package main

import "github.com/weft-compiler/weft/cmd/internal/launcher"

func main() { launcher.Become("cc") }
