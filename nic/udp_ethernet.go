package nic

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"

	"ncpd/ipx"
)

const udpEthernet = "Ethernet in UDP"

// ListenUDPEthernet is a switch for emulators that send one frame a datagram
// to addr, as QEMU's dgram back end and VirtualBox's UDPTunnel do. It learns
// peers as they speak, and forwards between them while Read is being called.
func ListenUDPEthernet(addr string, node ipx.Node, log *slog.Logger) (*Virtual, error) {
	local, err := resolveUDPEthernet(addr)
	if err != nil {
		return nil, err
	}
	conn, err := listenUDP(udpEthernet, family("udp", local.IP), local)
	if err != nil {
		return nil, err
	}
	s := &udpSwitch{conn: conn}
	s.node, s.log = node, orDiscard(log)
	s.transmit = func(frame []byte, to netip.AddrPort) error {
		_, err := conn.WriteToUDPAddrPort(frame, to)
		return err
	}
	s.start(nil)
	return &Virtual{name: "udp-ethernet:" + addr, node: node, medium: s, peers: &s.peerTable}, nil
}

func resolveUDPEthernet(addr string) (*net.UDPAddr, error) {
	udp, err := net.ResolveUDPAddr("udp", addr)
	if err != nil || addr == "" {
		return nil, addressError(udpEthernet, addr, err)
	}
	return udp, nil
}

func addressError(what, addr string, cause error) error {
	const cure = "give a host and a port, such as 127.0.0.1:10214"
	if cause == nil {
		return fmt.Errorf("%s: no address: %s", what, cure)
	}
	return fmt.Errorf("%s at %q: %w: %s", what, addr, cause, cure)
}

type udpSwitch struct {
	frameSwitch
	conn     *net.UDPConn
	datagram [maxDatagram]byte // the reader's own
}

func (s *udpSwitch) receive() ([]byte, netip.AddrPort, error) {
	n, from, err := s.conn.ReadFromUDPAddrPort(s.datagram[:])
	if err != nil {
		return nil, from, err
	}
	s.forward(s.datagram[:n], from)
	return s.datagram[:n], from, nil
}

func (s *udpSwitch) status() Status {
	return Status{Address: s.conn.LocalAddr().String(), Up: true, Peers: s.count()}
}

func (s *udpSwitch) close() error {
	s.stop()
	return s.conn.Close()
}

// DialUDPEthernet is a station on the [ListenUDPEthernet] at addr. There is no
// handshake, so it succeeds whether or not anything listens.
func DialUDPEthernet(addr string, node ipx.Node) (*Virtual, error) {
	remote, err := resolveUDPEthernet(addr)
	if err != nil {
		return nil, err
	}
	conn, err := net.DialUDP("udp", nil, remote)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", udpEthernet, err)
	}
	return &Virtual{name: "udp-ethernet:" + addr, node: node, medium: &udpStation{conn: conn}}, nil
}

type udpStation struct {
	conn     *net.UDPConn
	datagram [maxDatagram]byte // the reader's own
}

func (s *udpStation) receive() ([]byte, netip.AddrPort, error) {
	for {
		if n, err := s.conn.Read(s.datagram[:]); !farEndAway(err) {
			return s.datagram[:n], netip.AddrPort{}, err
		}
	}
}

func (s *udpStation) send(frame []byte, _ netip.AddrPort) error { return writeConnected(s.conn, frame) }
func (s *udpStation) close() error                              { return s.conn.Close() }

func (s *udpStation) status() Status { return Status{Address: s.conn.RemoteAddr().String(), Up: true} }
