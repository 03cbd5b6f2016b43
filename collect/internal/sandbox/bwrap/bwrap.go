// Package bwrap drives bubblewrap.
package bwrap

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/net/bpf"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/collect/internal/sandbox/rootfs"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// New returns a driver that starts the probe in new namespaces. Bubblewrap has no default policy,
// so it is given the least that makes a sandbox: a root and a name of its own, /proc, /dev and /tmp.
func New(settings study.Driver) (sandbox.Driver, error) {
	return local.Once(func(ctx context.Context) (local.Engine, error) {
		program, version, err := local.Installed(ctx, cmp.Or(settings.Program, "bwrap"), local.Apt("bubblewrap"))
		return engine{program, "bubblewrap " + version + local.Rootless()}, err
	}), nil
}

type engine struct {
	local.Program
	version string
}

func (e engine) Prepare(_ context.Context, site *local.Site, options sandbox.Options) (local.Launch, error) {
	root := site.Path("rootfs")
	if err := rootfs.WriteDir(root, options.Probe); err != nil {
		return local.Launch{}, err
	}
	program := e.With(
		"--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try", "--hostname", "sandbox",
		"--ro-bind", root, "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
		"--chdir", "/", "--clearenv", "--new-session", "--die-with-parent", "--as-pid-1")

	var files []*os.File
	var outside []method.Layer
	for _, layer := range options.Layers {
		switch layer {
		case method.Seccomp:
			filter, err := openFilter(site)
			if err != nil {
				return local.Launch{}, err
			}
			program, files = program.With("--seccomp", "3"), []*os.File{filter}
		case method.CapDrop:
			program = program.With("--cap-drop", "ALL")
		case method.NoNewPrivs: // always set
		default:
			// --unshare-user would not do for a user namespace: it maps root to root.
			outside = append(outside, layer)
		}
	}
	wrapped, err := site.Wrap(program.With(rootfs.Probe, "serve"), outside)
	if err != nil {
		return local.Launch{}, err
	}
	cmd := wrapped.Command()
	cmd.ExtraFiles = files
	return local.Launch{Command: cmd, Version: e.version, Processes: processes}, nil
}

func (e engine) Describe(context.Context) sandbox.Description {
	return sandbox.Description{
		Configuration: "it has no defaults: new namespaces, a host name of its own, no network and no /sys",
		Means:         "its own option, or setpriv, unshare and a cgroup around it",
		Programs:      []study.Program{{Path: e.Program[0], Version: e.version}},
	}
}

// openFilter compiles the refused system calls to the BPF that bubblewrap loads.
func openFilter(site *local.Site) (*os.File, error) {
	policy := seccomp.Policy{
		DefaultAction: seccomp.ActionAllow,
		Syscalls:      []seccomp.SyscallGroup{{Names: sandbox.DeniedSyscalls(), Action: seccomp.ActionErrno}},
	}
	instructions, err := policy.Assemble()
	if err != nil {
		return nil, local.NoLayer(method.Seccomp, err.Error())
	}
	raw, err := bpf.Assemble(instructions)
	if err != nil {
		return nil, err
	}
	file, err := os.Create(site.Path("seccomp.bpf"))
	if err != nil {
		return nil, err
	}
	site.Defer(func(context.Context) error { return file.Close() })
	return file, binary.Write(io.NewOffsetWriter(file, 0), binary.NativeEndian, raw) // it is read from its start
}

func processes(_ context.Context, launcher int) ([]sandbox.Process, error) {
	for _, p := range local.Descendants(launcher) {
		if local.Named(p, rootfs.Probe) {
			return []sandbox.Process{{PID: p.PID, Role: "container init"}}, nil
		}
	}
	return nil, errors.New("the sandbox is not running")
}
