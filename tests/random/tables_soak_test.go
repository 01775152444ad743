//go:build soak

package random

import "testing"

func TestSoakTables(t *testing.T) { testTables(t, *firstSeed, *programs) }
