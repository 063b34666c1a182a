package server

import (
	"errors"
	"net"
	"net/netip"

	"ncpd/ncp"
)

const (
	// maxDatagram is what crosses an Ethernet without fragments.
	maxDatagram = 1472

	watchdogType = ncp.PacketType(0x3E3E)
	watchdogSize = 10 // its last byte is the question or the answer
)

// A UDPSocket is a [net.UDPConn], or something that stands in for one.
type UDPSocket interface {
	ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
}

// ServeUDP answers NCP over UDP until the socket is closed.
func (s *Server) ServeUDP(socket UDPSocket) error {
	t, buf := &udpTransport{socket}, make([]byte, 1<<16)
	for {
		n, endpoint, err := socket.ReadFromUDPAddrPort(buf)
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		from, packet := peer{transport: t, endpoint: unmapped(endpoint)}, ncp.Header(buf[:n])
		if n < watchdogSize || packet.Type() != watchdogType {
			s.handle(from, packet)
		} else if c := s.connection(uint32(packet.Connection())); c != nil && c.peer == from && packet[watchdogSize-1] == 'Y' {
			c.heard()
		} else {
			s.drops[dropWatchdog].Add(1)
		}
	}
}

func unmapped(endpoint netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(endpoint.Addr().Unmap(), endpoint.Port())
}

type udpTransport struct{ socket UDPSocket }

func (t *udpTransport) reply(to peer, packet []byte) {
	_, _ = t.socket.WriteToUDPAddrPort(packet, to.endpoint) // the station asks again
}

func (t *udpTransport) poll(to peer, connection uint16) (alive bool) {
	t.reply(to, append(ncp.AppendHeader(nil, watchdogType, 0, connection, 0), 0, 0, 0, '?'))
	return false
}

// notify leaves it to the status of the next reply, as over TCP.
func (t *udpTransport) notify(peer, uint16) {}

func (t *udpTransport) maxPacket(peer) int { return maxDatagram }
