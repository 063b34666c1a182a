package qms

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// inBusyQueue runs a test just after a job has passed through f.q.
func inBusyQueue(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.allowDrafts(maxDrafts)
		f.submit(1, 0)
		f.print(f.q, 1)
		test(f)
	})
}

func (f *fixture) wantOnDisk(queue ncp.ObjectID, ref Ref, want []byte) {
	f.t.Helper()
	if got, err := os.ReadFile(filepath.Join(folderIn(f.dir, queue), fileName(ref))); err != nil || !bytes.Equal(got, want) {
		f.t.Fatalf("the file of job %d has %d bytes (%v), which are not its %d", ref.ID, len(got), err, len(want))
	}
}

func outliveDrafts() {
	time.Sleep(draftLife)
	synctest.Wait()
}

func TestAJobThatLeavesSoonNeverTouchesItsFolder(t *testing.T) {
	inBusyQueue(t, func(f *fixture) {
		f.onFolder = func() error {
			f.t.Error("the folder was used")
			return nil
		}
		client, server := f.logIn(alice), f.attached(printer)
		entry, file, err := client.TryCreate(f.q, 0, flagged(0))
		f.ok(err)
		ref := Ref{ID: entry.ID}
		f.ok(errorOf(file.WriteAt(content(maxInline), 0)))
		f.ok(awaited(client.BeginStart)(ref))
		f.want(errorOf(file.WriteAt([]byte("late"), 0)), ncp.ErrBadFileHandle)
		_, file, err = server.TryService(f.q, 0, Want{})
		f.ok(err)
		data, err := readAll(file)
		f.ok(err)
		wantList(f.t, data, content(maxInline)...)
		f.want(errorOf(file.WriteAt([]byte("x"), 0)), ncp.ErrNoWriteRights)
		f.ok(awaited(server.BeginFinish)(ref))
		outliveDrafts()
		f.crash()
		f.ok(errorOf(f.Reprint(f.track(ref).Job, f.q)))
		f.print(f.q, maxInline)
	})
}

func TestADraftThatStaysGetsItsFile(t *testing.T) {
	for name, event := range map[string]func(*fixture){
		"time":     func(*fixture) { outliveDrafts() },
		"a look":   (*fixture).WriteFiles,
		"a crash":  (*fixture).crash,
		"the stop": func(f *fixture) { f.restartIn(f.dir) },
	} {
		t.Run(name, func(t *testing.T) {
			inBusyQueue(t, func(f *fixture) {
				job := f.submit(100, 0)
				f.wantFiles(folderIn(f.dir, f.q))
				event(f)
				f.wantOnDisk(f.q, job, content(100))
				f.print(f.q, 100)
				f.wantFiles(folderIn(f.dir, f.q))
			})
		})
	}
}

func TestAnOpenDraftGoesOnInItsFile(t *testing.T) {
	for name, event := range map[string]func(*Session, Ref, *File) (grown int, err error){
		"time":     func(*Session, Ref, *File) (int, error) { outliveDrafts(); return 0, nil },
		"sync":     func(_ *Session, _ Ref, file *File) (int, error) { return 0, file.Sync() },
		"truncate": func(_ *Session, _ Ref, file *File) (int, error) { return 20, file.Truncate(120) },
		"growth":   func(_ *Session, _ Ref, file *File) (int, error) { return file.WriteAt(make([]byte, maxInline), 100) },
		"auto-start": func(s *Session, ref Ref, _ *File) (int, error) {
			return 0, s.Change(ref, func(t *ncp.Ticket) { t.Flags |= ncp.JobAutoStart })
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBusyQueue(t, func(f *fixture) {
				s := f.logIn(alice)
				job, file := f.begin(s, 100, 0)
				f.wantFiles(folderIn(f.dir, f.q))
				grown, err := event(s, job, file)
				f.ok(err)
				want := append(content(100), make([]byte, grown)...)
				f.wantOnDisk(f.q, job, want)
				f.ok(errorOf(file.WriteAt([]byte("end"), int64(len(want)))))
				f.ok(awaited(s.BeginStart)(job))
				f.crash()
				_, file, err = f.Host().Service(f.q, 0, Want{})
				f.ok(err)
				got, err := readAll(file)
				f.ok(err)
				wantList(f.t, got, append(want, "end"...)...)
			})
		})
	}
}

func TestADraftHasHolesAndOverwritesAsAFileDoes(t *testing.T) {
	inBusyQueue(t, func(f *fixture) {
		job, file := f.begin(f.logIn(alice), 0, 0)
		for _, write := range []struct {
			text   string
			offset int64
		}{{"abcd", 2}, {"X", 3}, {"", 50}, {"yz", 8}} {
			f.ok(errorOf(file.WriteAt([]byte(write.text), write.offset)))
		}
		got, err := readAll(file)
		wantList[any](f.t, []any{string(got), err, f.track(job).Size(), f.isDraft(job)}, "\x00\x00aXcd\x00\x00yz", nil, int64(10), true)
	})
}

func TestWhenAJobNeedsItsFileFromTheStart(t *testing.T) {
	for name, prepare := range map[string]func(*fixture) ncp.JobFlags{
		"auto-start": func(*fixture) ncp.JobFlags { return ncp.JobAutoStart },
		"after a pause": func(*fixture) ncp.JobFlags {
			time.Sleep(trustLife)
			return 0
		},
		"little room": func(f *fixture) ncp.JobFlags {
			time.Sleep(trustLife)
			f.drafts.room = math.MaxUint64
			f.submit(1, 0)
			return 0
		},
		"too many drafts": func(f *fixture) ncp.JobFlags {
			f.allowDrafts(2)
			wantList(f.t, []bool{f.isDraft(f.submit(1, 0)), f.isDraft(f.submit(1, 0))}, true, true)
			return 0
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBusyQueue(t, func(f *fixture) {
				flags, s := prepare(f), f.logIn(alice)
				before := refs(f.queue(f.q).Jobs)
				f.want(openError(s.TryCreate(f.q, 0, flagged(flags))), ErrMustWait)
				f.wantQueued(before...)
				job, _ := f.begin(s, 100, flags)
				f.wantOnDisk(f.q, job, content(100))
			})
		})
	}
}

func TestAFolderThatFailsUnderDraftsLosesNoJobAndTakesNoMore(t *testing.T) {
	inBusyQueue(t, func(f *fixture) {
		s := f.logIn(alice)
		started := f.submit(100, 0)
		small, _ := f.begin(s, 200, 0)
		growing, file := f.begin(s, 300, 0)
		f.onFolder = func() error { return syscall.ENOSPC }
		f.WriteFiles()
		f.want(openError(s.Create(f.q, 0, flagged(0))), ncp.ErrQueueIO)
		f.want(s.Change(small, func(t *ncp.Ticket) { t.Flags |= ncp.JobAutoStart }), ncp.ErrQueueIO)
		f.want(errorOf(file.WriteAt([]byte("x"), maxInline)), ncp.ErrDiskFull)
		f.ok(errors.Join(s.Start(small), s.Start(growing)))
		wantList(f.t, []ncp.JobFlags{f.track(small).Flags, f.track(growing).Flags}, 0, ncp.JobOperatorHold)
		f.onFolder = nil
		f.WriteFiles()
		f.wantOnDisk(f.q, started, content(100))
		f.crash()
		f.print(f.q, 100)
		f.print(f.q, 200)
	})
}

func TestTryWriteAtNeverWaitsForAFileToBeMade(t *testing.T) {
	inBusyQueue(t, func(f *fixture) {
		job, file := f.begin(f.logIn(alice), 0, 0)
		f.ok(errorOf(file.TryWriteAt([]byte("a"), 0)))
		f.want(errorOf(file.TryWriteAt([]byte("x"), maxInline)), ErrMustWait)
		f.onFolder = func() error {
			f.want(errorOf(file.TryWriteAt([]byte("x"), 0)), ErrMustWait)
			return nil
		}
		f.WriteFiles()
		f.ok(errorOf(file.TryWriteAt([]byte("b"), 1)))
		f.wantOnDisk(f.q, job, []byte("ab"))
	})
}

func TestAutoStartHoldsThoughItIsSetWhileTheCreateWaits(t *testing.T) {
	inBusyQueue(t, func(f *fixture) {
		client, operator, synced := f.logIn(alice), f.logIn(olga), make(chan struct{})
		f.config.Store.Begin(func(tx *store.Tx) error {
			tx.Delete("test", []byte("key"))
			return nil
		}, func(func() error) { <-synced })
		var calls sync.WaitGroup
		for _, call := range []func(){
			func() { f.ok(f.configure(f.q, func(*Settings) {})) }, // which the create then rests on
			func() { f.begin(client, 100, 0) },
			func() {
				f.ok(operator.Change(Ref{Queue: f.q, Number: 2}, func(t *ncp.Ticket) { t.Flags |= ncp.JobAutoStart }))
			},
		} {
			synctest.Wait()
			calls.Go(call)
		}
		synctest.Wait()
		close(synced)
		calls.Wait()
		f.crash()
		f.print(f.q, 100)
	})
}

func TestADraftLeavesNothingWhereItWas(t *testing.T) {
	inBusyQueue(t, func(f *fixture) {
		moved := f.submit(100, 0)
		f.ok(errorOf(f.Host().Move(moved, f.other)))
		outliveDrafts()
		f.wantFiles(folderIn(f.dir, f.q))
		f.wantOnDisk(f.other, moved, content(100))
		f.print(f.other, 100)
		f.wantFiles(folderIn(f.dir, f.other))

		open, _ := f.begin(f.logIn(alice), 1, 0)
		wantList(f.t, []bool{f.isDraft(open), f.isDraft(f.submit(1, 0))}, true, true)
		f.ok(f.Host().DestroyQueue(f.q))
		outliveDrafts()
		f.want(errorOf(os.Stat(folderIn(f.dir, f.q))), fs.ErrNotExist)
	})
}

func TestAFileThatCouldNotBeMadeComesLaterUnlessItsJobHasMoved(t *testing.T) {
	inBusyQueue(t, func(f *fixture) {
		staying, moved := f.submit(100, 0), f.submit(200, 0)
		failures := make(chan error, 2) // one for each draft
		for range cap(failures) {
			failures <- syscall.EMFILE
		}
		close(failures)
		f.onFolder = func() error { return <-failures }
		f.WriteFiles()
		f.ok(errorOf(f.Host().Move(moved, f.other)))
		f.wantFiles(folderIn(f.dir, f.q))
		time.Sleep(retryAfter)
		synctest.Wait()
		f.wantFiles(folderIn(f.dir, f.q), staying)
		f.wantOnDisk(f.other, moved, content(200))
	})
}
