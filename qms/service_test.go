package qms

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

func TestTwentyFiveServersWithTheirStatus(t *testing.T) {
	f := newFixture(t)
	var servers []*Session
	for i := range 25 {
		servers = append(servers, f.attached(printer))
		f.ok(servers[i].SetStatus(f.q, [64]byte{63: byte(i)}))
	}
	extra := f.logIn(plotter)
	f.want(extra.Attach(f.q), ncp.ErrTooManyServers)
	f.want(extra.SetStatus(f.q, [64]byte{}), ncp.ErrNoQueueServer)
	f.ok(servers[0].Close())
	for i, a := range f.queue(f.q).Servers {
		if a.Object != f.ids[printer] || a.Connection != servers[i+1].connection || a.Status[63] != byte(i+1) {
			t.Errorf("server %d is %+v", i, a)
		}
	}
	f.ok(extra.Attach(f.q))
}

func TestAFileLastsAsLongAsItsUse(t *testing.T) {
	for _, size := range []int{10, large} {
		f := newFixture(t)
		client, server := f.logIn(alice), f.attached(printer)
		job, file := f.begin(client, size, ncp.JobRestart)
		f.ok(errorOf(file.WriteAt([]byte("cut off"), int64(size))))
		f.ok(errors.Join(file.Truncate(int64(size)), file.Sync(), client.Start(job)))
		f.want(file.Truncate(0), ncp.ErrBadFileHandle)
		f.want(file.Sync(), ncp.ErrBadFileHandle)

		for _, end := range []func(Ref) error{server.Abort, client.Remove} {
			_, file = f.take(server, f.q, size)
			f.ok(file.Sync())
			f.want(errorOf(file.WriteAt([]byte{1}, 0)), ncp.ErrNoWriteRights)
			creator, same, err := server.Serviced(job)
			if n, _ := file.Size(); creator != f.ids[alice] || same != file || n != int64(size) {
				t.Fatalf("the job is %v's, of %d bytes, %v", creator, n, err)
			}
			_, _, err = f.attached(printer).Serviced(job)
			f.want(err, ncp.ErrNoJobRights)
			f.ok(end(job))
			f.want(errorOf(readAll(file)), ncp.ErrBadFileHandle)
			f.want(errorOf(file.Size()), ncp.ErrBadFileHandle)
		}
		f.want(server.Finish(job), ncp.ErrNoJob)
	}
}

func TestAJobThatIsAbortedAgainAndAgainIsHeld(t *testing.T) {
	f := newFixture(t)
	bad, _ := f.submit(1, ncp.JobRestart), f.submit(2, 0)
	abort := func(s *Session, times int) {
		for range times {
			f.take(s, f.q, 1)
			f.ok(s.Abort(bad))
		}
	}
	abort(f.Host(), 2*maxAborts)
	abort(f.attached(printer), maxAborts)
	f.ok(f.Host().Change(bad, func(t *ncp.Ticket) { t.Flags &^= ncp.JobOperatorHold }))
	wantList(t, []string{f.track(bad).Note}, "")
	abort(f.attached(printer), maxAborts)
	f.crash()
	f.wantHeld(bad, "aborted it 5 times")
	f.print(f.q, 2)
}

func (f *fixture) wantHeld(ref Ref, reason string) {
	f.t.Helper()
	if j := f.track(ref); j.Flags&ncp.JobOperatorHold == 0 || j.InService() || !strings.Contains(j.Note, reason) {
		f.t.Errorf("job %d has flags %02X and the note %q", j.ID, j.Flags, j.Note)
	}
}

func TestAJobWithADamagedFileIsHeldAndPassedOver(t *testing.T) {
	f := newFixture(t)
	missing, short, _ := f.submit(large, 0), f.submit(large, 0), f.submit(large+1, 0)
	folder := folderIn(f.dir, f.q)
	f.ok(errors.Join(os.Remove(filepath.Join(folder, fileName(missing))), os.Truncate(filepath.Join(folder, fileName(short)), 5)))
	f.print(f.q, large+1)
	f.wantHeld(missing, "cannot be read")
	f.wantHeld(short, "has 5 bytes")
	f.want(errorOf(f.Host().Move(short, f.other)), ncp.ErrQueueIO)
	f.wantQueued(missing, short)
}

func TestAShortageOfOpenFilesHoldsNoJob(t *testing.T) {
	f := newFixture(t)
	job, server := f.submit(large, 0), f.attached(printer)
	f.onFolder = func() error { return syscall.EMFILE }
	for range 2 * maxAborts {
		f.want(openError(server.Service(f.q, 0, Want{})), ncp.ErrQueueIO)
	}
	f.want(openError(f.logIn(alice).Create(f.q, 0, flagged(ncp.JobAutoStart))), ncp.ErrQueueIO)
	f.onFolder = nil
	f.wantQueued(job)
	f.take(server, f.q, large)
}

func TestAnAbsentVolumeHoldsNoJob(t *testing.T) {
	f := newFixture(t)
	job, server := f.submit(large, 0), f.attached(printer)
	f.onFolder = func() error { return ncp.ErrNoSuchVolume }
	f.want(openError(server.Service(f.q, 0, Want{})), ncp.ErrQueueIO)
	f.onFolder = nil
	f.wantQueued(job)
	f.take(server, f.q, large)
}

func TestAnIncompleteJobIsNeverPrinted(t *testing.T) {
	f := newFixture(t)
	s := f.logIn(alice)
	job, file := f.begin(s, 1, 0)
	f.want(errorOf(file.WriteAt([]byte{1}, maxJobSize)), ncp.ErrDiskFull)
	f.ok(s.Start(job))
	f.wantHeld(job, "incomplete")

	broken := io.MultiReader(bytes.NewReader(content(10)), iotest.ErrReader(io.ErrUnexpectedEOF))
	f.want(errorOf(s.Submit(f.q, 0, flagged(ncp.JobAutoStart), broken)), io.ErrUnexpectedEOF)
	f.wantQueued(job)
}

func TestASessionHoldsOnlySoManyJobs(t *testing.T) {
	f := newFixture(t)
	s := f.logIn(alice)
	var last Ref
	for range maxHeld {
		last, _ = f.begin(s, 0, 0)
	}
	f.want(openError(s.Create(f.q, 0, flagged(0))), ncp.ErrNoMemory)
	f.ok(f.Host().Remove(last))
	f.begin(s, 0, 0)
}

func TestPollSaysWhenADeferredJobFallsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		now, server := time.Now().UTC(), f.attached(printer)
		for hours, flags := range []ncp.JobFlags{ncp.JobUserHold, 0, 0} {
			f.ok(f.Host().Change(f.submit(hours, flags), func(t *ncp.Ticket) { t.TargetTime = ncp.NewTime(now.Add(time.Duration(hours+1) * time.Hour)) }))
		}
		time.Sleep(2*time.Hour - time.Second)
		_, next, err := server.Poll(f.q, Want{})
		if f.want(err, ncp.ErrNoJob); !next.Equal(now.Add(2 * time.Hour)) {
			t.Errorf("the next job is due at %v", next)
		}
		time.Sleep(time.Second)
		f.want(pollError(server.Poll(f.q, Want{Skip: 2})), ncp.ErrNoJob)
		f.want(pollError(server.Poll(f.q, Want{Types: []uint16{}})), ncp.ErrNoJob)
		f.ok(pollError(server.Poll(f.q, Want{Skip: 1, Types: []uint16{9, 0}})))
		f.take(server, f.q, 1)
	})
}

func TestPollsAndReadsDoNotAllocate(t *testing.T) {
	f := newFixture(t)
	server, client, job := f.logIn(printer), f.logIn(alice), f.submit(1, ncp.JobUserHold)
	f.ok(errors.Join(server.Attach(f.q), server.Attach(f.other)))
	want := Want{Types: []uint16{ncp.AnyJobType}}
	allocations := testing.AllocsPerRun(10, func() {
		f.want(pollError(server.Poll(f.other, want)), ncp.ErrNoJob)
		f.want(pollError(server.Poll(f.q, want)), ncp.ErrNoJob)
		f.ok(errorOf(client.Queue(f.q)))
		f.ok(errorOf(client.Job(job)))
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkJobLife(b *testing.B) {
	f := newFixture(b)
	for b.Loop() {
		f.submit(2000, 0)
		f.print(f.q, 2000)
	}
}
