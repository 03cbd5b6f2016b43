package guest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"sandpaper/internal/plain"
)

const (
	releaseDeadline = 30 * time.Second
	heavyMemory     = 2 << 20 // bytes that each worker of the heavy workload maps and touches
	heavyWorkers    = 4
)

func (w Workload) run() Finished {
	if w.Held != "" && !awaitRelease() {
		return Finished{Failure: "no tracer attached"}
	}
	for round := range w.Rounds {
		cmd := self(context.Background(), "round", w.Builtin)
		if len(w.Command) > 0 {
			cmd = child(context.Background(), w.Command[0], w.Command[1:]...)
		}
		var complaint bytes.Buffer
		cmd.Stdout, cmd.Stderr = io.Discard, &complaint
		if err := cmd.Run(); err != nil {
			return Finished{Rounds: round, Failure: plain.Squeeze(fmt.Sprintf("%v: %.300s", err, &complaint))}
		}
	}
	return Finished{Rounds: w.Rounds}
}

// awaitRelease cannot just watch TracerPid, which is 0 for a tracer outside this PID namespace.
func awaitRelease() bool {
	release := make(chan os.Signal, 1)
	signal.Notify(release, unix.SIGCONT)
	select {
	case <-release:
		return true
	case <-time.After(releaseDeadline):
		return false
	}
}

// runRound is one round of a built-in workload.
func runRound(name string) error {
	switch name {
	case Light:
		_, err := fmt.Println("benchmark")
		return err
	case Heavy:
		failures := make([]error, heavyWorkers)
		var workers sync.WaitGroup
		for i := range failures {
			workers.Go(func() { failures[i] = errors.Join(useFiles(), useMemory(), useSockets()) })
		}
		workers.Wait()
		return errors.Join(failures...)
	}
	return fmt.Errorf("unknown workload %q", name)
}

// useFiles needs no writable directory, and so leaves nothing behind.
func useFiles() error {
	if _, err := os.ReadDir("/"); err != nil {
		return err
	}
	path, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.Open(path)
	if err != nil {
		return err
	}
	defer program.Close()
	fd, err := unix.MemfdCreate("sandprobe", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	scratch := os.NewFile(uintptr(fd), "scratch")
	defer scratch.Close()
	if _, err := io.CopyN(scratch, program, 256<<10); err != nil {
		return err
	}
	_, err = scratch.Seek(0, io.SeekStart)
	return errors.Join(err, scratch.Sync(), scratch.Truncate(0))
}

func useMemory() error {
	memory, err := unix.Mmap(-1, 0, heavyMemory, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return err
	}
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	return errors.Join(unix.Mprotect(memory, unix.PROT_READ), unix.Munmap(memory))
}

func useSockets() error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(pair[0])
	defer unix.Close(pair[1])
	message := make([]byte, 512)
	for range 16 {
		if err := unix.Send(pair[0], message, 0); err != nil {
			return err
		}
		if _, _, err := unix.Recvfrom(pair[1], message, unix.MSG_WAITALL); err != nil {
			return err
		}
	}
	return nil
}
