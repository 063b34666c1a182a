package store

import (
	"errors"

	"go.etcd.io/bbolt"
)

// CopyTo writes the store, as last committed, to a new file that needs no journal.
// Commits go on meanwhile, but one that makes bbolt enlarge its map waits: so the
// copy goes to a local file, unsynced, and never straight to a reader that may be slow.
//
// begun is called once later commits can no longer get into the copy.
func (s *Store) CopyTo(path string, begun func()) error {
	var recent []write
	err := s.viewWithJournal(func(tx *bbolt.Tx, writes []write) error {
		recent = writes
		begun()
		return tx.CopyFile(path, 0o600)
	})
	if err != nil {
		return err
	}
	// No checkpoint is used, so that a store which refuses changes can still be copied.
	return s.guarded(func() error {
		copied, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true, NoGrowSync: true})
		if err != nil {
			return err
		}
		return errors.Join(copied.Update(func(file *bbolt.Tx) error { return apply(file, append(recent, markWrite(nil))) }), copied.Close())
	})
}
