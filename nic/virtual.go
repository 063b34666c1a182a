package nic

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"

	"ncpd/ipx"
)

const ethernetHeaderSize = 14

var (
	errFrameSize   = fmt.Errorf("%w: too short or too long for an Ethernet frame", ipx.ErrMalformed)
	errFrameSource = fmt.Errorf("%w: the source is a group address, or this end's own", ipx.ErrMalformed)
)

// A Virtual is a network card on an Ethernet that emulators share, in all four
// framings. Its constructors take the card's MAC address, which must be unique
// there and not a group address, and a log, which may be nil.
type Virtual struct {
	name      string
	node      ipx.Node
	medium    medium
	peers     *peerTable      // nil unless this end is the switch
	recovered <-chan struct{} // nil if the medium is never down

	mu     sync.Mutex // guards out and closed
	out    []byte
	closed bool
}

// A medium carries whole Ethernet frames for a Virtual.
type medium interface {
	// receive waits for a frame, which is good until the next call. Its errors
	// are those of Link.Read.
	receive() (frame []byte, from netip.AddrPort, err error)
	// send is called by one goroutine at a time. to may be zero.
	send(frame []byte, to netip.AddrPort) error
	status() Status
	close() error
}

// A frameBuffer has a spare byte, which shows that a frame was too long.
type frameBuffer [ipx.MaxFrame + 1]byte

func frameDestination(frame []byte) ipx.Node { return ipx.Node(frame[0:6]) }
func frameSource(frame []byte) ipx.Node      { return ipx.Node(frame[6:12]) }

func fitsEthernet(frame []byte) bool {
	return len(frame) >= ethernetHeaderSize && len(frame) <= ipx.MaxFrame
}

// isFor reports whether the card with this node takes the frame.
func isFor(node ipx.Node, frame []byte) bool {
	to := frameDestination(frame)
	return to == node || to == ipx.Broadcast
}

// Name returns the kind of link and its address as it was given.
func (v *Virtual) Name() string { return v.name }

// Node returns the card's MAC address.
func (v *Virtual) Node() ipx.Node { return v.node }

// Framings returns the four Ethernet framings.
func (v *Virtual) Framings() []ipx.Framing { return ethernetFramings() }

// MaxPacket returns 1492.
func (v *Virtual) MaxPacket() int { return ethernetMTU - snapOverhead }

// Recovered implements [ipx.Recoverer].
func (v *Virtual) Recovered() <-chan struct{} { return v.recovered }

// Status returns the link's address and state.
func (v *Virtual) Status() Status { return v.medium.status() }

// Read returns the next IPX frame for this card or for everyone.
func (v *Virtual) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	for {
		b, from, err := v.medium.receive()
		switch {
		case err != nil:
			return nil, ipx.Hop{}, err
		case !fitsEthernet(b):
			return nil, ipx.Hop{}, errFrameSize
		case !isFor(v.node, b):
			continue
		}
		frame, err := ipx.ParseFrame(buf[:copy(buf, b)])
		switch {
		case errors.Is(err, ipx.ErrNotIPX), frame.VLAN != 0:
			continue
		case err != nil:
			return nil, ipx.Hop{}, err
		case isGroup(frame.Source), frame.Source == v.node:
			return nil, ipx.Hop{}, errFrameSource
		}
		if v.peers != nil && v.peers.heldByAnother(frame.Source, from) {
			// Past a router nothing would tell it from the address's holder.
			frame.Packet[offsetRouters] = ipx.Unreachable
		}
		return frame.Packet, ipx.Hop{Framing: frame.Framing, Node: frame.Source, Endpoint: from}, nil
	}
}

// Write implements [ipx.Link].
func (v *Virtual) Write(p ipx.Packet, to ipx.Hop) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case v.closed:
		return net.ErrClosed
	case to.Framing > ipx.SNAP:
		return errFraming
	case len(p) > v.MaxPacket():
		return errTooLong
	}
	v.out = ipx.AppendFrame(v.out[:0], ipx.Frame{Framing: to.Framing, Destination: to.Node, Source: v.node, Packet: p})
	return v.medium.send(v.out, to.Endpoint)
}

// Close implements [ipx.Link].
func (v *Virtual) Close() error {
	v.mu.Lock()
	again := v.closed
	v.closed = true
	v.mu.Unlock()
	if again {
		return nil
	}
	return v.medium.close()
}
