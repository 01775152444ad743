package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// An ExitStatus is the failure of a step that has already told the user what went wrong.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const errReported = ExitStatus(1)

// command prepares a child that an interrupt ends politely, so that it removes its partial output.
func command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Cancel = func() error { return terminate(cmd.Process) }
	cmd.WaitDelay = grace
	return cmd
}

// foreground runs a program on weft's own streams, and fails as a shell would say that it did.
func foreground(ctx context.Context, argv ...string) error {
	return attend(ctx, command(ctx, argv...))
}

// attend is foreground for a child that is prepared already.
func attend(ctx context.Context, cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	if signal := endingSignal(err); signal != 0 && ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "weft: %s: %s\n", filepath.Base(cmd.Path), signal)
		return ExitStatus(128 + signal)
	}
	return ExitStatus(exit.ExitCode())
}

// An outcome is what a child wrote, and how it ended.
type outcome struct {
	stdout, stderr []byte
	err            error
}

func capture(cmd *exec.Cmd, stdin []byte) outcome {
	return captureStarting(cmd, bytes.NewReader(stdin), func() {})
}

// captureStarting calls started once the child runs, or has failed to start.
func captureStarting(cmd *exec.Cmd, stdin io.Reader, started func()) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	err := cmd.Start()
	if started(); err == nil {
		err = cmd.Wait()
	}
	return outcome{stdout.Bytes(), stderr.Bytes(), err}
}

// captureTied is captureStarting for a child that must not outlive a weft that is killed. Its signal comes
// when the thread that started it ends.
func captureTied(cmd *exec.Cmd, stdin io.Reader, started func()) outcome {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return captureStarting(cmd, stdin, started)
}

// childError turns the error of running a program into the error of the command. A program that chose
// to fail has said why; one that was killed or never started has not.
func childError(program string, err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return errReported
	}
	if err != nil {
		return fmt.Errorf("%s failed: %w", program, err)
	}
	return nil
}

// scratchDir makes a private folder, for the caller to remove.
func scratchDir(pattern string) (string, error) {
	dir, err := os.MkdirTemp("", pattern)
	if err != nil {
		return "", fmt.Errorf("%w; set TMPDIR to a folder that you can write in", err)
	}
	return filepath.Abs(dir)
}
