package volume

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// syncDelay lets writes gather, and leaves two of the promised three seconds to the disk.
	syncDelay = time.Second
	// syncsAtOnce lets the host's journal serve many files with one commit.
	syncsAtOnce = 16
)

// syncFile is replaced by tests.
var syncFile = (*os.File).Sync

// A syncer puts on the disk what stations wrote and did not commit, and the
// names and records that they changed. It sleeps while nothing changes.
type syncer struct {
	v              *volume
	wake           chan struct{}
	quit, finished chan struct{}

	mu      sync.Mutex // guards the two sets
	files   map[*File]struct{}
	folders map[*folder]struct{}
}

func startSyncer(v *volume) *syncer {
	s := &syncer{v: v, wake: make(chan struct{}, 1), quit: make(chan struct{}), finished: make(chan struct{})}
	s.take()
	go s.run()
	return s
}

func (s *syncer) fileChanged(f *File) { s.note(func() { s.files[f] = struct{}{} }) }

func (s *syncer) folderChanged(f *folder) { s.note(func() { s.folders[f] = struct{}{} }) }

func (s *syncer) recordsChanged() { s.note(func() {}) }

func (s *syncer) note(add func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	add()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *syncer) take() (files map[*File]struct{}, folders map[*folder]struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	files, folders = s.files, s.folders
	s.files, s.folders = map[*File]struct{}{}, map[*folder]struct{}{}
	return files, folders
}

func (s *syncer) run() {
	defer close(s.finished)
	defer s.flush()
	for {
		select {
		case <-s.wake:
		case <-s.quit:
			return
		}
		select {
		case <-time.After(syncDelay):
			s.flush()
		case <-s.quit:
			return
		}
	}
}

func (s *syncer) stop() {
	close(s.quit)
	<-s.finished
}

func (s *syncer) flush() {
	var group errgroup.Group
	group.SetLimit(syncsAtOnce)
	files, folders := s.take()
	if len(files) > 0 {
		_ = s.v.present() // the next write is told
	}
	for f := range files {
		group.Go(f.syncUnasked)
	}
	for f := range folders {
		group.Go(f.sync)
	}
	group.Go(s.v.records.flush)
	group.Go(s.v.bin.flush)
	if err := group.Wait(); err != nil {
		s.v.log.Error("what stations wrote may not be on the disk: check the disk", "error", err)
	}
}

func (f *File) syncUnasked() error {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	f.unsynced.Store(false)
	f.checkName()
	err := syncFile(f.host)
	if err == nil || errors.Is(err, fs.ErrClosed) { // closing has synced it
		return nil
	}
	f.lost = err
	return err
}
