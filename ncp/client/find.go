package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ncpd/internal/codepage"
	"ncpd/ipx"
)

const (
	askInterval = 100 * time.Millisecond
	findTimeout = 5 * time.Second
	listTime    = time.Second
	// listQuiet is longer than the gaps between the packets of a long answer.
	listQuiet = 200 * time.Millisecond
)

// ErrNoServer means that no server, or none of that name, answered.
var ErrNoServer = errors.New("no server answered")

// A Server is a file server that answered a query.
type Server struct {
	Name    string
	Addr    ipx.Addr
	Framing ipx.Framing
	Hops    int // 1 on this cable, and one more for each router
}

// ask broadcasts a query again and again, until done accepts an answer or the
// time is up, which gives ErrNoServer.
func (s *socket) ask(ctx context.Context, limit time.Duration, framings []ipx.Framing, to ipx.Socket, query []byte, done func(received) bool) error {
	packetType := uint8(ipx.TypeSAP)
	if to == ipx.SocketRIP {
		packetType = ipx.TypeRIP
	}
	again, deadline := time.After(0), time.After(limit)
	for interval := askInterval; ; {
		select {
		case <-again:
			for _, framing := range framings {
				everyone := route{hop: ipx.Hop{Framing: framing, Node: ipx.Broadcast}}
				s.send(everyone, ipx.Addr{Node: ipx.Broadcast, Socket: to}, packetType, query)
			}
			again = time.After(interval)
			interval += interval / 8
		case answer := <-s.inbox:
			if answer.packet.Source().Socket == to && done(answer) {
				return nil
			}
		case <-deadline:
			return ErrNoServer
		case <-s.station.stopped:
			return s.station.linkErr
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// query asks for file servers in every framing, until found accepts one.
func (s *socket) query(ctx context.Context, limit time.Duration, op ipx.SAPOperation, found func(Server, ipx.Hop) bool) error {
	query := ipx.AppendSAPQuery(nil, op, ipx.ServiceFileServer)
	return s.ask(ctx, limit, s.station.link.Framings(), ipx.SocketSAP, query, func(answer received) bool {
		sap, err := ipx.ParseSAP(answer.packet.Payload())
		if err != nil {
			return false
		}
		for service := range sap.Services() {
			if service.Type == ipx.ServiceFileServer && service.Hops < ipx.Unreachable &&
				found(Server{service.Name, service.Addr, answer.hop.Framing, int(service.Hops)}, answer.hop) {
				return true
			}
		}
		return false
	})
}

// Servers returns the file servers, by name. It listens for a second, and longer
// while it still hears of new ones.
func (w *Workstation) Servers(ctx context.Context) ([]Server, error) {
	const maxServers = 10_000
	s, err := w.openSocket()
	if err != nil {
		return nil, err
	}
	defer s.close()
	servers := map[string]Server{}
	for lastNew := time.Now(); time.Since(lastNew) < listQuiet && len(servers) < maxServers; {
		err = s.query(ctx, listTime, ipx.SAPGeneralQuery, func(server Server, _ ipx.Hop) bool {
			if _, known := servers[server.Name]; !known {
				servers[server.Name], lastNew = server, time.Now()
			}
			return len(servers) >= maxServers
		})
		if err != nil && !errors.Is(err, ErrNoServer) {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(servers), func(a, b Server) int { return strings.Compare(a.Name, b.Name) }), nil
}

// find returns the named server, or the nearest, and the way to it.
func (s *socket) find(ctx context.Context, page codepage.Page, name string) (server Server, via route, err error) {
	op, wanted := ipx.SAPGeneralQuery, fmt.Sprintf("%q", page.Decode(name))
	if name == "" {
		op, wanted = ipx.SAPNearestQuery, "a server"
	}
	err = s.query(ctx, findTimeout, op, func(answered Server, hop ipx.Hop) bool {
		server, via.hop = answered, hop
		return name == "" || upper(page, answered.Name) == upper(page, name)
	})
	if err == nil && via.hop.Framing != ipx.Tunnel { // a tunnel's hub goes by node alone
		via, err = s.findRoute(ctx, server)
	}
	if errors.Is(err, ErrNoServer) {
		err = fmt.Errorf("looking for %s on %s: %w: check the name, and that the server runs on this link", wanted, s.station.link.Name(), err)
	}
	return server, via, err
}

func (s *socket) findRoute(ctx context.Context, server Server) (via route, err error) {
	request := ipx.AppendRIPRequest(nil, server.Addr.Network)
	err = s.ask(ctx, findTimeout, []ipx.Framing{server.Framing}, ipx.SocketRIP, request, func(answer received) bool {
		rip, err := ipx.ParseRIP(answer.packet.Payload())
		if err != nil || rip.Operation() != ipx.RIPResponse {
			return false
		}
		via = route{answer.packet.Source().Network, answer.hop}
		return slices.ContainsFunc(slices.Collect(rip.Routes()), func(r ipx.Route) bool {
			return r.Network == server.Addr.Network && r.Hops < ipx.Unreachable
		})
	})
	return via, err
}

// upper folds ASCII letters only, as servers do. The second byte of a character is no letter.
func upper(page codepage.Page, name string) string {
	folded := []byte(name)
	for at, char := range page.Chars(name) {
		if c := char[0]; 'a' <= c && c <= 'z' {
			folded[at] = c - 'a' + 'A'
		}
	}
	return string(folded)
}
