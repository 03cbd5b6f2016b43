package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"sandpaper/collect/guest"
	"sandpaper/internal/plain"
)

const (
	exitGrace = 3 * time.Second        // for an engine to exit by itself before it is killed
	hungGrace = 200 * time.Millisecond // the same, for one that has already let a deadline pass
	tailSize  = 600                    // bytes of an engine's last words that an error quotes
)

// A Resident is an engine's command whose standard input and output lead to
// "sandprobe serve" or "sandprobe init". Drivers embed it for its Run.
type Resident struct {
	cmd       *exec.Cmd
	requests  *os.File
	output    *os.File
	responses chan guest.Response // closed when the output ends
	readErr   error               // set before responses is closed
	exited    chan struct{}
	closing   chan struct{}
	closeOnce sync.Once
	lastWords tail
	lastID    int
	hung      bool // the last request ran out of time
}

// StartResident starts cmd, and waits until the probe greets it or ctx ends.
// Make cmd with exec.Command, without a context, and leave its standard streams
// unset. It gets its own process group, so that Ctrl-C reaches only the caller,
// who can then stop it in good order. After an error the group has been killed.
func StartResident(ctx context.Context, cmd *exec.Cmd) (*Resident, error) {
	r := &Resident{
		cmd:       cmd,
		responses: make(chan guest.Response),
		exited:    make(chan struct{}),
		closing:   make(chan struct{}),
	}
	if err := r.launch(); err != nil {
		return nil, err
	}
	if _, err := r.await(ctx, guest.GreetingID); err != nil {
		r.close(0)
		return nil, err
	}
	return r, nil
}

func (r *Resident) launch() error {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	output, stdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, requests.Close())
	}
	defer stdout.Close()

	r.requests, r.output = requests, output
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr = stdin, stdout, &r.lastWords
	r.cmd.WaitDelay = time.Second // a child of the engine may hold standard error open
	ownGroup(r.cmd, true)
	if err := r.cmd.Start(); err != nil {
		return errors.Join(err, requests.Close(), output.Close())
	}
	go func() {
		_ = r.cmd.Wait() // ended reports ProcessState
		close(r.exited)
	}()
	go r.read()
	return nil
}

func (r *Resident) read() {
	defer close(r.responses)
	frames := guest.NewReader(r.output, &r.lastWords)
	for {
		var response guest.Response
		if r.readErr = frames.Read(&response); r.readErr != nil {
			return
		}
		select {
		case r.responses <- response:
		case <-r.closing:
			return
		}
	}
}

// PID is the process that was started: the engine, or its launcher.
func (r *Resident) PID() int { return r.cmd.Process.Pid }

// Run has the resident probe run sandprobe as its child. See [Sandbox].
func (r *Resident) Run(ctx context.Context, args ...string) ([]byte, error) {
	r.lastID++
	if err := r.send(guest.Request{ID: r.lastID, Args: args}); err != nil {
		return nil, r.lastWords.quote("the sandbox takes no requests", err)
	}
	response, err := r.await(ctx, r.lastID)
	r.hung = errors.Is(err, context.DeadlineExceeded)
	switch {
	case err != nil:
		return nil, err
	case response.Error != "":
		return nil, fmt.Errorf("the probe failed: %s", response.Error)
	case len(response.Output) > MaxOutput:
		return nil, fmt.Errorf("the probe wrote more than %d bytes", MaxOutput)
	}
	return response.Output, nil
}

func (r *Resident) send(request guest.Request) error {
	_ = r.requests.SetWriteDeadline(time.Now().Add(exitGrace)) // not every system's pipes have deadlines
	return guest.Write(r.requests, request)
}

// await passes over late answers to requests that were given up.
func (r *Resident) await(ctx context.Context, id int) (guest.Response, error) {
	for {
		select {
		case <-ctx.Done():
			return guest.Response{}, r.lastWords.quote("the sandbox did not answer", ctx.Err())
		case response, open := <-r.responses:
			if !open {
				return guest.Response{}, r.ended()
			}
			if response.ID == id {
				return response, nil
			}
		}
	}
}

func (r *Resident) ended() error {
	if !errors.Is(r.readErr, io.EOF) {
		return r.lastWords.quote("the sandbox's output is not the probe's", r.readErr)
	}
	select {
	case <-r.exited:
		return r.lastWords.quote("the engine ended", errors.New(r.cmd.ProcessState.String()))
	case <-time.After(exitGrace):
		return r.lastWords.quote("the engine closed its output", io.EOF)
	}
}

// Close asks the probe to exit, and kills the command's process group if it has
// not ended soon after. What the engine keeps elsewhere is the driver's to remove.
func (r *Resident) Close() {
	if r.hung {
		r.close(hungGrace)
	} else {
		r.close(exitGrace)
	}
}

func (r *Resident) close(grace time.Duration) {
	r.closeOnce.Do(func() {
		close(r.closing)
		_ = r.send(guest.Request{Exit: true}) // a serial line has no end of file; the engine may be dead already
		_ = r.requests.Close()
		select {
		case <-r.exited:
		case <-time.After(grace):
		}
		_ = killGroup(r.cmd) // it is usually gone already
		<-r.exited
		_ = r.output.Close()
	})
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-tailSize):]...)
	t.text = t.text[max(0, len(t.text)-tailSize):]
	return len(p), nil
}

// quote returns an error that ends with what was kept.
func (t *tail) quote(what string, cause error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if words := plain.Squeeze(string(t.text)); words != "" {
		return fmt.Errorf("%s: %w: %s", what, cause, words)
	}
	return fmt.Errorf("%s: %w", what, cause)
}
