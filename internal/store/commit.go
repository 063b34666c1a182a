package store

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"go.etcd.io/bbolt"
)

// maxBatch bounds one transaction, and so how long its first change waits for its last.
const maxBatch = 256

var errClosed = errors.New("the server is shutting down")

// A Tx is one change in the making.
type Tx struct {
	change  func(*Tx) error
	done    chan error
	writes  []write
	undo    []func()
	publish []func()
	after   []func()
}

type write struct {
	bucket     Bucket
	key, value []byte // a nil value deletes
}

// Put writes a value to the file. The slices must not change afterwards.
func (tx *Tx) Put(bucket Bucket, key, value []byte) {
	if value == nil {
		value = []byte{}
	}
	tx.writes = append(tx.writes, write{bucket, key, value})
}

// Delete removes a key from the file.
func (tx *Tx) Delete(bucket Bucket, key []byte) {
	tx.writes = append(tx.writes, write{bucket, key, nil})
}

// OnPublish runs f as the change becomes visible, in commit order. Readers are
// shut out meanwhile, so f is brief and reads no Map.
func (tx *Tx) OnPublish(f func()) { tx.publish = append(tx.publish, f) }

// After runs f once the change is visible, on the goroutine that called Update
// and before that returns. It is the place for work on files.
func (tx *Tx) After(f func()) { tx.after = append(tx.after, f) }

func (tx *Tx) rollBack() {
	for _, undo := range slices.Backward(tx.undo) {
		undo()
	}
	tx.writes, tx.undo, tx.publish, tx.after = nil, nil, nil, nil
}

// Update runs a change on the committer, and returns when it is on disk and
// visible. If the change returns an error, none of it happens. Everyone waits
// while it runs, so it does no I/O. A change that writes nothing costs no sync.
func (s *Store) Update(change func(*Tx) error) error {
	tx := &Tx{change: change, done: make(chan error, 1)}
	select {
	case s.changes <- tx:
	case <-s.stop:
		return errClosed
	}
	if err := <-tx.done; err != nil {
		return err
	}
	for _, f := range tx.after {
		f()
	}
	return nil
}

func (s *Store) commitLoop() {
	defer close(s.stopped)
	for {
		select {
		case first := <-s.changes:
			s.commit(s.gather(first))
		case <-s.stop:
			return
		}
	}
}

// gather takes the changes that are waiting already; it never waits for more.
func (s *Store) gather(first *Tx) []*Tx {
	batch := []*Tx{first}
	for len(batch) < maxBatch {
		select {
		case tx := <-s.changes:
			batch = append(batch, tx)
		default:
			return batch
		}
	}
	return batch
}

func (s *Store) commit(batch []*Tx) {
	// A refusal may rest on an earlier change of the batch, so it too waits for the sync.
	refusals := make([]error, len(batch))
	failure := s.failed()
	if failure == nil {
		for i, tx := range batch {
			if refusals[i] = tx.run(); refusals[i] != nil {
				tx.rollBack()
			}
		}
		failure = s.writeAndPublish(batch)
	}
	for i, tx := range batch {
		if failure != nil {
			tx.done <- failure
		} else {
			tx.done <- refusals[i]
		}
	}
}

func (tx *Tx) run() (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("fault in a change, which was undone: %v\n%s", fault, debug.Stack())
		}
	}()
	return tx.change(tx)
}

func (s *Store) writeAndPublish(batch []*Tx) error {
	var err error
	if slices.ContainsFunc(batch, func(tx *Tx) bool { return len(tx.writes) > 0 }) {
		err = s.writeAll(batch)
	}
	s.published.Lock()
	defer s.published.Unlock()
	if err != nil {
		// What reached the disk is unknown now, so nothing may be built on it.
		s.failure = fmt.Errorf("the store could not be written and refuses all changes: %w: free or repair the disk, then restart ncpd", err)
		s.log.Error(s.failure.Error())
		return s.failure
	}
	for _, tx := range batch {
		for _, publish := range tx.publish {
			publish()
		}
	}
	return nil
}

func (s *Store) writeToFile(batch []*Tx) error {
	return s.update(func(file *bbolt.Tx) error {
		for _, tx := range batch {
			for _, w := range tx.writes {
				if err := w.apply(file); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (w write) apply(file *bbolt.Tx) error {
	bucket, err := file.CreateBucketIfNotExists([]byte(w.bucket))
	if err != nil {
		return err
	}
	if w.value == nil {
		return bucket.Delete(w.key)
	}
	return bucket.Put(w.key, w.value)
}
