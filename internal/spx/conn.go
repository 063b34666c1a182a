package spx

import (
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"ncpd/ipx"
)

// window is how many packets may be unread, and how many unacknowledged. An old card holds few more.
const window = 4

// Errors of a connection.
var (
	ErrLost    = errors.New("the station has stopped answering")
	ErrTooLong = errors.New("the message does not fit in an SPX packet")
)

// A Conn is a [net.Conn] to a station.
type Conn struct {
	listener   *Listener
	peer       ipx.Station
	id, peerID uint16
	began      time.Time

	mu      sync.Mutex    // guards the fields below
	changed chan struct{} // closed and replaced at each change
	ended   error         // why; nil while it lasts
	heard   bool          // the station has sent more than its request
	closed  time.Time     // when Close was called

	unread   [][]byte
	expected uint16

	unacknowledged []packet
	next           uint16
	allocation     uint16 // the station's
	blocked        int    // writers that wait for it

	timers
	readDeadline, writeDeadline time.Time
}

type packet struct {
	datastream uint8
	data       []byte
}

func newConn(l *Listener, peer ipx.Station, id uint16, request Header) *Conn {
	c := &Conn{listener: l, peer: peer, id: id, peerID: request.Source, began: time.Now(), changed: make(chan struct{}), allocation: request.Allocation}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastHeard = c.began
	c.timer = time.AfterFunc(probeAfter, c.wake)
	return c
}

func (c *Conn) state() (ended, heard bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ended != nil, c.heard
}

// greet answers the request for the connection.
func (c *Conn) greet() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.send(System, 0, c.next, nil)
}

// abort ends the connection at once, with a termination that is not repeated.
func (c *Conn) abort() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended == nil {
		c.send(SendAck, Terminate, c.next-uint16(len(c.unacknowledged)), nil)
		c.end(net.ErrClosed)
	}
}

// The methods from here to Read need c.mu.

func (c *Conn) send(control, datastream uint8, sequence uint16, data []byte) {
	room := uint16(window - len(c.unread))
	c.listener.send(c.peer, Header{control, datastream, c.id, c.peerID, sequence, c.expected, c.expected + room - 1}, data)
}

func (c *Conn) announce() {
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *Conn) end(why error) {
	c.ended, c.unacknowledged = why, nil
	c.timer.Stop()
	c.announce()
}

func (c *Conn) mayTransmit() bool {
	return len(c.unacknowledged) < window && ahead(c.allocation, c.next) >= 0
}

func (c *Conn) transmit(p packet) {
	if len(c.unacknowledged) == 0 {
		c.startResending()
	}
	c.unacknowledged = append(c.unacknowledged, p)
	c.send(SendAck|EndOfMessage, p.datastream, c.next, p.data)
	c.next++
	c.schedule()
}

// terminateIfClosed sends the termination once all else has arrived, and the station has room for it.
func (c *Conn) terminateIfClosed() {
	if !c.closed.IsZero() && len(c.unacknowledged) == 0 && c.mayTransmit() {
		c.transmit(packet{datastream: Terminate})
	}
}

// await lets go of c.mu until something changes.
func (c *Conn) await(deadline time.Time) {
	var late <-chan time.Time
	if !deadline.IsZero() {
		late = time.After(time.Until(deadline))
	}
	changed := c.changed
	c.mu.Unlock()
	defer c.mu.Lock()
	select {
	case <-changed:
	case <-late:
	}
}

// refusal returns why a Read or Write cannot wait any longer, or nil.
func (c *Conn) refusal(deadline time.Time) error {
	switch {
	case !c.closed.IsZero():
		return net.ErrClosed
	case !deadline.IsZero() && !time.Now().Before(deadline):
		return os.ErrDeadlineExceeded
	}
	return nil
}

// Read returns the next message, or io.EOF once the station has ended the connection.
// A message that b has no room for stays, and gives io.ErrShortBuffer.
func (c *Conn) Read(b []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		switch err := c.refusal(c.readDeadline); {
		case err != nil:
			return 0, err
		case len(c.unread) > 0:
			return c.takeMessage(b)
		case c.ended != nil:
			return 0, c.ended
		}
		c.await(c.readDeadline)
	}
}

// takeMessage needs c.mu.
func (c *Conn) takeMessage(b []byte) (int, error) {
	if len(c.unread[0]) > len(b) {
		return 0, io.ErrShortBuffer
	}
	n, wasFull := copy(b, c.unread[0]), len(c.unread) == window
	c.unread = c.unread[1:]
	if wasFull && c.ended == nil {
		c.send(System, 0, c.next, nil)
	}
	return n, nil
}

// Write sends a whole message or none of it, once the station has room.
func (c *Conn) Write(b []byte) (int, error) {
	if len(b) > MaxMessage {
		return 0, ErrTooLong
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		switch err := c.refusal(c.writeDeadline); {
		case err != nil:
			return 0, err
		case errors.Is(c.ended, io.EOF):
			return 0, io.ErrClosedPipe
		case c.ended != nil:
			return 0, c.ended
		case c.mayTransmit():
			c.transmit(packet{data: slices.Clone(b)})
			return len(b), nil
		}
		c.blocked++
		c.lastProbed = time.Now()
		c.schedule()
		c.await(c.writeDeadline)
		c.blocked--
	}
}

// Close returns at once. What was written is still delivered, and then the station is told.
func (c *Conn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed.IsZero() {
		return net.ErrClosed
	}
	c.closed, c.unread = time.Now(), nil
	if c.ended == nil {
		c.terminateIfClosed()
		c.schedule()
	}
	c.announce()
	return nil
}

// receive takes a packet of the station's. It reports false if the connection has ended.
func (c *Conn) receive(h Header, data []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return false
	}
	c.lastHeard, c.heard = time.Now(), true
	c.acknowledge(h)
	inOrder := h.Control&System == 0 && h.Sequence == c.expected
	switch {
	case c.ended != nil:
		return true
	case inOrder && h.Datastream == Terminate:
		c.expected++
		c.send(EndOfMessage, TerminateAck, c.next, nil)
		c.end(io.EOF)
		return true
	case inOrder && h.IsData() && len(c.unread) < window:
		c.expected++
		if c.closed.IsZero() {
			c.unread = append(c.unread, slices.Clone(data))
			c.announce()
		}
	}
	// A repeat, or a packet after a gap, is answered with the present numbers.
	if h.Control&SendAck != 0 {
		c.send(System, 0, c.next, nil)
	}
	c.terminateIfClosed()
	c.schedule()
	return true
}

// acknowledge takes what a packet says of ours. One that has been overtaken says nothing new.
func (c *Conn) acknowledge(h Header) {
	arrived := len(c.unacknowledged) - ahead(c.next, h.Acknowledge)
	if arrived < 0 || arrived > len(c.unacknowledged) {
		return
	}
	if arrived > 0 && c.unacknowledged[arrived-1].datastream == Terminate {
		c.end(net.ErrClosed)
		return
	}
	if arrived > 0 {
		c.unacknowledged = c.unacknowledged[arrived:]
		c.startResending()
	}
	// An allocation that comes with news counts even if it is lower than before.
	if arrived > 0 || ahead(h.Allocation, c.allocation) > 0 {
		c.allocation = h.Allocation
		c.announce()
	}
}

// LocalAddr returns the listener's.
func (c *Conn) LocalAddr() net.Addr { return c.listener.Addr() }

// RemoteAddr returns an [Addr].
func (c *Conn) RemoteAddr() net.Addr { return Addr{c.peer} }

// SetDeadline sets both deadlines.
func (c *Conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

// SetReadDeadline is as for a [net.Conn].
func (c *Conn) SetReadDeadline(t time.Time) error { return c.setDeadline(&c.readDeadline, t) }

// SetWriteDeadline is as for a [net.Conn].
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.setDeadline(&c.writeDeadline, t) }

func (c *Conn) setDeadline(deadline *time.Time, t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	*deadline = t
	c.announce()
	return nil
}
