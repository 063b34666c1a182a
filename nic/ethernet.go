package nic

import (
	"log/slog"

	"ncpd/ipx"
)

// An Ethernet is a link on one of the host's interfaces, in all four framings.
// It needs Linux and CAP_NET_RAW, but no IPX in the kernel.
//
// It hears broadcasts and frames for the interface's own address, including
// those that other programs on this host send through the interface. It follows
// the interface by name: while that is down or missing, Read waits and Write
// fails.
type Ethernet struct{ card card }

// card is the part of an Ethernet that depends on the operating system.
type card interface {
	ipx.Link
	ipx.Recoverer
	ipx.Batcher
	Status() Status
}

// OpenEthernet opens the named interface, which must exist but may be down.
// Changes in its state go to log, which may be nil.
func OpenEthernet(name string, log *slog.Logger) (*Ethernet, error) {
	card, err := openCard(name, orDiscard(log))
	if err != nil {
		return nil, err
	}
	return &Ethernet{card}, nil
}

// Name returns "ethernet:" and the interface's name.
func (e *Ethernet) Name() string { return e.card.Name() }

// Node returns the interface's MAC address.
func (e *Ethernet) Node() ipx.Node { return e.card.Node() }

// Framings returns the four Ethernet framings.
func (e *Ethernet) Framings() []ipx.Framing { return e.card.Framings() }

// MaxPacket returns 1492, or less if the interface's MTU is under 1500.
func (e *Ethernet) MaxPacket() int { return e.card.MaxPacket() }

// Read implements [ipx.Link].
func (e *Ethernet) Read(buf []byte) (ipx.Packet, ipx.Hop, error) { return e.card.Read(buf) }

// Write implements [ipx.Link].
func (e *Ethernet) Write(p ipx.Packet, to ipx.Hop) error { return e.card.Write(p, to) }

// Recovered implements [ipx.Recoverer].
func (e *Ethernet) Recovered() <-chan struct{} { return e.card.Recovered() }

// BatchWrites implements [ipx.Batcher].
func (e *Ethernet) BatchWrites() { e.card.BatchWrites() }

// Flush implements [ipx.Batcher].
func (e *Ethernet) Flush() { e.card.Flush() }

// Status tells whether the interface carries frames.
func (e *Ethernet) Status() Status { return e.card.Status() }

// Close closes the socket and stops watching the interface.
func (e *Ethernet) Close() error { return e.card.Close() }
