// Package spxtest is the calling end of SPX, for tests. It keeps to what IPXODI was seen to do.
package spxtest

import (
	"errors"
	"io"
	"slices"
	"time"

	"ncpd/internal/spx"
)

// A Wire carries one station's packets to a listener and back. It may lose them.
type Wire struct {
	Send     func(payload []byte)
	Received <-chan []byte
}

// A Conn is a connection, for one goroutine. It answers the listener only while one of its methods runs.
type Conn struct {
	// Buffers is how many messages it holds unread.
	Buffers int

	wire                     Wire
	id, peerID               uint16
	next, expected           uint16
	acknowledged, allocation uint16
	unread                   [][]byte
	terminated               bool
}

// ErrNoAnswer is the end of a station's patience.
var ErrNoAnswer = errors.New("the listener does not answer")

const (
	tries    = 20
	interval = 800 * time.Millisecond
)

// Dial connects with an ID.
func Dial(wire Wire, id uint16) (*Conn, error) {
	c := &Conn{Buffers: 1, wire: wire, id: id, peerID: spx.NoID}
	return c, c.insist(spx.System|spx.SendAck, 0, nil, func() bool { return c.peerID != spx.NoID })
}

func (c *Conn) send(control, datastream uint8, data []byte) {
	c.wire.Send(spx.Header{
		Control: control, Datastream: datastream, Source: c.id, Destination: c.peerID,
		Sequence: c.next, Acknowledge: c.expected, Allocation: c.expected + uint16(c.Buffers-len(c.unread)) - 1,
	}.Packet(data))
}

// insist sends a packet until it has had its effect.
func (c *Conn) insist(control, datastream uint8, data []byte, done func() bool) error {
	for try := 0; !done(); try++ {
		if c.terminated {
			return io.EOF
		}
		if try == tries {
			return ErrNoAnswer
		}
		c.send(control, datastream, data)
		c.await(interval, done)
	}
	return nil
}

func (c *Conn) await(patience time.Duration, done func() bool) {
	for late := time.After(patience); !done() && !c.terminated; {
		select {
		case payload := <-c.wire.Received:
			c.receive(payload)
		case <-late:
			return
		}
	}
}

func (c *Conn) receive(payload []byte) {
	h, data, _ := spx.Parse(payload)
	if h.Destination != c.id || c.peerID != spx.NoID && h.Source != c.peerID {
		return
	}
	c.peerID = h.Source
	if int16(h.Acknowledge-c.acknowledged) >= 0 {
		c.acknowledged, c.allocation = h.Acknowledge, h.Allocation
	}
	switch inOrder := h.Control&spx.System == 0 && h.Sequence == c.expected; {
	case inOrder && h.Datastream == spx.Terminate:
		c.expected, c.terminated = c.expected+1, true
		c.send(spx.EndOfMessage, spx.TerminateAck, nil)
		return
	case inOrder && h.IsData() && len(c.unread) < c.Buffers:
		c.expected, c.unread = c.expected+1, append(c.unread, slices.Clone(data))
	}
	if h.Control&spx.SendAck != 0 {
		c.send(spx.System, 0, nil)
	}
}

func (c *Conn) deliver(datastream uint8, data []byte) error {
	err := c.insist(spx.System|spx.SendAck, 0, nil, func() bool { return int16(c.allocation-c.next) >= 0 })
	if err == nil {
		err = c.insist(spx.SendAck, datastream, data, func() bool { return c.acknowledged == c.next+1 })
	}
	c.next++
	return err
}

// Write returns when the message is acknowledged.
func (c *Conn) Write(message []byte) error { return c.deliver(0, message) }

// Close terminates the connection.
func (c *Conn) Close() error { return c.deliver(spx.Terminate, nil) }

// Idle answers the listener for a while.
func (c *Conn) Idle(d time.Duration) { c.await(d, func() bool { return false }) }

// Read returns the next message, or io.EOF after the listener's termination.
func (c *Conn) Read(patience time.Duration) (message []byte, err error) {
	c.await(patience, func() bool { return len(c.unread) > 0 })
	switch {
	case len(c.unread) > 0:
		message, c.unread = c.unread[0], c.unread[1:]
		c.send(spx.System, 0, nil)
		return message, nil
	case c.terminated:
		return nil, io.EOF
	}
	return nil, ErrNoAnswer
}
