package qms

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// fillStore makes the store refuse every write, until makeRoom has given upkeep its turn. It needs fake time.
func (f *fixture) fillStore() (makeRoom func()) {
	var hasRoom atomic.Bool
	synctest.Wait()
	writeAll := f.config.Store.WriteAll
	f.config.Store.WriteAll = func(batch []*store.Tx) error {
		if !hasRoom.Load() {
			return store.ErrFull
		}
		return writeAll(batch)
	}
	return func() {
		time.Sleep(3 * roomInterval) // upkeep is refused too
		hasRoom.Store(true)
		time.Sleep(3 * roomInterval)
		synctest.Wait()
	}
}

func (f *fixture) wantOutcome(job Ref, want Outcome) {
	f.t.Helper()
	if got := f.track(job).Outcome; got != want {
		f.t.Errorf("job %d has the outcome %d, want %d", job.ID, got, want)
	}
}

func TestWhatAFullStoreRefusedIsDoneOnceThereIsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		server, creator := f.attached(printer), f.logIn(alice)
		f.submit(1, ncp.JobRestart)
		f.submit(2, 0)
		printed, _ := f.take(server, f.q, 1)
		aborted, _ := f.take(server, f.q, 2)
		started, _ := f.begin(creator, 3, ncp.JobAutoStart)
		dropped, _ := f.begin(creator, 4, 0)

		makeRoom := f.fillStore()
		f.want(server.Finish(printed), store.ErrFull)
		f.want(server.Close(), store.ErrFull) // which must not abort the job that was finished
		f.want(creator.Close(), store.ErrFull)
		f.want(pollError(f.Host().Poll(f.q, Want{})), ncp.ErrNoJob)
		makeRoom()

		f.wantOutcome(printed, Finished)
		f.wantOutcome(aborted, Aborted)
		f.wantOutcome(dropped, Abandoned)
		f.wantQueued(started)
		f.print(f.q, 3)
	})
}

func TestAJobServerThatGoesWhileTheStoreIsFullIsDetached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		server := f.attached(printer)
		f.submit(1, 0)
		job, _ := f.take(server, f.q, 1)

		makeRoom := f.fillStore()
		f.want(server.Close(), store.ErrFull)
		makeRoom()

		f.wantOutcome(job, Aborted)
		if servers := f.queue(f.q).Servers; len(servers) != 0 {
			t.Errorf("the queue still has %d job servers", len(servers))
		}
	})
}

func TestACreatorCanRemoveAJobWhoseStartIsOwed(t *testing.T) {
	for _, stillFull := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t)
			creator := f.logIn(alice)
			job, _ := f.begin(creator, 1, ncp.JobAutoStart)

			writeAll := f.config.Store.WriteAll
			makeRoom := f.fillStore()
			f.want(creator.Start(job), store.ErrFull)
			if stillFull {
				f.want(creator.Remove(job), store.ErrFull)
			} else {
				f.config.Store.WriteAll = writeAll // before upkeep has had its turn
				f.ok(creator.Remove(job))
			}
			makeRoom()

			f.wantOutcome(job, Removed)
		})
	}
}
