package driver

// An interrupt cancels the command's context. Each child is then asked to end, with all that it has
// started, and what it had begun to write is removed.

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// grace is how long a child has to clear up.
const grace = 5 * time.Second

// terminate asks a child and its descendants to end, and waits for the latter: clang's driver and a
// shell leave theirs running. They share weft's process group, so that job control reaches them.
func terminate(child *os.Process) error {
	others := descendants(child.Pid)
	err := child.Signal(syscall.SIGTERM)
	for _, pid := range others {
		_ = syscall.Kill(pid, syscall.SIGTERM) // it may have ended
	}
	running := func(pid int) bool { return parentOf(pid) != 0 }
	for deadline := time.Now().Add(grace); slices.ContainsFunc(others, running) && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	return err
}

func descendants(root int) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := parentOf(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[root]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i])
	}
	return found
}

// parentOf returns 0 for a process that has ended.
func parentOf(pid int) int {
	stat, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "stat"))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // the state and the parent follow the name
	if len(fields) < 2 || string(fields[0]) == "Z" {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}

// endingSignal returns the signal that ended the child whose error is err, or 0.
func endingSignal(err error) syscall.Signal {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return status.Signal()
		}
	}
	return 0
}

// interrupted reports whether the command is to stop, after a child has ended with err. A child that was
// told to end has not crashed, and is no reason to fall back: as a shell does, weft takes the signal for
// its own. Ctrl-C reaches both, in either order, so it first waits for that.
func interrupted(ctx context.Context, err error) bool {
	signal := endingSignal(err)
	if slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}, signal) && !endsWithin(ctx, grace/20) {
		_ = syscall.Kill(os.Getpid(), signal)
		endsWithin(ctx, grace)
	}
	return ctx.Err() != nil
}

func endsWithin(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return true
	case <-time.After(wait):
		return false
	}
}
