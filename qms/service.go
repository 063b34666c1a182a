package qms

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// maxAborts is how often a job may be aborted before it goes on operator hold,
// so that one which no server can do does not block its queue.
const maxAborts = 5

// An Attachment is a job server on a queue.
type Attachment struct {
	Object     ncp.ObjectID
	Connection uint32
	Status     [64]byte // the job server's own, opaque here
	session    *Session
}

func (q *Queue) attachment(s *Session) int {
	return slices.IndexFunc(q.Servers, func(a Attachment) bool { return a.session == s })
}

// Attach makes the session one of a queue's job servers.
func (s *Session) Attach(queue ncp.ObjectID) error {
	err := s.update(func(tx *store.Tx) error {
		q, err := s.queue(tx, queue, server)
		switch {
		case err != nil || q.attachment(s) >= 0:
			return err
		case q.Flags&ncp.QueueNoNewServers != 0:
			return ncp.ErrQueueHalted
		case len(q.Servers) >= maxServers:
			return ncp.ErrTooManyServers
		}
		q = s.engine.edit(tx, q)
		q.Servers = append(q.Servers, Attachment{Object: s.object, Connection: s.connection, session: s})
		return nil
	})
	if err != nil {
		return err
	}
	s.attached[queue] = true
	return nil
}

// whileAttached runs a change on an edited queue and the session's index in its servers.
func (s *Session) whileAttached(queue ncp.ObjectID, change func(tx *store.Tx, q *Queue, at int)) error {
	return s.update(func(tx *store.Tx) error {
		q, ok := s.engine.queues.Get(tx, queue)
		if !ok {
			return ncp.ErrNoQueue
		}
		at := q.attachment(s)
		if at < 0 {
			return ncp.ErrNoQueueServer
		}
		change(tx, s.engine.edit(tx, q), at)
		return nil
	})
}

// Detach undoes Attach, and aborts the jobs that the session services there.
func (s *Session) Detach(queue ncp.ObjectID) error {
	err := s.whileAttached(queue, func(tx *store.Tx, q *Queue, at int) {
		q.Servers = slices.Delete(q.Servers, at, at+1)
		for i := len(q.Jobs) - 1; i >= 0; i-- {
			if q.Jobs[i].holder == s && q.Jobs[i].InService() {
				s.engine.insist(tx, q, i, s.abort)
			}
		}
	})
	if !errors.Is(err, store.ErrFull) {
		delete(s.attached, queue)
	}
	return err
}

// SetStatus sets the record that users can read about this job server.
func (s *Session) SetStatus(queue ncp.ObjectID, status [64]byte) error {
	return s.whileAttached(queue, func(_ *store.Tx, q *Queue, at int) { q.Servers[at].Status = status })
}

// A Want says which jobs a job server would take.
type Want struct {
	Types  []uint16 // nil, or one that is ncp.AnyJobType, means any
	Skip   int      // jobs at the front of the queue to pass over
	Only   JobID    // if not 0, no other job will do
	Except []JobID  // jobs to pass over
}

// Covers reports whether the job's type is wanted.
func (w Want) Covers(j *Job) bool {
	return w.Types == nil || slices.Contains(w.Types, j.Type) || slices.Contains(w.Types, ncp.AnyJobType)
}

// IsFor reports whether a job lets this job server have it.
func (s *Session) IsFor(j *Job) bool {
	return j.TargetServer == ncp.AnyObject || j.TargetServer == s.object ||
		s.host && j.TargetServer == s.engine.config.Bindery.PrintServer().ID
}

// pick returns the first job that the session could service now. If there is
// none, next is when a deferred one falls due, or zero.
func (s *Session) pick(tx *store.Tx, queue ncp.ObjectID, want Want) (q *Queue, at int, next time.Time, err error) {
	q, ok := s.engine.queues.Get(tx, queue)
	switch {
	case !ok:
		return nil, 0, next, ncp.ErrNoQueue
	case !s.host && q.attachment(s) < 0:
		return nil, 0, next, ncp.ErrNotAttached
	case !s.is(tx, queue, server):
		return nil, 0, next, ncp.ErrNoQueueRights
	case q.Flags&ncp.QueueNoService != 0:
		return nil, 0, next, ncp.ErrQueueHalted
	}
	now := time.Now()
	for at, j := range q.Jobs {
		if at < want.Skip || want.Only != 0 && want.Only != j.ID || slices.Contains(want.Except, j.ID) || !want.Covers(j) || !s.IsFor(j) {
			continue
		}
		if j.Ready(now) {
			return q, at, time.Time{}, nil
		}
		if j.Ready(j.Due) && (next.IsZero() || j.Due.Before(next)) {
			next = j.Due
		}
	}
	return nil, 0, next, ncp.ErrNoJob
}

// Poll tells from memory which job Service would take. With ErrNoJob comes the
// time when a deferred job falls due, or zero.
func (s *Session) Poll(queue ncp.ObjectID, want Want) (j *Job, next time.Time, err error) {
	q, at, next, err := s.pick(nil, queue, want)
	if err != nil {
		return nil, next, err
	}
	return q.Jobs[at], next, nil
}

// Service takes the first job that is ready for this job server, and returns
// its file. A job whose bytes cannot be read, or have changed, goes on hold, and the next is tried.
func (s *Session) Service(queue ncp.ObjectID, task uint8, want Want) (Entry, *File, error) {
	e := s.engine
	if err := s.checkHeldLimit(); err != nil {
		return Entry{}, nil, err
	}
	for {
		entry, err := s.take(queue, task, want)
		if err != nil {
			return Entry{}, nil, err
		}
		s.held[entry.ID] = entry.file
		cause := s.openForService(entry)
		if cause == nil {
			return entry, entry.file, nil
		}
		if isShortage(cause) || errors.Is(cause, ncp.ErrNoSuchVolume) {
			// Nothing is wrong with the job, and every other would fail as well.
			return Entry{}, nil, errors.Join(e.ioFailure(entry.Job, cause), s.giveBack(entry.ID))
		}
		if !errors.Is(cause, errChanged) {
			cause = fmt.Errorf("its file cannot be read: %w", cause)
		}
		err = s.Hold(Ref{ID: entry.ID}, cause.Error())
		if err != nil && !errors.Is(err, ncp.ErrNoJob) {
			return Entry{}, nil, err
		}
	}
}

// take puts the first job that is ready in service, with a File that is still empty.
func (s *Session) take(queue ncp.ObjectID, task uint8, want Want) (entry Entry, err error) {
	err = s.update(func(tx *store.Tx) error {
		q, at, _, err := s.pick(tx, queue, want)
		if err != nil {
			return err
		}
		j := *q.Jobs[at]
		j.Server = s.station(task)
		j.holder, j.file = s, &File{}
		q = s.engine.edit(tx, q)
		s.engine.stage(tx, q, at, j)
		entry = q.Entry(at)
		return nil
	})
	return entry, err
}

// isShortage reports whether the host has run out of open files or memory.
func isShortage(err error) bool {
	return slices.ContainsFunc([]error{syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, ncp.ErrOutOfHandles},
		func(shortage error) bool { return errors.Is(err, shortage) })
}

// giveBack ends a service that never began.
func (s *Session) giveBack(id JobID) error {
	return s.endService(Ref{ID: id}, func(tx *store.Tx, q *Queue, at int) {
		s.engine.stage(tx, q, at, released(tx, q.Jobs[at]))
	})
}

func (s *Session) serviced(tx *store.Tx, ref Ref) (*Queue, int, error) {
	q, at, err := s.engine.locate(tx, ref)
	if err == nil && (q.Jobs[at].holder != s || !q.Jobs[at].InService()) {
		return nil, 0, ncp.ErrNoJobRights
	}
	return q, at, err
}

func (s *Session) endService(ref Ref, end ending) error {
	return s.update(func(tx *store.Tx) error {
		q, at, err := s.serviced(tx, ref)
		if err == nil {
			s.engine.insist(tx, s.engine.edit(tx, q), at, end)
		}
		return err
	})
}

// Serviced returns the creator of a job that this session services, and its
// file, whose revocation marks the end of the service.
func (s *Session) Serviced(ref Ref) (creator ncp.ObjectID, file *File, err error) {
	q, at, err := s.serviced(nil, ref)
	if err != nil {
		return 0, nil, err
	}
	if q.Jobs[at].diverted {
		return 0, nil, ncp.ErrNoJobRights
	}
	return q.Jobs[at].Client.Object, q.Jobs[at].file, nil
}

// Finish removes a job that this session has serviced.
func (s *Session) Finish(ref Ref) error { return s.FinishWith(ref, "") }

// FinishWith is Finish with a note of what was not printed, which the history keeps.
func (s *Session) FinishWith(ref Ref, note string) error {
	return s.endService(ref, func(tx *store.Tx, q *Queue, at int) {
		j := *q.Jobs[at]
		j.Note = note
		q.Jobs[at] = &j
		s.engine.retire(tx, q, at, Finished)
	})
}

// Abort gives up a job. It keeps its place if it has the restart flag, and
// otherwise goes to the history.
func (s *Session) Abort(ref Ref) error { return s.endService(ref, s.abort) }

func (s *Session) abort(tx *store.Tx, q *Queue, at int) {
	e := s.engine
	if !s.host && q.Jobs[at].Flags&ncp.JobRestart == 0 {
		e.retire(tx, q, at, Aborted)
		return
	}
	j := released(tx, q.Jobs[at])
	if !s.host {
		j.aborts++
	}
	if j.aborts < maxAborts {
		e.stage(tx, q, at, j)
		return
	}
	e.putOnHold(tx, q, at, j, fmt.Sprintf("job servers aborted it %d times", j.aborts))
}

// Hold ends a job's service and puts it on operator hold, with the reason.
func (s *Session) Hold(ref Ref, reason string) error {
	return s.endService(ref, func(tx *store.Tx, q *Queue, at int) {
		s.engine.putOnHold(tx, q, at, released(tx, q.Jobs[at]), reason)
	})
}

func (e *Engine) putOnHold(tx *store.Tx, q *Queue, at int, j Job, reason string) {
	j.hold(reason)
	e.save(tx, q, at, j)
	tx.After(func() {
		e.config.Log.Warn("a job is on hold until an operator releases or removes it", "job", j.ID, "reason", reason)
	})
}

// released returns a copy of the job that nobody holds.
func released(tx *store.Tx, held *Job) Job {
	tx.After(held.file.close)
	j := *held
	j.Server, j.holder, j.file = ncp.JobStation{}, nil, nil
	return j
}
