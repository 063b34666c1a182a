package client_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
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
			if err == nil { // the start's reply came first
				o.wantJobs(1)
			} else {
				o.wantJobs(0)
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
