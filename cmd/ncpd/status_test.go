package main

import (
	"strings"
	"testing"

	"ncpd/internal/operate/admin"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/nic"
)

func TestStatusShowsLocksAndTheirWaiters(t *testing.T) {
	s := newSite(t)
	s.fails("no server is running", "status")
	s.serve("--ncp-ip", "0")
	s.says("No station has been heard", "status")
	for _, ticks := range []string{"\x00\x00", "\xFF\xFF"} {
		conn := s.wantLogin(nil, "SUPERVISOR", "SECRET")
		if ticks == "\x00\x00" {
			created, err := conn.Call(t.Context(), 67, 0, []byte("\x00\x00\x0bSYS:PAY.DBF"))
			check(t, err)
			_, _ = conn.Call(t.Context(), 66, 0, append([]byte{0}, created[:6]...))
			_, _ = conn.Call(t.Context(), 87, 99, nil)
		}
		opened, err := conn.Call(t.Context(), 76, 0, []byte("\x00\x06\x03\x0bSYS:PAY.DBF"))
		check(t, err)
		go func() {
			_, _ = conn.Call(t.Context(), 26, 0, []byte("\x01"+string(opened[:6])+"\x00\x00\x00\x64\x00\x00\x00\x0a"+ticks))
		}()
		s.comesToSay("exclusive", "status")
	}
	s.comesToSay("waiting", "status")
	got := strings.Join(strings.Fields(s.run("status")), " ")
	for _, want := range []string{
		"ncp-ip 127.0.0.1:", "login SUPERVISOR", "SYS:PAY.DBF 1 read write 1",
		"SYS:PAY.DBF record 100+10 1 exclusive SYS:PAY.DBF record 100+10 2 exclusive waiting", "CALL COUNT 87/99 1",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, s.run("status"))
		}
	}
}

func TestStatusSpellsOpenFilesAsTheHostDoes(t *testing.T) {
	s := newSite(t)
	s.withLedger()
	s.serve()
	conn := s.wantLogin(nil, "SUPERVISOR", "SECRET")
	_, err := conn.Call(t.Context(), 76, 0, []byte("\x00\x06\x01\x13SYS:DATA/LEDGER.DBF"))
	check(t, err)
	s.says("SYS:DATA/ledger.dbf", "status")
}

func TestStatusSaysWhyAStationStalled(t *testing.T) {
	s := newSite(t)
	s.serve()
	nearest := func(service uint16) []byte { return ipx.AppendSAPQuery(nil, ipx.SAPNearestQuery, service) }
	const nds = 0x278
	for cause, ask := range map[string]struct {
		socket ipx.Socket
		query  []byte
	}{
		"keeps asking for a server":  {ipx.SocketSAP, nearest(ipx.ServiceFileServer)},
		"NETWARE PROTOCOL = BIND":    {ipx.SocketSAP, nearest(nds)},
		"keeps asking for the route": {ipx.SocketRIP, ipx.AppendRIPRequest(nil, ipx.AllNetworks)},
	} {
		link, err := nic.DialDOSBox(t.Context(), s.address)
		check(t, err)
		defer link.Close()
		packet := ipx.AppendPacket(nil, 0, ipx.Addr{Node: link.Node(), Socket: 0x4000}, ipx.Addr{Node: ipx.Broadcast, Socket: ask.socket}, ask.query)
		for range 3 {
			check(t, link.Write(packet, ipx.Hop{Framing: ipx.Tunnel, Node: ipx.Broadcast}))
		}
		s.comesToSay(cause, "station list")
	}
	s.wantLogin(ncp.ErrFailure, "SUPERVISOR", "GUESS")
	stations := decoded[[]admin.StationInfo](s, "station list")
	if len(stations) != 4 || stations[0].Stage != "connection" || !strings.Contains(stations[0].Cause, "SUPERVISOR was refused: the password is wrong") {
		t.Errorf("stations %+v", stations)
	}
}
