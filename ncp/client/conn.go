package client

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"ncpd/internal/codepage"
	"ncpd/ipx"
	"ncpd/ncp"
)

const (
	minResendAfter = 10 * time.Millisecond
	maxResendAfter = time.Second
	giveUpAfter    = 30 * time.Second // of silence
	tidyTimeout    = 5 * time.Second
	bufferSize     = 1024 // fits every link
)

// ErrConnectionLost means that the server no longer knows the connection, or
// has been silent for 30 seconds. The last request may or may not have run.
var ErrConnectionLost = errors.New("the connection to the server is lost")

// ErrBadAnswer means that the server said what no sound server says, or more
// than a stated limit allows. The connection can still be used.
var ErrBadAnswer = errors.New("the server's answer cannot be used")

// A Conn is a connection to one server. Its methods are safe for concurrent
// use, and take turns.
type Conn struct {
	// Form is the form of the queue calls. Attach sets it by the server's
	// version, as Novell's clients do; change it before any other use.
	Form ncp.JobForm

	server     Server
	page       codepage.Page
	via        route
	socket     *socket
	number     uint16
	bufferSize int

	mu        sync.Mutex // guards the fields below, and is held for a whole exchange
	sequence  uint8
	roundTrip time.Duration
	lost      bool
	burst     *burstStream // nil without packet burst

	speeding  sync.Mutex // guards pieceSize until speedUp has set it
	pieceSize int        // the most of a file in one plain call
}

// Attach connects to the named server or, if the name is empty, the nearest.
func (w *Workstation) Attach(ctx context.Context, name string) (*Conn, error) {
	page := codepage.Page(cmp.Or(w.CodePage, 437))
	if err := page.Validate(); err != nil {
		return nil, err
	}
	s, err := w.openSocket()
	if err != nil {
		return nil, err
	}
	c := &Conn{page: page, socket: s, number: 0xFFFF, sequence: 0xFF, roundTrip: 25 * time.Millisecond}
	var reply ncp.Header
	if c.server, c.via, err = s.find(ctx, page, name); err == nil {
		err = seeThrough(ctx, func(ctx context.Context) (err error) {
			reply, err = c.exchange(ctx, ncp.CreateConnection, []byte{0})
			return err
		})
	}
	if err != nil {
		s.close()
		return nil, err
	}
	c.number = reply.Connection()
	if err := c.negotiate(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Conn) negotiate(ctx context.Context) error {
	err := c.do(ctx, 33, 0, func(w *ncp.Writer) { w.U16BE(bufferSize) }, func(r *ncp.Reader) {
		c.bufferSize = min(max(int(r.U16BE()), 512), bufferSize)
	})
	if err != nil {
		return err
	}
	return c.do(ctx, 23, 17, nil, func(r *ncp.Reader) {
		r.Bytes(48)
		if version := r.U16BE(); version >= 3<<8|11 {
			c.Form = ncp.NewJobForm
		}
	})
}

// Server returns the server that the connection is to.
func (c *Conn) Server() Server { return c.server }

// Number returns the connection's number on its server.
func (c *Conn) Number() int { return int(c.number) }

// Close ends the connection, which frees all that it holds on the server.
func (c *Conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), tidyTimeout)
	defer cancel()
	_, err := c.exchange(ctx, ncp.DestroyConnection, []byte{0})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lost = true
	c.socket.close()
	if errors.Is(err, ErrConnectionLost) {
		return nil
	}
	return err
}

// tidying returns a context that ends tidyTimeout after ctx does. It is for a call
// that would leave something behind on the server if it were skipped or given up.
func tidying(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		sleep(later, tidyTimeout)
		cancel()
	})
	return later, func() {
		stop()
		cancel()
	}
}

// seeThrough runs a call unless ctx has ended, and then gives it the time of tidying.
// It is for a call of which only the reply tells what there is to free or undo.
func seeThrough(ctx context.Context, call func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := tidying(ctx)
	defer cancel()
	return call(ctx)
}

// Call makes any NCP call, and returns the reply's data. The subfunction is
// ignored for a function that has none.
func (c *Conn) Call(ctx context.Context, function, subfunction uint8, fields []byte) ([]byte, error) {
	body := []byte{function}
	if at := ncp.SubfunctionOffset(function); at > ncp.RequestHeaderSize {
		body = append(binary.BigEndian.AppendUint16(body, uint16(len(fields)+1)), subfunction)
	} else if at != 0 {
		body = append(body, subfunction)
	}
	reply, err := c.exchange(ctx, ncp.Request, append(body, fields...))
	if err != nil {
		return nil, err
	}
	return reply[ncp.ReplyHeaderSize:], nil
}

// do is Call with an encoder and a decoder, either of which may be nil.
func (c *Conn) do(ctx context.Context, function, subfunction uint8, encode func(*ncp.Writer), decode func(*ncp.Reader)) error {
	var fields ncp.Writer
	if encode != nil {
		encode(&fields)
	}
	data, err := c.Call(ctx, function, subfunction, fields)
	if err != nil || decode == nil {
		return err
	}
	r := ncp.NewReader(data)
	decode(&r)
	if r.Err() != nil {
		return fmt.Errorf("%w: its reply to call %d/%d is too short", ErrBadAnswer, function, subfunction)
	}
	return nil
}

// exchange sends a packet until it is answered.
func (c *Conn) exchange(ctx context.Context, t ncp.PacketType, body []byte) (ncp.Header, error) {
	const task = 1
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lost {
		return nil, ErrConnectionLost
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if limit := c.socket.station.link.MaxPacket() - ipx.HeaderSize - ncp.RequestHeaderSize; len(body) > limit {
		return nil, fmt.Errorf("a request of %d bytes does not fit the link, which takes %d", len(body), limit)
	}
	c.sequence++
	request := append(ncp.AppendHeader(nil, t, c.sequence, c.number, task), body...)
	reply, err := c.await(ctx, request)
	switch {
	case errors.Is(err, ErrConnectionLost), err == nil && reply.Status()&(ncp.StatusBadConnection|ncp.StatusServerDown) != 0:
		c.lost = true
		return nil, ErrConnectionLost
	case err == nil && reply.Code() != 0:
		return nil, reply.Code()
	}
	return reply, err
}

func (c *Conn) await(ctx context.Context, request ncp.Header) (reply ncp.Header, err error) {
	err = c.converse(ctx, func() { c.send(request) }, func(packet ipx.Packet) progress {
		reply = ncp.Header(packet.Payload())
		switch {
		case !c.answers(packet.Source(), reply, request):
			return unrelated
		case reply.Type() == ncp.Working:
			return alive
		}
		return complete
	})
	return reply, err
}

func (c *Conn) send(payload []byte) { c.socket.send(c.via, c.server.Addr, ipx.TypeNCP, payload) }

// progress is what a packet does for the exchange in hand.
type progress int

const (
	unrelated progress = iota
	alive              // the server is at work on it
	complete
)

// converse calls send, and again after each pause, until take has all of the answer. The caller holds c.mu.
func (c *Conn) converse(ctx context.Context, send func(), take func(ipx.Packet) progress) error {
	began := time.Now()
	heard, wait, resent := began, min(max(4*c.roundTrip, minResendAfter), maxResendAfter), false
	resend := time.NewTimer(wait)
	defer resend.Stop()
	send()
	for {
		select {
		case <-resend.C:
			if time.Since(heard) > giveUpAfter {
				return ErrConnectionLost
			}
			send()
			wait, resent = min(wait*3/2, maxResendAfter), true
			resend.Reset(wait)
		case answer := <-c.socket.inbox:
			switch take(answer.packet) {
			case alive:
				heard = time.Now()
			case complete:
				if !resent {
					c.roundTrip = (3*c.roundTrip + time.Since(began)) / 4
				}
				return nil
			}
		case <-c.socket.station.stopped:
			return c.socket.station.linkErr
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Conn) answers(from ipx.Addr, reply, request ncp.Header) bool {
	return from.Node == c.server.Addr.Node && len(reply) >= ncp.ReplyHeaderSize &&
		(reply.Type() == ncp.Reply || reply.Type() == ncp.Working) && reply.Sequence() == request.Sequence() &&
		(request.Type() == ncp.CreateConnection || reply.Connection() == request.Connection())
}
