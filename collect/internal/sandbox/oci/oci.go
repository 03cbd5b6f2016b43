// Package oci drives a bare OCI runtime: runc, crun, runsc or one like them.
package oci

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/opencontainers/runtime-spec/specs-go"
	"github.com/prometheus/procfs"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/internal/method"
	"sandpaper/internal/study"
)

// New returns a driver that starts containers from the configuration that the runtime itself proposes.
func New(settings study.Driver) (sandbox.Driver, error) {
	if settings.Runtime == "" {
		return nil, errors.New(`the oci driver needs a runtime, such as runtime = "runc"`)
	}
	return local.Once(func(ctx context.Context) (local.Engine, error) {
		r, err := FindRuntime(ctx, settings.Runtime)
		if r.Name == gVisor {
			r.mode = r.platform(ctx)
		}
		return r, cmp.Or(err, ctx.Err())
	}), nil
}

// A Runtime is an OCI runtime that is installed and can work on this host.
type Runtime struct {
	local.Program
	Name    string // its file's name, less any suffix to a known one
	Version string // with its name
	mode    string // what a sandbox's version says besides
}

const gVisor = "runsc"

// Known are the runtimes that the driver has been run against, by the names of their programs and packages.
var Known = []string{"runc", "crun", gVisor}

var defaultPlatform = regexp.MustCompile(`-platform string\n.*\(default "(\w+)"\)`)

// FindRuntime returns the runtime with a name or path, or a [*sandbox.Unusable].
func FindRuntime(ctx context.Context, name string) (Runtime, error) {
	var install string
	if slices.Contains(Known, name) {
		install = local.Apt(name)
	}
	program, version, err := local.Installed(ctx, name, install)
	if err != nil {
		return Runtime{}, err
	}
	r := Runtime{Program: program, Name: filepath.Base(name)}
	for _, known := range Known {
		if strings.HasPrefix(r.Name, known) {
			r.Name = known
		}
	}
	r.Version = r.Name + " " + version
	if r.Name == "crun" && local.HybridCgroups() {
		return Runtime{}, &sandbox.Unusable{
			Reason: "crun refuses this host's hybrid cgroups: boot with systemd.unified_cgroup_hierarchy=1",
		}
	}
	return r, nil
}

// Prepare implements [local.Engine].
func (r Runtime) Prepare(ctx context.Context, site *local.Site, options sandbox.Options) (local.Launch, error) {
	if err := r.writeBundle(ctx, site, options); err != nil {
		return local.Launch{}, err
	}
	program := r.With("--root", site.Path("state"))
	if r.Name == gVisor {
		program = program.With(gVisorFlags(options.Layers)...)
	}
	site.Defer(func(ctx context.Context) error {
		// This fails if the container has gone or was half made. The site takes away what is left.
		_, _ = program.Output(ctx, "delete", "--force", site.ID)
		return nil
	})
	return local.Launch{
		Command:   program.With("run", "--bundle", site.Dir, site.ID).Command(),
		Version:   r.Version + r.mode + local.Rootless(),
		Processes: func(ctx context.Context, _ int) ([]sandbox.Process, error) { return processes(ctx, program, site.ID) },
	}, nil
}

// Describe implements [local.Engine].
func (r Runtime) Describe(context.Context) sandbox.Description {
	description := sandbox.Description{Configuration: "the runtime's own spec, with no network", Means: "a field of config.json", Programs: []study.Program{r.File()}}
	if !local.Root() {
		description.Configuration = "the runtime's own rootless spec, with no network"
	}
	return description
}

// File returns the runtime as a program whose digest is recorded.
func (r Runtime) File() study.Program {
	return study.Program{Path: r.Program[0], Version: strings.TrimPrefix(r.Version, r.Name+" ")}
}

func gVisorFlags(layers []method.Layer) []string {
	flags := []string{"--network=none"}
	if !local.Root() {
		flags = append(flags, "--rootless", "--ignore-cgroups")
	}
	if slices.Contains(layers, method.Seccomp) {
		flags = append(flags, "--oci-seccomp")
	}
	return flags
}

// platform names how gVisor catches system calls, which decides those that it makes itself.
func (r Runtime) platform(ctx context.Context) string {
	flags, _ := local.Program{"sh", "-c", `exec "$0" flags 2>&1`}.Output(ctx, r.Program[0]) // the version can do without it
	if match := defaultPlatform.FindStringSubmatch(flags); match != nil {
		return ", " + match[1] + " platform"
	}
	return ""
}

func processes(ctx context.Context, program local.Program, id string) ([]sandbox.Process, error) {
	output, err := program.Output(ctx, "state", id)
	if err != nil {
		return nil, err
	}
	var state specs.State
	if err := json.Unmarshal([]byte(output), &state); err != nil {
		return nil, fmt.Errorf("reading the container's state: %w", err)
	}
	return Processes(state.Pid)
}

// Processes names the parts of a container, given the process that its runtime reports.
func Processes(pid int) ([]sandbox.Process, error) {
	first, err := procfs.NewProc(pid)
	if err != nil {
		return nil, errors.New("the container is not running")
	}
	if !local.Named(first, "runsc-sandbox") {
		return []sandbox.Process{{PID: pid, Role: "container init"}}, nil
	}
	stat, err := first.Stat()
	if err != nil {
		return nil, err
	}
	found := []sandbox.Process{{PID: pid, Role: "Sentry"}}
	for _, p := range local.Descendants(stat.PPID) {
		if local.Named(p, "runsc-gofer") && bundle(p) == bundle(first) {
			found = append(found, sandbox.Process{PID: p.PID, Role: "Gofer"})
		}
	}
	return found, nil
}

// bundle returns the bundle that a part of gVisor serves.
func bundle(p procfs.Proc) string { return sandbox.Option(sandbox.Args(p), "--bundle") }
