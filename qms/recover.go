package qms

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// load reads the queues and jobs. Service is not stored, so a job that was in
// service is simply queued again.
func (e *Engine) load() error {
	s := e.config.Store
	queues, jobs := map[ncp.ObjectID]*Queue{}, map[JobID]*Job{}
	var printers [Printers]ncp.ObjectID
	err := s.Each(queueBucket, func(_, record []byte) error {
		q := &Queue{archiving: &sync.WaitGroup{}}
		err := store.Decode(record, q.fields)
		queues[q.ID] = q
		for n, taken := range q.Printers {
			if taken {
				printers[n] = q.ID
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	var left []*Job
	err = s.Each(jobBucket, func(_, record []byte) error {
		j := &Job{stored: true}
		if err := store.Decode(record, j.fields); err != nil {
			return err
		}
		jobs[j.ID] = j
		if j.Outcome != 0 {
			left = append(left, j)
			return nil
		}
		q := queues[j.Queue]
		if q == nil || j.Number > MaxJobLimit {
			return errors.New("the job fits no queue: put back a copy of the store")
		}
		q.Jobs, q.lastNumber = append(q.Jobs, j), j.Number
		return nil
	})
	for _, q := range queues {
		slices.SortFunc(q.Jobs, byRank)
	}
	e.queues, e.queueCount = store.NewMap(s, queues), store.NewValue(s, len(queues))
	e.jobs, e.printers = store.NewMap(s, jobs), store.NewValue(s, printers)
	e.loadHistory(left)
	return err
}

func (e *Engine) loadHistory(left []*Job) {
	slices.SortFunc(left, byRank)
	slots := map[uint64]JobID{}
	var span historySpan
	if len(left) > 0 {
		// Numbered back from the newest, so that later ranks sort after all of these.
		span.end = left[len(left)-1].rank + 1
		span.first = span.end - uint64(len(left))
	}
	for i, j := range left {
		slots[span.first+uint64(i)] = j.ID
		span.bytes += j.keptBytes()
	}
	e.history = history{store.NewMap(e.config.Store, slots), store.NewValue(e.config.Store, span)}
}

// repair makes the files agree with the store. A folder that fails is logged and
// passed over, so that one bad folder does not stop the other queues.
func (e *Engine) repair() error {
	for _, q := range e.queues.Values() {
		if err := e.inFolder(q.Folder, func(folder *os.Root) error { return e.repairQueue(q, folder) }); err != nil {
			e.config.Log.Error("cannot use a queue's folder: check its owner and the disk", "folder", q.Folder, "error", err)
		}
	}
	var dead []string
	err := e.config.Store.Each(deadFolderBucket, func(path, _ []byte) error {
		dead = append(dead, string(path))
		return nil
	})
	if err != nil {
		return err
	}
	for _, path := range dead {
		if err := e.inFolder(path, func(folder *os.Root) error { return e.sweep(&Queue{Folder: path}, folder) }); err == nil {
			e.removeDeadFolder(path)
		}
	}
	archived, err := os.ReadDir(e.config.HistoryDir)
	if err != nil {
		return err
	}
	for _, entry := range archived {
		if j, ours := e.jobOfFile(entry.Name()); ours && (j == nil || j.FileName() != entry.Name()) {
			e.removeArchived(entry.Name())
		}
	}
	return e.config.Store.Update(func(tx *store.Tx) error {
		e.trimHistory(tx)
		return nil
	})
}

func (e *Engine) repairQueue(q *Queue, folder *os.Root) error {
	var errs []error
	for _, j := range q.Jobs {
		switch err := e.reinstate(j, folder); {
		case err != nil:
			errs = append(errs, err)
		case j.isOpen():
			errs = append(errs, e.autoStart(j, e.newFile(q.Folder), folder))
		case j.inline:
			errs = append(errs, e.rewrite(j, folder))
		}
	}
	return errors.Join(append(errs, e.sweep(q, folder))...)
}

// autoStart starts a job that was open, with the auto-start flag, when the server stopped.
func (e *Engine) autoStart(open *Job, file *File, folder *os.Root) error {
	host := e.Host()
	defer file.close()
	err := file.open(func() (*os.File, error) { return folder.OpenFile(open.FileName(), os.O_RDWR, 0) })
	if errors.Is(err, fs.ErrNotExist) {
		return host.abandon(open.ID) // nothing of it was ever written
	}
	if err != nil {
		return err
	}
	info, err := file.disk.Stat()
	if err != nil {
		return err
	}
	file.size.Store(info.Size())
	ref := Ref{ID: open.ID}
	err = host.update(func(tx *store.Tx) error {
		q, at, err := e.locate(tx, ref)
		if err == nil {
			j := *open
			j.holder, j.file = host, file
			e.stage(tx, e.edit(tx, q), at, j)
		}
		return err
	})
	if err != nil {
		return err
	}
	return host.Start(ref)
}

// rewrite restores a small job's file, which a power cut may have lost.
func (e *Engine) rewrite(j *Job, folder *os.Root) error {
	if info, err := folder.Stat(j.FileName()); err == nil && info.Size() == j.size {
		return nil
	}
	data, err := e.inlineData(j)
	if err != nil {
		return fmt.Errorf("job %d: %w", j.ID, err)
	}
	return folder.WriteFile(j.FileName(), data, 0o600)
}

// sweep takes the files of jobs that are not in the queue out of its folder.
func (e *Engine) sweep(q *Queue, folder *os.Root) error {
	entries, err := fs.ReadDir(folder.FS(), ".")
	for _, entry := range entries {
		switch j, ours := e.jobOfFile(entry.Name()); {
		case !ours:
		case j == nil || j.FileName() != entry.Name() || j.Outcome == 0 && j.Queue != q.ID:
			err = errors.Join(err, folder.Remove(entry.Name()))
		case j.Outcome != 0:
			e.archive(j, q.Folder)
		}
	}
	return err
}

// A job's file, or a copy of one that was cut short.
var jobFileName = regexp.MustCompile(`^\.?([0-9A-F]{8,16})\.Q(\.part)?$`)

// jobOfFile returns the job, if any, that a file of ours is named after.
func (e *Engine) jobOfFile(name string) (j *Job, ours bool) {
	match := jobFileName.FindStringSubmatch(name)
	if match == nil {
		return nil, false
	}
	id, _ := strconv.ParseUint(match[1], 16, 64)
	j, _ = e.jobs.Get(nil, JobID(id))
	return j, true
}
