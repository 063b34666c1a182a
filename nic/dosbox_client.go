package nic

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"ncpd/ipx"
)

const (
	registerTimeout  = 5 * time.Second // as long as DOSBox waits
	registerInterval = 250 * time.Millisecond
)

type dosboxClient struct {
	tunnel
	hub ipx.Hop
}

// DialDOSBox joins the DOSBox hub at a UDP address as a workstation. It tries
// for 5 seconds, or until ctx ends. The link's one neighbour is the hub, which
// forwards by the packet's own destination. The link outlives a restart of a
// [DOSBoxHub].
func DialDOSBox(ctx context.Context, addr string) (ipx.Link, error) {
	remote, err := resolveTunnel(addr)
	if err != nil {
		return nil, err
	}
	conn, err := net.DialUDP("udp4", nil, remote)
	if err != nil {
		return nil, fmt.Errorf("DOSBox tunnel: %w", err)
	}
	c := new(dosboxClient)
	c.conn, c.name = conn, "dosbox:"+addr

	ctx, cancel := context.WithTimeout(ctx, registerTimeout)
	defer cancel()
	if err := c.register(ctx); err != nil {
		conn.Close()
		return nil, fmt.Errorf("no answer from a DOSBox hub at %s (%w): check that the server is running and listens there", addr, err)
	}
	return c, nil
}

func (c *dosboxClient) register(ctx context.Context) error {
	nobody := ipx.Addr{Socket: tunnelSocket}
	request := ipx.AppendPacket(nil, 0, nobody, nobody, nil)
	for ctx.Err() == nil {
		if err := c.conn.SetReadDeadline(time.Now().Add(registerInterval)); err != nil {
			return err
		}
		if err := c.Write(request, ipx.Hop{Framing: ipx.Tunnel}); err != nil {
			return err
		}
		if err := c.awaitRegistration(); err == nil {
			return c.conn.SetReadDeadline(time.Time{})
		} else if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
	return ctx.Err()
}

// awaitRegistration reads past other stations' broadcasts to the hub's answer.
func (c *dosboxClient) awaitRegistration() error {
	buf := make([]byte, ipx.MaxFrame)
	for {
		p, _, err := c.Read(buf)
		if errors.Is(err, ipx.ErrMalformed) {
			continue
		} else if err != nil {
			return err
		}
		if to := p.Destination(); to.Socket == tunnelSocket && to.Node != ipx.Broadcast && to.Node != (ipx.Node{}) {
			c.node = to.Node
			c.hub = ipx.Hop{Framing: ipx.Tunnel, Node: p.Source().Node, Endpoint: c.conn.RemoteAddr().(*net.UDPAddr).AddrPort()}
			return nil
		}
	}
}

func (c *dosboxClient) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	for {
		if p, _, err := c.receive(buf); !hubAway(err) {
			return p, c.hub, err
		}
	}
}

func (c *dosboxClient) Write(p ipx.Packet, to ipx.Hop) error {
	if err := checkTunnelWrite(p, to); err != nil {
		return err
	}
	_, err := c.conn.Write(p)
	if hubAway(err) {
		// That was news of an earlier datagram, and this one has not left.
		if _, err = c.conn.Write(p); hubAway(err) {
			return nil // lost, as on a cable
		}
	}
	return err
}

func (c *dosboxClient) Close() error { return c.conn.Close() }

// hubAway reports whether err is an ICMP message about an earlier datagram,
// which a connected socket hands, once, to its next read or write.
func hubAway(err error) bool {
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.EHOSTUNREACH) || errors.Is(err, syscall.ENETUNREACH)
}
