package printing

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"ncpd/internal/printing/convert"
	"ncpd/ncp"
	"ncpd/qms"
)

// result makes one attempt at a real output, and returns what the turn is told.
func result(t *testing.T, setting, content string) error {
	t.Helper()
	out, err := parseOutput(setting)
	check(t, err)
	o, results := newOffice(t), make(chan error, 1)
	o.printers[setting] = outputFunc(func(ctx context.Context, j *job, d document) error {
		results <- out.send(ctx, j, d)
		return nil
	})
	o.submit(o.queue("LASER", Settings{Output: setting}), content)
	o.start()
	return <-results
}

// kindOf names what a result does to its job.
func kindOf(err error) string {
	if _, ok := errors.AsType[refusal](err); ok {
		return "refusal"
	}
	if _, ok := errors.AsType[breakOff](err); ok {
		return "break"
	}
	if errors.Is(err, errCancelled) {
		return "cancelled"
	}
	if err != nil {
		return "failure"
	}
	return "printed"
}

func TestThreeBreaksHoldAJobAndTheNextPrints(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		var breaks []time.Time
		start := time.Now()
		o.printers[settings.Output] = outputFunc(func(ctx context.Context, j *job, d document) error {
			if d.Language != convert.PCL {
				return p.send(ctx, j, d)
			}
			if len(breaks) == 2 && time.Since(start) < time.Hour {
				return errOff // which neither counts nor wipes the count
			}
			breaks = append(breaks, time.Now())
			return breakOff{errors.New("error 49")}
		})
		queue := o.queue("LASER", settings)
		poison := o.submit(queue, pclJob)
		o.submit(queue, "next")
		o.start()
		pass(59 * time.Minute)
		o.kept(poison, errOff.Error())
		pass(time.Hour)
		o.held(poison, "broke off 3 times", "error 49")
		equal(t, "breaks", since(start, breaks), "[0s 2s 1h0m2s]")
		equal(t, "printed", p.pages(), "next")
		equal(t, "status", o.scheduler.Status(queue), Status{})

		check(t, o.host().Change(qms.Ref{ID: poison}, func(t *ncp.Ticket) { t.Flags &^= ncp.JobOperatorHold }))
		pass(time.Hour)
		o.held(poison, "broke off 3 times")
		equal(t, "breaks after a release", len(breaks), 6)
	})
}

func TestEachJobHasItsOwnBreaks(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		attempts := 0
		o.printers[settings.Output] = outputFunc(func(ctx context.Context, j *job, d document) error {
			if attempts++; attempts%maxBreaks != 0 {
				return breakOff{errors.New("loose cable")}
			}
			return p.send(ctx, j, d)
		})
		queue := o.queue("LASER", settings)
		o.submit(queue, "one")
		o.submit(queue, "two")
		o.start()
		pass(time.Hour)
		equal(t, "printed", p.pages(), "one|two")
	})
}

func TestAJobThatIsCutOffThreeTimesIsHeld(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		o.printers["command:hangs"] = outputFunc(func(ctx context.Context, _ *job, _ document) error {
			<-ctx.Done()
			return breakOff{ctx.Err()}
		})
		id := o.submit(o.queue("LASER", Settings{Output: "command:hangs"}), "job")
		o.start()
		pass(time.Hour)
		o.held(id, "broke off 3 times", "took nothing for 2m0s")
	})
}

func TestSocketPrinterThatEndsWithAResetPrintsOnce(t *testing.T) {
	jobs := make(chan string, 10)
	o, queue := serve(t, Settings{Output: "socket://" + listen(t, func(conn *net.TCPConn) {
		job, _ := io.ReadAll(conn)
		reset(conn)
		jobs <- string(job)
	})})
	for _, content := range []string{"short", everyByte(300) + "odd", everyByte(20_000) + "odd"} {
		o.printed(o.submit(queue, content))
		equal(t, "printed", <-jobs, content)
	}
	equal(t, "further jobs", len(jobs), 0)
}

func TestStoppingDoesNotRepeatAJobThatThePrinterHas(t *testing.T) {
	taken, stopped := make(chan bool), make(chan bool)
	o, queue := serve(t, Settings{Output: "socket://" + listen(t, func(conn *net.TCPConn) {
		_, _ = io.ReadAll(conn)
		taken <- true
		<-stopped
	})})
	defer close(stopped)
	id := o.submit(queue, "cheque")
	<-taken
	o.stop()
	equal(t, "outcome", o.job(id).Outcome, qms.Finished)
}

func TestSocketThatDiesHalfwayIsABreak(t *testing.T) {
	address := listen(t, func(conn *net.TCPConn) {
		_, _ = io.CopyN(io.Discard, conn, 100_000)
		reset(conn)
	})
	// The first fits in the kernel's buffer, so no write fails.
	for _, content := range []string{everyByte(4000), everyByte(80_000)} {
		equal(t, "result", kindOf(result(t, "socket://"+address, content)), "break")
	}
}

// lpdServer acknowledges so many of a job's five steps, and then calls last.
func lpdServer(t *testing.T, steps int, last func(*net.TCPConn, *bufio.Reader)) string {
	return "lpd://" + listen(t, func(conn *net.TCPConn) {
		from := bufio.NewReader(conn)
		for _, end := range []byte("\n\n\x00\n\x00")[:steps] {
			_, _ = from.ReadString(end)
			fmt.Fprint(conn, "\x00")
		}
		last(conn, from)
	}) + "/lp"
}

func TestLPDBreaksOnlyOnceTheJobIsOnItsWay(t *testing.T) {
	for steps, want := range []string{"failure", "failure", "failure", "failure", "break", "printed"} {
		output := lpdServer(t, steps, func(conn *net.TCPConn, _ *bufio.Reader) { reset(conn) })
		equal(t, fmt.Sprint("a reset after step ", steps), kindOf(result(t, output, "job")), want)
	}
	silent := lpdServer(t, 4, func(_ *net.TCPConn, from *bufio.Reader) { _, _ = from.ReadString(0) })
	equal(t, "no last answer", kindOf(result(t, silent, "job")), "break")
}

func TestNetworkPrintersAreWaitedForOnceTheyAreFed(t *testing.T) {
	// Each stops reading, as when its paper runs out.
	fed, ended := make(chan bool), make(chan bool)
	defer close(ended)
	jam := func(from io.Reader) {
		_, _ = from.Read(make([]byte, 1))
		fed <- true
		<-ended
	}
	for _, setting := range []string{
		"socket://" + listen(t, func(conn *net.TCPConn) { jam(conn) }),
		lpdServer(t, 4, func(_ *net.TCPConn, from *bufio.Reader) { jam(from) }),
		ippServer(t, func(conn *net.TCPConn, document io.Reader) { jam(document) }),
	} {
		out, err := parseOutput(setting)
		check(t, err)
		o, results := newOffice(t), make(chan string, 1)
		o.printers[setting] = outputFunc(func(ctx context.Context, j *job, d document) error {
			ctx, cutOff := context.WithCancel(ctx)
			go func() { <-fed; cutOff() }()
			err := out.send(ctx, j, d)
			results <- fmt.Sprint(j.progress.feeding.Load(), " ", kindOf(err))
			return nil
		})
		o.submit(o.queue("LASER", Settings{Output: setting}), strings.Repeat("a", 20<<20))
		o.start()
		equal(t, setting, <-results, "true break")
	}
}

func TestStoppingAQueueDoesNotRepeatTheCopiesThatWereTaken(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		start := time.Now()
		o.printers[settings.Output] = outputFunc(func(ctx context.Context, j *job, d document) error {
			if len(p.tries()) == 2 && time.Since(start) < time.Hour {
				return errOff
			}
			return p.send(ctx, j, d)
		})
		queue := o.queue("LASER", settings)
		id := o.submit(queue, postScriptJob, record(ncp.PrintRecord{Copies: 3}))
		o.start()
		pass(time.Second)
		o.configure(queue, func(s *qms.Settings) { s.Flags = ncp.QueueNoService })
		pass(time.Hour)
		o.configure(queue, func(s *qms.Settings) { s.Flags = 0 })
		pass(0)
		o.printed(id)
		equal(t, "copies", len(p.tries()), 3)
		equal(t, "queues that are remembered", len(o.scheduler.states), 0)
	})
}
