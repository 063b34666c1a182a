package nic

import (
	"container/list"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"ncpd/ipx"
)

const (
	// maxHubClients is twice the connections that a server has.
	maxHubClients = 2000
	// hubNetwork is the source network of DOSBox's own answer to a registration.
	hubNetwork ipx.Network = 1
)

var (
	errWrongNode     = fmt.Errorf("%w: the source is not the sender's node on this hub", ipx.ErrMalformed)
	errUnknownClient = errors.New("no client of the hub has this node")
)

// A DOSBoxHub is the hub that DOSBox joins with IPXNET CONNECT, and a link to
// its clients. It registers clients and forwards between them while Read is
// being called.
//
// A client's node is its IPv4 address and UDP port, and it may send from no
// other. So a client carries on after the hub restarts, although DOSBox never
// registers twice. The hub remembers 2,000 clients; one more displaces the
// longest silent, until that one speaks again.
type DOSBoxHub struct {
	tunnel
	closed atomic.Bool

	mu      sync.Mutex // guards clients and recent
	clients map[ipx.Node]*list.Element
	recent  list.List // of netip.AddrPort, the last to speak first
}

// ListenDOSBox starts a hub on a UDP address such as "127.0.0.1:10213".
func ListenDOSBox(addr string) (*DOSBoxHub, error) {
	local, err := resolveTunnel(addr)
	if err != nil {
		return nil, err
	}
	conn, err := net.ListenUDP("udp4", local)
	switch {
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("DOSBox hub: %w: choose a port from 1024 up, such as 10213", err)
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("DOSBox hub: %w: stop the program that has the port, or choose another", err)
	case err != nil:
		return nil, fmt.Errorf("DOSBox hub: %w", err)
	}
	// The default sizes work too, but hold less of a burst.
	_ = conn.SetReadBuffer(socketBuffer)
	_ = conn.SetWriteBuffer(socketBuffer)
	h := &DOSBoxHub{clients: make(map[ipx.Node]*list.Element)}
	h.conn, h.name = conn, "dosbox:"+addr
	h.node = tunnelNode(conn.LocalAddr().(*net.UDPAddr).AddrPort())
	return h, nil
}

// Addr returns the address that the hub listens on.
func (h *DOSBoxHub) Addr() net.Addr { return h.conn.LocalAddr() }

// Close closes the socket. Clients are not told: the tunnel has no sign-off.
func (h *DOSBoxHub) Close() error {
	h.closed.Store(true)
	return h.conn.Close()
}

// Read returns the next packet that is a broadcast or is not for a client.
func (h *DOSBoxHub) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	for {
		p, endpoint, err := h.receive(buf)
		if err != nil {
			return nil, ipx.Hop{}, err
		}
		from := ipx.Hop{Framing: ipx.Tunnel, Node: tunnelNode(endpoint), Endpoint: endpoint}
		to := p.Destination()
		if to.Socket == tunnelSocket && to.Node == (ipx.Node{}) {
			h.register(from, buf)
			continue
		}
		if p.Source().Node != from.Node {
			return nil, ipx.Hop{}, errWrongNode
		}
		h.heard(from)
		// A forwarded packet that cannot be sent is lost, as on a cable.
		if to.Node == ipx.Broadcast {
			_ = h.broadcast(p, endpoint)
		} else if client, ok := h.client(to.Node); ok {
			_ = h.send(p, client)
			continue
		}
		return p, from, nil
	}
}

// register tells a client its node, as the destination of an empty packet.
func (h *DOSBoxHub) register(client ipx.Hop, buf []byte) {
	h.heard(client)
	from := ipx.Addr{Network: hubNetwork, Node: h.node, Socket: tunnelSocket}
	to := ipx.Addr{Node: client.Node, Socket: tunnelSocket}
	_ = h.send(ipx.AppendPacket(buf[:0], 0, from, to, nil), client.Endpoint) // the client reports the silence
}

func (h *DOSBoxHub) heard(client ipx.Hop) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.clients[client.Node]; known != nil {
		h.recent.MoveToFront(known)
		return
	}
	if len(h.clients) == maxHubClients {
		silent := h.recent.Remove(h.recent.Back()).(netip.AddrPort)
		delete(h.clients, tunnelNode(silent))
	}
	h.clients[client.Node] = h.recent.PushFront(client.Endpoint)
}

func (h *DOSBoxHub) client(node ipx.Node) (netip.AddrPort, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.clients[node]
	if known == nil {
		return netip.AddrPort{}, false
	}
	return known.Value.(netip.AddrPort), true
}

// Write sends p to one client or to all.
func (h *DOSBoxHub) Write(p ipx.Packet, to ipx.Hop) error {
	if err := checkTunnelWrite(p, to); err != nil {
		return err
	}
	switch {
	case h.closed.Load():
		return net.ErrClosed
	case to.Node == ipx.Broadcast:
		return h.broadcast(p, netip.AddrPort{})
	case to.Endpoint.IsValid():
		return h.send(p, to.Endpoint)
	}
	client, ok := h.client(to.Node)
	if !ok {
		return errUnknownClient
	}
	return h.send(p, client)
}

// broadcast tries every client but one, and returns the last error.
func (h *DOSBoxHub) broadcast(p ipx.Packet, except netip.AddrPort) (err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for e := h.recent.Front(); e != nil; e = e.Next() {
		if client := e.Value.(netip.AddrPort); client != except {
			if failed := h.send(p, client); failed != nil {
				err = failed
			}
		}
	}
	return err
}

func (h *DOSBoxHub) send(p ipx.Packet, to netip.AddrPort) error {
	_, err := h.conn.WriteToUDPAddrPort(p, to)
	return err
}
