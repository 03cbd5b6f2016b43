//go:build unix

package store

import (
	"io/fs"
	"os"
	"path"
	"syscall"
)

// handOver gives what root wrote at name, and the folders above it, to the owner
// of the study. Probing needs sudo, and must not lock that user out of the run.
func handOver(root *os.Root, name string) {
	if os.Geteuid() != 0 {
		return
	}
	owner := statOf(root, ".")
	if owner == nil || owner.Uid == 0 {
		return
	}
	give := func(name string, isDir bool) {
		// A file with a second link was not made by this write, and may have a name outside the study.
		if stat := statOf(root, name); stat != nil && stat.Uid == 0 && (isDir || stat.Nlink == 1) {
			_ = root.Lchown(name, int(owner.Uid), int(owner.Gid)) // not every file system has owners
		}
	}
	_ = fs.WalkDir(root.FS(), name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			give(name, entry.IsDir())
		}
		return err
	})
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		give(dir, true)
	}
}

func statOf(root *os.Root, name string) *syscall.Stat_t {
	info, err := root.Lstat(name)
	if err != nil {
		return nil
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat
}
