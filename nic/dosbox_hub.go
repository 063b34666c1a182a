package nic

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"

	"ncpd/ipx"
)

const (
	// hubNetwork is the source network of DOSBox's own answer to a registration.
	hubNetwork ipx.Network = 1

	// DOSBox-X puts ownMAC in a registration's count of routers crossed, and
	// its card's MAC address after the packet. The answer has the same mark.
	ownMAC = 'M'

	// pingSilence is after how many silent sweeps a client is pinged, and again.
	pingSilence = 5
)

var (
	errWrongNode     = fmt.Errorf("%w: the source is not the sender's node on this hub", ipx.ErrMalformed)
	errUnknownClient = errors.New("no client of the hub has this node")
)

// A DOSBoxHub is the hub that DOSBox joins with IPXNET CONNECT, and a link to
// its clients. It registers clients, answers pings and forwards between clients
// while Read is being called.
//
// A client's node is its IPv4 address and UDP port, or the MAC address that it
// asked for, and it may send from no other. A client is known by its first
// packet too, since DOSBox does not register again after a hub restarts.
type DOSBoxHub struct {
	tunnel
	node    ipx.Node
	closed  atomic.Bool
	clients peerTable // each holds one node at most
	padded  []byte    // guarded by clients.mu
}

// ListenDOSBox starts a hub on a UDP address such as "127.0.0.1:10213".
func ListenDOSBox(addr string) (*DOSBoxHub, error) {
	local, err := resolveTunnel(addr)
	if err != nil {
		return nil, err
	}
	conn, err := listenUDP("DOSBox hub", "udp4", local)
	if err != nil {
		return nil, err
	}
	h := &DOSBoxHub{node: tunnelNode(conn.LocalAddr().(*net.UDPAddr).AddrPort())}
	h.conn, h.name = conn, "dosbox:"+addr
	h.clients.start(h.pingIfSilent)
	return h, nil
}

// pingIfSilent keeps an idle DOSBox, which answers by itself, from ageing out.
func (h *DOSBoxHub) pingIfSilent(client *peer) {
	if client.silence%pingSilence == 0 {
		_ = h.send(appendControl(nil, h.node, ipx.Broadcast), client.endpoint) // it gets several chances
	}
}

// Node returns the hub's own node, which is made like a client's.
func (h *DOSBoxHub) Node() ipx.Node { return h.node }

// Addr returns the address that the hub listens on.
func (h *DOSBoxHub) Addr() net.Addr { return h.conn.LocalAddr() }

// Status returns the hub's address and how many clients it has.
func (h *DOSBoxHub) Status() Status {
	return Status{Address: h.Addr().String(), Up: true, Peers: h.clients.count()}
}

// Close closes the socket. Clients are not told: the tunnel has no sign-off.
func (h *DOSBoxHub) Close() error {
	h.closed.Store(true)
	h.clients.stop()
	return h.conn.Close()
}

// Read returns the next packet that is a broadcast or is not for a client.
// Registrations, pings and their answers are the hub's own business.
func (h *DOSBoxHub) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	for {
		p, trailer, from, err := h.receive()
		if err != nil {
			return nil, ipx.Hop{}, err
		}
		if isControl(p, ipx.Node{}) {
			h.register(p, trailer, from)
			continue
		}
		sender, forClient, err := h.forward(p, len(trailer) > 0, from)
		switch {
		case err != nil:
			return nil, ipx.Hop{}, err
		case isControl(p, ipx.Broadcast):
			_ = h.send(appendControl(h.control[:0], h.node, p.Source().Node), from) // the client shows the silence
		case !forClient && !isControl(p, h.node):
			return append(buf[:0], p...), ipx.Hop{Framing: ipx.Tunnel, Node: sender, Endpoint: from}, nil
		}
	}
}

// mayAsk reports whether a client may have node as its MAC address.
func (h *DOSBoxHub) mayAsk(node ipx.Node) bool {
	return !isGroup(node) && node != h.node && node != ipx.InternalNode && node != ipx.Node{}
}

// giveOwnNode gives a client the node that its endpoint makes, even if another
// has asked for that as a MAC address. The caller holds clients.mu.
func (h *DOSBoxHub) giveOwnNode(client *peer) {
	node := tunnelNode(client.endpoint)
	if squatter := h.clients.holder(node); squatter != nil {
		h.clients.remove(squatter)
	}
	h.clients.claim(client, node)
}

// register tells a client its node, as the destination of an empty packet.
func (h *DOSBoxHub) register(request ipx.Packet, trailer []byte, from netip.AddrPort) {
	h.clients.mu.Lock()
	defer h.clients.mu.Unlock()
	node, mark := tunnelNode(from), byte(0)
	if client := h.clients.heard(from); client != nil {
		h.clients.release(client)
		client.wanted, client.padded = ipx.Node{}, false
		if request[offsetRouters] == ownMAC && len(trailer) >= len(node) && h.mayAsk(ipx.Node(trailer)) {
			client.wanted = ipx.Node(trailer)
		}
		if client.wanted != (ipx.Node{}) && h.clients.inherit(client, client.wanted) {
			node, mark = client.wanted, ownMAC
		} else {
			h.giveOwnNode(client)
		}
	}
	hub := ipx.Addr{Network: hubNetwork, Node: h.node, Socket: tunnelSocket}
	answer := ipx.AppendPacket(h.control[:0], 0, hub, ipx.Addr{Node: node, Socket: tunnelSocket}, nil)
	answer[offsetRouters] = mark
	_ = h.send(answer, from) // the client reports the silence
}

// admit checks a packet's source, and reports whether the sender holds it. One
// that does not may reach this end alone. The caller holds clients.mu.
func (h *DOSBoxHub) admit(source ipx.Node, from netip.AddrPort) (holds bool, err error) {
	own := source == tunnelNode(from)
	known := h.clients.peers[from]
	switch {
	case known != nil && h.clients.holder(source) == known:
		known.silence = 0
		return true, nil
	case known != nil && source == known.wanted && h.mayAsk(source):
		// DOSBox-X's NE2000 sends from its MAC address even if that was refused.
		known.silence = 0
		if h.clients.holder(source) != nil {
			return false, nil
		}
		h.clients.release(known)
		return h.clients.claim(known, source), nil
	case known != nil, !own && (!h.mayAsk(source) || h.clients.holder(source) != nil):
		return false, errWrongNode
	}
	client := h.clients.heard(from)
	switch {
	case client == nil:
		return false, nil
	case own:
		h.giveOwnNode(client)
		return true, nil
	}
	return h.clients.claim(client, source), nil
}

// forward passes a client's packet to the others that it is for, and reports
// whether it was for one of them alone. One that cannot be sent is lost.
//
// sender is not the packet's source if the client does not hold that, so that
// the router does not pass the packet on.
func (h *DOSBoxHub) forward(p ipx.Packet, padded bool, from netip.AddrPort) (sender ipx.Node, forClient bool, err error) {
	h.clients.mu.Lock()
	defer h.clients.mu.Unlock()
	holds, err := h.admit(p.Source().Node, from)
	known := h.clients.peers[from]
	// Only an Ethernet card pads short packets, such as a shell's first query.
	if known != nil && padded && p.Source().Node != tunnelNode(from) {
		known.padded = true
	}
	to := p.Destination().Node
	client := h.clients.holder(to)
	switch {
	case holds && to == ipx.Broadcast:
		_ = h.broadcast(p, known)
	case holds && client != nil:
		_ = h.deliver(p, client)
	}
	if !holds {
		return tunnelNode(from), client != nil, err
	}
	return p.Source().Node, client != nil, nil
}

// Write sends p to one client or to all.
func (h *DOSBoxHub) Write(p ipx.Packet, to ipx.Hop) error {
	if err := checkTunnelWrite(p, to); err != nil {
		return err
	}
	if h.closed.Load() {
		return net.ErrClosed
	}
	h.clients.mu.Lock()
	defer h.clients.mu.Unlock()
	if to.Node == ipx.Broadcast {
		return h.broadcast(p, nil)
	}
	client := h.clients.holder(to.Node)
	if to.Endpoint.IsValid() {
		if client = h.clients.peers[to.Endpoint]; client == nil { // aged out, or found no room
			return h.send(p, to.Endpoint)
		}
	}
	if client == nil {
		return errUnknownClient
	}
	return h.deliver(p, client)
}

// broadcast sends p to every client but one, which may be nil. The caller holds clients.mu.
func (h *DOSBoxHub) broadcast(p ipx.Packet, except *peer) error {
	return h.clients.sendToAll(except, func(client *peer) error { return h.deliver(p, client) })
}

// deliver sends p in the form that the client needs. The caller holds clients.mu.
func (h *DOSBoxHub) deliver(p ipx.Packet, client *peer) error {
	if client.padded {
		var padding [cardPadding]byte
		h.padded = append(append(h.padded[:0], p...), padding[:]...)
		p = h.padded
	}
	return h.send(p, client.endpoint)
}

func (h *DOSBoxHub) send(p ipx.Packet, to netip.AddrPort) error {
	_, err := h.conn.WriteToUDPAddrPort(p, to)
	return err
}
