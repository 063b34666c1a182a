package ipx

import (
	"cmp"
	"fmt"
	"maps"
	"time"
)

const (
	maxStations = 4096 // on each link
	// stationLifetime is well above the watchdog's interval, so that a
	// connected station is remembered.
	stationLifetime = time.Hour
)

// A Station is a sender and the way back to it. An IPX address alone is only a
// claim, so two Stations are equal only if their packets also came by the same
// link, framing and neighbour.
type Station struct {
	// Addr is the packet's source, with network 0 replaced by the cable's number.
	// A station on the cable keeps the network of its first packet to the
	// server, so it stays the same Station if the cable's number changes.
	Addr Addr

	port *port
	hop  Hop
}

// MaxPacket returns the length of the longest packet, header included, that
// the station's link carries. It is 0 for a Station that no Router made.
func (s Station) MaxPacket() int {
	if s.port == nil {
		return 0
	}
	return s.port.link.MaxPacket()
}

// Place returns the key of the station's entry in [Status.Stations]. One behind
// another router has no entry. Link is empty for a Station that no Router made.
func (s Station) Place() Place {
	if s.port == nil {
		return Place{Node: s.Addr.Node}
	}
	return Place{s.port.name, s.hop.Framing, s.Addr.Node}
}

// String returns the station's address, link and framing.
func (s Station) String() string {
	if s.port == nil {
		return s.Addr.String()
	}
	return fmt.Sprintf("%v on %s (%v)", s.Addr, s.port.name, s.hop.Framing)
}

type stationKey struct {
	framing Framing
	node    Node
}

type station struct {
	StationStatus
	knownAs Network // in its Station; 0 until it first sends to the server
}

// note applies change to the entry of a packet's sender, if that is on the
// cable and the table has room.
func (in *arrival) note(change func(*station)) {
	if !in.onCable() {
		return
	}
	p, key := in.cable.port, stationKey{in.hop.Framing, in.source.Node}
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.stations[key]
	if s == nil {
		if len(p.stations) == maxStations {
			return
		}
		s = &station{StationStatus: StationStatus{Place: in.party().place()}}
		p.stations[key] = s
	}
	s.Network, s.LastHeard = in.source.Network, time.Now()
	change(s)
}

// caller returns the sender of a packet to the server.
func (in *arrival) caller() Station {
	from := in.sender()
	in.note(func(s *station) {
		s.Packets++
		s.knownAs = cmp.Or(s.knownAs, from.Addr.Network)
		from.Addr.Network = s.knownAs
	})
	return from
}

// present returns the address by which a caller knows itself now. The caller holds p.mu.
func (p *port) present(to Station) Addr {
	s := p.stations[stationKey{to.hop.Framing, to.Addr.Node}]
	if s != nil && s.knownAs == to.Addr.Network && s.Network != 0 && to.hop.Node == to.Addr.Node {
		to.Addr.Network = s.Network
	}
	return to.Addr
}

func (p *port) expireStations(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	full := len(p.stations) == maxStations
	maps.DeleteFunc(p.stations, func(_ stationKey, s *station) bool {
		return now.Sub(s.LastHeard) > stationLifetime || full && s.Packets == 0
	})
}

func (p *port) appendStations(list []StationStatus) []StationStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.stations {
		list = append(list, s.StationStatus)
	}
	return list
}
