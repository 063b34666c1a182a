// Package store is the one bbolt file and the one committer that writes it.
//
// Services keep their state in memory, in [Map] values, and answer reads from
// there. A change is a function, run one at a time: it sees the changes before
// it, and says what to set in memory and what to write. The first that waits is
// the committer: it writes all waiting changes in one transaction, and lets
// readers see them only after the sync.
package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// formatVersion is the layout of the file. Raise it, and add a migration to
// checkFormat, when an older release could no longer use what is written.
const formatVersion = 1

const metaBucket Bucket = "meta"

const formatKey = "format"

// ErrInUse means that another process has the file open.
var ErrInUse = errors.New("the store is in use by another ncpd")

// A Bucket is a named table in the file.
type Bucket string

// A Store is an open file.
type Store struct {
	db     *bbolt.DB
	log    *slog.Logger
	damage atomic.Pointer[error] // set once bbolt has faulted

	mu         sync.Mutex     // guards the fields below and every Map's pending side; held while a change runs
	line       []*Tx          // changes that have run and are not yet on disk
	committing sync.WaitGroup // 1 while there is a line
	closing    bool
	failure    error // why the store refuses changes

	published sync.RWMutex // guards every Map's published side; taken after mu

	writeAll func([]*Tx) error // tests make it fail or wait
}

// Open opens or creates the file. It waits as long as patience for another
// process to let go of it.
func Open(path string, patience time.Duration, log *slog.Logger) (*Store, error) {
	patience = max(patience, 1) // 0 would wait for ever
	if err := inspect(path, patience, log); err != nil {
		return nil, err
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: patience, FreelistType: bbolt.FreelistMapType})
	if err != nil {
		return nil, cannotOpen(path, err)
	}
	s := &Store{db: db, log: log}
	s.writeAll = s.writeToFile
	if err := s.checkFormat(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return s, nil
}

func cannotOpen(path string, err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("%s: %w: stop that one, or give this one its own --data folder", path, ErrInUse)
	}
	return fmt.Errorf("cannot open the store %s: %w: check who owns it, and the disk", path, err)
}

func (s *Store) checkFormat() error {
	stored, err := s.Read(metaBucket, []byte(formatKey))
	switch {
	case err != nil:
		return err
	case stored == nil:
		tx := &Tx{}
		tx.Put(metaBucket, []byte(formatKey), Key(formatVersion))
		return s.writeToFile([]*Tx{tx})
	case len(stored) != 8:
		return errors.New("its format version is damaged: put back a copy")
	case binary.BigEndian.Uint64(stored) > formatVersion:
		return fmt.Errorf("a newer ncpd wrote it in format %d, and this one knows format %d: upgrade ncpd",
			binary.BigEndian.Uint64(stored), formatVersion)
	}
	return nil
}

// Close finishes the changes that are in line, and closes the file.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.committing.Wait()
	return s.guarded(s.db.Close)
}

// Read returns a copy of a committed value, or nil if there is none.
func (s *Store) Read(bucket Bucket, key []byte) (value []byte, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		if b := tx.Bucket([]byte(bucket)); b != nil {
			value = bytes.Clone(b.Get(key))
		}
		return nil
	})
	return value, err
}

// Each visits a bucket in the order of its keys. The slices last only for the visit.
func (s *Store) Each(bucket Bucket, visit func(key, value []byte) error) error {
	return s.view(func(tx *bbolt.Tx) error {
		b := tx.Bucket([]byte(bucket))
		if b == nil {
			return nil
		}
		return b.ForEach(func(key, value []byte) error {
			if err := visit(key, value); err != nil {
				return fmt.Errorf("%s: record %x of %s: %w", s.db.Path(), key, bucket, err)
			}
			return nil
		})
	})
}

// Key returns a number as a key that sorts as the number does.
func Key[N ~int | ~uint8 | ~uint32 | ~uint64](n N) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(n))
}
