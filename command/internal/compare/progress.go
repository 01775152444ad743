package compare

import (
	"fmt"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// showProgress names an activity, and counts its seconds until stop is called: in place on a terminal,
// and now and then in a log.
func showProgress(w *os.File, activity string) (stop func()) {
	fmt.Fprintf(w, "weft: %s\n", activity)
	// On a terminal the cursor goes back to the margin, so that the program's own messages overwrite the count.
	period, format, erase := 10*time.Second, "weft: still running after %.0f s\n", ""
	if isTerminal(w) {
		period, format, erase = time.Second, "%.0f s\r", "        \r"
	}
	start := time.Now()
	return inBackground(func(stop <-chan struct{}) {
		for tick := time.Tick(period); ; {
			select {
			case <-tick:
				fmt.Fprintf(w, format, time.Since(start).Seconds())
			case <-stop:
				fmt.Fprint(w, erase)
				return
			}
		}
	})
}

func isTerminal(f *os.File) bool {
	var settings syscall.Termios
	_, _, failed := syscall.Syscall(syscall.SYS_IOCTL, f.Fd(), syscall.TCGETS, uintptr(unsafe.Pointer(&settings)))
	return failed == 0
}
