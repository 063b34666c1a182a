package capture

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

const (
	sectionMagic = "\x0a\x0d\x0d\x0a"

	sectionBlock   = 0x0A0D0D0A
	interfaceBlock = 1
	oldPacketBlock = 2
	simpleBlock    = 3
	packetBlock    = 6

	resolutionOption = 9
	offsetOption     = 14

	blockOverhead = 12 // the type, and the length at both ends
	maxBlock      = 2 * maxFrame
	maxInterfaces = 4096
)

// leastBody has the blocks that matter here, and the size of their fixed fields.
var leastBody = map[uint32]int{sectionBlock: 16, interfaceBlock: 8, oldPacketBlock: 20, simpleBlock: 4, packetBlock: 20}

var errBadBlock = errors.New("a block's lengths do not agree")

// A blockGuard passes on only whole, checked pcapng blocks, without the options
// that nobody reads. pcapgo believes every length, and divides by a resolution
// that may be zero.
type blockGuard struct {
	in         *bufio.Reader
	order      binary.ByteOrder
	interfaces int
	snapLength uint32 // of the first interface
	block      []byte
	unread     []byte
}

func (g *blockGuard) Read(p []byte) (n int, err error) {
	for len(g.unread) == 0 {
		if _, err := g.in.Peek(1); errors.Is(err, io.EOF) {
			return 0, io.EOF
		}
		if err := g.next(); isEnd(err) {
			return 0, errTruncated
		} else if err != nil {
			return 0, err
		}
	}
	n = copy(p, g.unread)
	g.unread = g.unread[n:]
	return n, nil
}

func (g *blockGuard) next() error {
	head, err := g.in.Peek(blockOverhead)
	if err != nil {
		return err
	}
	if string(head[:4]) == sectionMagic {
		if g.order, g.interfaces = binary.LittleEndian, 0; head[8] == 0x1A {
			g.order = binary.BigEndian
		}
	}
	kind, length := g.order.Uint32(head), g.order.Uint32(head[4:])
	least, matters := leastBody[kind]
	switch {
	case length%4 != 0 || length < uint32(blockOverhead+least):
		return errBadBlock
	case !matters:
		_, err := io.CopyN(io.Discard, g.in, int64(length))
		return err
	case length > maxBlock:
		return fmt.Errorf("a block claims %d bytes, and the limit is %d", length, maxBlock)
	}
	g.block = slices.Grow(g.block[:0], int(length))[:length]
	if _, err := io.ReadFull(g.in, g.block); err != nil {
		return err
	}
	if g.order.Uint32(g.block[length-4:]) != length {
		return errBadBlock
	}
	body, err := g.check(kind, g.block[8:length-4])
	if err != nil {
		return err
	}
	g.unread = g.block[:blockOverhead+len(body)]
	g.order.PutUint32(g.unread[4:], uint32(len(g.unread)))
	return nil
}

// check returns the start of body that is to be passed on.
func (g *blockGuard) check(kind uint32, body []byte) ([]byte, error) {
	var captured uint32
	switch kind {
	case sectionBlock:
		return body[:leastBody[kind]], nil
	case interfaceBlock:
		return g.checkInterface(body)
	case simpleBlock:
		if captured = g.order.Uint32(body); captured > math.MaxInt32 {
			return nil, errBadBlock
		} else if g.snapLength != 0 {
			captured = min(captured, g.snapLength)
		}
	default:
		captured = g.order.Uint32(body[12:])
		if kind == packetBlock && g.order.Uint32(body) >= maxInterfaces {
			return nil, errors.New("a frame names no interface")
		}
	}
	if captured > uint32(len(body)-leastBody[kind]) {
		return nil, errBadBlock
	}
	return body, nil
}

func (g *blockGuard) checkInterface(body []byte) ([]byte, error) {
	if g.interfaces++; g.interfaces > maxInterfaces {
		return nil, fmt.Errorf("it lists more than %d interfaces", maxInterfaces)
	}
	snapLength := g.order.Uint32(body[4:])
	if snapLength > maxFrame {
		snapLength = 0 // no limit; pcapgo would allocate it
		g.order.PutUint32(body[4:], 0)
	}
	if g.interfaces == 1 {
		g.snapLength = snapLength
	}
	kept := body[:8]
	for options := body[8:]; len(options) >= 4; {
		code, length := g.order.Uint16(options), int(g.order.Uint16(options[2:]))
		size := 4 + (length+3)&^3
		if size > len(options) {
			return nil, errBadBlock
		}
		if code == resolutionOption && length == 1 {
			if power := options[4]; power > 19 && (power < 0x80 || power > 0x80+63) {
				return nil, errors.New("an interface has an impossible time resolution")
			}
			kept = append(kept, options[:size]...)
		} else if code == offsetOption && length == 8 {
			kept = append(kept, options[:size]...)
		}
		options = options[size:]
	}
	return kept, nil
}
