package client_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/ncp/ncptest"
	"ncpd/nic"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An office is a restartable server with the queue LASER and its server PRINTER.
type office struct {
	t       *testing.T
	options ncptest.Options
	server  *ncptest.Server
	station *client.Workstation
}

func inOffice(t *testing.T, test func(*office)) {
	synctest.Test(t, func(t *testing.T) {
		o := &office{t: t, options: ncptest.Options{Dir: t.TempDir(), Cable: nic.NewCable()}}
		o.start()
		check(t, errors.Join(o.server.AddQueue("LASER"), o.server.AddPrintServer("PRINTER", "TONER", "LASER")))
		o.station = client.New(o.server.Link())
		t.Cleanup(func() { check(t, errors.Join(o.station.Close(), o.server.Close())) })
		test(o)
	})
}

func (o *office) start() {
	var err error
	o.server, err = ncptest.Start(o.options)
	check(o.t, err)
}

func (o *office) supervisor() *client.Conn {
	conn, err := o.station.Attach(o.t.Context(), "")
	check(o.t, err)
	check(o.t, conn.Login(o.t.Context(), client.User("SUPERVISOR"), ncptest.SupervisorPassword))
	return conn
}

func (o *office) queue() *client.Queue {
	queue, err := o.supervisor().Queue(o.t.Context(), client.PrintQueue("LASER"))
	check(o.t, err)
	return queue
}

func (o *office) submit(text string) uint16 {
	number, err := o.queue().Submit(o.t.Context(), ncp.NewTicket(""), strings.NewReader(text))
	check(o.t, err)
	return number
}

func (o *office) wantJobs(want int) {
	o.t.Helper()
	if jobs, err := o.queue().Jobs(o.t.Context()); len(jobs) != want || err != nil {
		o.t.Errorf("the queue has %v (%v), want %d jobs", jobs, err, want)
	}
}

func printer(handle func(context.Context, *client.Job) error) client.JobServer {
	return client.JobServer{Login: client.PrintServer("PRINTER"), Password: "TONER", Queue: client.PrintQueue("LASER"), Handle: handle}
}

// serve runs a job server until the test ends. It yields each job's text, then fails the job if fail does.
func (o *office) serve(fail func(text string) error) <-chan string {
	texts, ended := make(chan string, 100), make(chan error)
	go func() {
		ended <- o.station.Serve(o.t.Context(), printer(func(_ context.Context, job *client.Job) error {
			text, err := io.ReadAll(job)
			texts <- string(text)
			return errors.Join(err, fail(string(text)))
		}))
	}()
	o.t.Cleanup(func() {
		if err := <-ended; !errors.Is(err, context.Canceled) {
			o.t.Errorf("Serve returned %v", err)
		}
	})
	return texts
}

func (o *office) wantTexts(texts <-chan string, want ...string) {
	o.t.Helper()
	for _, text := range want {
		if got := <-texts; got != text {
			o.t.Fatalf("serviced %q, want %q", got, text)
		}
	}
}

func TestServeOutlivesARestart(t *testing.T) {
	inOffice(t, func(o *office) {
		texts := o.serve(func(string) error { return nil })
		o.submit("before")
		o.wantTexts(texts, "before")
		synctest.Wait()
		check(o.t, o.server.Close())
		time.Sleep(10 * time.Minute)
		o.start()
		o.submit("after")
		o.wantTexts(texts, "after")
	})
}

func TestSlowHandlerAnswersTheWatchdog(t *testing.T) {
	inOffice(t, func(o *office) {
		o.submit("slow")
		texts := o.serve(func(string) error { time.Sleep(time.Hour); return nil })
		time.Sleep(3 * time.Hour)
		if o.wantJobs(0); len(texts) != 1 {
			o.t.Errorf("the job was serviced %d times", len(texts))
		}
	})
}

func TestJobThatAlwaysFailsStopsBlockingItsQueue(t *testing.T) {
	inOffice(t, func(o *office) {
		bad := o.submit("bad")
		o.submit("good")
		began := time.Now()
		texts := o.serve(func(text string) error { return map[string]error{"bad": io.ErrShortWrite}[text] })
		o.wantTexts(texts, "bad", "bad", "bad", "bad", "bad", "good")
		if took, pauses := time.Since(began), (250+500+1000+2000+4000)*time.Millisecond; took != pauses {
			o.t.Errorf("it backed off for %v, want %v", took, pauses)
		}
		if job, err := o.queue().Job(o.t.Context(), bad); job.Flags&ncp.JobOperatorHold == 0 {
			o.t.Errorf("flags %02X, %v", job.Flags, err)
		}
	})
}

func TestServeReturnsWhatWaitingCannotCure(t *testing.T) {
	inOffice(t, func(o *office) {
		for want, spoil := range map[ncp.Code]func(*client.JobServer){
			ncp.ErrFailure:       func(s *client.JobServer) { s.Password = "INK" },
			ncp.ErrNoSuchObject:  func(s *client.JobServer) { s.Queue = client.PrintQueue("MATRIX") },
			ncp.ErrNoQueueRights: func(s *client.JobServer) { s.Login, s.Password = client.User("SUPERVISOR"), ncptest.SupervisorPassword },
		} {
			config := printer(func(context.Context, *client.Job) error { return nil })
			spoil(&config)
			if err := o.station.Serve(o.t.Context(), config); !errors.Is(err, want) {
				o.t.Errorf("got %v, want %v", err, want)
			}
		}
	})
}

func TestFailedSubmitLeavesNoJob(t *testing.T) {
	inOffice(t, func(o *office) {
		broken := io.MultiReader(strings.NewReader(strings.Repeat("x", 5000)), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := o.queue().Submit(o.t.Context(), ncp.NewTicket(""), broken); !errors.Is(err, io.ErrUnexpectedEOF) {
			o.t.Errorf("got %v", err)
		}
		o.wantJobs(0)
	})
}

func TestFindingServers(t *testing.T) {
	inOffice(t, func(o *office) {
		other, err := ncptest.Start(ncptest.Options{Name: "ANNEX", Cable: o.options.Cable})
		check(o.t, err)
		defer other.Close()
		if servers, err := o.station.Servers(o.t.Context()); len(servers) != 2 || servers[0].Name != "ANNEX" || servers[1].Name != "NCPD" {
			o.t.Errorf("servers %v, %v", servers, err)
		}
		if _, err := o.station.Attach(o.t.Context(), "NOWHERE"); !errors.Is(err, client.ErrNoServer) {
			o.t.Errorf("got %v", err)
		}
	})
}

func TestStoppingFinishesAJobThatAnAbortWouldLose(t *testing.T) {
	inOffice(t, func(o *office) {
		ticket := ncp.NewTicket("")
		ticket.Flags = 0
		_, err := o.queue().Submit(o.t.Context(), ticket, strings.NewReader("invoice"))
		check(o.t, err)
		ctx, stop := context.WithCancel(o.t.Context())
		var got []byte
		_ = o.station.Serve(ctx, printer(func(ctx context.Context, job *client.Job) (err error) {
			stop()
			got, err = io.ReadAll(job)
			return errors.Join(err, ctx.Err())
		}))
		if o.wantJobs(0); string(got) != "invoice" {
			o.t.Errorf("read %q", got)
		}
	})
}
