package planning

import "errors"

// ErrRecursive is the reason why the loops of a recursive function get no version for a GPU.
var ErrRecursive = Final{Reason: errors.New("its function is recursive, and a kernel would add to each of its frames")}
