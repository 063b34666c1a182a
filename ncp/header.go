// Package ncp is the wire format of the NetWare Core Protocol: the header,
// completion codes, a reader and a writer for its mixed byte orders, and the
// layouts that both a server and a workstation need. It does no I/O.
package ncp

import "encoding/binary"

// A PacketType is the first word of every NCP packet.
type PacketType uint16

// The packet types.
const (
	CreateConnection  PacketType = 0x1111
	Request           PacketType = 0x2222
	Reply             PacketType = 0x3333
	DestroyConnection PacketType = 0x5555
	Burst             PacketType = 0x7777 // has a [BurstHeader]
	Working           PacketType = 0x9999 // the request has arrived and is not finished
)

// Header sizes. A request's includes its function byte, and a reply's its
// completion code and connection status.
const (
	RequestHeaderSize = 7
	ReplyHeaderSize   = 8
)

// Bits of a reply's connection status.
const (
	StatusBadConnection  = 0x01
	StatusNoConnection   = 0x04
	StatusServerDown     = 0x10
	StatusMessageWaiting = 0x40
)

// A Header is a view of a packet's first bytes. Its methods trust the length,
// so check that against the header size first.
type Header []byte

// Type returns the packet type.
func (h Header) Type() PacketType { return PacketType(binary.BigEndian.Uint16(h)) }

// Sequence returns the number that pairs a request with its reply.
func (h Header) Sequence() uint8 { return h[2] }

// Connection returns the connection number, whose two bytes lie apart.
func (h Header) Connection() uint16 { return uint16(h[5])<<8 | uint16(h[3]) }

// Task returns the number of the workstation's task.
func (h Header) Task() uint8 { return h[4] }

// Function returns a request's function.
func (h Header) Function() uint8 { return h[6] }

// Code returns a reply's completion code.
func (h Header) Code() Code { return Code(h[6]) }

// Status returns a reply's connection status.
func (h Header) Status() uint8 { return h[7] }

// AppendHeader appends the six bytes that requests and replies have in common.
func AppendHeader(dst []byte, t PacketType, sequence uint8, connection uint16, task uint8) []byte {
	return append(dst, byte(t>>8), byte(t), sequence, byte(connection), task, byte(connection>>8))
}

// SubfunctionOffset returns where a request for the function has its
// subfunction byte, or 0 if the function has none. At offset 9 it follows a
// length word, which clients get wrong and a server must ignore.
func SubfunctionOffset(function uint8) int {
	switch function {
	case 17, 21, 22, 23:
		return RequestHeaderSize + 2
	case 32, 34, 86, 87, 111:
		return RequestHeaderSize
	}
	return 0
}
