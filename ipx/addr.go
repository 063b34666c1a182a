// Package ipx implements Novell's Internetwork Packet Exchange: addresses,
// packets, the four Ethernet framings, RIP and SAP, and a [Router] that puts a
// file server on any number of links.
//
// The package opens no sockets. It reaches a network through a [Link], which
// package nic provides. [Packet], [RIP] and [SAP] are views of bytes that the
// caller owns: a Parse function checks the length once, and nothing is copied.
package ipx

import (
	"encoding/binary"
	"fmt"
)

// A Network is an IPX network number. In a packet, 0 means "this cable".
type Network uint32

// AllNetworks asks a RIP request for every route. No network has this number.
const AllNetworks Network = 0xFFFFFFFF

// String returns eight hexadecimal digits.
func (n Network) String() string { return fmt.Sprintf("%08X", uint32(n)) }

// A Node identifies a station on its network. On Ethernet it is the MAC address.
type Node [6]byte

var (
	// Broadcast reaches every station on a cable.
	Broadcast = Node{0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF}
	// InternalNode is a server's node on its internal network.
	InternalNode = Node{5: 1}
)

// String returns twelve hexadecimal digits.
func (n Node) String() string { return fmt.Sprintf("%X", n[:]) }

// A Socket identifies a program on a station.
type Socket uint16

// Well-known sockets.
const (
	SocketNCP Socket = 0x0451
	SocketSAP Socket = 0x0452
	SocketRIP Socket = 0x0453
)

// String returns four hexadecimal digits.
func (s Socket) String() string { return fmt.Sprintf("%04X", uint16(s)) }

// An Addr is a whole IPX address.
type Addr struct {
	Network Network
	Node    Node
	Socket  Socket
}

// String returns the address as NETWORK:NODE:SOCKET.
func (a Addr) String() string { return fmt.Sprintf("%v:%v:%v", a.Network, a.Node, a.Socket) }

func readAddr(b []byte) Addr {
	return Addr{
		Network: Network(binary.BigEndian.Uint32(b)),
		Node:    Node(b[4:10]),
		Socket:  Socket(binary.BigEndian.Uint16(b[10:])),
	}
}

// AppendAddr appends the twelve bytes of an address, as packets and the bindery hold it.
func AppendAddr(dst []byte, a Addr) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(a.Network))
	dst = append(dst, a.Node[:]...)
	return binary.BigEndian.AppendUint16(dst, uint16(a.Socket))
}
