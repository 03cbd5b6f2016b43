package local

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownGroup keeps Ctrl-C from a command, which may be the one that clears up.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
}

func unmount(path string) error { return unix.Unmount(path, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW) }

func groupOf(path string) (int, bool) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return int(stat.Gid), err == nil
}
