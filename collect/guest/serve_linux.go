package guest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"sandpaper/internal/plain"
)

// serve answers requests until it is told to exit or its input ends. It goes on
// listening while a request runs, so that a long workload does not delay the exit.
func serve(in io.Reader, out io.Writer) error {
	if err := Write(out, Response{ID: GreetingID}); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	requests := make(chan Request, 16) // room for requests that queue behind one that was given up
	go func() {
		defer close(requests)
		stop(listen(in, requests))
	}()
	for request := range requests {
		if err := Write(out, answer(ctx, request)); err != nil {
			return err
		}
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func listen(in io.Reader, requests chan<- Request) error {
	frames := NewReader(in, io.Discard)
	for {
		var request Request
		if err := frames.Read(&request); err != nil {
			return err
		}
		if request.Exit {
			return io.EOF
		}
		requests <- request
	}
}

func answer(ctx context.Context, request Request) Response {
	var stdout, stderr bytes.Buffer
	cmd := self(ctx, request.Args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return Response{ID: request.ID, Error: plain.Squeeze(fmt.Sprintf("%v: %.300s", err, &stderr))}
	}
	return Response{ID: request.ID, Output: stdout.Bytes()}
}

// self prepares another run of this program.
func self(ctx context.Context, args ...string) *exec.Cmd {
	path, err := os.Executable()
	if err != nil {
		path = os.Args[0] // there is no /proc
	}
	return child(ctx, path, args...)
}

// child prepares a command that dies with this process.
func child(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = strings.NewReader("") // there may be no /dev/null
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// makeRaw stops a terminal from echoing requests and from cutting long lines.
func makeRaw(terminal *os.File) error {
	fd := int(terminal.Fd())
	mode, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return nil // it is not a terminal
	}
	mode.Lflag &^= unix.ECHO | unix.ICANON | unix.ISIG
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	return unix.IoctlSetTermios(fd, unix.TCSETS, mode)
}

func serveStandardStreams() error {
	if err := makeRaw(os.Stdin); err != nil {
		return err
	}
	return serve(os.Stdin, os.Stdout)
}
