package local

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/internal/method"
)

// A user namespace that root asks for maps to this range of the host's ids. It
// is above those of accounts, subordinate ranges and systemd's containers.
const (
	UnprivilegedID = 0x7000_0000
	IDRange        = 65536
)

// NoLayer returns the error for a layer that cannot be asked for.
func NoLayer(layer method.Layer, why string) error {
	return fmt.Errorf("%w: %s: %s", sandbox.ErrNoLayer, layer, why)
}

// admit refuses layers that are unknown, or that would fail through no fault
// of the engine. Such a failure must not be read as the engine's.
func (s *Site) admit(layers []method.Layer) error {
	for _, layer := range layers {
		switch layer {
		case method.Seccomp, method.AppArmor, method.SELinux, method.CapDrop, method.NoNewPrivs:
		case method.PidsMax:
			if !Root() {
				return NoLayer(layer, "making a cgroup needs root")
			}
		case method.UserNS:
			if Root() && !passable(filepath.Dir(s.Dir)) {
				return NoLayer(layer, "TMPDIR is closed to other users")
			}
		default:
			return NoLayer(layer, "no such layer")
		}
	}
	return nil
}

func passable(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o001 != 0 && (dir == filepath.Dir(dir) || passable(filepath.Dir(dir)))
}

// Wrap hardens an engine from outside, as a service manager would. Each wrapper
// replaces itself with the next, so the process that starts is the engine.
// Seccomp is left to the caller. In a user namespace the engine keeps the groups
// that own devices.
func (s *Site) Wrap(engine Program, layers []method.Layer, devices ...string) (Program, error) {
	has := func(layer method.Layer) bool { return slices.Contains(layers, layer) }
	var chain []Program
	if has(method.PidsMax) {
		enclose, err := s.enclose()
		if err != nil {
			return nil, NoLayer(method.PidsMax, err.Error())
		}
		chain = append(chain, enclose)
	}
	if has(method.UserNS) {
		if Root() {
			chain = append(chain, giveUpRoot(devices))
		}
		chain = append(chain, Program{"unshare", "--map-root-user"})
	}

	var options []string
	if has(method.CapDrop) {
		if !Root() && !has(method.UserNS) {
			return nil, NoLayer(method.CapDrop, "emptying the bounding set needs root")
		}
		options = append(options, "--bounding-set=-all", "--inh-caps=-all")
	}
	if has(method.NoNewPrivs) {
		options = append(options, "--no-new-privs")
	}
	if has(method.AppArmor) {
		options = append(options, "--apparmor-profile="+sandbox.AppArmorProfile())
	}
	if has(method.SELinux) {
		options = append(options, "--selinux-label="+sandbox.SELinuxLabel)
	}
	if len(options) > 0 {
		chain = append(chain, Program{"setpriv"}.With(options...))
	}

	for _, wrapper := range chain {
		if _, err := Find(wrapper[0], ""); err != nil {
			return nil, fmt.Errorf("%w: %s", sandbox.ErrNoLayer, err.Error())
		}
	}
	return slices.Concat(append(chain, engine)...), nil
}

func giveUpRoot(devices []string) Program {
	id := strconv.Itoa(UnprivilegedID)
	groups := id
	for _, device := range devices {
		if group, found := groupOf(device); found {
			groups += "," + strconv.Itoa(group)
		}
	}
	return Program{"setpriv", "--reuid=" + id, "--regid=" + id, "--groups=" + groups, "--pdeathsig=keep"}
}
