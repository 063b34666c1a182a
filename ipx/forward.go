package ipx

import (
	"encoding/binary"
	"slices"
)

// A type 20 packet, such as NetBIOS sends, goes to every network. Its payload
// starts with room for the numbers of those that it has crossed.
const (
	typePropagated  = 20
	maxPropagations = 8
)

// forward passes on a packet for another network. It reports false if the
// packet is the server's own after all, or there is no such network.
func (r *Router) forward(in *arrival, to Addr) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	out, hop := r.own[to.Network], Hop{Node: to.Node}
	if out != nil {
		if to.Node == out.port.link.Node() {
			return false
		}
		hop.Framing = out.framing
	} else if known := r.routes.entries[to.Network]; known != nil {
		best, beyond := known.beyond(in.cable)
		// Either way the next router has heard the packet itself: it is on the
		// sender's cable, or shares our card. A second copy would seem to come
		// from another station.
		if !beyond || best.cable.port == in.cable.port && best.hop.Node == best.cable.port.link.Node() {
			r.drop(dropNotForUs)
			return true
		}
		out, hop = best.cable, best.hop
	} else {
		return false
	}
	switch {
	case !r.vouch(in):
		r.drop(dropForged)
	case in.packet.hops() >= Unreachable:
		r.drop(dropHops)
	default:
		in.packet[offsetHops]++
		r.pass(in.packet, out, hop)
	}
	return true
}

// vouch reports whether a packet's source is its sender's to give. Past this
// router, the source is all that tells one station from another, so a false one
// could use somebody else's connection. It fills in the network of a station
// that does not know it. The caller holds r.mu.
func (r *Router) vouch(in *arrival) bool {
	c, source := in.cable, in.source
	if c.goesBy(source.Network) && in.hop.Node == source.Node {
		if c.framing == Tunnel { // DOSBox sends whatever the program left here
			in.packet[offsetHops] = 0
		}
		in.packet.setNetwork(offsetSource, c.network())
		return true
	}
	// No router speaks for a station on another of our links.
	if own := r.own[source.Network]; own != nil && own.port != c.port {
		return false
	}
	return slices.ContainsFunc(r.routes.entries[source.Network], func(o offer) bool {
		return o.cable.port == c.port && o.hop.Node == in.hop.Node && o.hop.Endpoint == in.hop.Endpoint
	})
}

// propagate copies a type 20 broadcast to each cable that it has not crossed.
func (r *Router) propagate(in *arrival) {
	list := in.packet.Payload()
	if len(list) < 4*maxPropagations {
		r.drop(dropMalformed)
		return
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	if !r.vouch(in) {
		r.drop(dropForged)
		return
	}
	hops := int(in.packet.hops())
	if hops >= maxPropagations {
		r.drop(dropHops)
		return
	}
	crossed := func(c *cable) bool {
		for entry := range slices.Chunk(list[:4*hops], 4) {
			if Network(binary.BigEndian.Uint32(entry)) == c.network() {
				return true
			}
		}
		return false
	}
	// The list ends loops, but routers side by side would still multiply each
	// other's copies. So only the copy that came the best way goes on.
	source := in.packet.Source().Network
	way := r.own[source]
	if way == nil {
		way = r.routes.entries[source].best().cable
	}
	if crossed(in.cable) || way != in.cable {
		r.drop(dropLoop)
		return
	}
	binary.BigEndian.PutUint32(list[4*hops:], uint32(in.cable.network()))
	binary.BigEndian.PutUint16(in.packet, noChecksum)
	in.packet[offsetHops]++
	for _, c := range r.cables {
		if c != in.cable && !crossed(c) {
			in.packet.setNetwork(offsetDestination, c.network())
			r.pass(in.packet, c, Hop{Framing: c.framing, Node: Broadcast})
		}
	}
}

func (r *Router) pass(packet Packet, out *cable, hop Hop) {
	if out.framing == Raw8023 { // which is known by its empty checksum
		binary.BigEndian.PutUint16(packet, noChecksum)
	}
	r.write(out.port, packet, hop)
}
