package printing

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ncpd/bindery"
	"ncpd/internal/printing/printers"
	"ncpd/ncp"
	"ncpd/qms"
)

func (o *office) printerOf(home ncp.ObjectID) *printers.Printer {
	o.t.Helper()
	p, err := o.config.Printers.Of(home)
	check(o.t, err)
	return p
}

func (o *office) changePrinter(home ncp.ObjectID, change func(*printers.Printer)) {
	o.t.Helper()
	check(o.t, o.config.Printers.Change(home, func(p *printers.Printer) error { change(p); return nil }))
}

func (o *office) activity(home ncp.ObjectID) Activity { return o.scheduler.Activity(o.printerOf(home)) }

func onForm(form uint16) func(*ncp.Ticket) { return func(t *ncp.Ticket) { t.Type = form } }

func refuses(t *testing.T, err error, want printers.Code) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestPrinterNumbers(t *testing.T) {
	o := newOffice(t)
	numbers := func() string {
		var list []string
		for _, p := range o.config.Printers.All() {
			home, _ := o.config.Bindery.As(ncp.Supervisor).Get(p.Home)
			list = append(list, fmt.Sprint(p.Number, home.Name))
		}
		return strings.Join(list, " ")
	}
	claim := func(queue ncp.ObjectID, numbers ...int) {
		o.configure(queue, func(s *qms.Settings) {
			for n := range s.Printers {
				s.Printers[n] = slices.Contains(numbers, n)
			}
		})
	}
	bare := o.queue("BARE", Settings{})
	claim(bare, 1)
	output := Settings{Output: "dir:x"}
	a, b, c := o.queue("A", output), o.queue("B", output), o.queue("C", output)
	equal(t, "around a claim", numbers(), "0A 2B 3C")
	claim(c, 0, 4)
	equal(t, "after a claim of a used number", numbers(), "0C 2B 3A")
	claim(b, 0)
	equal(t, "after a claim of a claimed one", numbers(), "0B 3A 4C")
	claim(c, 2, 4)
	equal(t, "after a claim of a lower one too", numbers(), "0B 2C 3A")
	claim(bare, 1, 2)
	equal(t, "after losing the lowest to a queue without a printer", numbers(), "0B 3A 4C")
	o.setOutput(bare, "dir:y")
	o.changePrinter(a, func(p *printers.Printer) { p.SetFeed(printers.Feed{Queue: b, Priority: 9}); p.Mount(7, "LABELS") })
	check(t, o.host().DestroyQueue(b))
	o.setOutput(c, "")
	o.close()
	o.open()
	equal(t, "after a restart", numbers(), "1BARE 3A")
	equal(t, "A", show(*o.printerOf(a)), show(printers.Printer{Number: 3, Home: a, Form: 7, FormName: "LABELS", Feeds: []printers.Feed{{Queue: a, Priority: 1}}}))
}

func TestModesChooseAmongForms(t *testing.T) {
	// A job's text is its queue, its place and its form. Form 1 is mounted, and then each one that is asked for.
	for mode, want := range map[printers.Mode]string{
		printers.AnyForm:            "a1:2|a2:1|a3:2|b1:1|b2:3|b3:2",
		printers.ChangeAsNeeded:     "(2)|a1:2|(1)|a2:1|(2)|a3:2|(1)|b1:1|(3)|b2:3|(2)|b3:2",
		printers.FewestWithinQueue:  "a2:1|(2)|a1:2|a3:2|b3:2|(1)|b1:1|(3)|b2:3",
		printers.FewestAcrossQueues: "a2:1|b1:1|(2)|a1:2|a3:2|b3:2|(3)|b2:3",
		printers.MountedOnly:        "a2:1|b1:1",
	} {
		inFakeTime(t, func(t *testing.T, o *office) {
			p, settings := o.printer()
			b, a := o.queue("B", settings), o.queue("A", Settings{})
			o.changePrinter(b, func(p *printers.Printer) {
				p.Feeds, p.Form, p.Mode = []printers.Feed{{Queue: b, Priority: 2}, {Queue: a, Priority: 1}}, 1, mode
			})
			for _, job := range []string{"b1:1", "b2:3", "b3:2", "a1:2", "a2:1", "a3:2"} {
				o.submit(map[byte]ncp.ObjectID{'a': a, 'b': b}[job[0]], job, onForm(uint16(job[3]-'0')))
			}
			o.start()
			for pass(time.Hour); o.activity(b).State == WaitingForForm; pass(time.Hour) {
				form := o.activity(b).Job.Type
				p.with(func() { p.documents = append(p.documents, fmt.Sprintf("(%d)", form)) })
				check(t, o.scheduler.Mount(o.printerOf(b), form, ""))
			}
			equal(t, fmt.Sprint("mode ", mode), p.pages(), want)
			equal(t, "state", o.activity(b).State, WaitingForJob)
		})
	}
}

func TestTwoPrintersShareAQueue(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		first, firstSettings := o.printer()
		second, secondSettings := o.printer()
		first.perChunk, second.perChunk, secondSettings.Copies = time.Second, 1500*time.Millisecond, 5
		firstSettings.Copies = 2
		shared, other := o.queue("SHARED", firstSettings), o.queue("OTHER", secondSettings)
		o.changePrinter(other, func(p *printers.Printer) { p.SetFeed(printers.Feed{Queue: shared, Priority: 1}) })
		o.start()
		for _, job := range []string{"1", "2", "3", "4"} {
			o.submit(shared, job)
			pass(time.Millisecond)
		}
		pass(time.Minute)
		printed := strings.Split(first.pages()+"|"+second.pages(), "|")
		slices.Sort(printed)
		equal(t, "each once, with its own queue's copies", show(printed), "[11 22 33 44]")
		equal(t, "the second's share", len(second.tries()), 2)
	})
}

// jam starts an office whose printer has taken two chunks of a job, and has another job waiting.
func jam(t *testing.T, o *office, content string, r ncp.PrintRecord) (p *printer, queue ncp.ObjectID, id qms.JobID) {
	p, settings := o.printer()
	p.perChunk, p.direct = time.Second, true
	queue = o.queue("LASER", settings)
	id = o.submit(queue, content, record(r))
	o.submit(queue, "next")
	o.start()
	pass(1500 * time.Millisecond)
	equal(t, "state", o.activity(queue).State, Printing)
	return p, queue, id
}

func TestAbortOutcomes(t *testing.T) {
	content := strings.Repeat("x", 5*chunkSize)
	for outcome, want := range map[Outcome]string{Hold: "\f|next", Return: "\f|" + content + "\f|next", Discard: "\f|next", Finish: content + "\f|next"} {
		for _, stops := range []bool{false, true} {
			inFakeTime(t, func(t *testing.T, o *office) {
				p, queue, id := jam(t, o, content, ncp.PrintRecord{Copies: 1})
				equal(t, "progress", o.activity(queue).Job.Done, Position{0, 2 * chunkSize})
				if stops {
					check(t, o.scheduler.Stop(o.printerOf(queue), outcome))
					pass(time.Hour)
					equal(t, "stopped", o.activity(queue).State, Stopped)
					equal(t, "next printed", strings.Contains(p.pages(), "next"), false)
					check(t, o.scheduler.Start(o.printerOf(queue)))
				} else {
					refuses(t, o.scheduler.Abort(o.printerOf(queue), id+1, Discard), printers.ErrNoJob)
					check(t, o.scheduler.Abort(o.printerOf(queue), id, outcome))
				}
				pass(time.Hour)
				equal(t, "printed", p.pages(), want)
				switch outcome {
				case Hold:
					o.held(id, "an operator stopped it")
				case Discard:
					equal(t, "outcome", o.job(id).Outcome, qms.Removed)
					equal(t, "kept", o.job(id).Kept, true)
				default:
					o.printed(id)
				}
			})
		}
	}
}

func TestAbortEjectsOnlyIfTheJobWould(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, queue, id := jam(t, o, strings.Repeat("x", 5*chunkSize), ncp.PrintRecord{Flags: ncp.PrintNoFormFeed})
		check(t, o.scheduler.Abort(o.printerOf(queue), id, Discard))
		pass(time.Hour)
		equal(t, "printed", p.pages(), "next")
	})
}

func TestStopLeavesAJobThatOnlyWaitsForItsForm(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		_, settings := o.printer()
		queue := o.queue("LASER", settings)
		o.start()
		check(t, o.scheduler.Mount(o.printerOf(queue), 1, ""))
		id := o.submit(queue, "cheque", onForm(2), record(ncp.PrintRecord{FormName: "CHEQUES"}))
		check(t, o.scheduler.Stop(o.printerOf(queue), Discard))
		check(t, o.scheduler.Start(o.printerOf(queue)))
		check(t, o.scheduler.Mount(o.printerOf(queue), 2, ""))
		pass(0)
		o.printed(id)
		equal(t, "name", o.printerOf(queue).FormName, "CHEQUES")
	})
}

func TestRewind(t *testing.T) {
	// Pages have 3,000 bytes, so the printer is in the third of the first copy.
	pages := func(end string) (text string) {
		for _, letter := range "abcde" {
			text += strings.Repeat(strings.Repeat(string(letter), 59)+"\n", 50)[:2999] + end
		}
		return text
	}
	const refused = -1
	for _, c := range []struct {
		Rewind
		from int // in both copies together
	}{
		{Rewind{Offset: 10}, 10},
		{Rewind{Copy: 2, Offset: 14999}, 29999},
		{Rewind{Relative: true, Copy: 2, Offset: -192}, 8000},
		{Rewind{Relative: true, Offset: -99999}, 0},
		{Rewind{ByPage: true, Offset: 1}, 0},
		{Rewind{ByPage: true, Copy: 2, Offset: 5}, 27000},
		{Rewind{ByPage: true, Relative: true}, 6000},
		{Rewind{ByPage: true, Relative: true, Offset: -1}, 3000},
		{Rewind{ByPage: true, Relative: true, Offset: -9}, 0},
		{Rewind{ByPage: true, Relative: true, Offset: 2}, 12000},
		{Rewind{ByPage: true, Offset: 6}, refused},
		{Rewind{Copy: 3}, refused},
		{Rewind{Offset: 15000}, refused},
		{Rewind{Offset: -1}, refused},
	} {
		for _, end := range []string{"\f", "\n"} {
			inFakeTime(t, func(t *testing.T, o *office) {
				p, queue, _ := jam(t, o, pages(end), ncp.PrintRecord{Copies: 2, Lines: 50, Flags: ncp.PrintNoFormFeed})
				err := o.scheduler.Rewind(o.printerOf(queue), c.Rewind)
				if (c.from == refused) != errors.Is(err, printers.ErrBadParameter) {
					t.Fatalf("%+v: %v", c.Rewind, err)
				}
				pass(time.Hour)
				equal(t, show(c.Rewind), p.pages(), (pages(end) + pages(end))[max(c.from, 0):]+"|next")
			})
		}
	}
}

func TestAJobThatBrokeOffGoesOnFromAPage(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		p.fault = errOff
		queue := o.queue("LASER", settings)
		o.submit(queue, "one\ftwo\f", record(ncp.PrintRecord{Flags: ncp.PrintBanner}))
		o.submit(queue, postScriptJob)
		o.start()
		pass(time.Minute)
		equal(t, "trouble", o.activity(queue).Trouble, OffLine)
		check(t, o.scheduler.Rewind(o.printerOf(queue), Rewind{ByPage: true, Offset: 2}))
		pass(time.Hour)
		p.with(func() { p.fault, p.perChunk = nil, time.Minute })
		pass(130 * time.Second)
		equal(t, "printed", strings.Split(p.pages(), "|")[0], "two\f")
	})
}

func TestEjectAndMark(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, queue, _ := jam(t, o, strings.Repeat("x", 2*chunkSize), ncp.PrintRecord{})
		refuses(t, o.scheduler.Mark(t.Context(), o.printerOf(queue), '='), printers.ErrBusy)
		pass(time.Hour)
		p.with(func() { p.documents = nil })
		check(t, o.scheduler.Stop(o.printerOf(queue), Finish))
		check(t, o.scheduler.Mark(t.Context(), o.printerOf(queue), 0x1B))
		check(t, o.scheduler.Eject(t.Context(), o.printerOf(queue)))
		equal(t, "printed", p.pages(), strings.Repeat("*", 80)+"\r|\f")

		p.with(func() { p.jammed = true })
		refuses(t, o.scheduler.Eject(t.Context(), o.printerOf(queue)), printers.ErrNotConnected)
		pass(0)
		p.with(func() { p.jammed = false })
		pass(time.Hour)
		equal(t, "nothing comes late", len(p.documents), 2)
		equal(t, "state", o.activity(queue).State, Stopped)
	})
}

func TestNotices(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, settings := o.printer()
		queue, start := o.queue("A-QUEUE-WITH-A-NAME-THAT-IS-VERY-LONG", settings), time.Now()
		var alice ncp.ObjectID
		check(t, o.config.Bindery.Change(ncp.Supervisor, func(e bindery.Editor) (err error) {
			alice, err = e.CreateUser(bindery.NameOf("ALICE"))
			return err
		}))
		told := make(chan string, 100)
		o.config.Tell = func(user ncp.ObjectID, text string) {
			told <- fmt.Sprint(time.Since(start), " ", user == alice, " ", text)
		}
		heard := func() (all []string) {
			for len(told) > 0 {
				all = append(all, <-told)
			}
			return all
		}
		const everyone = 2
		o.changePrinter(queue, func(p *printers.Printer) {
			p.Mount(0, "")
			p.Notices = []printers.Notice{{Object: printers.JobOwner, First: 0, Next: 40}, {Object: everyone, First: 40}}
		})
		o.start()
		o.submit(queue, "cheque", onForm(5), record(ncp.PrintRecord{FormName: "CHEQUES"}))
		pass(100 * time.Second)
		const needs = "Printer 0, A-QUEUE-WITH-A-NAME-T, needs form 5, CHEQUES"
		equal(t, "for a form", show(heard()), show([]string{"0s false " + needs, "40s false " + needs, "40s true " + needs, "1m20s false " + needs}))

		p.with(func() { p.fault = errOff })
		check(t, o.scheduler.Mount(o.printerOf(queue), 5, ""))
		pass(39 * time.Second)
		equal(t, "for a fault", show(heard()), "[1m40s false Printer 0, A-QUEUE-WITH-A-NAME-THAT-IS-VER, is off line]")
		p.with(func() { p.fault = nil })
		check(t, o.scheduler.Start(o.printerOf(queue)))
		pass(time.Hour)
		equal(t, "afterwards", show(heard()), "[]")
	})
}
