package store

import (
	"errors"
	"maps"
	"os"
	"slices"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
)

// A bbolt commit takes two syncs and rewrites a path of pages. So commits that
// follow each other closely go to the journal, and a checkpoint moves them to
// the file together. The file names the journal's mark for as long as it needs
// the journal, and one transaction both takes the entries in and disowns them.

const markKey = "journal"

// restAfter is how long after the last commit the file comes to stand alone.
const restAfter = time.Second

type location struct {
	bucket Bucket
	key    string
}

// writeToDisk returns when the batch would survive a power cut.
func (s *Store) writeToDisk(batch []*Tx) error {
	var writes []write
	for _, tx := range batch {
		writes = append(writes, tx.writes...)
	}
	return s.onDisk(func() error {
		s.resting.Reset(restAfter)
		switch taken, err := s.journal.append(writes); {
		case err != nil:
			return err
		case taken:
			s.recentMu.Lock()
			defer s.recentMu.Unlock()
			for _, w := range writes {
				s.recent[location{w.bucket, string(w.key)}] = w
			}
			return nil
		}
		return s.checkpoint(writes, s.readyJournal())
	})
}

// readyJournal reports whether there is a journal, which only saves time. It needs s.disk.
func (s *Store) readyJournal() bool {
	if !s.journal.givenUp && !s.journal.isInPlace() {
		if err := s.journal.create(); err != nil {
			s.journal.givenUp = true // each try could fill the disk for a moment
			s.log.Warn("the store has no journal, so changes are safe but slower until the next start", "error", err)
		}
	}
	return !s.journal.givenUp
}

// onDisk runs one writer at a time, and none after a failure.
func (s *Store) onDisk(write func() error) error {
	s.disk.Lock()
	defer s.disk.Unlock()
	if s.diskFailure == nil {
		s.diskFailure = s.guarded(write) // the journal is no use beside a damaged file
	}
	return s.diskFailure
}

// rest lets the file stand alone.
func (s *Store) rest() error {
	var putOff error
	err := s.onDisk(func() error {
		if s.journal.mark == nil {
			return nil
		}
		before, _ := s.lastTransaction() // damage fails the checkpoint too
		err := s.checkpoint(nil, false)
		if after, _ := s.lastTransaction(); errors.Is(err, syscall.ENOSPC) && after == before {
			putOff, err = err, nil // the file still names the journal, which has room of its own
		}
		return err
	})
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fail(err)
	}
	if putOff != nil {
		s.log.Warn("the disk is full, so the last changes stay in the journal: free some space, and do not delete that file", "journal", s.journal.path)
	}
	return errors.Join(err, putOff)
}

func (s *Store) lastTransaction() (id uint64, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		id = uint64(tx.ID())
		return nil
	})
	return id, err
}

// checkpoint puts the journal's writes, and then these, in the file. The
// journal starts again under a new mark, or falls out of use.
// The caller holds s.disk.
func (s *Store) checkpoint(writes []write, useJournal bool) error {
	var mark []byte
	err := s.update(func(file *bbolt.Tx) error {
		if useJournal {
			mark = s.journal.markAfter(uint64(file.ID()))
		}
		return apply(file, append(s.recentWrites(), writes...), mark)
	})
	if err != nil {
		return err
	}
	s.journal.mark, s.journal.end = mark, journalBlock
	s.recentMu.Lock()
	clear(s.recent)
	s.recentMu.Unlock()
	return s.view(func(tx *bbolt.Tx) error {
		releasePages(tx)
		return nil
	})
}

// retireJournal deletes a journal that the file no longer needs. It needs s.disk.
func (s *Store) retireJournal() {
	// Should its newest first page be damaged, bbolt goes back one commit: that one must not need the journal either.
	if s.checkpoint(nil, false) == nil {
		_ = os.Remove(s.journal.path) // one that stays does no harm
	}
}

// recentWrites needs s.disk.
func (s *Store) recentWrites() []write { return slices.Collect(maps.Values(s.recent)) }
