package store

import (
	"crypto/rand"
	"maps"
	"os"
	"slices"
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
		case s.journal.create() != nil:
			return s.checkpoint(writes, nil) // it only saves time, and the next commit tries again
		}
		mark := make([]byte, markSize)
		_, _ = rand.Read(mark) // it never fails
		return s.checkpoint(writes, mark)
	})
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
	err := s.onDisk(func() error {
		if s.journal.mark == nil {
			return nil
		}
		return s.checkpoint(nil, nil)
	})
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fail(err)
	}
	return err
}

// checkpoint puts the journal's writes, and then these, in the file. The
// journal starts again under the mark, or falls out of use if that is nil.
// The caller holds s.disk.
func (s *Store) checkpoint(writes []write, mark []byte) error {
	err := s.update(func(file *bbolt.Tx) error { return apply(file, append(s.recentWrites(), writes...), mark) })
	if err != nil {
		return err
	}
	s.journal.mark, s.journal.end = mark, 0
	s.recentMu.Lock()
	clear(s.recent)
	s.recentMu.Unlock()
	return s.view(func(tx *bbolt.Tx) error {
		releasePages(tx)
		return nil
	})
}

// closeJournal needs s.disk. A journal that stays in vain is never read.
func (s *Store) closeJournal(isSpent bool) error {
	file := s.journal.file
	if file == nil {
		return nil
	}
	s.journal.file = nil
	err := file.Close()
	// Should its newest first page be damaged, bbolt goes back one commit: that one must not need the journal either.
	if isSpent && s.checkpoint(nil, nil) == nil {
		_ = os.Remove(s.journal.path)
	}
	return err
}

// recentWrites needs s.disk.
func (s *Store) recentWrites() []write { return slices.Collect(maps.Values(s.recent)) }

// recoverJournal takes in what a crash left in the journal.
func (s *Store) recoverJournal() error {
	mark, err := s.Read(metaBucket, []byte(markKey))
	if err != nil || mark == nil {
		return err
	}
	writes, torn, err := readJournal(s.journal.path, mark)
	if err != nil {
		return err
	}
	if torn {
		s.log.Warn("the journal's last entry is incomplete: unless the server or the power failed just then, check the disk, and whether the last change is there", "journal", s.journal.path)
	}
	if err := s.checkpoint(writes, nil); err != nil {
		return cannotOpen(s.db.Path(), err)
	}
	return nil
}
