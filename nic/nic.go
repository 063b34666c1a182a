// Package nic provides the links that IPX travels on. Each is an [ipx.Link].
//
//   - [OpenEthernet] is a real interface, on Linux.
//   - [ListenDOSBox] and [DialDOSBox] are the two ends of DOSBox's IPXNET tunnel.
//   - [Cable] is an Ethernet in memory, for tests.
//   - [Lossy] and [Recorder] wrap another link.
package nic

import (
	"errors"

	"ncpd/ipx"
)

const (
	ethernetMTU  = 1500
	snapOverhead = 8 // the most that a framing takes from the MTU

	// socketBuffer holds a request from each of 1,000 stations. The system
	// may grant less.
	socketBuffer = 4 << 20
)

var (
	errFraming = errors.New("the link does not carry this framing")
	errTooLong = errors.New("the packet is too long for the link")
)

func ethernetFramings() []ipx.Framing {
	return []ipx.Framing{ipx.EthernetII, ipx.Raw8023, ipx.LLC8022, ipx.SNAP}
}

// readFrame decodes a received Ethernet frame into the results of Link.Read.
func readFrame(b []byte) (ipx.Packet, ipx.Hop, error) {
	frame, err := ipx.ParseFrame(b)
	return frame.Packet, ipx.Hop{Framing: frame.Framing, Node: frame.Source}, err
}

// wrapper is the base of a link that wraps another.
type wrapper struct{ ipx.Link }

// Recovered passes [ipx.Recoverer] through.
func (w wrapper) Recovered() <-chan struct{} {
	if link, ok := w.Link.(ipx.Recoverer); ok {
		return link.Recovered()
	}
	return nil
}
