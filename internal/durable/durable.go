// Package durable writes files that survive a power cut.
package durable

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile makes a file that appears whole or not at all, replacing any of
// that name. Until then its bytes are in a hidden file beside it.
func WriteFile(path string, mode os.FileMode, write func(io.Writer) error) error {
	dir, name := filepath.Split(path)
	partial := filepath.Join(dir, "."+name+".part")
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return SyncDir(filepath.Dir(path))
}

// SyncDir makes the names in a folder last.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot flush a folder, and NTFS journals names itself
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
