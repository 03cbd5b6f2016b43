package probes

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/internal/plain"
)

const (
	straceGrace = 20 * time.Second // for strace to attach, or to detach and report
	maxSummary  = 1 << 20          // bytes; a summary has one short line for each syscall
)

// A tracer is strace, attached to a process and counting its syscalls.
type tracer struct {
	cmd     *exec.Cmd
	detach  context.CancelFunc
	summary bytes.Buffer
	readers chan struct{} // one value for each output that has ended
}

// attach returns once every thread of the process is being traced.
func attach(ctx context.Context, pid int) (*tracer, error) {
	if _, err := exec.LookPath("strace"); err != nil {
		return nil, errNoStrace
	}
	ctx, detach := context.WithCancel(ctx)
	t := &tracer{detach: detach, readers: make(chan struct{}, 2)}
	t.cmd = exec.CommandContext(ctx, "strace", "-f", "-c", "-o", "/dev/stdout", "-p", strconv.Itoa(pid))
	t.cmd.Env = []string{"LC_ALL=C"}
	t.cmd.Cancel = func() error { return t.cmd.Process.Signal(os.Interrupt) }
	t.cmd.WaitDelay = sandbox.Patience(straceGrace)
	stdout, outErr := t.cmd.StdoutPipe()
	stderr, errErr := t.cmd.StderrPipe()
	if err := errors.Join(outErr, errErr, t.cmd.Start()); err != nil {
		detach()
		return nil, err
	}
	attached := make(chan error, 1)
	go t.drain(stdout, func() { _, _ = io.CopyN(&t.summary, stdout, maxSummary) }) // a cut summary does not parse
	go t.drain(stderr, func() { attached <- awaitAttached(stderr) })

	var err error
	select {
	case err = <-attached:
	case <-time.After(sandbox.Patience(straceGrace)):
		err = failure("strace did not attach in time")
	}
	if err != nil {
		t.stop()
		return nil, err
	}
	return t, nil
}

func (t *tracer) drain(output io.Reader, read func()) {
	read()
	_, _ = io.Copy(io.Discard, output) // a full pipe would stall strace, and the engine with it
	t.readers <- struct{}{}
}

func awaitAttached(messages io.Reader) error {
	last := "it gave no reason"
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		if strings.Contains(lines.Text(), " attached") {
			return nil
		}
		last = plain.Squeeze(lines.Text()[strings.LastIndex(lines.Text(), ":")+1:])
	}
	return failure("strace could not attach, which may need root").because(errors.New(last))
}

func (t *tracer) stop() {
	t.detach()
	<-t.readers
	<-t.readers
	_ = t.cmd.Wait() // it ends by the interrupt; what matters is that its summary adds up
}

// calls detaches. It counts only under a workload that succeeded, since strace
// writes a plausible table for an engine that it has broken.
func (t *tracer) calls(workErr error) (map[string]int, error) {
	if t.stop(); workErr != nil {
		return nil, workErr
	}
	return parseSummary(t.summary.String())
}

// parseSummary reads the calls of each syscall from the tables of "strace -c".
func parseSummary(summary string) (map[string]int, error) {
	const callsColumn = 3
	calls := map[string]int{}
	unsummed := 0
	_, tables, _ := strings.Cut(summary, "% time") // what comes before is about calls that detaching cut off
	_, tables, _ = strings.Cut(tables, "\n")
	for line := range strings.Lines(tables) {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] == "%" || fields[0] == "System" || strings.HasPrefix(fields[0], "-") {
			continue
		}
		if len(fields) < callsColumn+2 {
			return nil, fmt.Errorf("strace's summary is not understood at %.80q", line)
		}
		name := fields[len(fields)-1]
		n, err := strconv.ParseUint(fields[callsColumn], 10, 40)
		switch {
		case err != nil || n == 0:
			return nil, fmt.Errorf("strace's summary is not understood at %.80q", line)
		case name != "total":
			calls[name] += int(n)
			unsummed += int(n)
		case int(n) != unsummed:
			return nil, errors.New("strace's summary does not add up")
		default:
			unsummed = 0
		}
	}
	if unsummed != 0 {
		return nil, errors.New("strace's summary is cut short")
	}
	delete(calls, "restart_syscall") // attaching causes it
	if len(calls) == 0 {
		return nil, errors.New("strace saw no syscall, so it was not watching the workload")
	}
	return calls, nil
}
