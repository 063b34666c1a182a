package store

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
)

// maxBatch bounds one commit, and so how long its first change waits for its last.
const maxBatch = 256

var errClosed = errors.New("the server is shutting down")

// A Tx is one change in the making.
type Tx struct {
	change    func(*Tx) error
	err       error
	dependent bool      // it has seen a change that is not yet on disk
	turn      chan bool // nil unless it is in line; true if it is to commit, and closed when that is done
	writes    []write
	undo      []func()
	publish   []func()
	after     []func()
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

// Update runs a change, and returns when it is on disk and visible. If the
// change returns an error, none of it happens. Other changes wait while it runs,
// so it does no I/O. One that writes nothing, and has seen nothing that is yet
// to be written, waits for no sync.
func (s *Store) Update(change func(*Tx) error) error {
	tx := &Tx{change: change}
	if err := s.begin(tx); err != nil {
		return err
	}
	if tx.turn != nil && <-tx.turn {
		s.commit()
	}
	if tx.err != nil {
		return tx.err
	}
	for _, f := range tx.after {
		f()
	}
	return nil
}

// begin runs the change, and either publishes it or puts it in line.
func (s *Store) begin(tx *Tx) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil {
		return s.failure
	}
	if s.closing {
		return errClosed
	}
	if tx.err = tx.run(); tx.err != nil {
		tx.rollBack()
	}
	// A refusal that rests on an earlier change waits for that one's sync too.
	if len(tx.writes) == 0 && !tx.dependent {
		s.publish(tx)
		return nil
	}
	tx.turn = make(chan bool, 1)
	if s.line = append(s.line, tx); len(s.line) == 1 {
		s.committing.Add(1)
		tx.turn <- true
	}
	return nil
}

// commit is run by the first in line, for itself and those that wait already.
// It never waits for more. It then hands the task to the next.
func (s *Store) commit() {
	s.mu.Lock()
	batch, failure := s.line[:min(len(s.line), maxBatch)], s.failure
	s.mu.Unlock()
	var err error
	if failure == nil && slices.ContainsFunc(batch, func(tx *Tx) bool { return len(tx.writes) > 0 }) {
		err = s.writeAll(batch)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.fail(err)
	}
	if s.failure == nil {
		s.publish(batch...)
	}
	for _, tx := range batch {
		tx.err = cmp.Or(s.failure, tx.err)
		close(tx.turn)
	}
	if s.line = slices.Delete(s.line, 0, len(batch)); len(s.line) > 0 {
		s.line[0].turn <- true
	} else {
		s.committing.Done()
	}
}

// fail ends all changes: what reached the disk is unknown, so nothing may be built on it. It needs s.mu.
func (s *Store) fail(cause error) {
	if s.failure == nil {
		s.failure = fmt.Errorf("the store could not be written and refuses all changes: %w: free or repair the disk, then restart ncpd", cause)
		s.log.Error(s.failure.Error())
	}
}

// publish needs s.mu.
func (s *Store) publish(batch ...*Tx) {
	s.published.Lock()
	defer s.published.Unlock()
	for _, tx := range batch {
		for _, publish := range tx.publish {
			publish()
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
