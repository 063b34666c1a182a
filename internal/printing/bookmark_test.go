package printing

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"ncpd/internal/printing/printers"
	"ncpd/ncp"
	"ncpd/qms"
)

const pageSize = 1000

// numberedPages returns pages of pageSize bytes.
func numberedPages(count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, "<%03d>%s\f", n+1, strings.Repeat(".", pageSize-6))
	}
	return text.String()
}

var asSent = record(ncp.PrintRecord{Copies: 1})

func (o *office) share(queue, with ncp.ObjectID) {
	o.changePrinter(with, func(p *printers.Printer) { p.SetFeed(printers.Feed{Queue: queue, Priority: 1}) })
}

func (o *office) restart() {
	o.close()
	o.open()
	o.start()
}

func TestOnlyAStreamIsRewound(t *testing.T) {
	for _, name := range []string{"lpd://printer/q", "ipp://printer/q", "command:lp", "dir:x"} {
		inFakeTime(t, func(t *testing.T, o *office) {
			p, settings := o.printer()
			spooler := &printer{perChunk: time.Second}
			p.fault, o.printers[name] = errOff, spooler
			queue, content := o.queue("LASER", settings), numberedPages(20)
			o.submit(queue, content)
			o.start()
			pass(time.Second)
			check(t, o.scheduler.Rewind(o.printerOf(queue), Rewind{ByPage: true, Offset: 3}))
			o.setOutput(queue, name)
			pass(3500 * time.Millisecond)
			refuses(t, o.scheduler.Rewind(o.printerOf(queue), Rewind{ByPage: true, Offset: 2}), printers.ErrBadParameter)
			pass(time.Hour)
			equal(t, name, spooler.pages(), content)
		})
	}
}

func TestProgressIsNeverAhead(t *testing.T) {
	const line = "\tx\r\n"
	for _, content := range []string{numberedPages(20), strings.Repeat(line, 3000)} {
		inFakeTime(t, func(t *testing.T, o *office) {
			queue, d := o.queue("LASER", Settings{Output: "station:7"}), &dosStation{}
			o.submit(queue, content, record(ncp.PrintRecord{Flags: ncp.PrintExpandTabs | ncp.PrintBanner, TabSize: 8}))
			o.start()
			d.connect(o, queue)
			pass(500 * time.Millisecond)
			for range 150 {
				pass(time.Second)
				_, body, _ := strings.Cut(d.printed(), "\f")
				onPaper := int64(len(strings.TrimRight(strings.ReplaceAll(body, "        ", "\t"), " ")))
				if done := o.activity(queue).Job.Done.Bytes; done > onPaper || done < onPaper-stationChunk {
					t.Fatalf("progress is %d with %d bytes on paper", done, onPaper)
				}
			}
		})
	}
}

func TestTabsAreExpandedAlikeAfterARewind(t *testing.T) {
	for text, want := range map[string]string{"abc\td": " d", "\x1bK\x02\t\t": "\t\t"} {
		got, err := io.ReadAll(expandTabs(strings.NewReader(text), 4, 3))
		check(t, err)
		equal(t, "expanded", string(got), want)
	}
}

func TestOrdersWhileAStationIsAway(t *testing.T) {
	content := numberedPages(8)
	for name, want := range map[string]string{"return": "\f" + content, "hold": "\f" + content, "first page": content, "back": content[4*pageSize:]} {
		for _, restarts := range []bool{false, true} {
			inFakeTime(t, func(t *testing.T, o *office) {
				queue, d := o.queue("LASER", Settings{Output: "station:7"}), &dosStation{}
				id := o.submit(queue, content, asSent)
				o.start()
				cut := d.connect(o, queue)
				pass(55500 * time.Millisecond)
				cut()
				pass(time.Minute)
				before, p := d.printed(), o.printerOf(queue)
				switch name {
				case "return":
					check(t, o.scheduler.Abort(p, id, Return))
				case "hold":
					check(t, o.scheduler.Abort(p, id, Hold))
					pass(time.Hour)
					check(t, o.host().Change(qms.Ref{ID: id}, func(t *ncp.Ticket) { t.Flags &^= ncp.JobOperatorHold }))
				case "first page":
					check(t, o.scheduler.Rewind(p, Rewind{ByPage: true, Offset: 1}))
				case "back":
					check(t, o.scheduler.Rewind(p, Rewind{ByPage: true, Relative: true, Offset: -1}))
				}
				want := want
				if restarts {
					o.restart()
					want = content
				}
				d.connect(o, queue)
				pass(time.Hour)
				equal(t, name, d.printed()[len(before):], want)
			})
		}
	}
}

func TestAStationGoesOnWithItsJobAfterARestart(t *testing.T) {
	text, program := numberedPages(5), "%!PS\n%"+strings.Repeat(".", 3000)+"\nshowpage\n"
	for _, content := range []string{text, program} {
		inFakeTime(t, func(t *testing.T, o *office) {
			second, settings := o.printer()
			queue, d := o.queue("LASER", Settings{Output: "station:7"}), &dosStation{}
			rush, other := o.queue("RUSH", Settings{}), o.queue("OTHER", settings)
			o.changePrinter(queue, func(p *printers.Printer) {
				p.Feeds = []printers.Feed{{Queue: queue, Priority: 2}, {Queue: rush, Priority: 1}}
			})
			o.submit(queue, content, record(ncp.PrintRecord{Copies: 3}))
			o.start()
			cut := d.connect(o, queue)
			pass(80500 * time.Millisecond)
			o.submit(rush, "rush")
			o.share(queue, other)
			o.restart()
			cut()
			pass(time.Minute)
			d.connect(o, queue)
			pass(time.Hour)
			equal(t, "at the station", d.printed(), strings.Repeat(content, 3)+"rush")
			equal(t, "at the other printer", second.pages(), "")
		})
	}
}

func TestAStoppedPrinterKeepsARewoundJob(t *testing.T) {
	content := numberedPages(30)
	for name, want := range map[string][2]string{"rewind": {content[pageSize:], ""}, "return": {"\f", content}, "remove": {"", content}} {
		inFakeTime(t, func(t *testing.T, o *office) {
			first, queue, id := jam(t, o, content, ncp.PrintRecord{Copies: 1})
			check(t, o.host().Remove(qms.Ref{ID: id + 1}))
			second, settings := o.printer()
			o.share(queue, o.queue("OTHER", settings))
			check(t, o.scheduler.Stop(o.printerOf(queue), Finish))
			check(t, o.scheduler.Rewind(o.printerOf(queue), Rewind{ByPage: true, Offset: 8}))
			pass(time.Minute)
			equal(t, "progress", o.activity(queue).Job.Done, Position{0, 7 * pageSize})
			switch p := o.printerOf(queue); name {
			case "rewind":
				check(t, o.scheduler.Rewind(p, Rewind{ByPage: true, Offset: 2}))
			case "return":
				check(t, o.scheduler.Stop(p, Return))
			case "remove":
				check(t, o.scheduler.RemoveQueue(p, queue, Finish))
			}
			pass(time.Minute)
			check(t, o.scheduler.Start(o.printerOf(queue)))
			pass(time.Minute)
			equal(t, name, [2]string{first.pages(), second.pages()}, want)
		})
	}
}

func TestNoPrinterTakesAJobThatStopAllReturns(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		_, queue, id := jam(t, o, numberedPages(30), ncp.PrintRecord{})
		check(t, o.host().Remove(qms.Ref{ID: id + 1}))
		second, settings := o.printer()
		o.share(queue, o.queue("OTHER", settings))
		check(t, o.scheduler.StopAll(Return))
		pass(time.Hour)
		equal(t, "tries", len(second.tries()), 0)
	})
}

func TestAnAbortedPageIsEjectedBeforeTheNextJob(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		queue, d := o.queue("LASER", Settings{Output: "station:7"}), &dosStation{}
		id := o.submit(queue, numberedPages(5), asSent)
		o.start()
		d.connect(o, queue)
		pass(15500 * time.Millisecond)
		d.with(func() { d.trouble = OffLine })
		before := d.printed()
		check(t, o.scheduler.Abort(o.printerOf(queue), id, Discard))
		pass(time.Hour)
		o.submit(queue, "next")
		pass(time.Minute)
		d.with(func() { d.trouble = NoTrouble })
		pass(time.Hour)
		equal(t, "printed", d.printed()[len(before):], "\fnext")
	})
}

func TestStopLeavesAJobOfWhichNothingWasSent(t *testing.T) {
	for _, outcome := range []Outcome{Hold, Discard} {
		for _, connected := range []bool{false, true} {
			inFakeTime(t, func(t *testing.T, o *office) {
				queue, d := o.queue("LASER", Settings{Output: "station:7"}), &dosStation{trouble: OutOfPaper}
				id := o.submit(queue, "text")
				o.start()
				if connected {
					d.connect(o, queue)
				}
				pass(time.Minute)
				check(t, o.scheduler.Stop(o.printerOf(queue), outcome))
				equal(t, "outcome", o.job(id).Outcome, 0)
				equal(t, "ready", o.job(id).Ready(time.Now()), true)
			})
		}
	}
}

func TestAnOrderReachesAJobWhoseStationTakesNoMessage(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		queue := o.queue("LASER", Settings{Output: "station:7"})
		o.start()
		own, servers := net.Pipe()
		defer own.Close()
		go o.scheduler.ServeStation(o.printerOf(queue), stationAddress, servers)
		pass(0)
		id := o.submit(queue, "text")
		pass(time.Second)
		check(t, o.scheduler.Abort(o.printerOf(queue), id, Hold))
		o.held(id)
	})
}

func TestAJobThatBrokeOffKeepsItsPlace(t *testing.T) {
	if !seesAcknowledgements {
		t.Skip("this system does not tell what a printer has taken")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	o, queue := serve(t, Settings{Output: "socket://" + listener.Addr().String()})
	id := o.submit(queue, numberedPages(20_000))
	conn, err := listener.Accept()
	check(t, err)
	listener.Close()
	const taken, buffered = 50 * pageSize, 1 << 20
	_, err = io.CopyN(io.Discard, conn, taken)
	check(t, err)
	conn.Close()
	o.kept(id)
	if done := o.activity(queue).Job.Done.Bytes; done < taken/2 || done > taken+buffered {
		t.Fatalf("progress is %d after %d bytes", done, taken)
	}
}
