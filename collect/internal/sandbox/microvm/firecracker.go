package microvm

import (
	"cmp"
	"context"
	"encoding/json"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/local"
	"sandpaper/collect/internal/sandbox/rootfs"
	"sandpaper/internal/study"
)

const installFirecracker = "https://github.com/firecracker-microvm/firecracker/releases"

// NewFirecracker returns a driver that boots a guest from a configuration file, with no API socket.
func NewFirecracker(settings study.Driver) (sandbox.Driver, error) {
	return findFirecracker(settings, kvmDevice), nil
}

func findFirecracker(settings study.Driver, kvm string) local.Driver {
	return local.Once(func(ctx context.Context) (local.Engine, error) {
		m, err := find(ctx, "firecracker", cmp.Or(settings.Program, "firecracker"), installFirecracker, settings.Kernel)
		if err == nil {
			m.kernel.Image, err = m.kernel.ELF() // up to 1.16 it loads no bzImage
		}
		return firecracker{m}, cmp.Or(err, checkKVM(kvm))
	})
}

// A firecracker always has its own seccomp filters on.
type firecracker struct{ monitor }

// firecrackerConfig is the part of Firecracker's VmmConfig that is used.
type firecrackerConfig struct {
	BootSource struct {
		Kernel      string `json:"kernel_image_path"`
		Initramfs   string `json:"initrd_path"`
		CommandLine string `json:"boot_args"`
	} `json:"boot-source"`
	Drives  [0]struct{} `json:"drives"` // required, even if empty
	Machine struct {
		CPUs      int `json:"vcpu_count"`
		MemoryMiB int `json:"mem_size_mib"`
	} `json:"machine-config"`
}

func (f firecracker) Prepare(_ context.Context, site *local.Site, options sandbox.Options) (local.Launch, error) {
	var c firecrackerConfig
	c.BootSource.Kernel, c.BootSource.Initramfs = site.Path(kernelFile), site.Path(initramfsFile)
	c.BootSource.CommandLine = commandLine("reboot=k pci=off")
	c.Machine.CPUs, c.Machine.MemoryMiB = cpus, memoryMiB
	text, _ := json.Marshal(c) // strings and numbers always encode
	path := site.Path("vm.json")
	if err := rootfs.WritePublic(path, text); err != nil {
		return local.Launch{}, err
	}
	// Its log shares standard output with the serial port, and could split a reply.
	return f.prepare(site, options, "--no-api", "--config-file", path, "--level", "Error")
}
