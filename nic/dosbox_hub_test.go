package nic

import (
	"bytes"
	"net"
	"slices"
	"testing"
	"time"

	"ncpd/ipx"
)

// A rawTunnel is one end of the tunnel, played datagram by datagram.
type rawTunnel struct {
	*testing.T
	conn *net.UDPConn
	peer net.Addr
}

func newRawTunnel(t *testing.T, peer net.Addr) *rawTunnel {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return &rawTunnel{t, conn, peer}
}

func (r *rawTunnel) ownNode() ipx.Node {
	return tunnelNode(r.conn.LocalAddr().(*net.UDPAddr).AddrPort())
}

func (r *rawTunnel) send(datagram []byte) {
	_, err := r.conn.WriteTo(datagram, r.peer)
	must(r, err)
}

func (r *rawTunnel) next() ipx.Packet {
	r.Helper()
	buf := make([]byte, ipx.MaxFrame)
	n, from, err := r.conn.ReadFrom(buf)
	must(r, err)
	r.peer = from
	return buf[:n]
}

func (r *rawTunnel) expect(want []byte) {
	r.Helper()
	if got := r.next(); !bytes.Equal(got, want) {
		r.Fatalf("got %x, want %x", got, want)
	}
}

// askFor registers as DOSBox-X does, and reports whether the MAC address was granted.
func (r *rawTunnel) askFor(node ipx.Node) bool {
	r.Helper()
	request := append(appendControl(nil, ipx.Node{}, ipx.Node{}), node[:]...)
	request[4] = 'M'
	r.send(request)
	answer := r.next()
	granted := answer[4] == 'M'
	if !granted {
		node = r.ownNode()
	}
	if answer.Destination().Node != node || len(answer) != ipx.HeaderSize {
		r.Fatalf("the answer is %x, want node %v", answer, node)
	}
	return granted
}

func TestHubGrantsMACAddresses(t *testing.T) {
	link := listen(t, "127.0.0.1:0")
	hub, other := watch(t, link), dial(t, link)
	first, second := newRawTunnel(t, link.Addr()), newRawTunnel(t, link.Addr())
	if !first.askFor(mac(2)) {
		t.Fatal("a free address was refused")
	}
	for _, node := range []ipx.Node{other.Node(), hub.Node(), ipx.InternalNode, ipx.Broadcast, {}, mac(2)} {
		if second.askFor(node) {
			t.Errorf("%v was granted", node)
		}
	}
	first.send(packetOf(mac(3), hub.Node(), "not its node"))
	hub.expectError(errWrongNode)

	second.send(packetOf(mac(2), other.Node(), "kept back"))
	second.send(packetOf(mac(2), ipx.Broadcast, "query"))
	if hop := hub.expect("query"); hop.Node != second.ownNode() {
		t.Errorf("the second came by %v", hop)
	}
	first.send(packetOf(mac(2), other.Node(), "from the first"))
	other.expect("from the first")
	other.say(ipx.Tunnel, mac(2), "for the first")
	first.expect(packetOf(other.Node(), mac(2), "for the first"))

	must(t, first.conn.Close())
	if !second.askFor(mac(2)) {
		t.Error("a restarted emulator was refused its address")
	}

	must(t, link.Close())
	restarted := watch(t, listen(t, link.Addr().String()))
	second.send(packetOf(mac(2), ipx.InternalNode, "without registering"))
	if hop := restarted.expect("without registering"); hop.Node != mac(2) {
		t.Errorf("after the hub's restart it came by %v", hop)
	}
}

func TestHubPadsForAnEmulatedCardAlone(t *testing.T) {
	link := listen(t, "127.0.0.1:0")
	hub, client := watch(t, link), newRawTunnel(t, link.Addr())
	client.askFor(mac(2))
	answer := packetOf(hub.Node(), mac(2), "answer")
	for _, c := range []struct{ sent, wanted int }{{0, 0}, {9, 3}, {0, 3}} {
		client.send(append(packetOf(mac(2), hub.Node(), "call"), make([]byte, c.sent)...))
		must(t, hub.Write(answer, hub.expect("call")))
		client.expect(slices.Concat(answer, make([]byte, c.wanted)))
	}
}

func TestPings(t *testing.T) {
	link := listen(t, "127.0.0.1:0")
	hub, other := watch(t, link), dial(t, link)
	pinger := newRawTunnel(t, link.Addr())
	pinger.send(appendControl(nil, pinger.ownNode(), ipx.Broadcast))
	for _, answerer := range []*probe{hub, other} {
		pinger.expect(appendControl(nil, answerer.Node(), pinger.ownNode()))
	}

	must(t, other.Close())
	for range 2 * maxSilence / pingSilence {
		link.clients.mu.Lock()
		for range pingSilence {
			link.clients.sweep(link.pingIfSilent)
		}
		link.clients.mu.Unlock()
		pinger.expect(appendControl(nil, hub.Node(), ipx.Broadcast))
		pinger.send(appendControl(nil, pinger.ownNode(), hub.Node()))
		eventually(t, "the answer counts", func() bool {
			link.clients.mu.Lock()
			defer link.clients.mu.Unlock()
			return link.clients.holder(pinger.ownNode()).silence == 0
		})
	}
	if n := link.Status().Peers; n != 1 {
		t.Errorf("%d clients, want the idle one alone", n)
	}
}

func TestHundredsOfClients(t *testing.T) {
	link := listen(t, "127.0.0.1:0")
	hub := watch(t, link)
	clients := make([]*rawTunnel, 500)
	for i := range clients {
		clients[i] = newRawTunnel(t, link.Addr())
		clients[i].askFor(numbered(i))
	}
	hub.say(ipx.Tunnel, ipx.Broadcast, "for all")
	for _, c := range clients {
		c.expect(packetOf(hub.Node(), ipx.Broadcast, "for all"))
	}
	for i, c := range clients {
		next := (i + 1) % len(clients)
		c.send(packetOf(numbered(next), hub.Node(), "not its node"))
		hub.expectError(errWrongNode)
		c.send(packetOf(numbered(i), numbered(next), "pass it on"))
		clients[next].expect(packetOf(numbered(i), numbered(next), "pass it on"))
	}
}

func TestFullHubStillServes(t *testing.T) {
	link := listen(t, "127.0.0.1:0")
	for i := range maxPeers {
		link.clients.heard(remote(i))
	}
	hub, late := watch(t, link), dial(t, link)
	late.say(ipx.Tunnel, ipx.InternalNode, "call")
	must(t, hub.Write(packetOf(hub.Node(), late.Node(), "reply"), hub.expect("call")))
	late.expect("reply")
}

// joinRawHub returns a joined link whose clock the test turns, and its hub.
func joinRawHub(t *testing.T) (*joinedHub, *rawTunnel) {
	hub := newRawTunnel(t, nil)
	joined := make(chan ipx.Link)
	go func() {
		link, _ := JoinDOSBox(hub.conn.LocalAddr().String(), nil) // the address is good
		joined <- link
	}()
	hub.expect(appendControl(nil, ipx.Node{}, ipx.Node{}))
	hub.send(appendControl(nil, mac(1), mac(2)))
	link := (<-joined).(*joinedHub)
	link.stop()
	return link, hub
}

func TestJoinedLinkStandsInForTheInternalNode(t *testing.T) {
	link, hub := joinRawHub(t)
	server := watch(t, link)
	station := ipx.Addr{Node: mac(3), Socket: 0x4003}
	file := func(node ipx.Node) ipx.Addr { return ipx.Addr{Network: 0xC0DE, Node: node, Socket: ipx.SocketNCP} }
	advert := func(node ipx.Node) ipx.Packet {
		return ipx.AppendPacket(nil, ipx.TypeSAP, ipx.Addr{Node: mac(2), Socket: ipx.SocketSAP}, station, ipx.AppendSAPResponse(nil, ipx.SAPGeneralResponse,
			ipx.Service{Name: "PRINTER", Addr: file(mac(9))}, ipx.Service{Name: "SRV", Addr: file(node)}))
	}
	ours := advert(ipx.InternalNode)
	must(t, server.Write(ours, ipx.Hop{Framing: ipx.Tunnel}))
	hub.expect(advert(mac(2)))
	if !slices.Equal(ours, advert(ipx.InternalNode)) {
		t.Error("Write changed its caller's packet")
	}
	hub.send(ipx.AppendPacket(nil, ipx.TypeNCP, station, file(mac(2)), nil))
	call := server.next()
	if call.err != nil || call.packet.Destination() != file(ipx.InternalNode) || call.hop.Node != station.Node {
		t.Fatalf("the call came as %+v", call)
	}
	must(t, server.Write(ipx.AppendPacket(nil, ipx.TypeNCP, file(ipx.InternalNode), station, nil), call.hop))
	hub.expect(ipx.AppendPacket(nil, ipx.TypeNCP, file(mac(2)), station, nil))
}

func TestJoinedLinkJoinsAgain(t *testing.T) {
	link, hub := joinRawHub(t)
	server := watch(t, link)
	for range downSilence {
		link.tick()
	}
	hub.expect(appendControl(nil, mac(2), mac(2)))
	hub.expect(appendControl(nil, mac(2), ipx.Node{}))
	if link.Status().Up {
		t.Error("the link counts as up while its hub is silent")
	}
	hub.send(appendControl(nil, mac(1), mac(7)))
	server.awaitRecovery()
	hub.send(appendControl(nil, mac(3), mac(8))) // unasked for, so no registration's answer
	server.expect("")
	if link.Node() != mac(7) || !link.Status().Up {
		t.Errorf("node %v, status %+v", link.Node(), link.Status())
	}
}

func TestDOSBoxAllocatesNothing(t *testing.T) {
	hub := listen(t, "127.0.0.1:0")
	registering := make(chan error)
	go func() {
		_, _, err := hub.Read(make([]byte, ipx.MaxFrame))
		registering <- err
	}()
	station, err := DialDOSBox(t.Context(), hub.Addr().String())
	must(t, err)
	defer station.Close()
	joined, err := JoinDOSBox(hub.Addr().String(), nil)
	must(t, err)
	defer joined.Close()
	must(t, station.Write(packetOf(station.Node(), hub.Node(), ""), ipx.Hop{Framing: ipx.Tunnel}))
	must(t, <-registering)
	testAllocatesNothing(t, station, hub)
	watch(t, hub)
	testAllocatesNothing(t, station, joined)
}
