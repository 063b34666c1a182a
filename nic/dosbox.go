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
	// cardPadding follows each packet to DOSBox-X's NE2000. It wraps a datagram
	// in an 802.2 frame whose length leaves out the 802.2 header, so Novell's
	// drivers would find the packet that much too short.
	cardPadding = 3
	// tunnelSocket carries registrations and pings.
	tunnelSocket ipx.Socket = 0x0002
)

var errTunnelTooLong = fmt.Errorf("%w: too long for the DOSBox tunnel", ipx.ErrMalformed)

// tunnel is what the two ends of DOSBox's IPXNET share: one packet a datagram.
type tunnel struct {
	conn *net.UDPConn
	name string

	datagram [maxDatagram]byte    // the reader's own, like the next
	control  [ipx.HeaderSize]byte // an answer to a registration or a ping
}

// Name returns the kind of link and the address as it was given.
func (t *tunnel) Name() string { return t.name }

// Framings returns [ipx.Tunnel] alone.
func (t *tunnel) Framings() []ipx.Framing { return []ipx.Framing{ipx.Tunnel} }

// MaxPacket returns the longest packet that every DOSBox takes.
func (t *tunnel) MaxPacket() int { return tunnelMaxPacket - cardPadding }

// receive returns the next datagram's packet, what follows the packet, and the
// sender. Both slices are good until the next call.
func (t *tunnel) receive() (p ipx.Packet, trailer []byte, from netip.AddrPort, err error) {
	n, from, err := t.conn.ReadFromUDPAddrPort(t.datagram[:])
	if err != nil {
		return nil, nil, from, err
	}
	if p, err = ipx.Parse(t.datagram[:n]); err != nil {
		return nil, nil, from, err
	}
	if len(p) > tunnelMaxPacket {
		return nil, nil, from, errTunnelTooLong
	}
	return p, t.datagram[len(p):n], from, nil
}

// appendControl appends an empty packet between two nodes' tunnel sockets. To
// node 0 it is a registration, to everyone a ping, and otherwise a ping's answer.
func appendControl(dst []byte, from, to ipx.Node) ipx.Packet {
	return ipx.AppendPacket(dst, 0, ipx.Addr{Node: from, Socket: tunnelSocket}, ipx.Addr{Node: to, Socket: tunnelSocket}, nil)
}

func isControl(p ipx.Packet, to ipx.Node) bool {
	destination := p.Destination()
	return destination.Socket == tunnelSocket && destination.Node == to
}

func checkTunnelWrite(p ipx.Packet, to ipx.Hop) error {
	switch {
	case to.Framing != ipx.Tunnel:
		return errFraming
	case len(p) > tunnelMaxPacket-cardPadding:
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
