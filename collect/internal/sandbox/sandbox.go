// Package sandbox says what a driver must do so that a sandbox can be measured.
//
// A driver only starts a sandbox, runs sandprobe in it, names the engine's
// processes and cleans up. It interprets nothing. There are two ways to run the
// probe, and the first is right wherever the engine allows it.
//
// Resident: the sandbox's first process is "sandprobe serve" (in a microVM,
// "sandprobe init", which first mounts /proc, /sys, /dev and /tmp), and it takes
// requests on standard input and output. [StartResident] is the client. A serial
// line is enough, and boot messages do no harm. Every workload is then a child
// of the first process, so a tracer that attaches after the start sees all of it,
// which is not so for "runc exec"; and nothing is traced from launch, which
// breaks gVisor.
//
// One-shot: each Run is one call of the product's own exec. Where that process
// runs on the host's kernel, the driver sets [Process.Apart].
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// A Driver starts sandboxes of one subject. Making one has no effect on the host.
// Its methods are called one at a time.
type Driver interface {
	// Check returns nil if a sandbox can be started here, and otherwise an
	// [*Unusable]. It is quick, starts no sandbox and contacts no remote service.
	Check(ctx context.Context) error

	// Start returns a fresh sandbox in which Run will work. The context bounds
	// the start, not the sandbox's life. After an error nothing is left behind.
	//
	// An [*Unusable] means that the engine cannot work on this host, and
	// [ErrNoLayer] that the driver has no way to ask for one of the layers. Any
	// other error is the engine's own failure, and should quote it.
	Start(ctx context.Context, options Options) (Sandbox, error)
}

// A Sandbox is running until it is stopped. Its methods are called one at a time,
// except that Processes may be called during Run.
type Sandbox interface {
	// Run runs sandprobe inside and returns its standard output, or an error if
	// that is longer than [MaxOutput]. Standard error may be mixed in, since the
	// probe frames and checksums its reply. The probe exits 0 whenever it replied.
	// Arguments hold only letters, digits, - and _, so they need no quoting.
	// Run returns promptly once the context ends.
	Run(ctx context.Context, args ...string) ([]byte, error)

	// Processes lists the engine's processes on this host, or returns [ErrRemote].
	// The first is the one between the workload and the host's kernel: a VMM, a
	// user-space kernel, or a container's first process. It is the one traced, and
	// its threads decide which layers count as applied. The others are
	// inspected too, but not traced. Launchers are left out.
	Processes(ctx context.Context) ([]Process, error)

	// Version names the engine, its version and any mode that bears on the
	// readings, such as "qemu 7.2.0, TCG". It is stored: no paths, hosts or keys.
	Version(ctx context.Context) (string, error)

	// Stop destroys the sandbox, leaving no process, mount, cgroup or file. It
	// takes no context because it must also work after Ctrl-C: it sets its own
	// deadline, and copes with an engine that has hung or died.
	Stop() error
}

// MaxOutput bounds what one Run returns. Real replies are a few kilobytes.
const MaxOutput = 1 << 20

// Options say how to start a sandbox.
type Options struct {
	// Probe is the path on the host of a statically linked sandprobe.
	Probe string

	// Layers are to be turned on, on top of the engine's defaults. The driver
	// asks for them and no more: whether they took effect is read from /proc.
	// A user namespace's root should not be the host's. The settings of the other layers are below.
	Layers []method.Layer

	// Ordinary asks that the probe run as [guest.OrdinaryID]. It is set only if the
	// probe could not give up root by itself, and a driver may ignore it.
	Ordinary bool
}

// A Describer is a [Sandbox] that says how it was made.
type Describer interface {
	Describe(ctx context.Context) Description
}

// A Description is stored, so it holds no paths, hosts or keys but in Programs.
type Description struct {
	Configuration string          // how the sandbox departs from the engine's or product's defaults
	Means         string          // how layers are asked for
	Programs      []study.Program // those beside the one that the engine's own process runs
}

// A Process is a part of the engine, as the host sees it.
type Process struct {
	PID  int    // in the caller's PID namespace
	Role string // for the reader, such as "Sentry" or "container init"

	// Apart says that Run's probe is itself a process of the host, and does not
	// descend from this one, as with "docker exec". The collector then finds the
	// workload by its command line, and traces that.
	Apart bool
}

// The settings that go with the layers. A driver never loads a policy into the host.
const (
	SELinuxLabel = "system_u:system_r:container_t:s0"
	PidsLimit    = 1024
)

// The AppArmor profiles that are tried, if the host has loaded them.
const (
	TrialProfile     = "sandpaper-trial" // one written for the purpose, which lets an engine do its work
	ContainerProfile = "docker-default"  // it forbids mounting, so a failure under it says little
)

// AppArmorProfile names the better of the profiles that is loaded, or none.
func AppArmorProfile() string {
	loaded, _ := os.ReadFile("/sys/kernel/security/apparmor/profiles") // only root can tell
	for _, name := range []string{TrialProfile, ContainerProfile} {
		if strings.Contains("\n"+string(loaded), "\n"+name+" (") {
			return name
		}
	}
	return ""
}

// EmulatedVariable is yes on a host whose processor is emulated, and no on one whose is not.
const EmulatedVariable = "SANDPAPER_EMULATED"

// Emulated reports whether the user has said that this host's processor is emulated.
func Emulated() bool { return os.Getenv(EmulatedVariable) == "yes" }

// Patience stretches a fixed deadline on an emulated host.
func Patience(d time.Duration) time.Duration {
	if Emulated() {
		return 20 * d
	}
	return d
}

// Pause waits for the duration, or returns the error of a context that ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// DeniedSyscalls is what the Seccomp layer refuses, with EPERM, where the engine
// has no filter of its own.
func DeniedSyscalls() []string {
	return []string{
		"add_key", "bpf", "delete_module", "finit_module", "init_module", "io_uring_setup",
		"kexec_load", "keyctl", "perf_event_open", "swapoff", "swapon", "userfaultfd",
	}
}

var (
	// ErrNoLayer is wrapped by Start's error when the driver has no way to ask for
	// a layer. It says nothing of the engine, so the layer is left untried.
	ErrNoLayer = errors.New("the driver cannot apply this layer")

	// ErrTooMuchOutput is returned for more than [MaxOutput] bytes.
	ErrTooMuchOutput = fmt.Errorf("the command wrote more than %d bytes", MaxOutput)

	// ErrRemote is returned by Processes when the sandbox is on another machine.
	ErrRemote = errors.New("the sandbox is not on this host")
)

// Unusable says why a subject cannot be measured on this host.
type Unusable struct {
	Reason  string // such as "runc is not installed". It is stored, so it quotes no program or server.
	Detail  string // what one of those said; it is only shown
	Install string // the command that would mend it, or the address of the releases of what no package holds
}

// IsUnusable reports whether err is or wraps an [*Unusable].
func IsUnusable(err error) bool { return errors.As(err, new(*Unusable)) }

func (u *Unusable) Error() string { return strings.TrimSuffix(u.Reason+": "+u.Detail, ": ") }
