// Package client is a NetWare workstation: it finds a bindery server on any
// [ipx.Link], logs in, reads and writes its files, and uses its queues as a
// submitter, an operator or a job server.
//
// A [Workstation] owns a link. [Workstation.Attach] gives a [Conn] to one
// server, [Conn.Volume] an [FS] there, and [Conn.Queue] a [Queue]. To write a
// job server, call [Workstation.Serve].
//
// A server's refusal is an [ncp.Code], which [errors.Is] matches. Names,
// passwords and descriptions are bytes of the server's code page; for ASCII
// that is an ordinary Go string. Only an [FS] takes and gives UTF-8.
package client

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"

	"ncpd/ipx"
	"ncpd/ncp"
)

// A connection has three sockets in a row: requests, watchdog and messages.
const (
	firstSocket = 0x4000
	socketGroup = 4
	maxSockets  = 4096
)

// A Workstation is one IPX node. It is safe for concurrent use.
type Workstation struct {
	// CodePage is that of the servers; 437 if 0. It tells how errors show a name, and
	// which of a name's bytes are letters. Set it before any other use.
	CodePage int

	link    ipx.Link
	stopped chan struct{}
	linkErr error // why stopped was closed

	mu      sync.Mutex // guards sockets
	sockets map[ipx.Socket]*socket
}

type socket struct {
	station *Workstation
	number  ipx.Socket
	inbox   chan received
}

type received struct {
	packet ipx.Packet
	hop    ipx.Hop
}

// New returns a workstation on a link, which it closes in [Workstation.Close].
func New(link ipx.Link) *Workstation {
	w := &Workstation{link: link, stopped: make(chan struct{}), sockets: map[ipx.Socket]*socket{}}
	go w.listen()
	return w
}

// Close closes the link. Close the connections first, or their servers keep
// them until the watchdog gives up.
func (w *Workstation) Close() error {
	err := w.link.Close()
	<-w.stopped
	return err
}

func (w *Workstation) listen() {
	defer close(w.stopped)
	buf := make([]byte, ipx.MaxFrame)
	for {
		packet, hop, err := w.link.Read(buf)
		if errors.Is(err, ipx.ErrMalformed) {
			continue
		}
		if err != nil {
			w.linkErr = err
			return
		}
		w.dispatch(packet, hop)
	}
}

func (w *Workstation) dispatch(packet ipx.Packet, hop ipx.Hop) {
	to, payload := packet.Destination(), packet.Payload()
	w.mu.Lock()
	s := w.sockets[to.Socket-to.Socket%socketGroup]
	w.mu.Unlock()
	switch {
	case s == nil || to.Node != w.link.Node():
	case to.Socket == s.number:
		select {
		case s.inbox <- received{slices.Clone(packet), hop}:
		default: // lost, as on a cable
		}
	case to.Socket == s.number+1 && len(payload) >= 2 && payload[1] == '?':
		// If the answer is lost, the watchdog asks again.
		_ = w.link.Write(ipx.AppendPacket(nil, 0, to, packet.Source(), []byte{payload[0], 'Y'}), hop)
	}
}

// openSocket picks at random, since other programs may share this node.
func (w *Workstation) openSocket() (*socket, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.sockets) >= maxSockets/2 {
		return nil, errors.Join(errors.New("the workstation has too many connections: close some"), ncp.ErrNoMemory)
	}
	for {
		number := ipx.Socket(firstSocket + socketGroup*rand.IntN(maxSockets))
		if w.sockets[number] == nil {
			w.sockets[number] = &socket{w, number, make(chan received, 64)}
			return w.sockets[number], nil
		}
	}
}

func (s *socket) close() {
	s.station.mu.Lock()
	defer s.station.mu.Unlock()
	if s.station.sockets[s.number] == s { // after an earlier close, the number may be another's
		delete(s.station.sockets, s.number)
	}
}

// A route is the way to a server: our own network, and the next hop.
type route struct {
	network ipx.Network
	hop     ipx.Hop
}

// send ignores a failed write: it is one more lost packet, and a closed link
// shows on reading.
func (s *socket) send(via route, to ipx.Addr, packetType uint8, payload []byte) {
	from := ipx.Addr{Network: via.network, Node: s.station.link.Node(), Socket: s.number}
	_ = s.station.link.Write(ipx.AppendPacket(nil, packetType, from, to, payload), via.hop)
}
