package nic

import (
	"bytes"
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"ncpd/ipx"
)

func listen(t *testing.T, addr string) *DOSBoxHub {
	t.Helper()
	hub, err := ListenDOSBox(addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { hub.Close() })
	return hub
}

func dial(t *testing.T, hub *DOSBoxHub) *probe {
	t.Helper()
	link, err := DialDOSBox(t.Context(), hub.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	return watch(t, link)
}

func TestDOSBoxContract(t *testing.T) {
	hub := listen(t, "127.0.0.1:0")
	if got := hub.Name(); got != "dosbox:127.0.0.1:0" {
		t.Errorf("Name = %s, want the address as given", got)
	}
	testContract(t, watch(t, hub), dial(t, hub))
}

func TestHubRegistration(t *testing.T) {
	hub := listen(t, "127.0.0.1:0")
	reader := watch(t, hub)
	conn, err := net.DialUDP("udp4", nil, hub.Addr().(*net.UDPAddr))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	send := func(datagram []byte) {
		if _, err := conn.Write(datagram); err != nil {
			t.Fatal(err)
		}
	}
	addr := func(network byte, udp net.Addr) string {
		port := udp.(*net.UDPAddr).Port
		return string([]byte{0, 0, 0, network, 127, 0, 0, 1, byte(port >> 8), byte(port), 0, 2})
	}

	nobody := strings.Repeat("\x00", 11) + "\x02"
	send([]byte("\xFF\xFF\x00\x1E\x00\x80" + nobody + nobody)) // DOSBox leaves the type unset
	want := "\xFF\xFF\x00\x1E\x00\x00" + addr(0, conn.LocalAddr()) + addr(1, hub.Addr())
	answer := make([]byte, 100)
	if err := conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		t.Fatal(err)
	}
	if n, err := conn.Read(answer); err != nil || !bytes.Equal(answer[:n], []byte(want)) {
		t.Errorf("answer %x, %v; want %x", answer[:n], err, want)
	}

	own := tunnelNode(conn.LocalAddr().(*net.UDPAddr).AddrPort())
	send(nil)
	reader.expectError(ipx.ErrMalformed)
	send(packetOf(own, hub.Node(), strings.Repeat("x", 4000)))
	reader.expectError(errTunnelTooLong)
}

func TestHubForwards(t *testing.T) {
	link := listen(t, "127.0.0.1:0")
	hub := watch(t, link)
	a, b, c := dial(t, link), dial(t, link), dial(t, link)

	if err := a.Write(packetOf(c.Node(), b.Node(), "under c's node"), ipx.Hop{Framing: ipx.Tunnel}); err != nil {
		t.Fatal(err)
	}
	hub.expectError(errWrongNode)

	a.say(ipx.Tunnel, b.Node(), "for b")
	a.say(ipx.Tunnel, ipx.InternalNode, "for the server")
	a.say(ipx.Tunnel, ipx.Broadcast, "for all")
	b.expect("for b")
	hub.expect("for the server")
	for _, p := range []*probe{hub, b, c} {
		p.expect("for all")
	}
	hub.say(ipx.Tunnel, a.Node(), "the first that a hears")
	a.expect("the first that a hears")
}

func TestClientOutlivesItsHub(t *testing.T) {
	first := listen(t, "127.0.0.1:0")
	watch(t, first)
	client := dial(t, first)
	first.Close()
	for range 5 {
		client.say(ipx.Tunnel, ipx.Broadcast, "into the void")
	}

	hub := watch(t, listen(t, first.Addr().String()))
	client.say(ipx.Tunnel, ipx.InternalNode, "still here")
	hub.expect("still here")
	hub.say(ipx.Tunnel, ipx.Broadcast, "welcome back")
	client.expect("welcome back")
}

func TestDOSBoxErrors(t *testing.T) {
	unread := listen(t, "127.0.0.1:0")
	for addr, cure := range map[string]string{"": "such as", "10213": "such as", "[::1]:0": "IPv4", unread.Addr().String(): "DOSBox hub"} {
		if _, err := ListenDOSBox(addr); err == nil || !strings.Contains(err.Error(), cure) {
			t.Errorf("ListenDOSBox(%q) = %v, want %q", addr, err, cure)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := DialDOSBox(ctx, unread.Addr().String()); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "check that") {
		t.Errorf("a silent hub gave %v", err)
	}
}
