package qms

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// errShort keeps the store's reserve for the jobs that are there.
var errShort = fmt.Errorf("%w: the data folder's disk is full, so no new job is taken: make room there", ncp.ErrDiskFull)

// Create puts a new, open job last in a queue, and returns its empty file.
func (s *Session) Create(queue ncp.ObjectID, task uint8, ticket ncp.Ticket) (Entry, *File, error) {
	return s.create(queue, Job{Client: s.station(task), Ticket: ticket})
}

// create takes a model's Client, Ticket and Source, and its Owner if the client's object is gone.
func (s *Session) create(queue ncp.ObjectID, model Job) (Entry, *File, error) {
	e := s.engine
	if err := s.checkHeldLimit(); err != nil {
		return Entry{}, nil, err
	}
	diskFull := e.DiskFull()
	if diskFull {
		s.beforeWait()
		e.giveWay()
		diskFull = e.DiskFull()
	}
	var entry Entry
	err := s.update(func(tx *store.Tx) error {
		q, err := s.queue(tx, queue, user)
		if err != nil {
			return err
		}
		if diskFull {
			return errShort
		}
		j := Job{
			ID:      JobID(e.tracking.Next(tx)),
			Ticket:  ncp.Ticket{Flags: ncp.JobOpen},
			Client:  model.Client,
			Source:  model.Source,
			Owner:   cmp.Or(e.name(tx, model.Client.Object), model.Owner),
			Entered: e.now(),
			holder:  s,
			filed:   new(atomic.Bool),
		}
		j.file = s.newFile(&j, q.Folder)
		e.setTicket(&j, model.Ticket, s.is(tx, queue, operator))
		entry, err = e.admit(tx, e.edit(tx, q), j)
		return err
	})
	if err != nil {
		return Entry{}, nil, err
	}
	s.held[entry.ID] = entry.file
	if entry.autoStarts() {
		// After a crash, it starts from its file.
		if err := entry.file.makeFile(); err != nil {
			return Entry{}, nil, errors.Join(e.ioFailure(entry.Job, err), s.abandon(entry.ID))
		}
	}
	return entry, entry.file, nil
}

// newFile returns an empty File in which the session writes a job.
func (s *Session) newFile(j *Job, folder string) *File {
	return &File{writer: s, job: j.ID, folder: folder, filed: j.filed}
}

// Start closes the file of a job that this session created, and returns when
// the job and its bytes are on disk.
func (s *Session) Start(ref Ref) error { return s.startWith(ref, nil) }

// A startStep is a further part of the commit that starts a job. Its queue is edited.
type startStep func(tx *store.Tx, q *Queue, at int) error

func (s *Session) startWith(ref Ref, also startStep) error {
	e := s.engine
	q, at, err := e.locate(nil, ref)
	if err != nil {
		return err
	}
	open := q.Jobs[at]
	if open.holder != s || !open.isOpen() {
		return ncp.ErrNoJobRights
	}
	content, err := open.file.seal()
	if errors.Is(err, ncp.ErrBadFileHandle) {
		return ncp.ErrNoJob // removed meanwhile
	}
	if err != nil {
		return e.ioFailure(open, err)
	}
	start := func(tx *store.Tx, q *Queue, at int) { e.start(tx, q, at, content) }
	return s.update(func(tx *store.Tx) error {
		q, at, err := e.locate(tx, Ref{ID: open.ID})
		switch {
		case err != nil:
			return err
		case !q.Jobs[at].isOpen():
			return nil // it was owed, and has just been started
		case open.autoStarts() && also == nil:
			e.insist(tx, e.edit(tx, q), at, start)
		default:
			q = e.edit(tx, q)
			start(tx, q, at) // if this fails, its creator may send it again
			if also != nil {
				return also(tx, q, at)
			}
		}
		return nil
	})
}

// start readies an open job in an edited queue for service.
func (e *Engine) start(tx *store.Tx, q *Queue, at int, content sealed) {
	j := *q.Jobs[at]
	j.holdIfIncomplete() // a shell that captures a printer starts the job all the same
	j = released(tx, &j)
	j.Flags &^= ncp.JobOpen
	j.size = content.size
	j.small = content.size <= maxSmallJob
	if j.small {
		tx.Put(jobDataBucket, store.Key(j.ID), store.Bytes(&content.small))
	} else {
		j.checksum, j.hasChecksum = content.checksum, true
	}
	e.save(tx, q, at, j)
}

// holdIncomplete puts an open job on hold, of which a part could not be written.
func (s *Session) holdIncomplete(id JobID) error {
	e := s.engine
	return s.update(func(tx *store.Tx) error {
		q, at, err := e.locate(tx, Ref{ID: id})
		if err == nil { // or else it was removed
			e.save(tx, e.edit(tx, q), at, *q.Jobs[at])
		}
		return nil
	})
}

// Submit creates, fills and starts a job, or leaves none.
func (s *Session) Submit(queue ncp.ObjectID, task uint8, ticket ncp.Ticket, content io.Reader) (JobID, error) {
	return s.submit(queue, Job{Client: s.station(task), Ticket: ticket}, content, nil)
}

// SubmitFrom is Submit for bytes whose source is known.
func (s *Session) SubmitFrom(source Source, queue ncp.ObjectID, ticket ncp.Ticket, content io.Reader) (JobID, error) {
	return s.submit(queue, Job{Client: s.station(0), Ticket: ticket, Source: source}, content, nil)
}

func (s *Session) submit(queue ncp.ObjectID, model Job, content io.Reader, also startStep) (JobID, error) {
	model.Flags &^= ncp.JobAutoStart // half a copy must not start
	entry, file, err := s.create(queue, model)
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(io.NewOffsetWriter(file, 0), content)
	if err == nil {
		err = s.startWith(Ref{ID: entry.ID}, also)
	}
	if err != nil {
		return 0, errors.Join(err, s.abandon(entry.ID))
	}
	return entry.ID, nil
}

// ioFailure logs the host's reason, which a completion code cannot carry.
func (e *Engine) ioFailure(j *Job, err error) error {
	e.config.Log.Error("a job's file failed: check the queue's folder and the disk", "job", j.ID, "queue", j.Queue, "error", err)
	return fmt.Errorf("%w: %w", ncp.ErrQueueIO, err)
}
