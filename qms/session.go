package qms

import (
	"errors"
	"maps"
	"slices"

	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
)

// maxHeld bounds the jobs that one session writes or services at a time.
const maxHeld = 64

// hostStation is the connection number shown for the built-in print server.
// No station has it, and it is not 0, which would mean "not in service".
const hostStation = 0xFFFF

// A Session is one login's use of the queues. It is for one goroutine at a time.
type Session struct {
	// BeforeWait, if set, is called just before a call waits for a commit or for the disk.
	// The Files that the session writes call it too.
	BeforeWait func()

	engine     *Engine
	object     ncp.ObjectID
	connection uint32
	host       bool

	// What Close must look at. Both may list what others have since taken away.
	held     map[JobID]*File
	attached map[ncp.ObjectID]bool
}

// Session begins the session of an object on a connection.
func (e *Engine) Session(object ncp.ObjectID, connection uint32) *Session {
	return &Session{engine: e, object: object, connection: connection, held: map[JobID]*File{}, attached: map[ncp.ObjectID]bool{}}
}

// Host begins a session for the server itself: an operator of every queue, and
// a job server that needs no attaching and whose aborts never drop a job.
func (e *Engine) Host() *Session {
	s := e.Session(e.config.Bindery.Server().ID, hostStation)
	s.host = true
	return s
}

func (s *Session) beforeWait() {
	if s.BeforeWait != nil {
		s.BeforeWait()
	}
}

func (s *Session) update(change func(*store.Tx) error) error {
	return s.engine.config.Store.Update(func(tx *store.Tx) error {
		tx.BeforeWait(s.BeforeWait)
		return change(tx)
	})
}

func (s *Session) view(tx *store.Tx) bindery.Editor {
	if s.host {
		return s.engine.config.Bindery.In(tx, ncp.Supervisor)
	}
	return s.engine.config.Bindery.In(tx, s.object)
}

type roles uint8

const (
	user roles = 1 << iota
	operator
	server
)

// is reports whether the session has any of the roles. A supervisor is a user
// and an operator of every queue, but no server unless listed.
func (s *Session) is(tx *store.Tx, queue ncp.ObjectID, wanted roles) bool {
	view := s.view(tx)
	return s.host ||
		wanted&(user|operator) != 0 && view.IsSupervisor() ||
		wanted&user != 0 && IsUser(view.View, queue) ||
		wanted&operator != 0 && view.BelongsTo(queue, Operators) ||
		wanted&server != 0 && view.BelongsTo(queue, Servers)
}

// IsUser reports whether a queue counts the view's caller among its users. One
// that has no Q_USERS property counts anyone who is logged in.
func IsUser(view bindery.View, queue ncp.ObjectID) bool {
	return view.BelongsTo(queue, Users) || view.LoggedIn() && view.Lacks(queue, Users)
}

func (s *Session) queue(tx *store.Tx, id ncp.ObjectID, wanted roles) (*Queue, error) {
	q, ok := s.engine.queues.Get(tx, id)
	if !ok {
		return nil, ncp.ErrNoQueue
	}
	if !s.is(tx, id, wanted) {
		return nil, ncp.ErrNoQueueRights
	}
	return q, nil
}

// Job returns a job to the queue's users, operators and servers.
func (s *Session) Job(ref Ref) (Entry, error) {
	q, at, err := s.engine.locate(nil, ref)
	if q != nil && !s.is(nil, q.ID, user|operator|server) {
		return Entry{}, ncp.ErrNoQueueRights
	}
	if err != nil {
		return Entry{}, err
	}
	return q.Entry(at), nil
}

func (s *Session) station(task uint8) ncp.JobStation {
	return ncp.JobStation{Connection: s.connection, Task: uint32(task), Object: s.object}
}

func (s *Session) checkHeldLimit() error {
	maps.DeleteFunc(s.held, func(_ JobID, f *File) bool { return f.closed.Load() })
	if len(s.held) >= maxHeld {
		return ncp.ErrNoMemory
	}
	return nil
}

// Close ends the session, as when its station logs out or is lost. An open job
// starts if it has the auto-start flag and is dropped if not; a job in service
// is aborted.
func (s *Session) Close() error {
	var errs []error
	for _, id := range slices.Sorted(maps.Keys(s.held)) {
		j, ok := s.engine.jobs.Get(nil, id)
		switch {
		case !ok || j.holder != s:
		case j.InService():
			errs = append(errs, s.Abort(Ref{ID: id}))
		case j.autoStarts():
			errs = append(errs, s.Start(Ref{ID: id}))
		default:
			errs = append(errs, s.abandon(id))
		}
		s.held[id].close()
	}
	for queue := range s.attached {
		// Unlike Detach, this writes nothing, so a full store cannot refuse it.
		errs = append(errs, s.whileAttached(queue, func(_ *store.Tx, q *Queue, at int) { q.Servers = slices.Delete(q.Servers, at, at+1) }))
	}
	clear(s.held)
	clear(s.attached)
	removedFirst := func(err error) bool { return errors.Is(err, ncp.ErrNoJob) || errors.Is(err, ncp.ErrNoQueue) }
	return errors.Join(slices.DeleteFunc(errs, removedFirst)...)
}

// abandon drops an open job of the session.
func (s *Session) abandon(id JobID) error {
	e := s.engine
	return s.update(func(tx *store.Tx) error {
		q, at, err := e.locate(tx, Ref{ID: id})
		if err == nil && q.Jobs[at].holder == s { // or else its start was owed, and has just been made
			e.insist(tx, e.edit(tx, q), at, func(tx *store.Tx, q *Queue, at int) { e.retire(tx, q, at, Abandoned) })
		}
		return err
	})
}
