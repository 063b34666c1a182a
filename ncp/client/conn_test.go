package client_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/client"
)

// A tappedLink shows a function each packet that it is to send, and loses the packet unless that returns true.
type tappedLink struct {
	ipx.Link
	passes atomic.Pointer[func(ipx.Packet) bool]
}

func (l *tappedLink) tap(passes func(ipx.Packet) bool) { l.passes.Store(&passes) }

func (l *tappedLink) Write(p ipx.Packet, to ipx.Hop) error {
	if passes := l.passes.Load(); passes != nil && !(*passes)(p) {
		return nil
	}
	return l.Link.Write(p, to)
}

// tapStation moves the office's workstation onto a tappedLink.
func (o *office) tapStation() *tappedLink {
	link := &tappedLink{Link: o.server.Link()}
	check(o.t, o.station.Close())
	o.station = client.New(link)
	return link
}

// endingAt returns a context that ends as the link sends its nth packet from now.
func (l *tappedLink) endingAt(ctx context.Context, n int32) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	var sent atomic.Int32
	l.tap(func(ipx.Packet) bool {
		if sent.Add(1) == n {
			cancel()
		}
		return true
	})
	return ctx
}

func TestInterruptedSubmitLeavesNoJob(t *testing.T) {
	for n := range int32(3) { // the create, the write and the start
		inOffice(t, func(o *office) {
			link := o.tapStation()
			queue := o.queue()
			_, err := queue.Submit(link.endingAt(o.t.Context(), n+1), ncp.NewTicket(""), strings.NewReader("invoice"))
			if n < 2 {
				o.wantJobs(0)
			} else { // the job may be printing by now
				check(o.t, err)
				o.wantJobs(1)
			}
		})
	}
}

func TestRefusedStartLeavesNoJob(t *testing.T) {
	inOffice(t, func(o *office) {
		link := o.tapStation()
		queue := o.queue()
		link.tap(func(p ipx.Packet) bool {
			const start = 127
			if subfunction := &p.Payload()[ncp.SubfunctionOffset(23)]; ncp.Header(p.Payload()).Function() == 23 && *subfunction == start {
				*subfunction = 0xFF // no server has this call
			}
			return true
		})
		_, err := queue.Submit(o.t.Context(), ncp.NewTicket(""), strings.NewReader("invoice"))
		if !errors.Is(err, ncp.ErrUnknownCall) {
			o.t.Errorf("got %v", err)
		}
		link.passes.Store(nil)
		o.wantJobs(0)
	})
}

func TestInterruptedCreateQueueLeavesAWholeQueueOrNone(t *testing.T) {
	for n := range int32(3) { // the create, the operator and the users
		inOffice(t, func(o *office) {
			link := o.tapStation()
			ctx, conn, name := o.t.Context(), o.supervisor(), client.PrintQueue("MATRIX")
			_, err := conn.CreateQueue(link.endingAt(ctx, n+1), name, "")
			hasUsers, missing := conn.IsMember(ctx, name, client.QueueUsers, client.Group("EVERYONE"))
			if err == nil && !hasUsers || err != nil && !errors.Is(missing, ncp.ErrNoSuchObject) {
				o.t.Errorf("ended at packet %d, it gave %v, and left users: %v, %v", n+1, err, hasUsers, missing)
			}
		})
	}
}

func TestClosingAFileOutlastsAShortOutage(t *testing.T) {
	inOffice(t, func(o *office) {
		link := &tappedLink{Link: o.server.Link()}
		file, err := o.sys(link).Create("STOCK.DBF")
		check(o.t, err)
		_, err = io.WriteString(file, "stock")
		check(o.t, err)
		back := time.Now().Add(10 * time.Second)
		link.tap(func(ipx.Packet) bool { return time.Now().After(back) })
		check(o.t, file.Close())
	})
}

func TestInterruptedAttachLeavesNoConnection(t *testing.T) {
	for n := range int32(8) { // more than the queries, the create and the negotiation
		inOffice(t, func(o *office) {
			link := o.tapStation()
			first := o.supervisor().Number()
			if conn, err := o.station.Attach(link.endingAt(o.t.Context(), n+1), ""); err == nil {
				check(o.t, conn.Close())
			}
			if next := o.supervisor().Number(); next != first+1 {
				o.t.Errorf("ended at packet %d, it left connection %d taken", n+1, first+1)
			}
		})
	}
}

// interruptibleSys returns SYS with a context that ends at the next packet, and SYS on the same connection with one that does not.
func (o *office) interruptibleSys() (interrupted, lasting *client.FS) {
	link := o.tapStation()
	conn := o.supervisor()
	ctx, cancel := context.WithCancel(o.t.Context())
	interrupted, err := conn.Volume(ctx, "SYS", client.Locale{})
	check(o.t, err)
	lasting, err = conn.Volume(o.t.Context(), "SYS", client.Locale{})
	check(o.t, err)
	link.tap(func(ipx.Packet) bool { cancel(); return true })
	return interrupted, lasting
}

func TestInterruptedOpenLeavesNoFileOpen(t *testing.T) {
	for _, flag := range []int{0, os.O_TRUNC} {
		inOffice(t, func(o *office) {
			o.put("STOCK.DBF", []byte("stock"))
			sys, _ := o.interruptibleSys()
			if file, err := sys.OpenFile("STOCK.DBF", os.O_RDWR|flag, client.DenyWrite); err == nil {
				check(o.t, file.Close())
			}
			synctest.Wait()
			write(o.t, o.sys(o.server.Link()), "STOCK.DBF", 0, "other")
		})
	}
}

func TestInterruptedWithHandleFreesItsHandle(t *testing.T) {
	inOffice(t, func(o *office) {
		interrupted, lasting := o.interruptibleSys()
		var handles []uint8
		note := func(handle uint8) error { handles = append(handles, handle); return nil }
		_ = interrupted.WithHandle(".", note)
		check(o.t, lasting.WithHandle(".", note))
		if len(handles) != 2 || handles[0] != handles[1] {
			o.t.Errorf("it gave the handles %v", handles)
		}
	})
}

func TestInterruptedServiceLosesNoJob(t *testing.T) {
	for _, flags := range []ncp.JobFlags{0, ncp.JobRestart} {
		for n := range int32(4) { // the service, the ticket, the read and the finish
			inOffice(t, func(o *office) {
				link, ticket := o.tapStation(), ncp.NewTicket("")
				ticket.Flags = flags
				_, err := o.queue().Submit(o.t.Context(), ticket, strings.NewReader("invoice"))
				check(o.t, err)
				conn, err := o.station.Attach(o.t.Context(), "")
				check(o.t, err)
				check(o.t, conn.Login(o.t.Context(), client.PrintServer("PRINTER"), "TONER"))
				queue, err := conn.Queue(o.t.Context(), client.PrintQueue("LASER"))
				check(o.t, err)
				check(o.t, queue.Attach(o.t.Context()))

				printed := 0
				for _, ctx := range []context.Context{link.endingAt(o.t.Context(), n+1), o.t.Context()} {
					job, err := queue.Service(ctx, ncp.AnyJobType)
					if err != nil {
						continue
					}
					if _, err := io.ReadAll(job); err != nil {
						check(o.t, job.Abort(ctx))
					} else {
						printed++
						check(o.t, job.Finish(ctx))
					}
				}
				if printed != 1 {
					o.t.Errorf("with flags %02X, ended at packet %d, the job was printed %d times", flags, n+1, printed)
				}
				o.wantJobs(0)
			})
		}
	}
}
