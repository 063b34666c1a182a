package ipx

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// HeaderSize is the length of an IPX header.
const HeaderSize = 30

// Packet types to send with. Real stations are careless about the type, so a
// receiver goes by the socket.
const (
	TypeRIP = 1
	TypeSAP = 4
	TypeNCP = 17
)

const (
	offsetLength      = 2
	offsetHops        = 4
	offsetType        = 5
	offsetDestination = 6
	offsetSource      = 18

	noChecksum = 0xFFFF
)

// ErrMalformed is wrapped by every error about received bytes. Such an error
// concerns one packet only: count it and read on.
var ErrMalformed = errors.New("malformed packet")

// These are made once, so that a flood of bad packets allocates nothing.
var (
	errShortHeader = fmt.Errorf("%w: shorter than an IPX header", ErrMalformed)
	errBadLength   = fmt.Errorf("%w: the IPX length field does not fit the packet", ErrMalformed)
)

// A Packet is a view of one IPX packet, header first. Its methods trust the
// length, so get one from [Parse] or [AppendPacket].
type Packet []byte

// Parse returns the packet at the start of b, cut to the length in its header.
// It does not verify a checksum.
func Parse(b []byte) (Packet, error) {
	if len(b) < HeaderSize {
		return nil, errShortHeader
	}
	length := int(binary.BigEndian.Uint16(b[offsetLength:]))
	if length < HeaderSize || length > len(b) {
		return nil, errBadLength
	}
	return Packet(b[:length]), nil
}

// AppendPacket appends a packet with no checksum to dst. The result is a valid
// Packet if dst was empty, as in AppendPacket(buf[:0], ...).
func AppendPacket(dst []byte, packetType uint8, from, to Addr, payload []byte) Packet {
	dst = binary.BigEndian.AppendUint16(dst, noChecksum)
	dst = binary.BigEndian.AppendUint16(dst, uint16(HeaderSize+len(payload)))
	dst = append(dst, 0, packetType) // no router crossed yet
	dst = AppendAddr(dst, to)
	dst = AppendAddr(dst, from)
	return append(dst, payload...)
}

// Type returns the packet type.
func (p Packet) Type() uint8 { return p[offsetType] }

// Destination returns the address that the packet is for.
func (p Packet) Destination() Addr { return readAddr(p[offsetDestination:]) }

// Source returns the address that the sender claims.
func (p Packet) Source() Addr { return readAddr(p[offsetSource:]) }

// Payload returns the bytes after the header.
func (p Packet) Payload() []byte { return p[HeaderSize:] }

// hops returns how many routers the packet has crossed.
func (p Packet) hops() uint8 { return p[offsetHops] }

// setNetwork changes the source or the destination, which voids a checksum.
func (p Packet) setNetwork(offset int, n Network) {
	if Network(binary.BigEndian.Uint32(p[offset:])) != n {
		binary.BigEndian.PutUint32(p[offset:], uint32(n))
		binary.BigEndian.PutUint16(p, noChecksum)
	}
}
