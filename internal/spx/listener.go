// Package spx is the listening end of Novell's Sequenced Packet Exchange, over an IPX router.
//
// A message is one packet: each Write sends one, and each Read returns one. SPX II's
// requests for a connection are answered as SPX's, to which its stations fall back.
package spx

import (
	"context"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"

	"ncpd/ipx"
)

const (
	maxConnections = 1024
	maxOfOneNode   = 16 // IPXODI has 15 at first
	backlog        = 64
)

// A Router carries a listener's packets, as an [ipx.Router] does.
type Router interface {
	Handle(socket ipx.Socket, handler func(from ipx.Station, payload []byte))
	Send(to ipx.Station, from ipx.Socket, packetType uint8, payload []byte)
}

// An Addr is an end of a connection.
type Addr struct{ ipx.Station }

// Network returns "spx".
func (Addr) Network() string { return "spx" }

// A Listener is a [net.Listener] on one socket.
type Listener struct {
	router   Router
	socket   ipx.Socket
	accepted chan *Conn
	ctx      context.Context // ends at Close
	cancel   context.CancelFunc
	drops    atomic.Uint64

	mu    sync.Mutex // guards conns, and is taken before a Conn's
	conns map[uint16]*Conn
}

// Listen takes connections to a socket. Call it before the router runs.
func Listen(router Router, socket ipx.Socket) *Listener {
	l := &Listener{router: router, socket: socket, accepted: make(chan *Conn, backlog), conns: map[uint16]*Conn{}}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	router.Handle(socket, l.receive)
	return l
}

// Accept returns a *Conn.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.accepted:
		return c, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

// Close also ends every connection, and tells its station once.
func (l *Listener) Close() error {
	l.cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.conns {
		c.abort()
	}
	clear(l.conns)
	return nil
}

// Addr has only the socket.
func (l *Listener) Addr() net.Addr { return Addr{ipx.Station{Addr: ipx.Addr{Socket: l.socket}}} }

// Drops returns how many packets were of no connection, or asked for one in vain.
func (l *Listener) Drops() uint64 { return l.drops.Load() }

func (l *Listener) send(to ipx.Station, h Header, data []byte) {
	l.router.Send(to, l.socket, PacketType, h.Packet(data))
}

func (l *Listener) receive(from ipx.Station, payload []byte) {
	h, data, ok := Parse(payload)
	if ok && h.IsConnect() {
		l.connect(from, h)
		return
	}
	l.mu.Lock()
	c := l.conns[h.Destination]
	l.mu.Unlock()
	switch {
	case ok && c != nil && c.peer == from && c.peerID == h.Source && c.receive(h, data):
	case ok && h.Control&System == 0 && h.Datastream == Terminate: // our answer to the first was lost
		l.send(from, Header{EndOfMessage, TerminateAck, h.Destination, h.Source, h.Acknowledge, h.Sequence + 1, h.Sequence + 1}, nil)
	case ok && c == nil && h.Datastream != TerminateAck:
		// It is of a run that crashed. Told so, its station need not wait for its watchdog.
		l.drops.Add(1)
		l.send(from, Header{SendAck, Terminate, h.Destination, h.Source, h.Acknowledge, h.Sequence, h.Sequence}, nil)
	default:
		l.drops.Add(1)
	}
}

func (l *Listener) connect(from ipx.Station, h Header) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var ofNode int
	var silent *Conn
	for id, c := range l.conns {
		ended, heard := c.state()
		switch {
		case ended:
			delete(l.conns, id)
			continue
		case !heard && c.peer == from && c.peerID == h.Source:
			c.greet() // the answer was lost
			return
		case !heard && (silent == nil || c.began.Before(silent.began)):
			silent = c
		}
		if c.peer.Place() == from.Place() {
			ofNode++
		}
	}
	full := len(l.conns) == maxConnections
	if l.ctx.Err() != nil || ofNode == maxOfOneNode || len(l.accepted) == backlog || full && silent == nil {
		l.drops.Add(1) // SPX has no refusal
		return
	}
	// Requests from made-up addresses never get further, so they cannot keep real stations out.
	if full {
		silent.abort()
		delete(l.conns, silent.id)
	}
	c := newConn(l, from, l.freeID(), h)
	l.conns[c.id] = c
	c.greet()
	l.accepted <- c
}

// freeID picks at random, so that a packet of an earlier connection or run is unlikely to fit.
func (l *Listener) freeID() uint16 {
	for {
		if id := uint16(1 + rand.N(NoID-1)); l.conns[id] == nil {
			return id
		}
	}
}
