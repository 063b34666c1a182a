package fuzz

import (
	"net"
	"testing"

	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/ncptest"
)

var (
	serverNode = ipx.Node{2, 0, 0, 0, 0, 0xFE}
	stationAt  = ipx.Addr{Node: ipx.Node{2, 0, 0, 0, 0, 0x42}, Socket: 0x4003}
	framings   = []ipx.Framing{ipx.EthernetII, ipx.Raw8023, ipx.LLC8022, ipx.SNAP}
)

// A wire is a server's link that takes any bytes for a frame, and the one
// station whose NCP replies it keeps.
type wire struct {
	server  *ncptest.Server
	frames  chan []byte
	closed  chan struct{}
	replied chan struct{}
	reply   []byte

	framing    ipx.Framing
	connection uint16
	sequence   uint8
	buffers    [3][]byte // for the request, its packet and its frame
}

func startWire(t testing.TB) *wire {
	w := &wire{frames: make(chan []byte), closed: make(chan struct{}), replied: make(chan struct{}, 1)}
	var err error
	if w.server, err = ncptest.Start(ncptest.Options{Links: []ipx.Link{w}, AllowUnencryptedPasswords: true, Log: faultLog}); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *wire) Name() string            { return "wire" }
func (w *wire) Node() ipx.Node          { return serverNode }
func (w *wire) Framings() []ipx.Framing { return framings }
func (w *wire) MaxPacket() int          { return 1492 }

func (w *wire) Close() error {
	close(w.closed)
	return nil
}

func (w *wire) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	select {
	case sent := <-w.frames:
		frame, err := ipx.ParseFrame(buf[:copy(buf, sent)])
		return frame.Packet, ipx.Hop{Framing: frame.Framing, Node: frame.Source}, err
	case <-w.closed:
		return nil, ipx.Hop{}, net.ErrClosed
	}
}

func (w *wire) Write(p ipx.Packet, to ipx.Hop) error {
	if to.Node == stationAt.Node && p.Source().Socket == ipx.SocketNCP {
		w.reply = append(w.reply[:0], p.Payload()...)
		w.replied <- struct{}{}
	}
	return nil
}

// exchange sends the station's next packet, from its function byte on, and waits for the reply.
func (w *wire) exchange(t ncp.PacketType, body []byte) ncp.Header {
	w.sequence++
	request := append(ncp.AppendHeader(w.buffers[0][:0], t, w.sequence, w.connection, 1), body...)
	packet := ipx.AppendPacket(w.buffers[1][:0], ipx.TypeNCP, stationAt, ipx.Addr{Node: serverNode, Socket: ipx.SocketNCP}, request)
	frame := ipx.AppendFrame(w.buffers[2][:0], ipx.Frame{Framing: w.framing, Destination: serverNode, Source: stationAt.Node, Packet: packet})
	w.buffers = [3][]byte{request, packet, frame}
	w.frames <- frame
	<-w.replied
	return w.reply
}

// login makes a fresh connection as SUPERVISOR.
func (w *wire) login() bool {
	w.connection = w.exchange(ncp.CreateConnection, []byte{0}).Connection()
	return w.exchange(ncp.Request, []byte("\x17\x00\x00\x14\x00\x01\x0aSUPERVISOR\x06"+ncptest.SupervisorPassword)).Code() == 0
}

func TestFrameToHandlerAllocatesNothing(t *testing.T) {
	w := startWire(t)
	defer w.server.Close()
	for _, w.framing = range framings {
		if !w.login() {
			t.Fatalf("%v: login gave %x", w.framing, w.reply)
		}
		for name, body := range map[string][]byte{
			"time":     {20},
			"property": []byte("\x17\x00\x00\x3d\x00\x02\x08EVERYONE\x01\x0dGROUP_MEMBERS"),
		} {
			n := testing.AllocsPerRun(200, func() { w.exchange(ncp.Request, body) })
			if n != 0 || ncp.Header(w.reply).Code() != 0 {
				t.Errorf("%v, %s: %v allocations, reply %x", w.framing, name, n, w.reply)
			}
		}
	}
}
