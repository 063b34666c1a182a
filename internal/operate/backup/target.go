package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ncpd/internal/files/volume"
	"ncpd/internal/host/datadir"
	"ncpd/internal/host/durable"
	"ncpd/internal/host/hostpath"
)

// lostAndFound is all that a new disk holds.
const lostAndFound = volume.LostAndFound

// A target is a folder that is being filled. It may be a mount point, so its
// new contents wait inside it, and are moved up one by one.
type target struct {
	path    string
	made    []string // folders that were missing, innermost first
	root    *os.Root
	staging bool     // the staging folder is ours
	moved   []string // out of the staging folder
}

func (t *target) staged() string { return filepath.Join(t.path, datadir.Staging) }

func (u *unpacker) addTarget(top, path string) (err error) {
	t := &target{path: path}
	earlier := u.order
	u.targets[top], u.order = t, append(u.order, t)
	for missing := filepath.Clean(path); missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		if _, err := os.Lstat(missing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		t.made = append(t.made, missing)
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	for _, other := range earlier {
		if hostpath.Overlap(path, other.path) {
			return fmt.Errorf("%s overlaps %s: give each a folder of its own", path, other.path)
		}
	}
	if t.root, err = os.OpenRoot(path); err != nil {
		return err
	}
	if err := t.checkEmpty(); err != nil {
		return err
	}
	if err := t.root.Mkdir(datadir.Staging, 0o700); err != nil {
		return err
	}
	t.staging = true
	if len(t.made) > 0 {
		return u.give(t.root, ".")
	}
	return nil
}

func (t *target) names(dir string) ([]string, error) {
	folder, err := t.root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}

func (t *target) checkEmpty() error {
	names, err := t.names(".")
	names = slices.DeleteFunc(names, func(name string) bool { return name == lostAndFound || name == datadir.Staging && t.staging })
	switch {
	case slices.Contains(names, datadir.Staging):
		return fmt.Errorf("another restore into %s is running, or was cut short: if none runs, empty that folder, %s too", t.path, datadir.Staging)
	case slices.Contains(names, datadir.Store):
		return fmt.Errorf("%s holds a server's data: stop that server and move the folder aside, or name another with --data", t.path)
	case len(names) > 0:
		return fmt.Errorf("%s is not empty (it has %s): move its contents aside, or name another folder", t.path, slices.Min(names))
	}
	return err
}

func (t *target) commit() error {
	if err := t.checkEmpty(); err != nil {
		return err
	}
	names, err := t.names(datadir.Staging)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, err := t.root.Lstat(name); name == lostAndFound && err == nil {
			continue // the new disk has its own
		}
		if err := t.root.Rename(filepath.Join(datadir.Staging, name), name); err != nil {
			return err
		}
		t.moved = append(t.moved, name)
	}
	if len(t.made) > 0 {
		top, err := t.root.Stat(datadir.Staging)
		if err != nil {
			return err
		}
		if err := os.Chmod(t.path, top.Mode().Perm()); err != nil {
			return err
		}
	}
	for _, made := range t.made {
		_ = durable.SyncDir(filepath.Dir(made)) // the outermost may be closed to us
	}
	return durable.SyncDir(t.path)
}

func (t *target) tidy() error {
	return errors.Join(t.root.RemoveAll(datadir.Staging), t.root.Close(), durable.SyncDir(t.path))
}

func (t *target) abandon() (err error) {
	if t.staging {
		for _, name := range append(t.moved, datadir.Staging) {
			err = errors.Join(err, t.root.RemoveAll(name))
		}
	}
	if t.root != nil {
		err = errors.Join(err, t.root.Close())
	}
	for _, made := range t.made {
		_ = os.Remove(made) // it was never made, or somebody has put something there
	}
	return err
}
