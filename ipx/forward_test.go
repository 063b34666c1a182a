package ipx_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"ncpd/ipx"
	"ncpd/nic"
)

const offsetHops = 4

func (s *station) sendVia(node ipx.Node, packetType, hops uint8, from, to ipx.Addr, payload []byte) {
	s.t.Helper()
	packet := ipx.AppendPacket(nil, packetType, from, to, payload)
	packet[offsetHops] = hops
	if err := s.Write(packet, ipx.Hop{Framing: llc, Node: node}); err != nil {
		s.t.Fatal(err)
	}
	synctest.Wait()
}

func (b *bench) wantDrops(t *testing.T, want map[string]uint64) {
	t.Helper()
	if got := b.Drops(); !maps.Equal(got, want) {
		t.Errorf("drops = %v, want %v", got, want)
	}
}

func TestForwarding(t *testing.T) {
	onSite(t, func(t *testing.T, s site) {
		s.far.tellRoutes(0x20, route(0xB1, 1))
		settle()
		s.near.drain()
		behind := fileServer("", 0xB1, 1).Addr
		for _, to := range []ipx.Addr{s.far.addr(0x20), everyone(0x20, 0x4000), behind} {
			s.near.sendVia(s.card, 5, 0, s.near.addr(0), to, []byte("out"))
			s.far.expect(describe(llc, 5, s.near.addr(0x10), to, []byte("out")))
		}
		s.far.sendVia(s.card, 5, 15, behind, s.near.addr(0x10), []byte("back"))
		s.near.expect(describe(llc, 5, behind, s.near.addr(0x10), []byte("back")))

		// The card on the other cable is the server too.
		s.near.sendVia(s.card, 0, 0, s.near.addr(0x10), ipx.Addr{Network: 0x20, Node: s.card, Socket: ipx.SocketNCP}, nil)
		s.near.expect(describe(llc, ipx.TypeNCP, serverAddr, s.near.addr(0x10), nil))

		s.far.sendVia(s.card, 5, 16, behind, s.near.addr(0x10), nil)
		s.near.sendVia(ipx.Broadcast, 0, 0, s.near.addr(0), everyone(0, 0x4000), nil)
		s.near.sendVia(s.card, 0, 0, s.near.addr(0), everyone(0x20, ipx.SocketSAP), sap(fileServer("LOST", 0x99, 1)))
		s.near.sendVia(s.card, 0, 0, s.near.addr(0), s.far.addr(0x99), nil)
		s.far.sendVia(s.card, 0, 0, s.far.addr(0), behind, nil)
		s.near.expect()
		s.far.expect()
		s.wantDrops(t, map[string]uint64{"too many hops": 1, "not for this server": 2, "no route": 1})
	})
}

func TestForwardingBetweenFramings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		card := cable.Attach()
		startRouter(t, ipx.Port{Link: card, Networks: networks})
		settle()
		from, to := join(t, cable), join(t, cable)
		packet := ipx.AppendPacket(nil, 0, from.addr(networks[llc]), to.addr(networks[ipx.Raw8023]), []byte("hello"))
		want := slices.Clone(packet)
		want[offsetHops] = 1
		packet[0] = 0x12 // a checksum, which raw 802.3 cannot carry
		if err := from.Write(packet, ipx.Hop{Framing: llc, Node: card.Node()}); err != nil {
			t.Fatal(err)
		}
		if got, hop, err := to.Read(make([]byte, ipx.MaxFrame)); err != nil || hop.Framing != ipx.Raw8023 || !bytes.Equal(got, want) {
			t.Errorf("got %x by %v, %v; want %x", got, hop, err, want)
		}
	})
}

// Another server sees all that we forward as coming from one neighbour, so a
// borrowed source would pass for its owner there.
func TestBorrowedSourcesAreNotForwarded(t *testing.T) {
	onSite(t, func(t *testing.T, s site) {
		owner, router := join(t, s.nearCable), join(t, s.nearCable)
		router.tellRoutes(0x10, route(0xB1, 1))
		s.near.tellRoutes(0x10, route(0x20, 1))
		settle()
		s.far.drain()
		sources := []ipx.Addr{owner.addr(0), owner.addr(0x10), owner.addr(0x20), owner.addr(0xB1), s.near.addr(0x99), serverAddr}
		for _, source := range sources {
			s.near.sendVia(s.card, ipx.TypeNCP, 1, source, s.far.addr(0x20), nil)
		}
		s.far.expect()
		s.wantDrops(t, map[string]uint64{"false source": uint64(len(sources))})

		// Nor does a station behind a router become the router by taking its node.
		router.sendVia(s.card, ipx.TypeNCP, 0, router.addr(0x10), serverAddr, nil)
		router.sendVia(s.card, ipx.TypeNCP, 1, router.addr(0xB1), serverAddr, nil)
		if len(s.callers) != 2 {
			t.Errorf("two stations appeared as %v", s.callers)
		}
	})
}

func TestPropagation(t *testing.T) {
	crossed := func(networks ...byte) []byte {
		list := make([]byte, 32)
		for i, n := range networks {
			list[4*i+3] = n
		}
		return append(list, "NAME"...)
	}
	onSite(t, func(t *testing.T, s site) {
		s.near.tellRoutes(0x10, route(0xB1, 1))
		settle()
		s.far.drain()
		all, remote := everyone(0, 0x455), s.near.addr(0xB1)
		s.near.sendVia(ipx.Broadcast, 20, 0, s.near.addr(0), all, crossed())
		s.near.sendVia(ipx.Broadcast, 20, 7, remote, all, crossed(1, 2, 3, 4, 5, 6, 7))
		s.far.expect(describe(llc, 20, s.near.addr(0x10), everyone(0x20, 0x455), crossed(0x10)),
			describe(llc, 20, remote, everyone(0x20, 0x455), crossed(1, 2, 3, 4, 5, 6, 7, 0x10)))

		s.near.sendVia(ipx.Broadcast, 20, 2, remote, all, crossed(0xB1, 0x20))
		s.near.sendVia(ipx.Broadcast, 20, 2, remote, all, crossed(0xB1, 0x10))
		s.near.sendVia(ipx.Broadcast, 20, 8, remote, all, crossed(1, 2, 3, 4, 5, 6, 7, 8))
		s.near.sendVia(ipx.Broadcast, 20, 0, s.near.addr(0), all, make([]byte, 31))
		s.far.expect()
		s.near.expect()
		s.wantDrops(t, map[string]uint64{"broadcast seen before": 1, "too many hops": 1, "malformed": 1})
	})
}

func TestRoutersSideBySideDoNotMultiplyBroadcasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		startServers(t, cable, "A", "B", "C")
		s := attach(t, cable)
		s.sendVia(ipx.Broadcast, 20, 0, s.addr(0), everyone(0, 0x455), make([]byte, 40))
		if got := s.drain(); len(got) != 3*3 {
			t.Errorf("want a copy from each router in each other framing, and heard:\n%s", strings.Join(got, "\n"))
		}
	})
}
