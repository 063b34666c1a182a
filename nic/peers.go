package nic

import (
	"cmp"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"sync"
	"time"

	"ncpd/ipx"
)

const (
	// maxPeers is twice the connections that a server has.
	maxPeers = 2000
	// A peer may be a bridge with a whole office behind it. Past either limit
	// a peer still gets its first node.
	maxNodesPerPeer = 1024
	maxNodes        = 16384

	sweepInterval = time.Minute
	// maxSilence, in sweeps, outlasts the watchdog, which makes an attached
	// station speak every 5 minutes and gives it up after 15.
	maxSilence = 30
)

// A peer is one emulator on a tunnel.
type peer struct {
	endpoint netip.AddrPort
	stream   *streamConn // nil on UDP
	nodes    []ipx.Node  // those that it holds
	silence  int         // sweeps since it spoke
	padded   bool        // whether it is DOSBox-X's NE2000
	wanted   ipx.Node    // the last node that it was refused
}

// gone reports whether the peer's program is known to have ended. UDP has no
// sign-off and idle stations are silent, but on this host a port that can be
// bound has no owner. Not on Windows, which binds 127.0.0.1 over 0.0.0.0.
func (p *peer) gone() bool {
	if p.stream != nil || !p.endpoint.Addr().IsLoopback() || runtime.GOOS == "windows" {
		return false
	}
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(p.endpoint))
	return err == nil && conn.Close() == nil
}

type holding struct {
	peer    *peer
	silence int // sweeps since the node spoke
}

// A peerTable knows a tunnel's peers, and which of them holds each node.
// Callers of its methods hold mu, except for start, stop, heldByAnother and count.
type peerTable struct {
	mu       sync.Mutex // guards the maps and what they point to
	peers    map[netip.AddrPort]*peer
	holdings map[ipx.Node]*holding

	stop func()
}

// start readies the table and ages it until stop. stillSilent, if not nil, is
// called under mu for each peer that a sweep keeps.
func (t *peerTable) start(stillSilent func(*peer)) {
	t.peers, t.holdings = map[netip.AddrPort]*peer{}, map[ipx.Node]*holding{}
	t.stop = every(sweepInterval, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.sweep(stillSilent)
	})
}

func (t *peerTable) sweep(stillSilent func(*peer)) {
	for _, p := range t.peers {
		p.silence++
		if p.stream == nil && (p.silence > maxSilence || p.silence > 1 && p.gone()) {
			t.remove(p)
			continue
		}
		// An emulator keeps its one node for as long as it stays.
		if len(p.nodes) > 1 {
			p.nodes = slices.DeleteFunc(p.nodes, func(node ipx.Node) bool {
				held := t.holdings[node]
				if held.silence++; held.silence > maxSilence {
					delete(t.holdings, node)
				}
				return held.silence > maxSilence
			})
		}
		if stillSilent != nil {
			stillSilent(p)
		}
	}
}

// heard returns the peer at endpoint, which it adds if need be, or nil if the
// table is full. Nobody is displaced, so a crowd cannot free a node.
func (t *peerTable) heard(endpoint netip.AddrPort) *peer {
	p := t.peers[endpoint]
	if p == nil {
		if len(t.peers) >= maxPeers {
			return nil
		}
		p = &peer{endpoint: endpoint}
		t.peers[endpoint] = p
	}
	p.silence = 0
	return p
}

func (t *peerTable) holder(node ipx.Node) *peer {
	if held := t.holdings[node]; held != nil {
		return held.peer
	}
	return nil
}

// claim reports whether p holds node, after giving it to p if it is free.
func (t *peerTable) claim(p *peer, node ipx.Node) bool {
	held := t.holdings[node]
	switch {
	case held != nil && held.peer == p:
		held.silence = 0
		return true
	case held != nil:
		return false
	case len(p.nodes) >= maxNodesPerPeer, len(p.nodes) > 0 && len(t.holdings) >= maxNodes:
		return false
	}
	t.holdings[node] = &holding{peer: p}
	p.nodes = append(p.nodes, node)
	return true
}

// inherit is claim, but also takes node from a holder that is gone.
func (t *peerTable) inherit(p *peer, node ipx.Node) bool {
	if holder := t.holder(node); holder != nil && holder != p && holder.gone() {
		t.remove(holder)
	}
	return t.claim(p, node)
}

func (t *peerTable) release(p *peer) {
	for _, node := range p.nodes {
		delete(t.holdings, node)
	}
	p.nodes = p.nodes[:0]
}

func (t *peerTable) remove(p *peer) {
	t.release(p)
	delete(t.peers, p.endpoint)
}

// sendToAll tries every peer but one, which may be nil, and returns the last error.
func (t *peerTable) sendToAll(except *peer, send func(*peer) error) (err error) {
	for _, p := range t.peers {
		if p != except {
			err = cmp.Or(send(p), err)
		}
	}
	return err
}

func (t *peerTable) heldByAnother(node ipx.Node, than netip.AddrPort) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	holder := t.holder(node)
	return holder != nil && holder.endpoint != than
}

func (t *peerTable) count() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.peers)
}
