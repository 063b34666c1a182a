package store

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"sync"

	"go.etcd.io/bbolt"
)

// Read decodes a committed record, and reports whether there is one.
func (s *Store) Read(bucket Bucket, key []byte, fields func(*Codec)) (found bool, err error) {
	err = s.lookUp(bucket, key, func(value []byte) error {
		found = true
		record := Record{bucket: bucket, key: key, value: value}
		if err := record.Decode(fields); err != nil {
			return s.recordFailure(record, err)
		}
		return nil
	})
	return found, err
}

// lookUp visits what is committed under a key, if anything is. The value lasts only for the visit.
func (s *Store) lookUp(bucket Bucket, key []byte, visit func(value []byte) error) error {
	s.recentMu.RLock()
	w, isRecent := s.recent[location{bucket, string(key)}]
	s.recentMu.RUnlock()
	switch {
	case isRecent && w.value == nil:
		return nil
	case isRecent:
		return visit(w.value)
	}
	return s.view(func(tx *bbolt.Tx) error {
		b := tx.Bucket([]byte(bucket))
		if b == nil {
			return nil
		}
		value := b.Get(key)
		if value == nil {
			return nil
		}
		return visit(value)
	})
}

// Each visits a bucket in the order of its keys. The key and the record last only
// for the visit, and the key is known to be sound only once the record is decoded.
func (s *Store) Each(bucket Bucket, visit func(key []byte, record Record) error) error {
	return s.viewWithJournal(func(tx *bbolt.Tx, recent []write) error {
		defer releasePages(tx)
		for key, value := range merged(tx, bucket, recent) {
			record := Record{bucket: bucket, key: key, value: value}
			if err := visit(key, record); err != nil {
				return s.recordFailure(record, err)
			}
		}
		return nil
	})
}

// recordFailure names the file and the record in an error.
func (s *Store) recordFailure(r Record, err error) error {
	return fmt.Errorf("%s: record %x of %s: %w", s.Path(), r.key, r.bucket, err)
}

// viewWithJournal reads the file and the writes that it still lacks, both as of
// one moment. It takes no checkpoint, which a full disk might refuse.
func (s *Store) viewWithJournal(read func(tx *bbolt.Tx, recent []write) error) error {
	s.disk.Lock()
	letCommitsGoOn := sync.OnceFunc(s.disk.Unlock)
	defer letCommitsGoOn()
	recent := s.recentWrites()
	return s.view(func(tx *bbolt.Tx) error {
		letCommitsGoOn()
		return read(tx, recent)
	})
}

// merged yields a bucket as it would be after the writes, in the order of its keys.
func merged(tx *bbolt.Tx, bucket Bucket, writes []write) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		writes := slices.DeleteFunc(slices.Clone(writes), func(w write) bool { return w.bucket != bucket })
		slices.SortFunc(writes, func(a, b write) int { return bytes.Compare(a.key, b.key) })
		var cursor *bbolt.Cursor
		var key, value []byte
		if b := tx.Bucket([]byte(bucket)); b != nil {
			cursor = b.Cursor()
			key, value = cursor.First()
		}
		for _, w := range writes {
			for ; key != nil && bytes.Compare(key, w.key) <= 0; key, value = cursor.Next() {
				if !bytes.Equal(key, w.key) && !yield(key, value) {
					return
				}
			}
			if w.value != nil && !yield(w.key, w.value) {
				return
			}
		}
		for key != nil && yield(key, value) {
			key, value = cursor.Next()
		}
	}
}
