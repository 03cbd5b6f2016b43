package oci

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/opencontainers/runtime-spec/specs-go"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/collect/internal/sandbox/rootfs"
	"sandpaper/internal/method"
)

// writeBundle starts from the runtime's own "spec" command, so that what is
// measured is its defaults and not this program's.
func (r Runtime) writeBundle(ctx context.Context, site *local.Site, options sandbox.Options) error {
	if err := rootfs.WriteDir(site.Path("rootfs"), options.Probe); err != nil {
		return err
	}
	propose := r.With("spec", "--bundle", site.Dir)
	if !local.Root() && r.Name != gVisor {
		propose = propose.With("--rootless")
	}
	if _, err := propose.Output(ctx); err != nil {
		return err
	}
	path := site.Path("config.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var spec specs.Spec
	if err := json.Unmarshal(text, &spec); err != nil {
		return fmt.Errorf("reading what %s spec wrote: %w", r.Name, err)
	}
	if spec.Process == nil || spec.Linux == nil {
		return fmt.Errorf("%s spec wrote no Linux process", r.Name)
	}

	spec.Process.Terminal = false
	spec.Process.Args = []string{rootfs.Probe, "serve"}
	spec.Mounts = append(spec.Mounts, specs.Mount{Destination: "/tmp", Type: "tmpfs", Source: "tmpfs"})
	addNamespace(spec.Linux, specs.NetworkNamespace) // a rootless proposal shares the host's network
	if options.Ordinary && local.Root() {            // anyone else has only one id to map
		spec.Process.User = specs.User{UID: guest.OrdinaryID, GID: guest.OrdinaryID}
		spec.Process.Capabilities = &specs.LinuxCapabilities{}
	}
	for _, layer := range options.Layers {
		harden(&spec, layer)
	}

	if text, err = json.Marshal(spec); err != nil {
		return err
	}
	return rootfs.WritePublic(path, text)
}

func harden(spec *specs.Spec, layer method.Layer) {
	switch layer {
	case method.Seccomp:
		spec.Linux.Seccomp = &specs.LinuxSeccomp{
			DefaultAction: specs.ActAllow,
			Syscalls:      []specs.LinuxSyscall{{Names: sandbox.DeniedSyscalls(), Action: specs.ActErrno}},
		}
	case method.AppArmor:
		spec.Process.ApparmorProfile = sandbox.AppArmorProfile()
	case method.SELinux:
		spec.Process.SelinuxLabel = sandbox.SELinuxLabel
	case method.UserNS:
		if local.Root() { // anyone else is in one already
			addNamespace(spec.Linux, specs.UserNamespace)
			ids := []specs.LinuxIDMapping{{HostID: local.UnprivilegedID, Size: local.IDRange}}
			spec.Linux.UIDMappings, spec.Linux.GIDMappings = ids, ids
		}
	case method.CapDrop:
		spec.Process.Capabilities = &specs.LinuxCapabilities{}
	case method.NoNewPrivs:
		spec.Process.NoNewPrivileges = true
	case method.PidsMax:
		if spec.Linux.Resources == nil {
			spec.Linux.Resources = &specs.LinuxResources{}
		}
		spec.Linux.Resources.Pids = &specs.LinuxPids{Limit: new(int64(sandbox.PidsLimit))}
	}
}

func addNamespace(linux *specs.Linux, kind specs.LinuxNamespaceType) {
	if namespace := (specs.LinuxNamespace{Type: kind}); !slices.Contains(linux.Namespaces, namespace) {
		linux.Namespaces = append(linux.Namespaces, namespace)
	}
}
