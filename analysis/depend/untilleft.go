package depend

import "github.com/weft-compiler/weft/analysis/loops"

// ShapeUntilLeft is Shape for a loop that may have early exits.
func ShapeUntilLeft(l *loops.Loop) error { return shape(l, nil, true) }
