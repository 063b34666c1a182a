package nic

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"

	"ncpd/ipx"
)

const (
	// tunnelMaxPacket keeps a packet under DOSBox's 1424-byte buffer.
	tunnelMaxPacket = 1423
	// tunnelSocket carries registrations and pings.
	tunnelSocket ipx.Socket = 0x0002

	// maxDatagram is room for any datagram. Windows fails the read of one that
	// does not fit.
	maxDatagram = 1 << 16
)

var errTunnelTooLong = fmt.Errorf("%w: too long for the DOSBox tunnel", ipx.ErrMalformed)

// tunnel is what the two ends of DOSBox's IPXNET share: one packet a datagram.
type tunnel struct {
	conn     *net.UDPConn
	name     string
	node     ipx.Node
	datagram [maxDatagram]byte // the reader's own
}

// Name returns "dosbox:" and the address as it was given.
func (t *tunnel) Name() string { return t.name }

// Node returns this end's node.
func (t *tunnel) Node() ipx.Node { return t.node }

// Framings returns [ipx.Tunnel] alone.
func (t *tunnel) Framings() []ipx.Framing { return []ipx.Framing{ipx.Tunnel} }

// MaxPacket returns the longest packet that DOSBox takes.
func (t *tunnel) MaxPacket() int { return tunnelMaxPacket }

// receive returns the next datagram's packet, copied into buf, and its sender.
func (t *tunnel) receive(buf []byte) (ipx.Packet, netip.AddrPort, error) {
	n, from, err := t.conn.ReadFromUDPAddrPort(t.datagram[:])
	if err != nil {
		return nil, from, err
	}
	p, err := ipx.Parse(t.datagram[:n])
	if err != nil {
		return nil, from, err
	}
	if len(p) > tunnelMaxPacket {
		return nil, from, errTunnelTooLong
	}
	return append(buf[:0], p...), from, nil
}

func checkTunnelWrite(p ipx.Packet, to ipx.Hop) error {
	switch {
	case to.Framing != ipx.Tunnel:
		return errFraming
	case len(p) > tunnelMaxPacket:
		return errTooLong
	}
	return nil
}

// tunnelNode returns the node that DOSBox's own hub gives an endpoint: its IPv4
// address, then its port.
func tunnelNode(endpoint netip.AddrPort) ipx.Node {
	var node ipx.Node
	ip := endpoint.Addr().As16()
	copy(node[:4], ip[12:])
	binary.BigEndian.PutUint16(node[4:], endpoint.Port())
	return node
}

// resolveTunnel takes IPv4 only, since a node has no room for more.
func resolveTunnel(addr string) (*net.UDPAddr, error) {
	if addr == "" {
		return nil, fmt.Errorf("no address for the DOSBox tunnel: %s", tunnelAddrCure)
	}
	udp, err := net.ResolveUDPAddr("udp4", addr)
	if err != nil {
		return nil, fmt.Errorf("DOSBox tunnel: %w: %s", err, tunnelAddrCure)
	}
	return udp, nil
}

const tunnelAddrCure = "give an IPv4 host and a port, such as 127.0.0.1:10213"
