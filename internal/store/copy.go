package store

import "go.etcd.io/bbolt"

// CopyTo writes the store, as last committed, to a new file. Commits go on
// meanwhile, but one that makes bbolt enlarge its map waits: so the copy goes to
// a local file, unsynced, and never straight to a reader that may be slow.
func (s *Store) CopyTo(path string) error {
	return s.view(func(tx *bbolt.Tx) error { return tx.CopyFile(path, 0o600) })
}
