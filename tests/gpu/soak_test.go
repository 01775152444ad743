//go:build soak

package gpu

import "testing"

func TestSoak(t *testing.T) {
	t.Run("debug", func(t *testing.T) { testPrograms(t, "-g") })
	t.Run("native", func(t *testing.T) { testPrograms(t, "-march=native") })
}
