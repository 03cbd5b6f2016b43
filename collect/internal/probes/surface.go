package probes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sandpaper/collect/guest"
	"sandpaper/collect/internal/sandbox"
	"sandpaper/internal/evidence"
	"sandpaper/internal/method"
)

// surface traces last, since that is the one step that can upset an engine.
func (s *Session) surface(ctx context.Context, r *replay) error {
	for _, step := range []func(context.Context, *replay) error{s.guest, s.primitives, s.ordinary, s.threads, s.companions, s.traces} {
		if err := step(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) threads(ctx context.Context, r *replay) error {
	if r.remote {
		return nil
	}
	threads, err := readThreads(s.machine.root, r.engine.PID)
	if err != nil {
		return errUninspected.because(err)
	}
	for _, row := range groupThreads(r.engine.Role, threads, s.ceilings(ctx, threads)) {
		row.Sample, row.Origin = r.sample, r.origin(row.Note)
		r.rows.Threads = append(r.rows.Threads, row)
	}
	return nil
}

// companions inspects the engine's other processes, which also take requests from the guest.
func (s *Session) companions(ctx context.Context, r *replay) error {
	for i, process := range r.companions {
		threads, err := readThreads(s.machine.root, process.PID)
		if err != nil {
			return errUninspected.because(err)
		}
		row := evidence.Companion{Sample: r.sample, Role: s.scrub.label(process.Role), Origin: r.origin("")}
		if slices.ContainsFunc(r.companions[:i], func(p sandbox.Process) bool { return p.Role == process.Role }) {
			row.Role += fmt.Sprint(" ", i+1)
		}
		var allowed []string
		for _, group := range groupThreads("", threads, s.ceilings(ctx, threads)) {
			row.Threads += group.Count
			if group.Mode != method.SeccompDisabled {
				row.Filtered, allowed = row.Filtered+group.Count, append(allowed, group.Syscalls...)
				if !group.Allowed.Known() {
					row.Note = cmp.Or(group.Note, "a filter could not be read")
				}
			}
		}
		if slices.Sort(allowed); row.Filtered > 0 && row.Note == "" {
			row.Allowed = count(len(slices.Compact(allowed)))
		}
		for _, layer := range s.layers() {
			if s.machine.inspect(layer, threads).applied == evidence.Applied {
				row.Layers = append(row.Layers, string(layer))
			}
		}
		r.rows.Companions = append(r.rows.Companions, row)
	}
	return nil
}

func (s *Session) guest(ctx context.Context, r *replay) error {
	var devices guest.Devices
	if err := s.ask(ctx, r.box, &devices, "devices"); err != nil {
		return err
	}
	if min(devices.Entries, devices.Character, devices.Sampled) < 0 {
		return fmt.Errorf("%w: the probe's counts of devices are negative", errSandbox)
	}
	row := evidence.Guest{Sample: r.sample, Kernel: r.hello.Kernel, Origin: r.origin(devices.Problem)}
	if devices.Problem == "" {
		row.DevEntries, row.Chardevs = count(devices.Entries), count(devices.Character)
		row.Sampled, row.Opened = count(devices.Sampled), count(len(devices.Opened))
	}
	for _, call := range devices.KVM {
		switch {
		case call.Errno != "" || call.Value < 0:
		case call.Name == "KVM_GET_API_VERSION":
			row.KVMAPIVersion = count(call.Value)
		case call.Name == "KVM_GET_VCPU_MMAP_SIZE":
			row.KVMMmapSize = count(call.Value)
		case call.Name == "KVM_CAP_NR_VCPUS":
			row.KVMVCPUs = count(call.Value)
		}
	}
	r.rows.Guests = append(r.rows.Guests, row)

	for _, command := range asked[method.Command](s.Checks, method.IoctlChecks) {
		row := evidence.Ioctl{Sample: r.sample, Command: command, Origin: r.origin("no harmless device could be opened")}
		if len(devices.Opened) > 0 {
			by := acknowledgers(devices.Opened, command)
			row.Acknowledged, row.Origin = flag(len(by) > 0), r.origin(strings.Join(by, " "))
		}
		r.rows.Ioctls = append(r.rows.Ioctls, row)
	}
	return nil
}

func acknowledgers(devices []guest.Device, command method.Command) []string {
	var names []string
	for _, device := range devices {
		if slices.ContainsFunc(device.Ioctls, func(call guest.Call) bool {
			return call.Name == string(command) && call.Errno != "ENOTTY" && call.Errno != "ENOSYS"
		}) {
			names = append(names, device.Name)
		}
	}
	return names
}
