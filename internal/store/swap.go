package store

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// staged is where the next content of a file or folder is put together, and
// where a folder's old content waits to be deleted. Nothing reads it.
func staged(name string) string { return path.Join(path.Dir(name), "."+path.Base(name)+".staged") }

// committed is where a folder's new content is while the old one makes room. If it exists, it is the folder.
func committed(dir string) string { return staged(dir + ".whole") }

// swap puts a staged folder in place: in one step where the system can, so
// that other programs too see either the old or the new.
func swap(root *os.Root, dir string) error {
	if !exists(root.FS(), dir) {
		return root.Rename(staged(dir), dir)
	}
	if exchange(root, staged(dir), dir) == nil {
		return nil
	}
	return swapInSteps(root, dir)
}

func swapInSteps(root *os.Root, dir string) error {
	if err := root.Rename(staged(dir), committed(dir)); err != nil {
		return err
	}
	// The overlay file system of a container cannot rename a folder of its image, only delete it.
	if err := root.Rename(dir, staged(dir)); err != nil && !errors.Is(err, syscall.EXDEV) {
		return errors.Join(err, root.Rename(committed(dir), staged(dir)))
	}
	return finishSwap(root, dir)
}

// finishSwap completes a swap in steps, if one is under way or was cut short.
func finishSwap(root *os.Root, dir string) error {
	if !exists(root.FS(), committed(dir)) {
		return nil
	}
	if err := root.RemoveAll(dir); err != nil {
		return err
	}
	return root.Rename(committed(dir), dir)
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Lstat(fsys, name)
	return err == nil
}

// readWhole calls read with the place of dir's content, and again if a writer
// swapped the folder meanwhile. So a reader needs no lock, nor the right to write one.
func readWhole[T any](fsys fs.FS, dir string, read func(place string) (T, error)) (T, error) {
	for {
		place, before := locate(fsys, dir)
		content, err := read(place)
		placeAfter, after := locate(fsys, dir)
		if place == placeAfter && unchanged(before, after) {
			return content, err
		}
	}
}

// locate returns a nil info for a folder that is absent.
func locate(fsys fs.FS, dir string) (place string, info fs.FileInfo) {
	// The second round finds a folder that moved on between the two looks of the first.
	for _, place := range []string{committed(dir), dir, committed(dir), dir} {
		if info, err := fs.Stat(fsys, place); err == nil {
			return place, info
		}
	}
	return dir, nil
}

// unchanged compares times too, since a later folder may reuse a deleted one's number.
func unchanged(before, after fs.FileInfo) bool {
	if before == nil || after == nil {
		return before == after
	}
	return os.SameFile(before, after) && before.ModTime().Equal(after.ModTime())
}
