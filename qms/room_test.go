package qms

import (
	"errors"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

// fakeDisk makes the history's disk lack as many bytes as the test stores, less what the history frees.
func fakeDisk(t *testing.T) (lack func(f *fixture, bytes int64)) {
	var room atomic.Int64
	room.Store(1 << 40)
	taken := func(folder string) int64 {
		entries, _ := os.ReadDir(folder)
		return int64(len(entries)) * large
	}
	measure := measureDisk
	t.Cleanup(func() { measureDisk = measure })
	measureDisk = func(folder string) (total, free uint64, err error) {
		return 1 << 40, uint64(room.Load() - taken(folder)), nil
	}
	return func(f *fixture, bytes int64) { room.Store(roomToSpare - bytes + taken(f.config.HistoryDir)) }
}

func (f *fixture) removed(size int) Ref {
	ref := f.submit(size, 0)
	f.ok(f.Host().Remove(ref))
	return ref
}

func TestTheHistoryGivesWayOnlyAsFarAsNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lack := fakeDisk(t)
		f := newFixture(t)
		unprinted, oldest, small, newest := f.removed(large), f.printed(large), f.printed(1), f.printed(large)
		for _, left := range [][]Ref{{unprinted, newest}, {unprinted}, {}} {
			lack(f, 1)
			time.Sleep(3 * roomInterval)
			synctest.Wait()
			f.wantFiles(f.config.HistoryDir, left...)
		}
		f.crash()
		wantList(t, refs(f.History()), unprinted, oldest, small, newest)
		f.wantNoReprint(oldest, "short of room")
		f.ok(errorOf(f.Reprint(f.track(small).Job, f.q)))
	})
}

func TestAShortDiskLeavesTheStoreOnlyTheNewestSmallJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lack := fakeDisk(t)
		f := newFixture(t)
		const fit = smallJobsWhenShort / maxSmallJob
		var jobs []Ref
		for range fit + 3 {
			jobs = append(jobs, f.printed(maxSmallJob))
		}
		lack(f, 1)
		time.Sleep(3 * roomInterval)
		synctest.Wait()
		f.wantStored(jobDataBucket, fit)
		f.wantNoReprint(jobs[2], "short of room")
		f.ok(errorOf(f.Reprint(f.track(jobs[3]).Job, f.q)))
	})
}

func TestPurge(t *testing.T) {
	f := newFixture(t)
	f.historyBytes = 2*large + 10
	f.crash()
	first, small, middle, waiting := f.printed(large), f.printed(1), f.printed(large), f.submit(2, ncp.JobUserHold)
	f.ok(f.Purge([]*Job{f.track(small).Job, f.track(middle).Job, f.track(middle).Job, f.track(waiting).Job}))
	f.wantFiles(f.config.HistoryDir, first)
	f.wantStored(jobDataBucket, 1)
	f.wantQueued(waiting)

	// The purged bytes no longer count, and the limit passes over their places.
	second := f.printed(large)
	wantList(t, refs(f.History()), first, second)
	third := f.printed(large)
	fourth := f.printed(large)
	f.crash()
	wantList(t, refs(f.History()), third, fourth)
}

func TestAWrongClockLeavesTheHistoryAlone(t *testing.T) {
	var job Ref
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) { // there it is the year 2000
		f := newFixture(t)
		job = f.printed(large)
		f.ok(os.CopyFS(dir, os.DirFS(f.dir)))
	})
	f := newFixture(t)
	f.restartIn(dir)
	wantList(t, refs(f.History()), job)
	f.wantFiles(f.config.HistoryDir, job)
}

func TestTheHistoryAgesAcrossRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.historyAge = 3 * expiryInterval
		job := f.printed(1)
		for range 3 {
			f.crash()
			wantList(t, refs(f.History()), job)
			time.Sleep(expiryInterval)
			synctest.Wait()
		}
		wantList(t, refs(f.History()))
	})
}

func TestAJobWithARefusedWriteIsHeldAfterACrash(t *testing.T) {
	setFlags := func(flags ncp.JobFlags) func(*ncp.Ticket) { return func(t *ncp.Ticket) { t.Flags = flags } }
	for name, flags := range map[string]ncp.JobFlags{"auto-start from the first": ncp.JobAutoStart, "auto-start set later": 0} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			creator := f.logIn(boss) // whose changes could lift an operator hold
			job, file := f.begin(creator, 10, flags)
			f.want(errorOf(file.WriteAt([]byte{1}, maxJobSize)), ncp.ErrDiskFull)
			if flags == 0 {
				f.ok(creator.Change(job, setFlags(ncp.JobAutoStart)))
			}
			f.ok(errors.Join(errorOf(file.WriteAt([]byte{1}, 20)), file.Sync()))
			f.crash()
			if j := f.track(job); j.isOpen() || j.Ready(time.Now()) || j.Note == "" {
				t.Errorf("its flags are %x, and its note is %q", j.Flags, j.Note)
			}
			f.ok(f.Host().Change(job, setFlags(0)))
			if !f.track(job).Ready(time.Now()) {
				t.Error("an operator cannot release it")
			}
		})
	}
}
