// Sandprobe is the small static program that sandpaper runs inside a sandbox. It
// only observes, and its replies are for sandpaper to read.
//
//	sandprobe serve             answer requests on standard input, each in a child
//	sandprobe init [poweroff]   be a microVM's init: mount, serve on the console, reboot
//	sandprobe hello             reply with the kernel's release
//	sandprobe devices           survey /dev, and try the ioctls on harmless devices
//	sandprobe primitives        try each primitive in a child of its own
//	sandprobe leaks             read the values that may give the host away
//	sandprobe workload SPEC     run a workload
//	sandprobe filters TID...    on the host: read the seccomp filters of an engine's threads
//
// docs/probes.md describes what is measured.
package main

import (
	"fmt"
	"os"

	"sandpaper/internal/collect/probe"
)

func main() {
	if err := probe.Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "sandprobe:", err)
		os.Exit(1)
	}
}
