package spx

import "encoding/binary"

const (
	// PacketType is SPX's in the IPX header.
	PacketType = 5
	// HeaderSize is the length of the header that follows IPX's.
	HeaderSize = 12
	// MaxMessage is the most data in a packet that every network carries.
	MaxMessage = 534
	// NoID is the destination of a request for a connection.
	NoID = 0xFFFF
)

// The bits of a header's Control.
const (
	System       = 0x80 // the packet has no data, and uses up no sequence number
	SendAck      = 0x40
	EndOfMessage = 0x10
)

// The datastream types that end a connection. All others are the application's.
const (
	Terminate    = 0xFE
	TerminateAck = 0xFF
)

// A Header is SPX's.
type Header struct {
	Control, Datastream uint8
	Source, Destination uint16 // each end's ID for the connection
	Sequence            uint16
	Acknowledge         uint16 // the next sequence number that the sender expects
	Allocation          uint16 // the highest that it has room for
}

// Parse splits the payload of an IPX packet. It reports false if that is too short.
func Parse(payload []byte) (h Header, data []byte, ok bool) {
	size, err := binary.Decode(payload, binary.BigEndian, &h)
	return h, payload[size:], err == nil
}

// Packet returns the payload of an IPX packet.
func (h Header) Packet(data []byte) []byte {
	packet, _ := binary.Append(make([]byte, 0, HeaderSize+len(data)), binary.BigEndian, h) // its fields are all numbers
	return append(packet, data...)
}

// IsConnect reports whether the packet asks for a connection.
func (h Header) IsConnect() bool { return h.Destination == NoID && h.Control&System != 0 }

// IsData reports whether the packet has a message of the application's.
func (h Header) IsData() bool { return h.Control&System == 0 && h.Datastream < Terminate }

// ahead returns how far one sequence number is past another. They wrap round.
func ahead(a, b uint16) int { return int(int16(a - b)) }
