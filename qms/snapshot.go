package qms

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// A rescue keeps the files that are deleted during a snapshot open, so that the
// snapshot can still read them and no station has to wait for it.
type rescue struct {
	turn sync.Mutex // held for a whole snapshot

	mu    sync.Mutex          // guards files
	files map[string]*os.File // by name; nil between snapshots
}

// keep comes before the deletion of a job's file.
func (r *rescue) keep(name string, open func() (*os.File, error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files != nil && r.files[name] == nil {
		r.files[name], _ = open() // the snapshot names a job that it cannot find
	}
}

func (r *rescue) take(name string) *os.File {
	r.mu.Lock()
	defer r.mu.Unlock()
	file := r.files[name]
	delete(r.files, name)
	return file
}

func (r *rescue) reset(files map[string]*os.File) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, file := range r.files {
		_ = file.Close() // it was only read, or is nil
	}
	r.files = files
}

// Snapshot copies the store to a file, and puts the bytes of that copy's jobs in
// a host folder. An Engine that has that folder as its HistoryDir returns them
// to their queues. Snapshot lists the files, and the jobs that had lost their bytes.
// It calls begun once the copy's moment is fixed.
func (e *Engine) Snapshot(storeFile, jobDir string, begun func()) (files []string, lost []JobID, err error) {
	e.rescue.turn.Lock()
	defer e.rescue.turn.Unlock()
	e.rescue.reset(map[string]*os.File{})
	defer e.rescue.reset(nil)
	if err := e.config.Store.CopyTo(storeFile, begun); err != nil {
		return nil, nil, err
	}
	copied, err := store.Open(storeFile, 0, e.config.Log)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	folders, err := queueFolders(copied)
	if err != nil {
		return nil, nil, err
	}
	damaged, err := eachJob(copied, func(j *Job) error {
		if j.small || j.Outcome != 0 && !j.Kept {
			return nil
		}
		found, err := e.preserve(j, folders[j.Queue], filepath.Join(jobDir, j.FileName()))
		switch {
		case err != nil:
			return err
		case found:
			files = append(files, j.FileName())
		case !j.isOpen():
			lost = append(lost, j.ID)
		}
		return nil
	})
	for _, key := range damaged {
		lost = append(lost, jobOfKey(key))
	}
	return files, lost, err
}

// queueFolders returns the paths of the queues' folders. That of a deleted queue
// may still hold jobs on their way to the history.
func queueFolders(s *store.Store) (map[ncp.ObjectID]string, error) {
	dead, err := deadFolders(s)
	if err != nil {
		return nil, err
	}
	folders := map[ncp.ObjectID]string{}
	for _, path := range dead {
		folders[queueOfFolder(path)] = path
	}
	queues, err := storedQueues(s)
	for id, q := range queues {
		folders[id] = q.Folder
	}
	return folders, err
}

// preserve gives target the bytes of a job that was in a folder.
func (e *Engine) preserve(j *Job, folder, target string) (found bool, err error) {
	source, err := e.findFile(j, folder)
	if err != nil {
		return false, err
	}
	if source == nil {
		now, ok := e.jobs.Get(nil, j.ID)
		if !ok || !now.small {
			return false, nil
		}
		// It was open, and has since been started as a small job and left the folder.
		data, err := e.readSmall(now)
		return err == nil, os.WriteFile(target, data, 0o600)
	}
	defer source.Close()
	if !j.isOpen() && os.Link(source.Name(), target) == nil {
		return true, nil
	}
	return true, copyFile(target, source)
}

// findFile looks in the order in which a job's file travels, so it cannot be
// overtaken. It returns nil if there is none.
func (e *Engine) findFile(j *Job, folder string) (*os.File, error) {
	file, err := e.openIfThere(folder, j.FileName())
	if errors.Is(err, fs.ErrNotExist) {
		file, err = os.Open(filepath.Join(e.config.HistoryDir, j.FileName()))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return e.rescue.take(j.FileName()), nil
	}
	return file, err
}

// openIfThere does not make a deleted queue's folder anew, as openIn would.
func (e *Engine) openIfThere(folder, name string) (*os.File, error) {
	e.moving.Lock()
	defer e.moving.Unlock()
	if _, err := e.config.Folders.CheckFolder(folder); folder == "" || err != nil {
		return nil, fs.ErrNotExist
	}
	return e.openIn(folder, name)
}

// reinstate moves a waiting job's file from the history's folder, where a restore leaves it, to its queue's.
func (e *Engine) reinstate(j *Job, folder *os.Root) error {
	source, err := os.Open(filepath.Join(e.config.HistoryDir, j.FileName()))
	if err == nil {
		err = errors.Join(copyFile(filepath.Join(folder.Name(), j.FileName()), source), source.Close())
	}
	if err != nil {
		return fmt.Errorf("restored job %d: %w", j.ID, err)
	}
	return os.Remove(source.Name())
}
