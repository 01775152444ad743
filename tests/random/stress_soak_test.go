//go:build soak

package random

import (
	"flag"
	"testing"
)

var modules = flag.Uint64("modules", 2000, "how many modules of llvm-stress the soak test tries")

func TestSoakLLVMStress(t *testing.T) { testStress(t, *firstSeed, *modules) }
