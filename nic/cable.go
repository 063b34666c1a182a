package nic

import (
	"encoding/binary"
	"fmt"
	"net"
	"slices"
	"sync"

	"ncpd/ipx"
)

// cableQueue is how many frames wait for a station before more are dropped.
const cableQueue = 2048

// A Cable is an Ethernet in memory. It carries real frames, and waits only on
// channels, so it works under testing/synctest.
type Cable struct {
	mu       sync.Mutex // guards the fields below
	stations map[ipx.Node]*cableLink
	attached uint32
	spare    [][]byte // frame buffers, for reuse
}

// NewCable returns a cable with nothing on it.
func NewCable() *Cable {
	return &Cable{stations: make(map[ipx.Node]*cableLink)}
}

// Attach adds a station that hears and sends the given Ethernet framings, or
// all four if none is given. Each station gets a node of its own.
func (c *Cable) Attach(framings ...ipx.Framing) ipx.Link {
	if len(framings) == 0 {
		framings = ethernetFramings()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.attached++
	link := &cableLink{
		cable:    c,
		name:     fmt.Sprintf("cable:%d", c.attached),
		node:     ipx.Node{0x02}, // a locally administered MAC address
		framings: slices.Clone(framings),
		inbox:    make(chan []byte, cableQueue),
	}
	binary.BigEndian.PutUint32(link.node[2:], c.attached)
	c.stations[link.node] = link
	return link
}

// deliver queues frame for a station that can hear it. The caller holds c.mu.
func (c *Cable) deliver(to *cableLink, frame ipx.Frame) {
	if to.node == frame.Source || !slices.Contains(to.framings, frame.Framing) || len(to.inbox) == cap(to.inbox) {
		return
	}
	var buf []byte
	if last := len(c.spare) - 1; last >= 0 {
		buf, c.spare = c.spare[last], c.spare[:last]
	}
	to.inbox <- ipx.AppendFrame(buf[:0], frame)
}

type cableLink struct {
	cable    *Cable
	name     string
	node     ipx.Node
	framings []ipx.Framing
	inbox    chan []byte // sent to and closed under cable.mu
	closed   bool        // guarded by cable.mu
}

func (l *cableLink) Name() string            { return l.name }
func (l *cableLink) Node() ipx.Node          { return l.node }
func (l *cableLink) Framings() []ipx.Framing { return slices.Clone(l.framings) }
func (l *cableLink) MaxPacket() int          { return ethernetMTU - snapOverhead }

func (l *cableLink) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	frame := <-l.inbox
	c := l.cable
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.closed {
		return nil, ipx.Hop{}, net.ErrClosed
	}
	c.spare = append(c.spare, frame)
	return readFrame(buf[:copy(buf, frame)])
}

func (l *cableLink) Write(p ipx.Packet, to ipx.Hop) error {
	c := l.cable
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case l.closed:
		return net.ErrClosed
	case to.Framing == ipx.Tunnel || !slices.Contains(l.framings, to.Framing):
		return errFraming
	case len(p) > l.MaxPacket():
		return errTooLong
	}
	frame := ipx.Frame{Framing: to.Framing, Destination: to.Node, Source: l.node, Packet: p}
	if to.Node == ipx.Broadcast {
		for _, station := range c.stations {
			c.deliver(station, frame)
		}
	} else if station := c.stations[to.Node]; station != nil {
		c.deliver(station, frame)
	}
	return nil
}

func (l *cableLink) Close() error {
	l.cable.mu.Lock()
	defer l.cable.mu.Unlock()
	if !l.closed {
		l.closed = true
		delete(l.cable.stations, l.node)
		close(l.inbox)
	}
	return nil
}
