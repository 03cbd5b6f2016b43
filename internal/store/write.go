package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Change is a set of writes, with paths relative to the study's root.
type Change struct {
	// Folders are replaced as a whole. Files in them that the program never
	// makes, such as a reader's notes, are carried over.
	Folders map[string]Files
	// Files are replaced one by one.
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

	var pending []string
	defer func() {
		for _, name := range pending {
			_ = root.RemoveAll(staged(name)) // the next write tries again
		}
	}()
	for _, dir := range slices.Sorted(maps.Keys(change.Folders)) {
		pending = append(pending, dir)
		if err := stageFolder(root, dir, change.Folders[dir]); err != nil {
			return unwritten(dir, err)
		}
	}
	for _, name := range change.Files.Names() {
		pending = append(pending, name)
		if err := writeFile(root, staged(name), name, change.Files[name]); err != nil {
			return unwritten(name, err)
		}
	}
	for _, name := range pending {
		if _, isFolder := change.Folders[name]; isFolder {
			err = swapFolder(root, name)
		} else {
			err = root.Rename(staged(name), name)
		}
		if err != nil {
			return fmt.Errorf("cannot replace %s: %w: close any program that has it open, and run the command again", name, err)
		}
	}
	return nil
}

func unwritten(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w: nothing was changed; make room or allow writing there, and run the command again", name, err)
}

func staged(name string) string { return path.Join(path.Dir(name), "."+path.Base(name)+".staged") }

func replaced(name string) string { return path.Join(path.Dir(name), "."+path.Base(name)+".replaced") }

// settled returns where dir's content is: under its old name if a swap was cut short.
func (s *Study) settled(dir string) string {
	if interrupted(s.FS, dir) {
		return replaced(dir)
	}
	return dir
}

func interrupted(fsys fs.FS, dir string) bool {
	_, dirErr := fs.Stat(fsys, dir)
	_, oldErr := fs.Stat(fsys, replaced(dir))
	return errors.Is(dirErr, fs.ErrNotExist) && oldErr == nil
}

func stageFolder(root *os.Root, dir string, files Files) error {
	if interrupted(root.FS(), dir) {
		if err := root.Rename(replaced(dir), dir); err != nil {
			return err
		}
	}
	if info, err := root.Stat(dir); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fs.ErrPermission // renaming it aside would work, against its owner's wish
	}
	if err := errors.Join(root.RemoveAll(staged(dir)), root.RemoveAll(replaced(dir)), root.MkdirAll(staged(dir), 0o777)); err != nil {
		return err
	}
	for name, data := range files {
		if err := writeFile(root, path.Join(staged(dir), name), path.Join(dir, name), data); err != nil {
			return err
		}
	}
	return fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		inside := strings.TrimPrefix(name, dir+"/")
		if _, written := files[inside]; err != nil || written || entry.IsDir() || isGenerated(name) {
			return err
		}
		data, err := root.ReadFile(name)
		if err != nil {
			return err
		}
		return writeFile(root, path.Join(staged(dir), inside), name, data)
	})
}

func isGenerated(name string) bool { return path.Ext(name) == ".csv" || path.Ext(name) == ".svg" }

// writeFile puts data at name. If the file at previous already holds it, a link
// saves the write and keeps the modification time that make and git go by.
func writeFile(root *os.Root, name, previous string, data []byte) error {
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.RemoveAll(name)); err != nil {
		return err
	}
	if info, err := root.Lstat(previous); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(data)) {
		if old, err := root.ReadFile(previous); err == nil && bytes.Equal(old, data) && root.Link(previous, name) == nil {
			return nil
		}
	}
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && strings.Contains(previous, "/"+rawDir+"/") {
		err = file.Sync() // all else can be made again after a power cut
	}
	return errors.Join(err, file.Close())
}

// swapFolder takes two renames. Between them, settled finds the old content.
func swapFolder(root *os.Root, dir string) error {
	if err := root.Rename(dir, replaced(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := root.Rename(staged(dir), dir); err != nil {
		return err
	}
	return root.RemoveAll(replaced(dir))
}
