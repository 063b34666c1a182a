package printing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"ncpd/internal/printing/convert"
	"ncpd/ncp"
	"ncpd/qms"
)

func TestWorkStartsOnAnEvent(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		queue := o.queue("LASER", settings)
		o.submit(queue, "waiting")
		o.start()
		pass(0)
		equal(t, "at the start", p.pages(), "waiting")

		pass(time.Hour)
		id := o.submit(queue, "new")
		pass(0)
		equal(t, "a new job", p.pages(), "waiting|new")
		equal(t, "outcome", o.job(id).Outcome, qms.Finished)

		o.configure(queue, func(s *qms.Settings) { s.Flags = ncp.QueueNoService })
		o.submit(queue, "stopped")
		pass(time.Hour)
		equal(t, "while stopped", p.pages(), "waiting|new")
		o.configure(queue, func(s *qms.Settings) { s.Flags = 0 })
		pass(0)
		equal(t, "once started", p.pages(), "waiting|new|stopped")

		bare := o.queue("BARE", Settings{Banner: Off})
		id = o.submit(bare, "bare")
		pass(time.Hour)
		equal(t, "without an output", o.job(id).Position, 1)
		o.setOutput(bare, settings.Output)
		pass(0)
		equal(t, "with one", p.pages(), "waiting|new|stopped|bare")
	})
}

func TestJobsAreChosenAsByAnyJobServer(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		queue := o.queue("LASER", settings)
		held := o.submit(queue, "held", func(t *ncp.Ticket) { t.Flags |= ncp.JobUserHold })
		o.submit(queue, "operator", func(t *ncp.Ticket) { t.Flags |= ncp.JobOperatorHold })
		o.submit(queue, "another's", func(t *ncp.Ticket) { t.TargetServer = ncp.Supervisor })
		_, _, err := o.host().Create(queue, 1, ncp.NewTicket("still open"))
		check(t, err)
		o.submit(queue, "ours", func(t *ncp.Ticket) { t.TargetServer = o.config.Bindery.Server().ID })
		raised := o.submit(queue, "raised", func(t *ncp.Ticket) { t.Type = 7 })
		check(t, o.host().Reposition(qms.Ref{ID: raised}, func(int) int { return 1 }))
		o.start()
		pass(time.Hour)
		equal(t, "printed", p.pages(), "raised|ours")
		check(t, o.host().Change(qms.Ref{ID: held}, func(t *ncp.Ticket) { t.Flags &^= ncp.JobUserHold }))
		pass(0)
		equal(t, "after a release", p.pages(), "raised|ours|held")
	})
}

func TestDeferredJobsStartAtTheirTimes(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		queue, start := o.queue("LASER", settings), time.Now().UTC()
		o.start()
		for _, wait := range []time.Duration{5*time.Hour + 7*time.Second, 13 * time.Second, 0} {
			o.submit(queue, wait.String(), func(t *ncp.Ticket) { t.TargetTime = ncp.NewTime(start.Add(wait)) })
		}
		pass(6 * time.Hour)
		equal(t, "printed", p.pages(), "0s|13s|5h0m7s")
		equal(t, "times", since(start, p.tries()), "[0s 13s 5h0m7s]")
	})
}

func since(start time.Time, times []time.Time) string {
	var waits []time.Duration
	for _, at := range times {
		waits = append(waits, at.Sub(start))
	}
	return fmt.Sprint(waits)
}

func TestQueuesTakeFairTurns(t *testing.T) {
	for limit, want := range map[int]string{1: "[0s 1s 2s 3s 4s 5s]", 2: "[0s 0s 1s 1s 2s 2s]", 0: "[0s 0s 0s 1s 1s 1s]"} {
		inFakeTime(t, func(t *testing.T, o *office) {
			p, settings := o.printer()
			p.perChunk, o.config.MaxServersActive = time.Second, limit
			var queue ncp.ObjectID
			for _, name := range []string{"A", "B", "C"} {
				queue = o.queue(name, settings)
				o.submit(queue, name+"1")
				o.submit(queue, name+"2")
			}
			start := time.Now()
			o.start()
			pass(0)
			equal(t, "the last queue", o.scheduler.Status(queue), Status{Printing: limit == 0, WaitingTurn: limit != 0})
			pass(time.Minute)
			equal(t, "starts", since(start, p.tries()), want)
			if limit == 1 {
				equal(t, "order", p.pages(), "A1|B1|C1|A2|B2|C2")
			}
			equal(t, "afterwards", o.scheduler.Status(queue), Status{})
		})
	}
}

func TestAQueueEmptiedWhileWaitingGivesUpItsTurn(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		p.perChunk, o.config.MaxServersActive = time.Second, 1
		first, second, third := o.queue("A", settings), o.queue("B", settings), o.queue("C", settings)
		o.submit(first, "A")
		o.submit(second, "B")
		o.submit(third, "C")
		o.start()
		pass(0)
		check(t, o.host().DestroyQueue(second))
		pass(2 * time.Second)
		equal(t, "printed", p.pages(), "A|C")
	})
}

// deafen keeps events from the scheduler, so that only a scan finds a job.
func (o *office) deafen() {
	pass(0)
	o.config.Queues.Watch(func(ncp.ObjectID) {})
}

func TestPollTimeScansOnceAfterTheLastWorker(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		p.perChunk, o.config.PollTime = 10*time.Second, time.Minute
		queue, unheard, start := o.queue("A", settings), o.queue("B", settings), time.Now()
		o.submit(queue, "first")
		o.start()
		o.deafen()
		o.submit(unheard, "found")
		pass(time.Hour)
		equal(t, "starts", since(start, p.tries()), "[0s 1m10s]")
		o.submit(unheard, "asleep")
		pass(24 * time.Hour)
		equal(t, "after a scan that found nothing", p.pages(), "first|found")
	})
}

func TestForcePollScansAlways(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		o.config.PollTime, o.config.ForcePoll = time.Minute, true
		queue, start := o.queue("A", settings), time.Now()
		o.start()
		o.deafen()
		o.submit(queue, "first")
		pass(time.Hour + time.Second)
		o.submit(queue, "second")
		pass(time.Hour)
		equal(t, "starts", since(start, p.tries()), "[1m0s 1h1m0s]")
	})
}

func TestAFailedJobIsRetriedAndNeverDropped(t *testing.T) {
	for _, flags := range []ncp.JobFlags{0, ncp.JobRestart} {
		inFakeTime(t, func(t *testing.T, o *office) {
			p, settings := o.printer()
			p.fault = errOff
			queue, start := o.queue("LASER", settings), time.Now()
			id := o.submit(queue, "first", func(t *ncp.Ticket) { t.Flags = flags })
			o.start()
			pass(time.Second)
			o.submit(queue, "second") // which must not hurry the retries
			pass(200 * time.Second)
			equal(t, "attempts", since(start, p.tries()), "[0s 2s 6s 14s 30s 1m2s 2m2s 3m2s]")
			equal(t, "status", o.scheduler.Status(queue), Status{Error: errOff.Error(), RetryAt: start.Add(242 * time.Second)})
			pass(time.Hour)
			o.kept(id, errOff.Error())
			equal(t, "position", o.job(id).Position, 1)

			p.with(func() { p.fault = nil })
			pass(time.Minute)
			equal(t, "printed", p.pages(), "first|second")
			equal(t, "status", o.scheduler.Status(queue), Status{})

			p.with(func() { p.fault = errOff })
			o.submit(queue, "third")
			pass(0)
			equal(t, "the next failure's wait", time.Until(o.scheduler.Status(queue).RetryAt), firstRetry)
		})
	}
}

func TestANewOutputIsTriedAtOnce(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		off, offSettings := o.printer()
		jammed, jammedSettings := o.printer()
		good, goodSettings := o.printer()
		off.fault, jammed.jammed = errOff, true
		queue := o.queue("LASER", offSettings)
		o.submit(queue, "job")
		o.start()
		pass(10 * time.Minute)
		o.setOutput(queue, jammedSettings.Output)
		pass(0)
		equal(t, "attempts", len(jammed.tries()), 1)
		o.setOutput(queue, goodSettings.Output)
		pass(0)
		equal(t, "printed", good.pages(), "job")
	})
}

func TestADeadPrinterHoldsUpOthersOnlyForTheTimeout(t *testing.T) {
	for _, isDirect := range []bool{false, true} {
		inFakeTime(t, func(t *testing.T, o *office) {
			dead, deadSettings := o.printer()
			good, goodSettings := o.printer()
			dead.jammed, dead.direct, o.config.MaxServersActive = true, isDirect, 1
			stuck := o.submit(o.queue("DEAD", deadSettings), "stuck")
			queue := o.queue("GOOD", goodSettings)
			o.submit(queue, "1")
			o.submit(queue, "2")
			o.start()
			pass(stallTimeout - stallCheck)
			equal(t, "before the timeout", good.pages(), "")
			pass(2 * stallCheck)
			equal(t, "after it", good.pages(), "1|2")
			o.kept(stuck, "took nothing for 2m0s")
		})
	}
}

func TestAPrinterOutOfPaperGoesOnWhereItStopped(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		p.jammed, p.perChunk, p.direct = true, 10*time.Second, true
		queue, content := o.queue("CHEQUES", settings), everyByte(100)
		id := o.submit(queue, content)
		o.start()
		pass(time.Hour)
		o.kept(id, "has paper")
		p.with(func() { p.jammed = false })
		pass(20 * time.Second)
		equal(t, "status", o.scheduler.Status(queue), Status{Printing: true})
		pass(time.Hour)
		o.printed(id)
		equal(t, "bytes sent", p.bytes(), len(content))
	})
}

func TestASlowPrinterIsNotCutOff(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		p.perChunk = stallTimeout - 2*stallCheck
		id := o.submit(o.queue("DAISY", settings), everyByte(100))
		o.start()
		pass(time.Hour)
		o.printed(id)
		equal(t, "attempts", len(p.tries()), 1)
	})
}

type outputFunc func(context.Context, *job, document) error

func (f outputFunc) send(ctx context.Context, j *job, d document) error { return f(ctx, j, d) }

func TestARetryDoesNotRepeatTheCopiesThatWereTaken(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		var busyUntil time.Time
		o.printers[settings.Output] = outputFunc(func(ctx context.Context, j *job, d document) error {
			if time.Now().Before(busyUntil) {
				return errors.New("busy")
			}
			busyUntil = time.Now().Add(time.Second)
			return p.send(ctx, j, d)
		})
		start := time.Now()
		id := o.submit(o.queue("LASER", settings), postScriptJob, record(ncp.PrintRecord{Copies: 4}))
		o.start()
		pass(time.Hour)
		o.printed(id)
		equal(t, "copies", since(start, p.tries()), "[0s 2s 4s 6s]")
	})
}

func TestAJobThatCanNeverPrintIsHeld(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		o.printers[settings.Output] = outputFunc(func(ctx context.Context, j *job, d document) error {
			switch d.Language {
			case convert.PCL:
				return refusal{errors.New("no \x1b[2J\nPCL here")}
			case convert.PostScript:
				panic("oops")
			}
			return p.send(ctx, j, d)
		})
		queue := o.queue("LASER", settings)
		refused, fatal := o.submit(queue, pclJob), o.submit(queue, postScriptJob)
		o.submit(queue, "text")
		o.start()
		pass(0)
		o.held(refused, "no ?[2J PCL here")
		o.held(fatal, "oops")
		equal(t, "printed", p.pages(), "text")
	})
}

func TestUnreadableSettingsAreReported(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		queue := o.queue("LASER", Settings{})
		o.configure(queue, func(s *qms.Settings) { s.Printing, s.HasOutput = `{"staple":true}`, true })
		id := o.submit(queue, "job")
		o.start()
		pass(0)
		o.kept(id, "set them again")
	})
}

func TestRemovalStopsSending(t *testing.T) {
	for _, jammed := range []bool{false, true} {
		inFakeTime(t, func(t *testing.T, o *office) {
			p, settings := o.printer()
			p.perChunk, p.jammed = time.Second, jammed
			queue := o.queue("LASER", settings)
			id := o.submit(queue, everyByte(1000))
			o.start()
			pass(2500 * time.Millisecond)
			sent := p.bytes()
			check(t, o.host().Remove(qms.Ref{ID: id}))
			pass(0)
			equal(t, "status", o.scheduler.Status(queue), Status{})
			pass(time.Hour)
			equal(t, "bytes sent", p.bytes(), sent)
			equal(t, "outcome", o.job(id).Outcome, qms.Removed)
		})
	}
}

func TestEachChunkChecksThatTheJobExists(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		p.perChunk = time.Second
		queue := o.queue("LASER", settings)
		o.submit(queue, everyByte(1000))
		o.start()
		o.deafen()
		check(t, o.host().DestroyQueue(queue))
		pass(time.Hour)
		equal(t, "bytes sent", p.bytes(), chunkSize)
		equal(t, "status", o.scheduler.Status(queue), Status{})
	})
}

func TestShutdownInMidJobLosesNothing(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		p.perChunk = time.Second
		queue, content := o.queue("LASER", settings), everyByte(1000)
		o.submit(queue, content, func(t *ncp.Ticket) { t.Flags = 0 })
		o.submit(queue, "next")
		o.start()
		pass(2500 * time.Millisecond)
		stopping := time.Now()
		o.close()
		equal(t, "time to stop", time.Since(stopping), 0)
		equal(t, "bytes sent", p.bytes(), 3*chunkSize)
		o.open()
		o.start()
		pass(time.Hour)
		equal(t, "printed", p.pages(), content+"|next")
	})
}

func TestNotify(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		told := make(chan string, 10)
		o.config.Tell = func(user ncp.ObjectID, text string) {
			if user == ncp.Supervisor {
				told <- text
			}
		}
		p.fault = errOff
		asking := record(ncp.PrintRecord{Flags: ncp.PrintNotify})
		queue := o.queue("LASER", settings)
		o.submit(queue, "quiet")
		o.submit(queue, "asks", asking, described("Caf\x82\a "+strings.Repeat("x", 43)))
		o.start()
		pass(time.Minute)
		equal(t, "messages before it printed", len(told), 0)
		p.with(func() { p.fault = nil })
		pass(time.Minute)
		equal(t, "messages", len(told), 1)
		equal(t, "message", <-told, "Caf\x82? "+strings.Repeat("x", 32)+" printed on LASER")

		o.submit(o.queue("NEVER", Settings{Output: settings.Output, Notify: Off}), "asks", asking)
		o.submit(o.queue("ALWAYS", Settings{Output: settings.Output, Notify: On}), "quiet")
		pass(0)
		equal(t, "messages", len(told), 1)
		equal(t, "message", <-told, "Report printed on ALWAYS")
	})
}

func TestIdleQueuesCostNothing(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		o.config.PollTime, o.config.ForcePoll = time.Minute, true
		var creators sync.WaitGroup // together, they share commits
		for i := range 1000 {
			creators.Go(func() {
				if _, err := o.createQueue(ncp.TypePrintQueue, fmt.Sprint("Q", i), settings); err != nil {
					t.Error(err)
				}
			})
		}
		creators.Wait()
		pass(0)
		goroutines, visits, reads := goroutinesInBubble(), o.folders.visits.Load(), readCalls()
		o.start()
		pass(time.Hour)
		equal(t, "new goroutines, Run's included", goroutinesInBubble()-goroutines, 1)
		equal(t, "visits to queue folders", o.folders.visits.Load(), visits)
		if n := readCalls() - reads; n > 100 { // the runtime makes a few
			t.Errorf("60 scans made %d read calls", n)
		}
		o.submit(o.config.Queues.Queues()[999].ID, "job")
		pass(0)
		equal(t, "printed", p.pages(), "job")
		equal(t, "goroutines afterwards", goroutinesInBubble()-goroutines, 1)
	})
}

func goroutinesInBubble() int {
	stacks := make([]byte, 1<<20)
	return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "synctest bubble")
}

// readCalls returns the process's count of read system calls, or 0 where none is kept.
func readCalls() (n int) {
	counts, _ := os.ReadFile("/proc/self/io")
	_, rest, _ := strings.Cut(string(counts), "syscr:")
	_, _ = fmt.Sscan(rest, &n)
	return n
}
