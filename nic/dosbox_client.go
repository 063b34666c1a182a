package nic

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"ncpd/ipx"
)

const (
	registerTimeout  = 5 * time.Second // as long as DOSBox waits
	registerInterval = 250 * time.Millisecond

	// A hub that restarts forgets its clients and tells nobody. So after so
	// many silent ticks a client sends a packet to itself, then registers
	// again, then counts as down.
	hubTick         = time.Second
	echoSilence     = 2
	registerSilence = 3
	downSilence     = 5
)

var errNoHub = errors.New("the hub has not answered yet")

type dosboxClient struct {
	tunnel
	log       *slog.Logger
	recovered chan struct{}
	stop      func()

	mu      sync.Mutex // guards node and silence
	node    ipx.Node   // zero until the hub gives one
	silence int        // ticks since the hub was heard
}

// DialDOSBox joins the DOSBox hub at a UDP address as a workstation. It tries
// for 5 seconds, or until ctx ends. The hub forwards by the packet's own
// destination. While Read is being called, the link answers pings, and joins
// again if the hub restarts.
func DialDOSBox(ctx context.Context, addr string) (ipx.Link, error) {
	c, err := newDOSBoxClient("dosbox:", addr, nil)
	if err != nil {
		return nil, err
	}
	if err := c.register(ctx, registerTimeout); err != nil {
		c.conn.Close()
		return nil, fmt.Errorf("no answer from a DOSBox hub at %s (%w): check that the server is running and listens there", addr, err)
	}
	c.stop = every(hubTick, c.tick)
	return c, nil
}

func newDOSBoxClient(kind, addr string, log *slog.Logger) (*dosboxClient, error) {
	remote, err := resolveTunnel(addr)
	if err != nil {
		return nil, err
	}
	if remote.Port == 0 {
		return nil, fmt.Errorf("%s has no port: give the hub's, which for DOSBox is 213 unless it was told otherwise", addr)
	}
	conn, err := net.DialUDP("udp4", nil, remote)
	if err != nil {
		return nil, fmt.Errorf("DOSBox tunnel: %w", err)
	}
	c := &dosboxClient{log: orDiscard(log).With("hub", addr), recovered: make(chan struct{}, 1), silence: downSilence}
	c.conn, c.name = conn, kind+addr
	return c, nil
}

// register asks for a node until it has one or the time is up.
func (c *dosboxClient) register(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for c.Node() == (ipx.Node{}) && ctx.Err() == nil {
		c.tick()
		if err := c.conn.SetReadDeadline(time.Now().Add(registerInterval)); err != nil {
			return err
		}
		for c.Node() == (ipx.Node{}) {
			if _, _, err := c.next(); errors.Is(err, os.ErrDeadlineExceeded) {
				break
			} else if err != nil && !errors.Is(err, ipx.ErrMalformed) {
				return err
			}
		}
	}
	if err := c.conn.SetReadDeadline(time.Time{}); err != nil {
		return err
	}
	if c.Node() == (ipx.Node{}) {
		return ctx.Err()
	}
	select {
	case <-c.recovered: // the first time is no recovery
	default:
	}
	return nil
}

// tick ignores a failed write, which is one more lost packet.
func (c *dosboxClient) tick() {
	c.mu.Lock()
	defer c.mu.Unlock()
	var packet [ipx.HeaderSize]byte
	switch c.silence++; {
	case c.silence >= registerSilence:
		// Given our node as the source, DOSBox's hub does not use another of its 16 places.
		_ = writeConnected(c.conn, appendControl(packet[:0], c.node, ipx.Node{}))
	case c.silence == echoSilence:
		_ = writeConnected(c.conn, appendControl(packet[:0], c.node, c.node))
	}
	if c.silence == downSilence {
		c.log.Warn("the hub has stopped answering; waiting for it")
	}
}

// heard notes a packet from the hub, and returns this end's node.
func (c *dosboxClient) heard(p ipx.Packet) ipx.Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	node := c.node
	// DOSBox's hub takes any node that starts FFFFFFFF for a broadcast.
	if to := p.Destination(); c.silence >= registerSilence && to.Socket == tunnelSocket && [4]byte(to.Node[:]) != [4]byte(ipx.Broadcast[:]) {
		node = to.Node
	}
	if node == (ipx.Node{}) {
		return c.node
	}
	if node != c.node || c.silence >= downSilence {
		c.log.Info("joined the hub", "node", node)
		signal(c.recovered)
	}
	c.node, c.silence = node, 0
	return node
}

// next waits for one datagram. If that is for the link's user, it returns it.
func (c *dosboxClient) next() (p ipx.Packet, from ipx.Hop, err error) {
	p, _, hub, err := c.receive()
	switch {
	case farEndAway(err):
		return nil, from, nil
	case err != nil:
		return nil, from, err
	}
	switch node := c.heard(p); {
	case node == (ipx.Node{}), isControl(p, node):
		return nil, from, nil
	case isControl(p, ipx.Broadcast):
		_ = writeConnected(c.conn, appendControl(c.control[:0], node, p.Source().Node)) // the pinger shows the silence
		return nil, from, nil
	}
	return p, ipx.Hop{Framing: ipx.Tunnel, Node: p.Source().Node, Endpoint: hub}, nil
}

func (c *dosboxClient) Node() ipx.Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.node
}

func (c *dosboxClient) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Status{Address: c.conn.RemoteAddr().String(), Up: c.silence < downSilence}
}

func (c *dosboxClient) Recovered() <-chan struct{} { return c.recovered }

func (c *dosboxClient) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	for {
		if p, from, err := c.next(); err != nil {
			return nil, from, err
		} else if p != nil {
			return append(buf[:0], p...), from, nil
		}
	}
}

func (c *dosboxClient) Write(p ipx.Packet, to ipx.Hop) error {
	if err := checkTunnelWrite(p, to); err != nil {
		return err
	}
	if c.Node() == (ipx.Node{}) {
		return errNoHub
	}
	return writeConnected(c.conn, p)
}

func (c *dosboxClient) Close() error {
	c.stop()
	return c.conn.Close()
}
