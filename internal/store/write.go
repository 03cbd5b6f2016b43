package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"sandpaper/internal/fault"
)

// Change is a set of writes, with paths relative to the study's root.
type Change struct {
	// Folders are replaced as a whole. Files in them that the program never
	// makes, such as a reader's notes, are carried over.
	Folders map[string]Files
	// Files are replaced one by one, after the folders.
	Files Files
}

// Write first stages every write, so that a full disk or a read-only folder
// stops it with nothing changed, and then renames them into place.
func (s *Study) Write(change Change) error {
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return err
	}
	defer root.Close()

	folders, files := slices.Sorted(maps.Keys(change.Folders)), change.Files.Names()
	defer func() {
		for _, name := range slices.Concat(folders, files) {
			_ = root.RemoveAll(staged(name)) // the next write tries again
		}
	}()
	for _, dir := range folders {
		if err := stageFolder(root, dir, change.Folders[dir]); err != nil {
			return unwritten(dir, err)
		}
	}
	for _, name := range files {
		if err := stageFile(root, name, change.Files[name]); err != nil {
			return unwritten(name, err)
		}
	}
	for _, name := range slices.Concat(folders, files) {
		handOver(root, staged(name))
	}
	for _, dir := range folders {
		if err := swap(root, dir); err != nil {
			return unreplaced(dir, err)
		}
	}
	for _, name := range files {
		if err := root.Rename(staged(name), name); err != nil {
			return unreplaced(name, err)
		}
	}
	return nil
}

func unwritten(name string, err error) error {
	if _, located := errors.AsType[*fault.Input](err); located {
		return err
	}
	if err = fault.Cause(err); errors.Is(err, fault.ErrLink) {
		return fault.At(name, 0, "%w", err)
	}
	return fmt.Errorf("cannot write %s: %w: nothing was changed; make room or allow writing there, and run the command again", name, err)
}

func unreplaced(name string, err error) error {
	return fmt.Errorf("cannot replace %s: %w: close any program that has it open, and run the command again", name, fault.Cause(err))
}

func stageFile(root *os.Root, name string, data []byte) error {
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		return fault.At(name, 0, "is a folder, where a file is to be written: move it away")
	}
	if err := root.RemoveAll(staged(name)); err != nil {
		return err
	}
	return writeFile(root, staged(name), name, data)
}

func stageFolder(root *os.Root, dir string, files Files) error {
	if err := finishSwap(root, dir); err != nil {
		return err
	}
	present, err := list(root.FS(), dir)
	if err != nil {
		return err
	}
	if err := cmp.Or(root.RemoveAll(staged(dir)), root.MkdirAll(staged(dir), 0o777)); err != nil {
		return err
	}
	if info, err := root.Stat(dir); err == nil {
		if info.Mode().Perm()&0o200 == 0 {
			return fs.ErrPermission // swapping it would work, against its owner's wish
		}
		_ = root.Chmod(staged(dir), info.Mode()) // not every file system has modes
	}
	for name, data := range files {
		if err := writeFile(root, path.Join(staged(dir), name), path.Join(dir, name), data); err != nil {
			return err
		}
	}
	for _, name := range present {
		if _, written := files[name]; !written && !isGenerated(dir, name) {
			if err := carryOver(root, path.Join(staged(dir), name), path.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// isGenerated reports whether the program could have made a file of dir.
func isGenerated(dir, name string) bool {
	extension := ".csv"
	if path.Dir(dir) == figuresDir {
		extension = ".svg"
	}
	return path.Ext(name) == extension && path.Dir(name) == "." && !isHidden(name)
}

func carryOver(root *os.Root, name, previous string) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil || root.Link(previous, name) == nil {
		return err
	}
	file, err := root.Open(previous)
	if err != nil {
		return err
	}
	defer file.Close()
	return create(root, name, file, true)
}

// writeFile puts data at name. If the file at previous already holds it, a link
// saves the write and keeps the modification time that make and git go by.
func writeFile(root *os.Root, name, previous string, data []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if info, err := root.Lstat(previous); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(data)) {
		if old, err := root.ReadFile(previous); err == nil && bytes.Equal(old, data) && root.Link(previous, name) == nil {
			return nil
		}
	}
	// All but the evidence can be made again after a power cut.
	isEvidence := strings.HasPrefix(previous, dataDir+"/") && path.Base(path.Dir(previous)) != tablesDir
	return create(root, name, bytes.NewReader(data), isEvidence)
}

func create(root *os.Root, name string, content io.Reader, durable bool) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil && durable {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}
