package probe

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Main runs one command of sandprobe.
func Main(args []string) error {
	if len(args) == 0 {
		return errors.New("this program is run by sandpaper: try sandpaper collect probes --help")
	}
	switch args[0] {
	case "serve":
		return serveStandardStreams()
	case "init":
		return boot(slices.Contains(args[1:], "poweroff"))
	case "hello":
		var name unix.Utsname
		if err := unix.Uname(&name); err != nil {
			return err
		}
		return Write(os.Stdout, Hello{Kernel: unix.ByteSliceToString(name.Release[:])})
	}
	return fmt.Errorf("unknown command %q", args[0])
}
