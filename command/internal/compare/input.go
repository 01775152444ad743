package compare

import (
	"io"
	"os"
	"os/exec"
	"slices"
)

// An input gives each run the same bytes. A stream is read only a little ahead of the programs, and not
// to its end: it may have none, and most programs never look at it.
type input struct {
	file   *os.File // if it can be read again
	start  int64
	stream chan []byte
	seen   [][]byte
}

// newInput takes a terminal for empty, as nobody would see the program's prompts.
func newInput(source *os.File) *input {
	info, err := source.Stat()
	if err != nil || isTerminal(source) {
		return &input{}
	}
	if start, err := source.Seek(0, io.SeekCurrent); err == nil && info.Mode().IsRegular() {
		return &input{file: source, start: start}
	}
	in := &input{stream: make(chan []byte)}
	go func() {
		defer close(in.stream)
		buffer := make([]byte, 64<<10)
		for {
			n, err := source.Read(buffer)
			if in.stream <- slices.Clone(buffer[:n]); err != nil {
				return
			}
		}
	}()
	return in
}

// connect makes the input, from its start, that of cmd. disconnect is for when cmd has ended.
func (in *input) connect(cmd *exec.Cmd) (disconnect func(), err error) {
	if in.file != nil {
		cmd.Stdin = in.file
		_, err = in.file.Seek(in.start, io.SeekStart)
	}
	if in.stream == nil {
		return func() {}, err
	}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return inBackground(func(stop <-chan struct{}) {
		defer pipe.Close()
		for i := 0; i < len(in.seen) || in.more(stop); i++ {
			if _, err := pipe.Write(in.seen[i]); err != nil {
				return
			}
		}
	}), nil
}

func (in *input) more(stop <-chan struct{}) bool {
	select {
	case chunk, ok := <-in.stream:
		if ok {
			in.seen = append(in.seen, chunk)
		}
		return ok
	case <-stop:
		return false
	}
}

// inBackground starts work, and returns what stops it and waits for it.
func inBackground(work func(stop <-chan struct{})) func() {
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		work(stop)
	}()
	return func() {
		close(stop)
		<-done
	}
}
