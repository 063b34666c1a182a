package ipx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
)

// A Framing is a way to carry IPX on a link; Novell calls it a frame type.
// Each framing on a cable is a network of its own.
type Framing uint8

// The four Ethernet framings, and the absence of one.
const (
	EthernetII Framing = iota // EtherType 8137
	Raw8023                   // a length, then the packet
	LLC8022                   // a length and an 802.2 header
	SNAP                      // a length, an 802.2 header and EtherType 8137
	Tunnel                    // a bare IPX packet

	framingCount = iota
)

var framingNames = [framingCount]string{
	EthernetII: "Ethernet_II",
	Raw8023:    "Ethernet_802.3",
	LLC8022:    "Ethernet_802.2",
	SNAP:       "Ethernet_SNAP",
	Tunnel:     "Tunnel",
}

// String returns the name that NET.CFG uses, such as "Ethernet_802.2".
func (f Framing) String() string {
	if f >= framingCount {
		return fmt.Sprintf("Framing(%d)", uint8(f))
	}
	return framingNames[f]
}

// MarshalText returns the framing's name.
func (f Framing) MarshalText() ([]byte, error) {
	if f >= framingCount {
		return nil, fmt.Errorf("unknown frame type %d", uint8(f))
	}
	return []byte(framingNames[f]), nil
}

// UnmarshalText accepts a framing's name in any letter case.
func (f *Framing) UnmarshalText(text []byte) error {
	for framing, name := range framingNames {
		if strings.EqualFold(name, string(text)) {
			*f = Framing(framing)
			return nil
		}
	}
	return fmt.Errorf("unknown frame type %q: use one of %s", text, strings.Join(framingNames[:], ", "))
}

// MaxFrame is the size of buffer that [Link.Read] needs: the longest Ethernet
// frame, with a VLAN tag.
const MaxFrame = offsetEtherType + vlanTagSize + 2 + maxEthernetData

const (
	offsetEtherType = 12
	vlanTagSize     = 4
	vlanIDMask      = 0x0FFF
	minFrame        = 60
	maxEthernetData = 1500 // a type field up to this is a length

	etherTypeIPX  = 0x8137
	etherTypeVLAN = 0x8100

	rawMark    = "\xFF\xFF" // the packet's own empty checksum
	llcHeader  = "\xE0\xE0\x03"
	snapHeader = "\xAA\xAA\x03\x00\x00\x00\x81\x37"
)

// ErrNotIPX reports a frame of another protocol. It wraps [ErrMalformed].
var ErrNotIPX = fmt.Errorf("%w: not an IPX frame", ErrMalformed)

// A Frame is an IPX packet with its Ethernet envelope.
type Frame struct {
	Framing     Framing
	Destination Node
	Source      Node
	VLAN        uint16 // the 802.1Q VLAN ID, or 0 for none
	Packet      Packet
}

// ParseFrame decodes an Ethernet frame in any of the four framings. The
// result's Packet is a view of b.
//
// The packet's length comes from its own header, since real drivers round the
// 802.3 length field up.
func ParseFrame(b []byte) (Frame, error) {
	if len(b) < offsetEtherType+vlanTagSize+2 {
		return Frame{}, ErrNotIPX
	}
	frame := Frame{Destination: Node(b[0:6]), Source: Node(b[6:12])}
	b = b[offsetEtherType:]
	if binary.BigEndian.Uint16(b) == etherTypeVLAN {
		frame.VLAN = binary.BigEndian.Uint16(b[2:]) & vlanIDMask
		b = b[vlanTagSize:]
	}
	etherType, data := binary.BigEndian.Uint16(b), b[2:]
	switch {
	case etherType == etherTypeIPX:
		frame.Framing = EthernetII
	case etherType > maxEthernetData:
		return Frame{}, ErrNotIPX
	case bytes.HasPrefix(data, []byte(rawMark)):
		frame.Framing = Raw8023
	case bytes.HasPrefix(data, []byte(llcHeader)):
		frame.Framing, data = LLC8022, data[len(llcHeader):]
	case bytes.HasPrefix(data, []byte(snapHeader)):
		frame.Framing, data = SNAP, data[len(snapHeader):]
	default:
		return Frame{}, ErrNotIPX
	}
	var err error
	frame.Packet, err = Parse(data)
	return frame, err
}

// AppendFrame appends frame to dst, padded to Ethernet's minimum of 60 bytes.
// An 802.3 length field does not count the padding. Tunnel, which has no frame
// of its own, is written as EthernetII.
func AppendFrame(dst []byte, frame Frame) []byte {
	start := len(dst)
	dst = append(dst, frame.Destination[:]...)
	dst = append(dst, frame.Source[:]...)
	if frame.VLAN != 0 {
		dst = binary.BigEndian.AppendUint16(dst, etherTypeVLAN)
		dst = binary.BigEndian.AppendUint16(dst, frame.VLAN&vlanIDMask)
	}
	switch frame.Framing {
	case Raw8023:
		dst = appendLength(dst, "", frame.Packet)
	case LLC8022:
		dst = appendLength(dst, llcHeader, frame.Packet)
	case SNAP:
		dst = appendLength(dst, snapHeader, frame.Packet)
	default:
		dst = binary.BigEndian.AppendUint16(dst, etherTypeIPX)
	}
	dst = append(dst, frame.Packet...)
	var padding [minFrame]byte
	return append(dst, padding[min(len(dst)-start, minFrame):]...)
}

// appendLength appends an 802.3 length field and the header that follows it.
func appendLength(dst []byte, header string, p Packet) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(header)+len(p)))
	return append(dst, header...)
}
