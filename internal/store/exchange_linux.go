package store

import (
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// exchange makes two entries of one folder trade names in a single step. Not every file system can.
func exchange(root *os.Root, a, b string) error {
	parent, err := root.Open(path.Dir(a))
	if err != nil {
		return err
	}
	defer parent.Close()
	return unix.Renameat2(int(parent.Fd()), path.Base(a), int(parent.Fd()), path.Base(b), unix.RENAME_EXCHANGE)
}
