package qms

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// partialSuffix ends the name of a copy that is not yet whole.
const partialSuffix = ".part"

// repair makes the files agree with the store. A folder that fails is logged and
// passed over, so that one bad folder does not stop the other queues.
func (e *Engine) repair() error {
	archived, err := e.listHistoryDir()
	if err != nil {
		return err
	}
	var repairs errgroup.Group
	repairs.SetLimit(runtime.GOMAXPROCS(0))
	for _, q := range e.queues.Values() {
		repairs.Go(func() error {
			err := e.inFolder(q.Folder, func(folder *os.Root) error { return e.repairQueue(q, folder, archived) })
			if err != nil {
				e.config.Log.Error("cannot use a queue's folder: check its owner and the disk", "folder", q.Folder, "error", err)
			}
			return nil
		})
	}
	_ = repairs.Wait() // each has logged its failure
	dead, err := deadFolders(e.config.Store)
	if err != nil {
		return err
	}
	for _, path := range dead {
		e.removeDeadFolder(path)
	}
	return e.config.Store.Update(func(tx *store.Tx) error {
		e.trimHistory(tx)
		return nil
	})
}

// deadFolders returns the folders of deleted queues that are yet to be removed.
func deadFolders(s *store.Store) (paths []string, err error) {
	err = s.Each(deadFolderBucket, func(path []byte, record store.Record) error {
		paths = append(paths, string(path))
		return record.Decode(nil)
	})
	return paths, err
}

// listHistoryDir returns the jobs that have a file there, and sets the files of none aside.
func (e *Engine) listHistoryDir() (map[JobID]bool, error) {
	folder, err := os.OpenRoot(e.config.HistoryDir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := namesIn(folder)
	archived := map[JobID]bool{}
	for _, name := range names {
		j, ours := e.jobOfFile(name)
		if j != nil {
			archived[j.ID] = true
		} else if ours {
			if err := e.setAside(folder, name); err != nil {
				e.config.Log.Warn("a file that is no job's stays in the history's folder", "error", err)
			}
		}
	}
	return archived, err
}

func namesIn(folder *os.Root) ([]string, error) {
	dir, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0) // ReadDir would stat each file of a Root
}

func (e *Engine) repairQueue(q *Queue, folder *os.Root, archived map[JobID]bool) error {
	errs := []error{e.sweep(q.ID, q.Folder, folder)}
	for _, j := range q.Jobs {
		var err error
		if archived[j.ID] {
			err = e.reinstate(j, folder)
		}
		if err == nil && j.isOpen() {
			err = e.autoStart(j, q.Folder, folder)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// autoStart starts a job that was open, with the auto-start flag, when the server stopped.
func (e *Engine) autoStart(open *Job, path string, folder *os.Root) error {
	// No call runs yet, so the loaded job can be handed to the host in place.
	host := e.Host()
	open.holder, open.file = host, host.newFile(open, path)
	defer open.file.close()
	disk, err := folder.OpenFile(open.FileName(), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return host.abandon(open.ID) // nothing of it was ever written
	}
	if err != nil {
		return err
	}
	info, err := disk.Stat()
	if err != nil {
		return errors.Join(err, disk.Close())
	}
	open.file.fill(info.Size(), disk, nil)
	return host.Start(Ref{ID: open.ID})
}

// sweep leaves in a queue's folder only the files that its jobs rely on.
func (e *Engine) sweep(queue ncp.ObjectID, path string, folder *os.Root) error {
	names, err := namesIn(folder)
	for _, name := range names {
		j, ours := e.jobOfFile(name)
		switch {
		case !ours:
		case j == nil || j.Queue != queue:
			err = errors.Join(err, e.setAside(folder, name))
		case j.Outcome != 0:
			e.archive(j, path)
		case j.small:
			e.removeFile(path, j) // it was never synced, so a power cut may have left it short
		}
	}
	return err
}

// sweepDeadFolder takes every job's file out of a deleted queue's folder, if that is still there.
func (e *Engine) sweepDeadFolder(path string) error {
	if _, err := e.config.Folders.CheckFolder(path); errors.Is(err, ncp.ErrBadPath) {
		return nil
	}
	return e.inFolder(path, func(folder *os.Root) error { return e.sweep(queueOfFolder(path), path, folder) })
}

// jobOfFile returns the job, if any, whose file this is. A copy that was cut
// short is ours, but no job's, and so is a file that is being set aside.
func (e *Engine) jobOfFile(name string) (j *Job, ours bool) {
	bare := strings.TrimSuffix(strings.TrimPrefix(name, "."), partialSuffix)
	digits, isJob := strings.CutSuffix(strings.TrimSuffix(bare, unclaimedSuffix), ".Q")
	id, err := strconv.ParseUint(digits, 16, 64)
	if !isJob || err != nil || len(digits) < 8 || len(digits) > 16 || digits != strings.ToUpper(digits) {
		return nil, false
	}
	if len(name) == len(digits)+len(".Q") && (len(digits) == 8 || digits[0] != '0') {
		j, _ = e.jobs.Get(nil, JobID(id))
	}
	return j, true
}
