package qms

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
)

func TestCreateQueue(t *testing.T) {
	f := newFixture(t)
	s, ref := f.logIn(boss), bindery.Ref{Type: 0x8123, Name: bindery.NameOf("BATCH")}
	f.want(errorOf(f.logIn(olga).CreateQueue(ref, "", nil)), ncp.ErrNoObjectCreateRights)
	f.want(errorOf(s.CreateQueue(ref, "SYS:NOWHERE", nil)), ncp.ErrBadPath)
	f.want(errorOf(s.CreateQueue(ref, f.queue(f.q).Folder, nil)), ncp.ErrBadPath)
	f.want(errorOf(s.CreateQueue(queueRef("MAIN"), "", nil)), ncp.ErrObjectExists)
	f.onFolder = func() error { return ncp.ErrDiskFull }
	f.want(errorOf(s.CreateQueue(ref, "", nil)), ncp.ErrDiskFull)
	f.onFolder = nil

	id, err := s.CreateQueue(ref, "sys:", nil)
	f.ok(err)
	f.wantFiles(filepath.Join(f.dir, "SYS", id.String()+".QDR"))
	f.crash()
	wantList(t, f.Queues(), f.queue(f.q), f.queue(f.other), f.queue(id))
	f.ok(errorOf(f.config.Bindery.As(0).Get(id)))
	view := f.config.Bindery.As(ncp.Supervisor)
	if path, _, _, err := view.Read(ref, bindery.NameOf("Q_DIRECTORY"), 1); string(ncp.BeforeNUL(path[:])) != "SYS:"+id.String()+".QDR" {
		t.Errorf("Q_DIRECTORY is %q, %v", path, err)
	}
	for name, security := range map[string]bindery.Security{"Q_DIRECTORY": 0x33, Users: 0x31, Operators: 0x31, Servers: 0x31} {
		if p, err := view.ScanProperty(ref, 0, bindery.NameOf(name)); p.Security != security || p.HasValue != (name == "Q_DIRECTORY") {
			t.Errorf("%s is %+v, %v", name, p, err)
		}
	}
}

func TestAQueueOutlivesItsNameAndItsDirectoryProperty(t *testing.T) {
	f := newFixture(t)
	f.submit(large, 0)
	f.edit(func(e bindery.Editor) error {
		return e.Write(queueRef("MAIN"), bindery.NameOf("Q_DIRECTORY"), 1, &bindery.Segment{'S', 'Y', 'S', ':'}, false)
	})
	f.edit(func(e bindery.Editor) error { return e.Rename(queueRef("MAIN"), bindery.NameOf("LASER")) })
	f.crash()
	wantList(t, []string{f.track(f.print(f.q, large)).QueueName}, "LASER")
}

func TestDestroyingAQueue(t *testing.T) {
	for name, destroy := range map[string]func(*fixture){
		"by its own call":     func(f *fixture) { f.ok(f.logIn(boss).DestroyQueue(f.q)) },
		"through the bindery": func(f *fixture) { f.edit(func(e bindery.Editor) error { return e.Delete(queueRef("MAIN")) }) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			server, client := f.attached(printer), f.logIn(alice)
			f.submit(large, 0)
			active, read := f.take(server, f.q, large)
			open, written := f.begin(client, 1, ncp.JobAutoStart)
			f.want(f.logIn(olga).DestroyQueue(f.q), ncp.ErrNoQueueRights)
			f.want(f.logIn(boss).DestroyQueue(f.ids[alice]), ncp.ErrNoQueue)
			destroy(f)

			f.want(errorOf(readAll(read)), ncp.ErrBadFileHandle)
			f.want(errorOf(written.WriteAt([]byte{1}, 0)), ncp.ErrBadFileHandle)
			f.want(pollError(server.Poll(f.q, Want{})), ncp.ErrNoQueue)
			f.ok(server.Close())
			f.ok(client.Close())
			for range 2 {
				f.want(errorOf(os.Stat(folderIn(f.dir, f.q))), fs.ErrNotExist)
				f.want(errorOf(f.config.Bindery.As(0).Find(queueRef("MAIN"))), ncp.ErrNoSuchObject)
				wantList(t, []Outcome{f.track(active).Outcome, f.track(open).Outcome}, QueueDeleted, QueueDeleted)
				f.crash()
			}
			f.ok(errorOf(f.Reprint(f.track(active).Job, f.other)))
			f.print(f.other, large)
		})
	}
}

func TestWhoMayRead(t *testing.T) {
	f := newFixture(t)
	job := Ref{Queue: f.q, Number: f.track(f.submit(1, 0)).Number}
	refused := ncp.ErrNoQueueRights
	for s, want := range map[*Session][2]error{
		f.logIn(bob): {}, f.logIn(olga): {}, f.logIn(boss): {}, f.logIn(printer): {refused, nil},
		f.logIn(stranger): {refused, refused}, f.Session(0, 99): {refused, refused},
	} {
		f.want(errorOf(s.Queue(f.q)), want[0])
		f.want(errorOf(s.Job(job)), want[1])
	}
	f.want(errorOf(f.logIn(bob).Job(Ref{Queue: f.q, Number: 77})), ncp.ErrNoJob)
	f.want(errorOf(f.logIn(bob).Job(Ref{Queue: 77, Number: 1})), ncp.ErrNoQueue)
}

func TestRightsEndWithMembershipAndWithTheAccount(t *testing.T) {
	f := newFixture(t)
	job, owner, server := f.submit(1, 0), f.logIn(alice), f.attached(printer)
	f.edit(func(e bindery.Editor) error { return e.Delete(account(alice)) })
	f.edit(func(e bindery.Editor) error {
		return e.RemoveMember(queueRef("MAIN"), bindery.NameOf(Servers), account(printer))
	})
	f.want(owner.Remove(job), ncp.ErrNoJobRights)
	f.want(openError(server.Service(f.q, 0, Want{})), ncp.ErrNoQueueRights)
	f.wantQueued(job)
}

func TestJobLimitsAndNumbers(t *testing.T) {
	f := newFixture(t)
	fill := func(count int) {
		for len(f.queue(f.q).Jobs) < count {
			f.submit(0, 0)
		}
		f.want(openError(f.logIn(alice).Create(f.q, 0, flagged(0))), ncp.ErrQueueFull)
	}
	fill(250)
	for _, limit := range []int{0, 1000} {
		if err := f.configure(f.q, func(s *Settings) { s.Limit = limit }); err == nil || !strings.Contains(err.Error(), "from 1 to 999") {
			t.Errorf("a limit of %d gave %v", limit, err)
		}
	}
	f.ok(f.configure(f.q, func(s *Settings) { s.Limit = 999 }))
	f.print(f.q, 0)
	fill(999)
	f.crash()
	q := f.queue(f.q)
	// Number 1 was free early, and is used again only after 999.
	wantList(t, []uint16{q.Jobs[0].Number, q.Jobs[997].Number, q.Entry(997).Next, q.Entry(998).Next}, 2, 999, 1, 0)
	f.ok(f.Host().Remove(Ref{Queue: f.q, Number: 500}))
	wantList(t, []uint16{f.track(f.submit(0, 0)).Number}, 500)
}

func TestTheQueueLimit(t *testing.T) {
	f := newFixture(t)
	f.ok(f.config.Store.Update(func(tx *store.Tx) error {
		f.queueCount.Set(tx, maxQueues)
		return nil
	}))
	f.want(errorOf(f.Host().CreateQueue(queueRef("EXTRA"), "", nil)), ncp.ErrNoMemory)
	f.ok(f.Host().DestroyQueue(f.other))
	f.addQueue("EXTRA")
}

func TestAPrinterNumberHasOneQueue(t *testing.T) {
	f := newFixture(t)
	f.ok(f.configure(f.other, func(s *Settings) { s.Printers = [Printers]bool{true, true, true} }))
	f.ok(f.configure(f.q, func(s *Settings) { s.Printers[1] = true }))
	f.ok(f.configure(f.other, func(s *Settings) { s.Printers[2] = false }))
	for range 2 {
		var got [Printers + 1]ncp.ObjectID
		for n := range got {
			if q, ok := f.Printer(uint8(n)); ok {
				got[n] = q.ID
			}
		}
		wantList(t, got[:], f.other, f.q, 0, 0, 0, 0)
		f.crash()
	}
}

func TestSettingsLastAndAReasonEndsWithTheStop(t *testing.T) {
	f := newFixture(t)
	var announced []ncp.ObjectID
	f.Watch(func(queue ncp.ObjectID) { announced = append(announced, queue) })
	settings := Settings{Flags: ncp.QueueNoService, Reason: "no toner", HoldNew: true, Limit: 7, Printing: "{}", HasOutput: true}
	f.ok(f.configure(f.q, func(s *Settings) { *s = settings }))
	wantList(t, announced, f.q)
	f.crash()
	wantList(t, []Settings{f.queue(f.q).Settings}, settings)
	f.ok(f.configure(f.q, func(s *Settings) { s.Flags = 0xF0 }))
	wantList(t, []any{f.queue(f.q).Flags, f.queue(f.q).Reason}, any(ncp.QueueFlags(0)), "")
}

func TestAWatcherThatComesDuringAChangeHearsOfIt(t *testing.T) {
	f := newFixture(t)
	var announced []ncp.ObjectID
	f.ok(f.configure(f.q, func(*Settings) {
		f.Watch(func(queue ncp.ObjectID) { announced = append(announced, queue) })
	}))
	if len(announced) != 1 || announced[0] != f.q {
		t.Errorf("announced %v, want %v", announced, f.q)
	}
}
