package nic

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"ncpd/internal/host/descriptors"
	"ncpd/internal/host/hostpath"
	"ncpd/ipx"
)

const (
	ethernetStream = "Ethernet stream"
	unixPrefix     = "unix:"
	dialTimeout    = 5 * time.Second
	// acceptPause follows a failed accept, which is most often a lack of descriptors.
	acceptPause = 100 * time.Millisecond
)

// ListenStream is a switch for emulators that connect to addr and send each
// frame after its length, as QEMU's stream back end and dosemu2 do. addr is a
// TCP address, or "unix:" and a socket's path.
//
// Each connection is a peer with an endpoint of its own. On a Unix socket that
// is a made-up address in 100::/64, which is never used twice.
func ListenStream(addr string, node ipx.Node, log *slog.Logger) (*Virtual, error) {
	s := &streamSwitch{address: addr, arrivals: make(chan arrivedFrame), closed: make(chan struct{})}
	var err error
	if path, ok := strings.CutPrefix(addr, unixPrefix); ok {
		s.listener, err = listenUnix(path)
	} else if s.listener, err = listenTCP(addr); err == nil {
		s.address = s.listener.Addr().String()
	}
	if err != nil {
		return nil, err
	}
	s.node, s.log = node, orDiscard(log)
	s.transmit = func(frame []byte, to netip.AddrPort) error {
		if p := s.peers[to]; p != nil {
			return p.stream.writeFrame(frame)
		}
		return errPeerGone
	}
	s.start(nil)
	s.accepting.Go(s.accept)
	return &Virtual{name: "stream:" + addr, node: node, medium: s, peers: &s.peerTable}, nil
}

func listenTCP(addr string) (net.Listener, error) {
	local, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil || addr == "" {
		return nil, addressError(ethernetStream, addr, err)
	}
	listener, err := net.ListenTCP(family("tcp", local.IP), local)
	if err != nil {
		return nil, listenError(ethernetStream, err)
	}
	return listener, nil
}

type streamSwitch struct {
	frameSwitch
	listener net.Listener
	address  string
	arrivals chan arrivedFrame
	arrived  arrivedFrame // the reader's own

	closed             chan struct{}
	accepting, reading sync.WaitGroup
}

// An arrivedFrame has a copy of its connection's buffer, so that the connection can read on.
type arrivedFrame struct {
	buffer frameBuffer
	size   int
	from   netip.AddrPort
}

func (s *streamSwitch) accept() {
	refusing := false
	for serial := uint64(1); ; serial++ {
		conn, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		default:
			err = s.admit(conn, streamEndpoint(conn, serial))
		}
		if err != nil && !refusing {
			s.log.Warn("cannot take another emulator", "link", s.address, "error", err)
		}
		refusing = err != nil
	}
}

func streamEndpoint(conn net.Conn, serial uint64) netip.AddrPort {
	if tcp, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
		return tcp.AddrPort()
	}
	discard := [16]byte{0x01} // RFC 6666's prefix, which no host has
	binary.BigEndian.PutUint64(discard[8:], serial)
	return netip.AddrPortFrom(netip.AddrFrom16(discard), 0)
}

func (s *streamSwitch) admit(conn net.Conn, endpoint netip.AddrPort) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.peers[endpoint] != nil {
		return errors.Join(fmt.Errorf("%v is connected already", endpoint), conn.Close())
	}
	if len(s.peers) >= descriptors.StreamSockets.Most() {
		return errors.Join(fmt.Errorf("%d are connected: raise the process's limit of open files", len(s.peers)), conn.Close())
	}
	p := s.heard(endpoint)
	if p == nil {
		return errors.Join(fmt.Errorf("%d are connected, which is the limit: open another link", maxPeers), conn.Close())
	}
	p.stream = newStreamConn(conn)
	s.reading.Go(func() {
		s.read(p)
		s.mu.Lock()
		s.remove(p)
		s.mu.Unlock()
		p.stream.Close()
	})
	return nil
}

func (s *streamSwitch) read(p *peer) {
	for {
		frame, err := p.stream.readFrame()
		if err != nil {
			if errors.Is(err, errNotFrames) {
				s.log.Warn("hanging up", "link", s.address, "peer", p.endpoint, "error", err)
			}
			return
		}
		s.forward(frame, p.endpoint)
		if fitsEthernet(frame) && !isFor(s.node, frame) {
			continue
		}
		select {
		case s.arrivals <- arrivedFrame{p.stream.frame, len(frame), p.endpoint}:
		case <-s.closed:
			return
		}
	}
}

func (s *streamSwitch) receive() ([]byte, netip.AddrPort, error) {
	select {
	case s.arrived = <-s.arrivals:
		return s.arrived.buffer[:s.arrived.size], s.arrived.from, nil
	case <-s.closed:
		return nil, netip.AddrPort{}, net.ErrClosed
	}
}

func (s *streamSwitch) status() Status { return Status{Address: s.address, Up: true, Peers: s.count()} }

func (s *streamSwitch) close() error {
	err := s.listener.Close()
	s.accepting.Wait()
	close(s.closed)
	s.stop()
	s.mu.Lock()
	for _, p := range s.peers {
		p.stream.hangUp()
	}
	s.mu.Unlock()
	s.reading.Wait()
	return err
}

// DialStream is a station on the [ListenStream] at addr. If the connection is
// lost, Read makes it again.
func DialStream(ctx context.Context, addr string, node ipx.Node, log *slog.Logger) (*Virtual, error) {
	return openReopening(ctx, "stream:", addr, node, log, func(ctx context.Context) (_ frameConn, err error) {
		dialer := net.Dialer{Timeout: dialTimeout}
		dial := func(network, address string) (net.Conn, error) { return dialer.DialContext(ctx, network, address) }
		var conn net.Conn
		if path, ok := strings.CutPrefix(addr, unixPrefix); ok {
			conn, err = hostpath.AtSocket(path, dial)
		} else {
			conn, err = dial("tcp", addr)
		}
		if err != nil {
			return nil, fmt.Errorf("%s at %s: %w: check that the server is running and listens there", ethernetStream, addr, err)
		}
		return newStreamConn(conn), nil
	})
}
