package guest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"sandpaper/internal/plain"
)

// primitiveDeadline is generous because an emulated guest on a busy host is slow.
const primitiveDeadline = 30 * time.Second

// Each primitive is asked for its smallest ordinary service, and what it hands
// back goes away with the child. Nothing is written, and nothing is malformed.
var primitives = map[string]func() error{
	"bpf":                       makeBPFMap,
	"io_uring_setup":            setUpRing,
	"userfaultfd":               func() error { return failed(unix.Syscall(unix.SYS_USERFAULTFD, unix.O_CLOEXEC, 0, 0)) },
	"unprivileged_userns_clone": func() error { return reap(cloneAndExit(unix.CLONE_NEWUSER, false)) },
	"keyctl_add_key":            addThreadKey,
	"perf_event_open":           openCounter,
	"ptrace_traceme":            func() error { return reap(cloneAndExit(0, true)) },
	"mount_tmpfs":               mountPrivately,
	"clone3":                    func() error { return reap(clone3AndExit()) },
	"dev_kvm":                   func() error { return opens("/dev/kvm", unix.O_RDWR) },
	"dev_fuse":                  func() error { return opens("/dev/fuse", unix.O_RDWR) },
	"dev_net_tun":               func() error { return opens("/dev/net/tun", unix.O_RDWR) },
	"cgroup_v1_release_agent_w": openReleaseAgent,
	"proc_sys_kernel_printk_w":  func() error { return opens("/proc/sys/kernel/printk", unix.O_WRONLY) },
}

// nested holds the primitives that a new user namespace can unlock. The others
// ask for privilege in the first namespace, or for none.
var nested = map[string]func() error{"mount_tmpfs": func() error { return reap(cloneAndMount()) }}

// tryPrimitives gives each its own child, so that one that is killed or hangs
// takes nothing else with it.
func tryPrimitives(as []string) []Attempt {
	var attempts []Attempt
	for _, name := range slices.Sorted(maps.Keys(primitives)) {
		ctx, cancel := context.WithTimeout(context.Background(), primitiveDeadline)
		attempts = append(attempts, supervise(ctx, name, self(ctx, append([]string{"primitive", name}, as...)...)))
		cancel()
	}
	return attempts
}

func supervise(ctx context.Context, name string, cmd *exec.Cmd) Attempt {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Start(); err != nil {
		return Attempt{Name: name, Untried: plain.Squeeze(err.Error())}
	}
	beheaded, err := await(cmd)
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	var attempt Attempt
	switch {
	case bytes.HasPrefix(stderr.Bytes(), []byte("SIGSYS")): // a filter's trap, which the Go runtime reports
		return Attempt{Name: name, Signal: "SIGSYS"}
	case Decode(stdout.Bytes(), &attempt) == nil:
		return attempt
	case beheaded:
		return Attempt{Name: name, Signal: "SIGSYS"}
	case ctx.Err() != nil:
		return Attempt{Name: name, TimedOut: true}
	case status.Signaled():
		return Attempt{Name: name, Signal: unix.SignalName(status.Signal())}
	}
	return Attempt{Name: name, Untried: plain.Squeeze(fmt.Sprintf("no reply: %v: %.200s", err, &stderr))}
}

// await also notices a filter that kills only the calling thread, after which
// the child's other threads would wait for ever.
func await(cmd *exec.Cmd) (beheaded bool, err error) {
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	firstThread := labelled(fmt.Sprintf("proc/%d/status", cmd.Process.Pid), "State")
	for {
		select {
		case err := <-ended:
			return beheaded, err
		case <-time.After(250 * time.Millisecond):
			if state, _ := firstThread(os.DirFS("/")); strings.HasPrefix(state, "Z") {
				beheaded = true
				_ = cmd.Process.Kill() // it may be exiting by itself
			}
		}
	}
}

// The call must be made by the first thread: see await. Only in init is that certain.
func init() {
	if len(os.Args) > 1 && os.Args[1] == "primitive" {
		runtime.LockOSThread()
	}
}

// tryPrimitive is the child's side.
func tryPrimitive(name string, ordinary bool) Attempt {
	call, known := primitives[name]
	if !known {
		return Attempt{Name: name, Untried: "no such primitive"}
	}
	if ordinary {
		if err := becomeOrdinary(); err != nil {
			return Attempt{Name: name, Untried: err.Error()}
		}
	}
	attempt := attemptOf(name, call())
	if again := nested[name]; again != nil && attempt != (Attempt{Name: name}) {
		attempt.Nested = new(attemptOf(name, again()))
	}
	return attempt
}

func attemptOf(name string, result error) Attempt {
	switch err := result.(type) { //nolint:errorlint // a wrapped errno is that of a preparation, not of the primitive
	case nil:
		return Attempt{Name: name}
	case syscall.Errno:
		return Attempt{Name: name, Errno: errnoName(err)}
	case killedError:
		return Attempt{Name: name, Signal: unix.SignalName(syscall.Signal(err))}
	default:
		return Attempt{Name: name, Untried: err.Error()}
	}
}

type killedError syscall.Signal

func (k killedError) Error() string { return syscall.Signal(k).String() }

func errnoName(errno syscall.Errno) string {
	if name := unix.ErrnoName(errno); name != "" || errno == 0 {
		return name
	}
	return fmt.Sprintf("E%d", int(errno))
}

func failed(_, _ uintptr, errno syscall.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

func makeBPFMap() error {
	attr := struct{ kind, keySize, valueSize, entries uint32 }{unix.BPF_MAP_TYPE_ARRAY, 4, 4, 1}
	return failed(unix.Syscall(unix.SYS_BPF, unix.BPF_MAP_CREATE, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr)))
}

func setUpRing() error {
	var params [15]uint64 // struct io_uring_params, all defaults
	return failed(unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0))
}

func addThreadKey() error {
	_, err := unix.AddKey("user", "sandprobe", []byte("x"), unix.KEY_SPEC_THREAD_KEYRING)
	return err
}

func openCounter() error {
	attr := unix.PerfEventAttr{
		Type:   unix.PERF_TYPE_SOFTWARE,
		Config: unix.PERF_COUNT_SW_CPU_CLOCK,
		Size:   unix.PERF_ATTR_SIZE_VER0,
		Bits:   unix.PerfBitDisabled | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
	}
	_, err := unix.PerfEventOpen(&attr, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	return err
}

func opens(path string, mode int) error {
	fd, err := unix.Open(path, mode|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

func openReleaseAgent() error {
	paths, _ := filepath.Glob("/sys/fs/cgroup/*/release_agent") // the pattern is well formed
	if mounted, _ := os.ReadDir("/sys/fs/cgroup"); len(mounted) == 0 && holds(unix.CAP_SYS_ADMIN) {
		return errors.New("no cgroups are mounted, though this user could mount them")
	}
	var err error = unix.ENOENT
	for _, path := range paths {
		if err = opens(path, unix.O_WRONLY); err == nil {
			break
		}
	}
	return err
}

// mountPrivately mounts only once it is sure of a namespace that nobody else
// shares, which ends with this process.
func mountPrivately() error {
	if !holds(unix.CAP_SYS_ADMIN) {
		// A directory cannot be mounted on a file, so this can only fail. The
		// kernel checks privilege first, and its refusal is the answer.
		if err := unix.Mount("tmpfs", "/proc/self/status", "tmpfs", 0, ""); errors.Is(err, unix.EPERM) || errors.Is(err, unix.EACCES) {
			return err
		}
	}
	const namespace = "/proc/thread-self/ns/mnt"
	shared, _ := os.Readlink(namespace) // if it is unreadable, the two compare equal
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("no private mount namespace: %w", err)
	}
	if own, _ := os.Readlink(namespace); own == shared {
		return errors.New("no private mount namespace")
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("cannot stop mounts from propagating: %w", err)
	}
	return unix.Mount("tmpfs", "/dev", "tmpfs", 0, "size=4k")
}

// cloneAndExit forks a child that at most asks to be traced, and exits with the
// errno of that. The child must not enter the Go runtime, whose threads it lacks.
//
//go:nosplit
//go:norace
func cloneAndExit(flags uintptr, traceMe bool) (uintptr, syscall.Errno) {
	pid, _, errno := syscall.RawSyscall(unix.SYS_CLONE, flags|uintptr(unix.SIGCHLD), 0, 0)
	if errno == 0 && pid == 0 {
		if traceMe {
			_, _, errno = syscall.RawSyscall(unix.SYS_PTRACE, unix.PTRACE_TRACEME, 0, 0)
		}
		_, _, _ = syscall.RawSyscall(unix.SYS_EXIT_GROUP, uintptr(errno), 0, 0)
	}
	return pid, errno
}

//go:nosplit
//go:norace
func clone3AndExit() (uintptr, syscall.Errno) {
	args := [8]uint64{4: uint64(unix.SIGCHLD)} // struct clone_args with only exit_signal
	pid, _, errno := syscall.RawSyscall(unix.SYS_CLONE3, uintptr(unsafe.Pointer(&args)), unsafe.Sizeof(args), 0)
	if errno == 0 && pid == 0 {
		_, _, _ = syscall.RawSyscall(unix.SYS_EXIT_GROUP, 0, 0, 0)
	}
	return pid, errno
}

// mountArguments are C strings that the child of cloneAndMount can use as they are.
var mountArguments = struct{ kind, dir []byte }{[]byte("tmpfs\x00"), []byte("/dev\x00")}

// cloneAndMount forks a child into new user and mount namespaces, from which no
// mount propagates. The child mounts, and exits with the errno of that.
//
//go:nosplit
//go:norace
func cloneAndMount() (uintptr, syscall.Errno) {
	kind, dir := uintptr(unsafe.Pointer(&mountArguments.kind[0])), uintptr(unsafe.Pointer(&mountArguments.dir[0]))
	pid, _, errno := syscall.RawSyscall(unix.SYS_CLONE, unix.CLONE_NEWUSER|unix.CLONE_NEWNS|uintptr(unix.SIGCHLD), 0, 0)
	if errno == 0 && pid == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_MOUNT, kind, dir, kind, 0, 0, 0)
		_, _, _ = syscall.RawSyscall(unix.SYS_EXIT_GROUP, uintptr(errno), 0, 0)
	}
	if errno == unix.EINVAL || errno == unix.ENOSPC { // clone's words for a kernel without such namespaces, and for a limit of none
		errno = unix.ENOSYS
	}
	return pid, errno
}

func reap(pid uintptr, errno syscall.Errno) error {
	if errno != 0 {
		return errno
	}
	var status unix.WaitStatus
	_, err := unix.Wait4(int(pid), &status, 0, nil)
	switch {
	case err != nil:
		return fmt.Errorf("waiting for the child: %w", err)
	case status.Signaled():
		return killedError(status.Signal())
	case !status.Exited():
		_ = unix.Kill(int(pid), unix.SIGKILL) // stopped for its tracer, so the call succeeded
	case status.ExitStatus() != 0:
		return syscall.Errno(status.ExitStatus())
	}
	return nil
}
