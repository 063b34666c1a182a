package qms

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"ncpd/internal/host/durable"
)

// inFolder runs f on a queue's folder.
func (e *Engine) inFolder(path string, f func(*os.Root) error) error {
	folder, err := e.config.Folders.OpenFolder(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return f(folder)
}

func (e *Engine) openIn(path, name string) (file *os.File, err error) {
	err = e.inFolder(path, func(folder *os.Root) (err error) {
		file, err = openFile(folder, name, os.O_RDONLY)
		return err
	})
	return file, err
}

func openFile(folder *os.Root, name string, flag int) (*os.File, error) {
	// Without O_NONBLOCK, package os makes four system calls to set and clear it.
	return folder.OpenFile(name, flag|syscall.O_NONBLOCK, 0o600)
}

// removeFile deletes a job's file. One that stays is deleted by the next start.
func (e *Engine) removeFile(path string, j *Job) {
	err := e.inFolder(path, func(folder *os.Root) error {
		if !j.small {
			e.rescue.keep(j.FileName(), func() (*os.File, error) { return folder.Open(j.FileName()) })
		}
		return folder.Remove(j.FileName())
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.config.Log.Warn("cannot delete a job's file", "job", j.ID, "folder", path, "error", err)
	}
}

// copyToFolder gives a queue's folder a durable copy of a large job's file.
func (e *Engine) copyToFolder(j *Job, from, to string) error {
	return e.inFolder(to, func(target *os.Root) error { return e.copyToHost(j, from, target.Name()) })
}

// copyToHost gives a host folder a durable copy of a job's file. A hard link
// does that without time or space, where both are on one file system.
func (e *Engine) copyToHost(j *Job, from, hostDir string) error {
	target := filepath.Join(hostDir, j.FileName())
	source, err := e.openIn(from, j.FileName())
	if err != nil {
		return err
	}
	defer source.Close()
	if err := j.checkSize(source); err != nil {
		return err
	}
	if os.Link(source.Name(), target) == nil {
		return durable.SyncDir(hostDir)
	}
	return copyFile(target, source)
}

func copyFile(target string, source io.Reader) error { return durable.Copy(target, 0o600, source) }
