package ipx_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ipx"
	"ncpd/nic"
)

const llc = ipx.LLC8022

func portOn(link ipx.Link, network ipx.Network, origin ipx.Origin) ipx.Port {
	return ipx.Port{Link: link, Networks: map[ipx.Framing]ipx.Network{llc: network}, Origins: map[ipx.Framing]ipx.Origin{llc: origin}}
}

// join attaches a station without letting time pass.
func join(t *testing.T, cable *nic.Cable) *station {
	s := &station{Link: cable.Attach(), t: t}
	t.Cleanup(func() { s.Close() })
	return s
}

func (s *station) tellRoutes(network ipx.Network, routes ...ipx.Route) {
	s.t.Helper()
	from := ipx.Addr{Network: network, Node: s.Node(), Socket: ipx.SocketRIP}
	s.send(llc, from, everyone(network, ipx.SocketRIP), ipx.AppendRIPResponse(nil, routes...))
}

func (s *station) tellServices(services ...ipx.Service) {
	s.t.Helper()
	from := ipx.Addr{Node: s.Node(), Socket: ipx.SocketSAP}
	s.send(llc, from, everyone(0, ipx.SocketSAP), ipx.AppendSAPResponse(nil, ipx.SAPGeneralResponse, services...))
}

// expectPayloads checks the payloads that were heard once news has spread.
func (s *station) expectPayloads(want ...[]byte) {
	s.t.Helper()
	settle()
	got := s.drain()
	if !slices.EqualFunc(got, want, func(g string, w []byte) bool { return strings.HasSuffix(g, fmt.Sprintf(": %x", w)) }) {
		s.t.Errorf("heard:\n%s\nwant payloads %x", strings.Join(got, "\n"), want)
	}
}

func route(network ipx.Network, hops uint16) ipx.Route {
	return ipx.Route{Network: network, Hops: hops, Ticks: hops + 1}
}

func fileServer(name string, network ipx.Network, hops uint16) ipx.Service {
	return ipx.Service{Type: ipx.ServiceFileServer, Name: name, Addr: ipx.Addr{Network: network, Node: ipx.InternalNode, Socket: ipx.SocketNCP}, Hops: hops}
}

func rip(routes ...ipx.Route) []byte { return ipx.AppendRIPResponse(nil, routes...) }

func sap(services ...ipx.Service) []byte {
	return ipx.AppendSAPResponse(nil, ipx.SAPGeneralResponse, services...)
}

func (b *bench) wantNumber(t *testing.T, want ipx.Network, origin ipx.Origin) {
	t.Helper()
	if got := b.Status().Networks[0]; got.Network != want || got.Origin != origin {
		t.Errorf("the network is %v (%v), want %v (%v)", got.Network, got.Origin, want, origin)
	}
}

// wantConflict checks for one conflict, with a party, or for none if that is nil.
func (b *bench) wantConflict(t *testing.T, party ipx.Link, text string) {
	t.Helper()
	got := b.Status().Conflicts
	if party == nil && len(got) == 0 {
		return
	}
	if party == nil || len(got) != 1 || got[0].Party.Node != party.Node() ||
		!strings.Contains(got[0].Problem, party.Node().String()) || !strings.Contains(got[0].Problem, text) {
		t.Errorf("conflicts: %+v; want %q", got, text)
	}
}

func TestLearnsTheCablesNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		var reported ipx.Status
		router := startConfigured(t, ipx.RouterConfig{
			Ports: []ipx.Port{portOn(cable.Attach(), 0x10, ipx.Made)}, Changed: func(s ipx.Status) { reported = s },
		})
		first, second := attach(t, cable), attach(t, cable)
		first.send(llc, first.addr(0x99), everyone(0, ipx.SocketSAP), nearestQuery)
		first.tellRoutes(0, route(0xB1, 1))
		first.tellRoutes(0x99, route(0xB1, 16))
		router.wantNumber(t, 0x10, ipx.Made)

		first.tellRoutes(0xA, route(0xB1, 1))
		router.wantNumber(t, 0xA, ipx.Learned)
		second.tellRoutes(0xC, route(0xB2, 1))
		router.wantNumber(t, 0xA, ipx.Learned)
		router.wantConflict(t, second, "calls the network 0000000C, which this server calls 0000000A: ours is from the router "+first.Node().String())

		first.tellRoutes(0xC, route(0xB1, 1))
		second.tellRoutes(0xC, route(0xB2, 1))
		router.wantNumber(t, 0xC, ipx.Learned)
		router.wantConflict(t, nil, "")

		time.Sleep(4 * time.Minute) // the first has gone
		second.tellRoutes(0xD, route(0xB2, 1))
		if err := router.stop(); err != nil || reported.Networks[0].Network != 0xD {
			t.Errorf("the last report was %+v, %v", reported.Networks, err)
		}
	})
}

func TestNumberThatKeepsChanging(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		router := startRouter(t, portOn(cable.Attach(), 0x10, ipx.Made))
		s := attach(t, cable)
		for n := range ipx.Network(100) {
			s.tellRoutes(0x100+n, route(0xB1, 1))
		}
		router.wantNumber(t, 0x103, ipx.Learned)
		router.wantConflict(t, s, "keeps changing")
	})
}

func TestNumberMovesToAnotherLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable, other := nic.NewCable(), nic.NewCable()
		router := startRouter(t, portOn(cable.Attach(), 0x10, ipx.Made), portOn(other.Attach(), 0xA, ipx.Learned))
		attach(t, cable).tellRoutes(0xA, route(0xB1, 1))
		router.wantNumber(t, 0xA, ipx.Learned)
		if left := router.Status().Networks[1]; left.Network == 0xA || left.Origin != ipx.Made {
			t.Errorf("the other link has %+v", left)
		}
		s := attach(t, other)
		s.tellRoutes(0xA, route(0xB2, 1))
		router.wantConflict(t, s, "has that number already")
	})
}

func TestConflicts(t *testing.T) {
	for want, act := range map[string]func(*station){
		"configure the same number on both":   func(s *station) { s.tellRoutes(0xA, route(0xB1, 1)) },
		"calls the cable ABCD0001":            func(s *station) { s.tellRoutes(internal, route(0xB1, 1)) },
		"has a network ABCD0001":              func(s *station) { s.tellRoutes(0x10, route(internal, 1)) },
		`advertises "X\x1b[2J" on ABCD0001`:   func(s *station) { s.tellServices(fileServer("X\x1b[2J", internal, 3)) },
		`advertises another server named "FS`: func(s *station) { s.tellServices(fileServer("fs1", 0xB1, 1)) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var log bytes.Buffer
			cable := nic.NewCable()
			router := startConfigured(t, ipx.RouterConfig{
				Ports: []ipx.Port{portOn(cable.Attach(), 0x10, ipx.Configured)}, Log: slog.New(slog.NewTextHandler(&log, nil)),
			})
			s := attach(t, cable)
			for range 15 {
				time.Sleep(time.Minute)
				act(s)
			}
			router.wantConflict(t, s, want)
			router.wantNumber(t, 0x10, ipx.Configured)
			if n := strings.Count(log.String(), s.Node().String()); n != 2 {
				t.Errorf("%d lines in 15 minutes:\n%s", n, &log)
			}
			s.drain()
			s.send(llc, s.addr(0), everyone(0, ipx.SocketSAP), nearestQuery)
			s.expectPayloads(serviceAt(ipx.SAPNearestResponse, 1))
			time.Sleep(4 * time.Minute)
			router.wantConflict(t, nil, "")
		})
	}
}

func TestTwoLinksOnOneCable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		router := startRouter(t, portOn(cable.Attach(), 0x10, ipx.Made), portOn(cable.Attach(), 0x20, ipx.Made))
		settle()
		router.wantNumber(t, 0x10, ipx.Made)
		if s := router.Status(); len(s.Conflicts) != 2 || !strings.Contains(s.Conflicts[0].Problem, "two links are on one cable") || s.Networks[0].Withheld {
			t.Errorf("status: %+v", s)
		}
	})
}

func TestConnectionsSurviveANewNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		router := startRouter(t, portOn(cable.Attach(), 0x10, ipx.Made))
		s := attach(t, cable)
		s.send(llc, s.addr(0x10), serverAddr, nil)
		join(t, cable).tellRoutes(0xA, route(0xB1, 1))
		settle()
		s.drain()
		for _, claimed := range []ipx.Network{0, 0x10, 0xA} {
			s.send(llc, s.addr(claimed), serverAddr, nil)
			if claimed == 0 {
				claimed = 0x10
			}
			s.expect(describe(llc, ipx.TypeNCP, serverAddr, s.addr(claimed), nil))
		}
		if len(router.callers) != 1 {
			t.Errorf("one station appeared as %v", router.callers)
		}
	})
}

// startServers starts routers that have made up numbers for all four framings.
func startServers(t *testing.T, cable *nic.Cable, names ...string) (routers []*bench) {
	for _, name := range names {
		card := cable.Attach()
		base := ipx.Network(card.Node()[5]) << 8
		port := ipx.Port{Link: card, Networks: map[ipx.Framing]ipx.Network{}, Origins: map[ipx.Framing]ipx.Origin{}}
		for _, f := range ethernetFramings {
			port.Networks[f], port.Origins[f] = base+1+ipx.Network(f), ipx.Made
		}
		routers = append(routers, startConfigured(t, ipx.RouterConfig{Name: name, Internal: base, Ports: []ipx.Port{port}}))
	}
	return routers
}

func TestServersThatStartTogetherAgree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		routers := startServers(t, cable, "A", "B", "C")
		settle()
		check := func(others int) {
			t.Helper()
			for _, router := range routers {
				s := router.Status()
				agree := slices.EqualFunc(s.Networks, routers[0].Status().Networks, func(a, b ipx.NetworkStatus) bool { return a.Network == b.Network })
				if !agree || len(s.Conflicts) > 0 || len(s.Services) != others || len(s.Routes) != others {
					t.Errorf("status: %+v", s)
				}
			}
		}
		check(2)

		// Only a server itself answers for its network, in whichever framing.
		s := attach(t, cable)
		for _, f := range ethernetFramings {
			s.send(f, s.addr(0), everyone(0, ipx.SocketRIP), ipx.AppendRIPRequest(nil, 0x300))
			s.expectPayloads(rip(route(0x300, 1)))
		}

		if err := routers[2].stop(); err != nil {
			t.Error(err)
		}
		routers = routers[:2]
		time.Sleep(5 * time.Second)
		check(1)
	})
}

func TestNewcomerTakesEveryNumberFromTheFirstAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		first := startServers(t, cable, "A")[0]
		settle()
		second := startServers(t, cable, "B")[0]
		synctest.Wait()
		for i, n := range second.Status().Networks {
			if n.Network != 0x101+ipx.Network(i) {
				t.Errorf("%+v", n)
			}
		}
		settle()
		first.wantNumber(t, 0x101, ipx.Made)
		if routes := second.Status().Routes; len(routes) != 1 || routes[0].Via.Framing != ipx.EthernetII {
			t.Errorf("routes: %+v", routes)
		}
		first.wantDrops(t, nil)
		second.wantDrops(t, nil)
	})
}

func TestAdvertsThatCross(t *testing.T) {
	for theirs, want := range map[ipx.Network]ipx.Network{0x05: 0x05, 0x20: 0x10} {
		synctest.Test(t, func(t *testing.T) {
			cable := nic.NewCable()
			router := startRouter(t, portOn(cable.Attach(), 0x10, ipx.Made))
			s := attach(t, cable)
			s.tellRoutes(theirs, route(0xB1, 1))
			s.tellRoutes(0x10, route(0xB1, 1)) // it took ours as we took its
			router.wantNumber(t, want, ipx.Learned)
			router.wantConflict(t, nil, "")
		})
	}
}

// A server in one framing is relayed into the others by both routers, and must
// not live on in their echoes.
func TestNoGhostOfAServer(t *testing.T) {
	for wait, goodbye := range map[time.Duration]bool{5 * time.Second: true, 205 * time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			cable := nic.NewCable()
			routers := startServers(t, cable, "A", "B")
			s := attach(t, cable)
			s.tellRoutes(0xA, route(0xB1, 1))
			s.tellServices(fileServer("OLD", 0xB1, 1))
			settle()
			check := func(others int) {
				for _, router := range routers {
					if s := router.Status(); len(s.Services) != others || len(s.Routes) != others || len(s.Conflicts) > 0 || s.Networks[llc].Network != 0xA {
						t.Errorf("want %d others in %+v", others, s)
					}
				}
			}
			check(2)
			if goodbye {
				s.tellRoutes(0xA, route(0xB1, 16))
				s.tellServices(fileServer("OLD", 0xB1, 16))
			}
			time.Sleep(wait)
			check(1)
		})
	}
}

func TestAnotherHasOurNameAtStartUp(t *testing.T) {
	for name, c := range map[string]struct {
		rival    ipx.Service
		withheld bool
		end      func(*station)
	}{
		"says goodbye":        {fileServer("FS1", 0xB1, 1), true, func(s *station) { s.tellServices(fileServer("FS1", 0xB1, 16)) }},
		"falls silent":        {fileServer("FS1", 0xB1, 4), true, func(*station) { time.Sleep(201 * time.Second) }},
		"has our address too": {fileServer("FS1", internal, 1), true, func(*station) { time.Sleep(201 * time.Second) }},
		"is our own, relayed": {fileServer("FS1", internal, 2), false, func(*station) {}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cable, other := nic.NewCable(), nic.NewCable()
				s := attach(t, cable)
				router := startRouter(t, portOn(cable.Attach(), 0x10, ipx.Configured), portOn(other.Attach(), 0x20, ipx.Configured))
				announced := func(s *station) bool {
					s.send(llc, s.addr(0), everyone(0, ipx.SocketSAP), nearestQuery)
					return slices.ContainsFunc(s.drain(), func(line string) bool { return strings.Contains(line, fmt.Sprintf("0004%x00", "FS1")) })
				}
				for range 5 {
					s.tellServices(c.rival)
					time.Sleep(time.Minute)
				}
				if announced(s) == c.withheld || router.Status().Networks[0].Withheld != c.withheld || !announced(attach(t, other)) {
					t.Errorf("status: %+v", router.Status())
				}
				if c.withheld {
					router.wantConflict(t, s, "was there first")
				}
				c.end(s)
				router.wantConflict(t, nil, "")
				s.tellServices(c.rival)
				s.drain()
				if !announced(s) {
					t.Error("a later advert silenced the server")
				}
			})
		})
	}
}

func TestOfTwoWithOneNameTheFirstServes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		routers := startServers(t, nic.NewCable(), "SAME", "SAME")
		settle()
		if routers[0].Status().Networks[0].Withheld {
			slices.Reverse(routers)
		}
		if routers[0].Status().Networks[0].Withheld || !routers[1].Status().Networks[0].Withheld {
			t.Fatalf("%+v\n%+v", routers[0].Status(), routers[1].Status())
		}
		if err := routers[0].stop(); err != nil {
			t.Error(err)
		}
		settle()
		if s := routers[1].Status(); s.Networks[0].Withheld {
			t.Errorf("the second did not take over: %+v", s)
		}
	})
}

func TestLinkThatComesUpLate(t *testing.T) {
	for _, wasUp := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			cable := nic.NewCable()
			card := flakyLink{cable.Attach(), make(chan struct{})}
			router := startRouter(t, portOn(card, 0x10, ipx.Configured))
			s := attach(t, cable)
			if wasUp {
				s.askRoute(0x99)
				settle()
			}
			card.back <- struct{}{}
			synctest.Wait()
			s.tellServices(fileServer("FS1", 0xB1, 1))
			settle()
			named := slices.ContainsFunc(s.drain(), func(line string) bool { return strings.Contains(line, fmt.Sprintf("%x00", "FS1")) })
			if router.Status().Networks[0].Withheld == wasUp || named != wasUp {
				t.Errorf("up before: %v; named in an advert: %v; %+v", wasUp, named, router.Status().Networks)
			}
		})
	}
}
