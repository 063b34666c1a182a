package nic

import (
	"errors"
	"log/slog"
	"net/netip"

	"ncpd/ipx"
)

var errPeerGone = errors.New("the station's emulator has disconnected")

// A frameSwitch is an Ethernet switch between a tunnel's peers and this end.
//
// The first peer to send from a MAC address holds it. Another that uses it
// reaches this end, which tells the two apart by their endpoints, but no other
// peer. So does a peer that the table has no room for.
type frameSwitch struct {
	peerTable
	node ipx.Node
	log  *slog.Logger
	// transmit is called under mu.
	transmit func(frame []byte, to netip.AddrPort) error
}

// forward passes a peer's frame to the other peers that it is for.
func (s *frameSwitch) forward(frame []byte, from netip.AddrPort) {
	if !fitsEthernet(frame) {
		return
	}
	source := frameSource(frame)
	if isGroup(source) || source == s.node {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.heard(from)
	switch {
	case p == nil:
	case frameDestination(frame) == s.node:
		s.claim(p, source)
	case s.inherit(p, source):
		_ = s.deliver(frame, p) // lost, as on a cable
	case s.holder(source) != nil && p.wanted == (ipx.Node{}):
		p.wanted = source
		s.log.Warn("two emulators have one MAC address, so the second reaches only this server: give each its own",
			"mac", source, "first", s.holder(source).endpoint, "second", from)
	}
}

// deliver sends a frame to the holder of its destination or, if there is none,
// to every peer.
func (s *frameSwitch) deliver(frame []byte, except *peer) error {
	if holder := s.holder(frameDestination(frame)); holder != nil {
		if holder == except {
			return nil
		}
		return s.transmit(frame, holder.endpoint)
	}
	return s.sendToAll(except, func(p *peer) error { return s.transmit(frame, p.endpoint) })
}

func (s *frameSwitch) send(frame []byte, to netip.AddrPort) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if to.IsValid() && !isGroup(frameDestination(frame)) {
		return s.transmit(frame, to)
	}
	return s.deliver(frame, nil)
}
