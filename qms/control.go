package qms

import (
	"errors"
	"slices"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// controlled finds a job for its creator or an operator.
func (s *Session) controlled(tx *store.Tx, ref Ref) (q *Queue, at int, isOperator bool, err error) {
	q, at, err = s.engine.locate(tx, ref)
	if err != nil {
		return nil, 0, false, err
	}
	isOperator = s.is(tx, q.ID, operator)
	if !isOperator && (q.Jobs[at].Client.Object != s.object || !s.view(tx).LoggedIn()) {
		return nil, 0, false, ncp.ErrNoJobRights
	}
	return q, at, isOperator, nil
}

// Change alters the ticket of a job that is not in service.
func (s *Session) Change(ref Ref, change func(*ncp.Ticket)) error {
	needsFile, err := s.changeTicket(ref, change)
	if err != nil || needsFile == nil {
		return err
	}
	if err := needsFile.file.makeSyncedFile(s); err != nil {
		return s.engine.ioFailure(needsFile, err)
	}
	needsFile, err = s.changeTicket(Ref{ID: needsFile.ID}, change)
	if needsFile != nil {
		return ncp.ErrNoJob // its creator has gone, and it is about to be dropped
	}
	return err
}

// changeTicket changes nothing, and returns the job, if that would give the auto-start
// flag to an open job which has no file. Such a job must survive a crash in its file.
func (s *Session) changeTicket(ref Ref, change func(*ncp.Ticket)) (needsFile *Job, err error) {
	e := s.engine
	err = s.update(func(tx *store.Tx) error {
		needsFile = nil
		q, at, isOperator, err := s.controlled(tx, ref)
		if err != nil {
			return err
		}
		j := *q.Jobs[at]
		if j.InService() {
			return ncp.ErrJobInService
		}
		ticket := j.Ticket
		change(&ticket)
		e.setTicket(&j, ticket, isOperator)
		if j.isOpen() && j.autoStarts() && j.lacksFile() {
			needsFile = &j
			return nil
		}
		e.save(tx, e.edit(tx, q), at, j)
		return nil
	})
	return needsFile, err
}

// Remove takes a job out of its queue, even while it is written or serviced.
func (s *Session) Remove(ref Ref) error {
	return s.update(func(tx *store.Tx) error {
		q, at, _, err := s.controlled(tx, ref)
		if err != nil {
			return err
		}
		remove := func(tx *store.Tx, q *Queue, at int) {
			j := *q.Jobs[at]
			j.RemovedBy = s.object
			q.Jobs[at] = &j
			s.engine.retire(tx, q, at, Removed)
		}
		q = s.engine.edit(tx, q)
		if q.Jobs[at].holder == s {
			q.Jobs[at].file.owed = nil // or an owed start would queue the job that its creator withdraws
			s.engine.insist(tx, q, at, remove)
		} else {
			remove(tx, q, at)
		}
		return nil
	})
}

// Reposition lets an operator move a job within its queue, to the position that
// to makes of its present one. A position past either end means that end.
func (s *Session) Reposition(ref Ref, to func(position int) int) error {
	e := s.engine
	return s.update(func(tx *store.Tx) error {
		before, from, isOperator, err := s.controlled(tx, ref)
		if err != nil {
			return err
		}
		if !isOperator {
			return ncp.ErrNoJobRights
		}
		target := min(max(to(from+1), 1), len(before.Jobs)) - 1
		q := e.edit(tx, before)
		q.Jobs = slices.Insert(slices.Delete(q.Jobs, from, from+1), target, before.Jobs[from])
		for at := min(from, target); at <= max(from, target); at++ {
			j := *q.Jobs[at]
			j.rank = before.Jobs[at].rank
			e.save(tx, q, at, j)
		}
		return nil
	})
}

// Move puts a waiting job last in another queue, of which the session must be
// a user, and returns its number there. Only an operator moves a job that is on
// operator hold, since its creator may be able to release it in the other queue.
func (s *Session) Move(ref Ref, destination ncp.ObjectID) (number uint16, err error) {
	e := s.engine
	s.beforeWait()
	e.moving.Lock()
	defer e.moving.Unlock()
	from, at, to, err := s.movable(nil, ref, destination)
	if err != nil {
		return 0, err
	}
	j := from.Jobs[at]
	if from.ID == to.ID {
		return j.Number, nil
	}
	// A large job's file is in both folders while the commit decides which one counts.
	if !j.small {
		if err := e.copyToFolder(j, from.Folder, to.Folder); err != nil {
			e.removeFile(to.Folder, j)
			if _, _, _, refusal := s.movable(nil, Ref{ID: j.ID}, destination); refusal != nil {
				return 0, refusal // it left during the copy
			}
			return 0, e.ioFailure(j, err)
		}
	}
	number, err = s.commitMove(j.ID, destination)
	_, refused := errors.AsType[ncp.Code](err)
	switch {
	case err == nil && !j.lacksFile():
		e.removeFile(from.Folder, j)
	case refused && !j.small: // if the store failed instead, only the next start knows which copy counts
		e.removeFile(to.Folder, j)
	}
	return number, err
}

func (s *Session) commitMove(id JobID, destination ncp.ObjectID) (number uint16, err error) {
	e := s.engine
	err = s.update(func(tx *store.Tx) error {
		from, at, to, err := s.movable(tx, Ref{ID: id}, destination)
		if err != nil {
			return err
		}
		j := *from.Jobs[at]
		j.arrive()
		j.Source = e.SourceIn(&j, to.ID)
		j.diverted = j.diverted || !s.speaksFor(tx, &j)
		from = e.edit(tx, from)
		from.Jobs = slices.Delete(from.Jobs, at, at+1)
		entry, err := e.admit(tx, e.edit(tx, to), j)
		if err == nil {
			number = entry.Number
		}
		return err
	})
	return number, err
}

// SourceIn returns the Source that a job has in a queue. In another than its own, it keeps the code page that it had.
func (e *Engine) SourceIn(j *Job, queue ncp.ObjectID) Source {
	source := j.Source
	if own, ok := e.queues.Get(nil, j.Queue); ok && queue != own.ID && source.CodePage == 0 && e.config.CodePageOf != nil {
		source.CodePage = e.config.CodePageOf(own)
	}
	return source
}

// speaksFor reports whether the session can lend the rights of a job's creator.
func (s *Session) speaksFor(tx *store.Tx, j *Job) bool {
	return j.Client.Object == s.object || s.view(tx).IsSupervisor()
}

func (s *Session) movable(tx *store.Tx, ref Ref, destination ncp.ObjectID) (from *Queue, at int, to *Queue, err error) {
	from, at, isOperator, err := s.controlled(tx, ref)
	if err != nil {
		return nil, 0, nil, err
	}
	if from.Jobs[at].holder != nil || from.Jobs[at].isOpen() {
		return nil, 0, nil, ncp.ErrJobInService
	}
	if from.Jobs[at].Flags&ncp.JobOperatorHold != 0 && !isOperator {
		return nil, 0, nil, ncp.ErrNoJobRights
	}
	to, err = s.queue(tx, destination, user)
	return from, at, to, err
}
