package nic

import (
	"bytes"
	"errors"
	"net"
	"sync"
	"testing"
	"time"

	"ncpd/ipx"
)

// patience bounds a wait for something that should happen at once.
const patience = 10 * time.Second

type arrival struct {
	packet ipx.Packet
	hop    ipx.Hop
	err    error
}

// A probe reads a link until the test ends.
type probe struct {
	ipx.Link
	t        *testing.T
	arrivals chan arrival
	asHeard  ipx.Hop // by the switch that it joined
}

func watch(t *testing.T, link ipx.Link) *probe {
	p := &probe{Link: link, t: t, arrivals: make(chan arrival, 2*cableQueue)}
	var reader sync.WaitGroup
	reader.Go(func() {
		for {
			packet, hop, err := link.Read(make([]byte, ipx.MaxFrame))
			p.arrivals <- arrival{packet, hop, err}
			if err != nil && !errors.Is(err, ipx.ErrMalformed) {
				return
			}
		}
	})
	t.Cleanup(func() { link.Close(); reader.Wait() })
	return p
}

func packetOf(from, to ipx.Node, text string) ipx.Packet {
	return ipx.AppendPacket(nil, 0, ipx.Addr{Node: from, Socket: 0x4000}, ipx.Addr{Node: to, Socket: 0x4000}, []byte(text))
}

func (p *probe) say(framing ipx.Framing, to ipx.Node, text string) {
	p.t.Helper()
	if err := p.Write(packetOf(p.Node(), to, text), ipx.Hop{Framing: framing, Node: to}); err != nil {
		p.t.Fatal(err)
	}
}

func (p *probe) next() arrival {
	p.t.Helper()
	select {
	case a := <-p.arrivals:
		return a
	case <-time.After(patience):
		p.t.Fatalf("nothing came on %s", p.Name())
		return arrival{}
	}
}

// expect checks the very next packet, so it also shows that no other came first.
func (p *probe) expect(text string) ipx.Hop {
	p.t.Helper()
	a := p.next()
	if a.err != nil || string(a.packet.Payload()) != text {
		p.t.Fatalf("%s got %q, %v; want %q", p.Name(), a.packet, a.err, text)
	}
	return a.hop
}

func (p *probe) expectError(want error) {
	p.t.Helper()
	if a := p.next(); !errors.Is(a.err, want) {
		p.t.Fatalf("%s got %q, %v; want %v", p.Name(), a.packet, a.err, want)
	}
}

func (p *probe) awaitRecovery() {
	p.t.Helper()
	select {
	case <-p.Link.(ipx.Recoverer).Recovered():
	case <-time.After(patience):
		p.t.Fatalf("%s did not report its recovery", p.Name())
	}
}

// testContract checks two neighbours against the comments on ipx.Link.
func testContract(t *testing.T, ends ...*probe) {
	for i, from := range ends {
		to := ends[1-i]
		longest := string(bytes.Repeat([]byte{'x'}, from.MaxPacket()-ipx.HeaderSize))
		for _, framing := range from.Framings() {
			for _, node := range []ipx.Node{ipx.Broadcast, to.Node()} {
				for _, text := range []string{"", "odd", longest} {
					from.say(framing, node, text)
					if hop := to.expect(text); hop.Framing != framing || hop.Node != from.Node() {
						t.Errorf("came by %v, want %v from %v", hop, framing, from.Node())
					}
				}
			}
		}

		hop := ipx.Hop{Framing: from.Framings()[0], Node: to.Node()}
		if err := from.Write(packetOf(from.Node(), to.Node(), longest+"x"), hop); !errors.Is(err, errTooLong) {
			t.Errorf("an overlong packet gave %v", err)
		}
		if err := from.Write(packetOf(from.Node(), to.Node(), ""), ipx.Hop{Framing: 9}); !errors.Is(err, errFraming) {
			t.Errorf("an unknown framing gave %v", err)
		}
		if err := from.Write(packetOf(from.Node(), to.Node(), longest)[:100], hop); err != nil {
			t.Fatal(err)
		}
		to.expectError(ipx.ErrMalformed)

		var writers sync.WaitGroup
		for range 20 {
			writers.Go(func() {
				if err := from.Write(packetOf(from.Node(), to.Node(), "at once"), hop); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		for range 20 {
			to.expect("at once")
		}
	}
	for _, end := range ends {
		if err := end.Close(); err != nil {
			t.Error(err)
		}
		end.expectError(net.ErrClosed)
		hop := ipx.Hop{Framing: end.Framings()[0], Node: ipx.Broadcast}
		if err := end.Write(packetOf(end.Node(), ipx.Broadcast, ""), hop); !errors.Is(err, net.ErrClosed) {
			t.Errorf("Write after Close gave %v", err)
		}
	}
}
