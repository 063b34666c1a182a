package lock

import (
	"math"

	"ncpd/ncp"
)

// A Target is something to lock.
type Target struct {
	resource resourceKey
	open     *Open
	span     span
}

// Record returns a range of the file. It may lie past the end, and the greatest
// length means all that follows.
func (o *Open) Record(offset, length uint32) Target {
	s := span{uint64(offset), uint64(offset) + uint64(length)}
	if length == math.MaxUint32 {
		s.end = everything.end
	}
	return Target{o.file.key, o, s}
}

// Named returns a logical record or, with WholeFile, a file.
func Named(kind Kind, name string) Target {
	return Target{resourceKey{kind: kind, name: name}, nil, everything}
}

// A Mode is the lock flag of a request.
type Mode uint8

// Its bits. With neither, a target is only logged, to be locked with its set.
const (
	Lock Mode = 1 << iota
	Shared
)

// An entry is a target that a station has logged, and perhaps locked.
type entry struct {
	span
	station *Station
	task    uint8
	open    *Open
	on      *resource
	held    *claim
	givenUp Undoing // what its station has asked, while a transaction retains it

	logged   claim // its node in its logTree
	overlaps bool  // an earlier entry there
}

// An entryKey finds an entry again. A record goes by its handle, which a child
// program may have inherited, and a name by its task.
type entryKey struct {
	on   *resource
	open *Open
	task uint8
	span span
}

func keyOf(on *resource, open *Open, task uint8, s span) entryKey {
	if open != nil {
		task = 0
	}
	return entryKey{on, open, task, s}
}

func (s *Station) find(task uint8, target Target) *entry {
	return s.entries[keyOf(s.table.resources[target.resource], target.open, task, target.span)]
}

// Log adds a target to the task's set and, as the mode says, locks it. If
// somebody is in the way, it gives ErrFailure or, if patient, a Wait. A target
// that could not be locked is not logged either.
func (s *Station) Log(task uint8, target Target, mode Mode, patient bool) (*Wait, error) {
	return s.acquire(patient, func(w *Wait) error {
		t, e := s.table, s.find(task, target)
		if e == nil {
			overlaps := target.open != nil && target.open.logged.any(target.span, func(*claim) bool { return true })
			if len(s.entries) >= maxEntries || t.entries >= maxAllEntries || overlaps && s.overlapping >= maxOverlapping {
				return ncp.ErrNoMemory
			}
			e = &entry{span: target.span, station: s, task: task, open: target.open, on: t.use(target.resource), overlaps: overlaps}
			e.enter()
			w.logged = e
		} else if e.givenUp == Clear {
			e.surrender(Release)
		}
		if mode&Lock != 0 {
			w.want(e, mode&Shared != 0)
		}
		return nil
	})
}

// LockSet locks all that the task has logged of a kind, or none of it.
func (s *Station) LockSet(task uint8, kind Kind, shared, patient bool) (*Wait, error) {
	return s.acquire(patient, func(w *Wait) error {
		s.eachInSet(task, kind, func(e *entry) { w.want(e, shared) })
		return nil
	})
}

func (s *Station) eachInSet(task uint8, kind Kind, f func(*entry)) {
	for _, e := range s.entries {
		if e.task == task && e.on.key.kind == kind && e.givenUp != Clear {
			f(e)
		}
	}
}

// An Undoing is how far a lock is undone.
type Undoing uint8

// Release unlocks, and leaves the target logged. Clear forgets it too.
const (
	notGivenUp Undoing = iota
	Release
	Clear
)

// Undo releases or clears a target, which must be given exactly as it was logged.
func (s *Station) Undo(task uint8, target Target, undo Undoing) error {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	e := s.find(task, target)
	if e == nil || e.givenUp == Clear {
		return ncp.ErrFailure
	}
	e.undo(undo)
	return nil
}

// UndoSet releases or clears all that the task has logged of a kind.
func (s *Station) UndoSet(task uint8, kind Kind, undo Undoing) {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	s.eachInSet(task, kind, func(e *entry) { e.undo(undo) })
}

func (e *entry) enter() {
	s := e.station
	s.entries[keyOf(e.on, e.open, e.task, e.span)] = e
	e.count(+1)
	e.logged = claim{entry: e, ticket: s.table.ticket()}
	e.logTree().insert(&e.logged)
}

func (e *entry) logTree() *claimTree {
	if e.open != nil {
		return &e.open.logged
	}
	return &e.on.logged
}

func (e *entry) count(change int) {
	e.station.table.entries += change
	if e.overlaps {
		e.station.overlapping += change
	}
}

// hold replaces the entry's claim, either of which may be nil.
func (e *entry) hold(c *claim) {
	if e.givenUp != notGivenUp {
		e.surrender(notGivenUp)
	}
	tracked := &e.station.tracked[e.on.key.kind]
	*tracked -= e.counts()
	change := 0
	if e.held != nil {
		e.on.held.remove(e.held)
		change--
	}
	e.held = c
	if c != nil {
		e.on.held.insert(c)
		change++
	}
	*tracked += e.counts()
	e.station.table.held += change
	if e.open != nil {
		e.open.locked += change
	}
}

func (e *entry) release() {
	if e.held != nil {
		e.hold(nil)
		e.wakeWaiters()
	}
}

func (e *entry) clear() {
	e.release()
	delete(e.station.entries, keyOf(e.on, e.open, e.task, e.span))
	e.count(-1)
	e.logTree().remove(&e.logged)
	e.station.table.letGo(e.on)
}
