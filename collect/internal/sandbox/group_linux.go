package sandbox

import (
	"os/exec"
	"syscall"
)

// ownGroup keeps Ctrl-C from a command, which may be the one that clears up. One that is tied dies with this process.
func ownGroup(cmd *exec.Cmd, tied bool) {
	if cmd.SysProcAttr = (&syscall.SysProcAttr{Setpgid: true}); tied {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
}

func killGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
