package server

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ncpd/internal/host/descriptors"
	"ncpd/internal/relay"
)

const (
	requestMark, requestPrefix = "DmdT", 16
	replyMark, replyPrefix     = "tNcP", 8
	signedBit                  = 1 << 31

	maxTCPPacket = 16<<10 + 32 // a buffer of file data and its header
	maxUnsent    = 4 * maxTCPPacket
	maxSockets   = 2 * maxConnections
	// idleTimeout ends a socket that has no connection, which the watchdog does not see.
	idleTimeout = time.Minute
)

// ServeTCP answers NCP over TCP until the listener is closed, and then closes
// the stations' sockets. Each socket carries one connection, which ends with it.
// Its remote address must be a [net.TCPAddr].
func (s *Server) ServeTCP(listener net.Listener) {
	ctx, stop := context.WithCancel(context.Background())
	var sockets sync.WaitGroup
	defer sockets.Wait()
	defer stop()
	var open []*tcpTransport // the oldest first
	room := make(chan struct{}, min(maxSockets, descriptors.NCPSockets.Most()))
	for {
		socket, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			s.config.Log.Warn("cannot accept a station", "error", err)
			time.Sleep(time.Second) // out of descriptors, most likely
			continue
		}
		open = slices.DeleteFunc(open, func(t *tcpTransport) bool { return t.ended.Load() })
		select {
		case room <- struct{}{}:
		default:
			s.drops[dropSocket].Add(1)
			oldest := slices.IndexFunc(open, s.isStranger)
			if oldest < 0 {
				socket.Close()
				continue
			}
			open[oldest].socket.Close()
			open[oldest].ended.Store(true)
			room <- struct{}{}
		}
		t := newTCPTransport(socket)
		open = append(open, t)
		sockets.Go(func() {
			s.serveSocket(ctx, t)
			t.ended.Store(true)
			<-room
		})
	}
}

// isStranger reports whether nobody has logged in on a socket.
func (s *Server) isStranger(t *tcpTransport) bool {
	c := s.connectionOf(t.peer)
	return c == nil || !c.kept.Load()
}

func (s *Server) serveSocket(ctx context.Context, t *tcpTransport) {
	socket, from := t.socket, t.peer
	open, hangUp := context.WithCancel(ctx)
	var writer sync.WaitGroup
	writer.Go(func() { t.write(open, func() bool { return s.connectionOf(from) == nil }) })
	context.AfterFunc(open, func() { socket.Close() })
	stream := bufio.NewReader(socket)
	t.relay = relay.New(socket, func() error { return s.readRequests(t, stream) })
	t.relay.Run(func(error) {
		// A shutdown is not the station's failure, which could cost it a job.
		for c := s.connectionOf(from); c != nil && ctx.Err() == nil; c = s.connectionOf(from) {
			<-c.Clear()
		}
		s.interrupt(t)
	})
	hangUp()
	writer.Wait()
}

func (s *Server) connectionOf(p peer) *conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byPeer[p]
}

func (s *Server) readRequests(t *tcpTransport, stream *bufio.Reader) error {
	prefix := make([]byte, requestPrefix)
	var packet []byte
	for {
		if _, err := io.ReadFull(stream, prefix); err != nil {
			return err
		}
		length := int(binary.BigEndian.Uint32(prefix[4:])&^signedBit) - requestPrefix
		if string(prefix[:4]) != requestMark || length < 0 || length > maxTCPPacket {
			s.drops[dropFraming].Add(1)
			return errors.New("the stream is not NCP")
		}
		packet = slices.Grow(packet[:0], length)[:length]
		if _, err := io.ReadFull(stream, packet); err != nil {
			return err
		}
		if !t.relay.Handle(func() { s.handle(t.peer, packet) }) {
			return nil
		}
	}
}

// A tcpTransport sends from a goroutine of its own, so that a station that
// stops reading holds up nobody.
type tcpTransport struct {
	socket net.Conn
	peer   peer
	relay  *relay.Relay
	wake   chan struct{}
	ended  atomic.Bool // its socket is closed

	mu     sync.Mutex // guards unsent
	unsent []byte
}

func newTCPTransport(socket net.Conn) *tcpTransport {
	t := &tcpTransport{socket: socket, wake: make(chan struct{}, 1)}
	t.peer = peer{transport: t, endpoint: unmapped(socket.RemoteAddr().(*net.TCPAddr).AddrPort())}
	return t
}

func (t *tcpTransport) reply(_ peer, packet []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.unsent) > maxUnsent {
		t.socket.Close()
		return
	}
	t.unsent = append(binary.BigEndian.AppendUint32(append(t.unsent, replyMark...), uint32(replyPrefix+len(packet))), packet...)
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *tcpTransport) write(open context.Context, idle func() bool) {
	var sending []byte
	check := time.NewTicker(idleTimeout)
	defer check.Stop()
	for {
		select {
		case <-t.wake:
		case <-check.C:
			if idle() {
				t.socket.Close()
			}
			continue
		case <-open.Done():
			return
		}
		t.mu.Lock()
		sending, t.unsent = t.unsent, sending[:0]
		t.mu.Unlock()
		_, _ = t.socket.Write(sending) // a broken socket shows on reading
	}
}

func (t *tcpTransport) detach(peer) { t.relay.Detach() }

// poll leaves it to TCP's keep-alive, which package net turns on.
func (t *tcpTransport) poll(peer, uint16) (alive bool) { return true }

func (t *tcpTransport) notify(peer, uint16) {}

func (t *tcpTransport) maxPacket(peer) int { return maxTCPPacket }
