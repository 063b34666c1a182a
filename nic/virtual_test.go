package nic

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"ncpd/ipx"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func mac(last byte) ipx.Node { return ipx.Node{2, 0, 0, 0, 0, last} }

// A switchBench is a listening link, whose node is mac(1), and a way to join it.
type switchBench struct {
	*Virtual
	dial func(ipx.Node) *Virtual
}

func newSwitchBench(t testing.TB, kind string) switchBench {
	t.Helper()
	var server *Virtual
	var err error
	switch kind {
	case "udp":
		server, err = ListenUDPEthernet("127.0.0.1:0", mac(1), nil)
	case "tcp":
		server, err = ListenStream("127.0.0.1:0", mac(1), nil)
	case "unix":
		server, err = ListenStream("unix:"+filepath.Join(t.TempDir(), "s"), mac(1), nil)
	}
	must(t, err)
	t.Cleanup(func() { server.Close() })
	return switchBench{server, func(node ipx.Node) (station *Virtual) {
		if kind == "udp" {
			station, err = DialUDPEthernet(server.Status().Address, node)
		} else {
			station, err = DialStream(t.Context(), server.Status().Address, node, nil)
		}
		must(t, err)
		t.Cleanup(func() { station.Close() })
		return station
	}}
}

func forEachSwitch(t *testing.T, test func(t *testing.T, server *probe, join func(ipx.Node) *probe)) {
	for _, kind := range []string{"udp", "tcp", "unix"} {
		t.Run(kind, func(t *testing.T) {
			bench := newSwitchBench(t, kind)
			server := watch(t, bench.Virtual)
			test(t, server, func(node ipx.Node) *probe {
				station := watch(t, bench.dial(node))
				station.say(ipx.LLC8022, server.Node(), "here")
				station.asHeard = server.expect("here")
				return station
			})
		})
	}
}

func TestSwitchContract(t *testing.T) {
	forEachSwitch(t, func(t *testing.T, server *probe, join func(ipx.Node) *probe) {
		testContract(t, join(mac(2)), server)
	})
}

func TestSwitchForwards(t *testing.T) {
	forEachSwitch(t, func(t *testing.T, server *probe, join func(ipx.Node) *probe) {
		a, b, c := join(mac(2)), join(mac(3)), join(mac(4))
		a.say(ipx.SNAP, b.Node(), "for b")
		a.say(ipx.Raw8023, ipx.Broadcast, "for all")
		b.expect("for b")
		for _, p := range []*probe{server, b, c} {
			p.expect("for all")
		}
		must(t, a.Write(packetOf(mac(8), mac(9), "to be routed"), ipx.Hop{Node: server.Node()}))
		server.expect("to be routed")
		must(t, server.Write(packetOf(mac(9), a.Node(), "routed"), ipx.Hop{Node: a.Node()}))
		a.expect("routed")
		if got := server.Link.(*Virtual).Status(); got.Peers != 3 || !got.Up {
			t.Errorf("status %+v, want 3 peers", got)
		}
	})
}

func TestSecondPeerWithOneMACReachesOnlyThisEnd(t *testing.T) {
	forEachSwitch(t, func(t *testing.T, server *probe, join func(ipx.Node) *probe) {
		first, second, other := join(mac(2)), join(mac(2)), join(mac(3))
		if first.asHeard == second.asHeard {
			t.Errorf("both came by %v", first.asHeard)
		}
		second.say(ipx.EthernetII, other.Node(), "kept back")
		second.say(ipx.EthernetII, ipx.Broadcast, "query")
		if a := server.next(); a.err != nil || a.packet[offsetRouters] != ipx.Unreachable {
			t.Errorf("the second's query came as %x, %v; want it unfit for routing", a.packet, a.err)
		}
		other.say(ipx.EthernetII, mac(2), "from a station")
		first.expect("from a station")
		server.say(ipx.EthernetII, mac(2), "by node")
		first.expect("by node")
		must(t, server.Write(packetOf(mac(1), mac(2), "answer"), second.asHeard))
		second.expect("answer")
		first.say(ipx.EthernetII, other.Node(), "from the first")
		other.expect("from the first")

		asServer := frameOf(server.Node(), ipx.Broadcast, "as the server")
		must(t, join(mac(4)).Link.(*Virtual).medium.send(asServer, netip.AddrPort{}))
		server.expectError(errFrameSource)
		first.say(ipx.EthernetII, other.Node(), "nothing came between")
		other.expect("nothing came between")
	})
}

func TestRestartedPeerHasItsMACAtOnce(t *testing.T) {
	forEachSwitch(t, func(t *testing.T, server *probe, join func(ipx.Node) *probe) {
		before, other := join(mac(2)), join(mac(3))
		must(t, before.Close())
		if _, stream := server.Link.(*Virtual).medium.(*streamSwitch); stream {
			eventually(t, "the hang-up arrives", func() bool { return server.Link.(*Virtual).Status().Peers == 1 })
		} else if runtime.GOOS == "windows" {
			t.Skip("Windows cannot tell that a UDP peer has ended")
		}
		after := join(mac(2))
		after.say(ipx.EthernetII, ipx.Broadcast, "back")
		other.expect("back")
		other.say(ipx.EthernetII, mac(2), "welcome")
		after.expect("welcome")
	})
}

func rawStream(t *testing.T, bench switchBench) net.Conn {
	network, address := "tcp", bench.Status().Address
	if path, ok := strings.CutPrefix(address, unixPrefix); ok {
		network, address = "unix", path
	}
	conn, err := net.Dial(network, address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

func withLength(frame []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)
}

func frameOf(from, to ipx.Node, text string) []byte {
	return ipx.AppendFrame(nil, ipx.Frame{Destination: to, Source: from, Packet: packetOf(from, to, text)})
}

func TestStreamBytes(t *testing.T) {
	bench := newSwitchBench(t, "tcp")
	server, conn, other := watch(t, bench.Virtual), rawStream(t, bench), rawStream(t, bench)
	eventually(t, "both are in", func() bool { return bench.Status().Peers == 2 })
	send := func(b []byte) {
		_, err := conn.Write(b)
		must(t, err)
	}
	receives := func(conn net.Conn, frame []byte) {
		got := make([]byte, lengthSize+len(frame))
		if _, err := io.ReadFull(conn, got); err != nil || !bytes.Equal(got, withLength(frame)) {
			t.Errorf("got %x, %v; want %x after its length", got, err, frame)
		}
	}
	arp := frameOf(mac(2), ipx.Broadcast, "")
	arp[12], arp[13] = 0x08, 0x06
	send(withLength(arp))
	receives(other, arp)

	for _, b := range withLength(frameOf(mac(2), mac(1), "in bits")) {
		send([]byte{b})
	}
	hop := server.expect("in bits")
	send(bytes.Join([][]byte{withLength(nil), withLength(make([]byte, 9000)), withLength(frameOf(mac(2), mac(1), "in step"))}, nil))
	server.expectError(errFrameSize)
	server.expectError(errFrameSize)
	server.expect("in step")

	_, err := other.Write([]byte("GET "))
	must(t, err)
	if _, err := other.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("another protocol gave %v, want a hang-up", err)
	}

	must(t, server.Write(packetOf(mac(1), mac(2), "goodbye"), hop))
	must(t, server.Close())
	receives(conn, frameOf(mac(1), mac(2), "goodbye"))
}

func TestPeerThatStopsReadingDelaysNoOther(t *testing.T) {
	bench := newSwitchBench(t, "unix")
	server, station := watch(t, bench.Virtual), watch(t, bench.dial(mac(2)))
	rawStream(t, bench)
	eventually(t, "both are in", func() bool { return bench.Status().Peers == 2 })
	text := strings.Repeat("x", 1400)
	var err error
	for range 2000 {
		err = server.Write(packetOf(mac(1), ipx.Broadcast, text), ipx.Hop{Node: ipx.Broadcast})
		station.expect(text)
	}
	if !errors.Is(err, errBacklog) {
		t.Errorf("the last broadcast gave %v, want it lost to the stalled peer", err)
	}
}

func TestSocketFile(t *testing.T) {
	dir := t.TempDir()
	if runtime.GOOS == "linux" {
		dir = filepath.Join(dir, strings.Repeat("long", 40))
		must(t, os.Mkdir(dir, 0o700))
	}
	path := filepath.Join(dir, "s")
	refused := func(want string) {
		t.Helper()
		if _, err := ListenStream(unixPrefix+path, mac(1), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	must(t, os.WriteFile(path, nil, 0o600))
	refused("not a socket")
	must(t, os.Remove(path))

	killed, err := listenUnix(path)
	must(t, err)
	refused("in use")
	station, err := DialStream(t.Context(), unixPrefix+path, mac(2), nil)
	must(t, err)
	client := watch(t, station)
	must(t, killed.(unixListener).Listener.Close())

	link, err := ListenStream(unixPrefix+path, mac(1), nil)
	must(t, err)
	server := watch(t, link)
	client.awaitRecovery()
	client.say(ipx.EthernetII, mac(1), "connected again")
	server.expect("connected again")
	must(t, server.Close())
	if _, err := os.Lstat(path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("after Close the socket gives %v", err)
	}
}

// exchanger returns a function that sends a packet from station to server and back.
func exchanger(t testing.TB, station, server ipx.Link) func() {
	buf := make([]byte, ipx.MaxFrame)
	text := strings.Repeat("x", 1000)
	request, reply := packetOf(station.Node(), server.Node(), text), packetOf(server.Node(), station.Node(), text)
	toServer := ipx.Hop{Framing: station.Framings()[0], Node: server.Node()}
	return func() {
		must(t, station.Write(request, toServer))
		_, hop, err := server.Read(buf)
		must(t, err)
		must(t, server.Write(reply, hop))
		_, _, err = station.Read(buf)
		must(t, err)
	}
}

func testAllocatesNothing(t *testing.T, station, server ipx.Link) {
	t.Helper()
	recorder, err := NewRecorder(io.Discard)
	must(t, err)
	for _, server := range []ipx.Link{server, recorder.Wrap(server)} {
		if n := testing.AllocsPerRun(200, exchanger(t, station, server)); n != 0 {
			t.Errorf("an exchange with %T %s allocates %v times", server, server.Name(), n)
		}
	}
}

func TestSwitchesAllocateNothing(t *testing.T) {
	for _, kind := range []string{"udp", "tcp", "unix"} {
		bench := newSwitchBench(t, kind)
		a, b := bench.dial(mac(2)), bench.dial(mac(3))
		testAllocatesNothing(t, a, bench.Virtual)
		exchanger(t, b, bench)()
		watch(t, bench.Virtual)
		testAllocatesNothing(t, a, b)
	}
}

func BenchmarkExchange(b *testing.B) {
	for _, kind := range []string{"udp", "tcp", "unix"} {
		b.Run(kind, func(b *testing.B) {
			bench := newSwitchBench(b, kind)
			exchange := exchanger(b, bench.dial(mac(2)), bench)
			b.ReportAllocs()
			for b.Loop() {
				exchange()
			}
		})
	}
}
