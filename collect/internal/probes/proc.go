package probes

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"sandpaper/internal/method"
)

// maxProcFile bounds a read from /proc or /sys. The files read are a few kilobytes.
const maxProcFile = 1 << 20

// A thread is what /proc shows of one thread's confinement.
type thread struct {
	id  int
	dir string // below the root file system

	mode       method.SeccompMode
	filters    int // 0 on kernels before 5.9, which do not say
	noNewPrivs bool
	uid        uint64 // effective, as the reader sees it
	held       uint64 // capabilities, effective or permitted
	bounding   uint64
	caught     uint64 // signals that have a handler
}

func readText(root fs.FS, name string) (string, error) {
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxProcFile))
	return strings.Trim(string(text), " \n\x00"), err
}

// readThreads returns a process's threads, the leader first.
func readThreads(root fs.FS, pid int) ([]thread, error) {
	leader, err := readThread(root, fmt.Sprintf("proc/%d/task/%[1]d", pid))
	if err != nil {
		return nil, err
	}
	tasks := path.Dir(leader.dir)
	entries, err := fs.ReadDir(root, tasks)
	if err != nil {
		return nil, err
	}
	var others []thread
	for _, entry := range entries {
		dir := path.Join(tasks, entry.Name())
		t, err := readThread(root, dir)
		if _, exited := errors.AsType[*fs.PathError](err); exited || dir == leader.dir {
			continue
		} else if err != nil {
			return nil, err
		}
		others = append(others, t)
	}
	slices.SortFunc(others, func(a, b thread) int { return a.id - b.id })
	return append([]thread{leader}, others...), nil
}

func readThread(root fs.FS, dir string) (thread, error) {
	status, err := readText(root, path.Join(dir, "status"))
	if err != nil {
		return thread{}, err
	}
	t, err := parseStatus(status)
	t.dir = dir
	return t, err
}

// parseStatus refuses a file that lacks a line, which would otherwise read as "off".
func parseStatus(text string) (thread, error) {
	lines := map[string][]string{"Seccomp_filters": {"0"}}
	for line := range strings.Lines(text) {
		label, value, _ := strings.Cut(line, ":")
		lines[label] = strings.Fields(value)
	}
	var errs []error
	number := func(label string, column, base, bits int) uint64 {
		if column >= len(lines[label]) {
			errs = append(errs, fmt.Errorf("the thread's status has no %s", label))
			return 0
		}
		n, err := strconv.ParseUint(lines[label][column], base, bits)
		errs = append(errs, err)
		return n
	}
	t := thread{
		id:         int(number("Pid", 0, 10, 31)),
		filters:    int(number("Seccomp_filters", 0, 10, 31)),
		noNewPrivs: number("NoNewPrivs", 0, 10, 1) == 1,
		uid:        number("Uid", 1, 10, 32),
		held:       number("CapEff", 0, 16, 64) | number("CapPrm", 0, 16, 64),
		bounding:   number("CapBnd", 0, 16, 64),
		caught:     number("SigCgt", 0, 16, 64),
	}
	mode := number("Seccomp", 0, 10, 8)
	if mode >= uint64(len(method.SeccompModes)) {
		return thread{}, fmt.Errorf("seccomp mode %d is unknown", mode)
	}
	t.mode = method.SeccompModes[mode]
	return t, errors.Join(errs...)
}
