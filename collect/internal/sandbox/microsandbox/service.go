package microsandbox

import (
	"fmt"
	"os"
	"strings"

	"sandpaper/collect/internal/sandbox"
	"sandpaper/collect/internal/sandbox/systemd"
	"sandpaper/internal/method"
)

// Harden has "msb create" run as a systemd service with the
// layers on. msb has no options for them, but its VMM inherits them from
// that command. systemd hands msb's home to the service's user, which is a
// change to the host: so this is done only in the lab.
func (v *vm) Harden(layers []method.Layer) error {
	state, managed := strings.CutPrefix(os.Getenv("MSB_HOME"), "/var/lib/")
	if _, err := os.Stat(systemd.LabMark); err != nil || !managed {
		return fmt.Errorf("%w: msb has no option for %s, and is made a service only in the lab", sandbox.ErrNoLayer, layers[0])
	}
	words := []string{
		"systemd-run", "--quiet", "--collect", "--unit=" + v.name, "--service-type=oneshot", "--remain-after-exit",
		"--setenv=MSB_HOME", "--setenv=MSB_BACKEND", "--property=StateDirectory=" + state,
		"--property=TasksMax=infinity", // or systemd's default limit would pass for a layer
	}
	for _, property := range systemd.Properties(layers) {
		words = append(words, "--property="+property)
	}
	v.service = append(words, "--")
	return nil
}

func (*vm) Means() string { return "the properties of a systemd service that runs msb create" }
