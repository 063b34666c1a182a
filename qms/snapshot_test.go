package qms

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"ncpd/internal/files/volume"
	"ncpd/ncp"
)

// backUp takes a snapshot as a data folder, and runs meanwhile once the store is copied.
func (f *fixture) backUp(meanwhile func()) (dir string, lost []JobID) {
	dir = f.t.TempDir()
	f.ok(os.Mkdir(filepath.Join(dir, "history"), 0o700))
	mark, err := os.ReadFile(filepath.Join(f.dir, "SYS", volume.MarkFile))
	f.ok(err)
	f.leave(filepath.Join(dir, "SYS"), volume.MarkFile, string(mark))
	f.config.Folders = interruptedFolders{f.config.Folders, &meanwhile, f.Engine}
	_, lost, err = f.Snapshot(filepath.Join(dir, "ncpd.db"), filepath.Join(dir, "history"), func() {})
	f.ok(err)
	return dir, lost
}

type interruptedFolders struct {
	Folders
	once   *func()
	engine *Engine
}

func (i interruptedFolders) CheckFolder(path string) (string, error) {
	if interrupt := *i.once; interrupt != nil {
		*i.once = nil
		i.engine.moving.Unlock()
		interrupt()
		i.engine.moving.Lock()
	}
	return i.Folders.CheckFolder(path)
}

func TestASnapshotHasTheBytesOfJobsThatGoMeanwhile(t *testing.T) {
	for name, meanwhile := range map[string]func(*fixture, Ref){
		"nothing":  func(*fixture, Ref) {},
		"finished": func(f *fixture, _ Ref) { f.print(f.q, large) },
		"removed":  func(f *fixture, job Ref) { f.ok(f.Host().Remove(job)) },
		"moved":    func(f *fixture, job Ref) { f.ok(errorOf(f.Host().Move(job, f.other))) },
		"moved and back": func(f *fixture, job Ref) {
			f.ok(errorOf(f.Host().Move(job, f.other)))
			f.ok(errorOf(f.Host().Move(job, f.q)))
		},
		"queue deleted": func(f *fixture, _ Ref) { f.ok(f.Host().DestroyQueue(f.q)) },
	} {
		for history, limit := range map[string]int64{"history": 1 << 30, "no history": 0} {
			t.Run(name+", "+history, func(t *testing.T) {
				f := newFixture(t)
				f.config.HistoryBytes = limit
				big, small := f.submit(large, 0), f.submit(10, 0)
				dir, lost := f.backUp(func() { meanwhile(f, big) })
				wantList(t, lost)
				if _, err := os.Stat(folderIn(f.dir, f.q)); (err != nil) != (name == "queue deleted") {
					t.Errorf("the queue's folder: %v", err)
				}
				f.restartIn(dir)
				f.wantQueued(big, small)
				f.look(f.q)
				f.wantFiles(folderIn(dir, f.q), big, small)
				f.wantFiles(filepath.Join(dir, "history"))
				f.print(f.q, large)
				f.print(f.q, 10)
			})
		}
	}
}

func TestASnapshotHasHistoryThatExpiresMeanwhile(t *testing.T) {
	f := newFixture(t)
	f.config.HistoryBytes = large + 10
	old := f.submit(large, 0)
	f.print(f.q, large)
	f.submit(large+1, 0)
	dir, lost := f.backUp(func() { f.print(f.q, large+1) })
	wantList(t, lost)
	f.want(errorOf(f.Track(old.ID)), ncp.ErrNoJob)
	f.restartIn(dir)
	f.ok(errorOf(f.Reprint(f.track(old).Job, f.other)))
	f.print(f.other, large)
}

func TestASnapshotTreatsOpenJobsAsACrashWould(t *testing.T) {
	f := newFixture(t)
	s := f.logIn(alice)
	captured, _ := f.begin(s, 100, ncp.JobAutoStart)
	growing, file := f.begin(s, 200, ncp.JobAutoStart)
	f.begin(s, 300, 0)
	dir, lost := f.backUp(func() {
		f.ok(s.Start(captured))
		f.print(f.q, 100)
	})
	wantList(t, lost)
	f.ok(errorOf(file.WriteAt(bytes.Repeat([]byte{1}, 500), 0)))
	f.restartIn(dir)
	f.wantQueued(captured, growing)
	f.print(f.q, 100)
	f.print(f.q, 200)
}

func TestASnapshotNamesAJobThatHadLostItsFile(t *testing.T) {
	f := newFixture(t)
	job := f.submit(large, 0)
	f.ok(os.Remove(filepath.Join(folderIn(f.dir, f.q), fileName(job))))
	_, lost := f.backUp(nil)
	wantList(t, lost, job.ID)
}

func TestSnapshotsOfABusyQueueLoseNothing(t *testing.T) {
	f := newFixture(t)
	f.config.HistoryBytes = 2 * large
	var busy sync.WaitGroup
	var stop atomic.Bool
	for range 3 {
		busy.Go(func() {
			for host := f.Host(); !stop.Load(); {
				id, err := host.Submit(f.q, 0, flagged(0), bytes.NewReader(content(large)))
				if err = errors.Join(err, errorOf(host.Move(Ref{ID: id}, f.other)), host.Remove(Ref{ID: id})); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	defer busy.Wait()
	defer stop.Store(true)
	for taken := 0; taken < 40 && !t.Failed(); {
		dir := t.TempDir()
		files, lost, err := f.Snapshot(filepath.Join(dir, "ncpd.db"), dir, func() {})
		f.ok(err)
		wantList(t, lost)
		for _, name := range files {
			if got, err := os.ReadFile(filepath.Join(dir, name)); !bytes.Equal(got, content(large)) {
				t.Fatalf("%s has %d bytes (%v)", name, len(got), err)
			}
		}
		taken += min(len(files), 1)
	}
}
