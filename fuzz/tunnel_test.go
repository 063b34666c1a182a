package fuzz

import (
	"bytes"
	"errors"
	"net"
	"testing"
	"time"

	"ncpd/ipx"
	"ncpd/nic"
)

var lastWords = []byte("the packet after the fuzzer's")

func tunnelPacket(from, to ipx.Node, payload []byte) ipx.Packet {
	return ipx.AppendPacket(nil, ipx.TypeNCP, ipx.Addr{Node: from, Socket: 0x4003}, ipx.Addr{Node: to, Socket: ipx.SocketNCP}, payload)
}

func tunnelFrame(payload []byte) []byte {
	return ipx.AppendFrame(nil, ipx.Frame{Framing: ipx.Raw8023, Source: stationAt.Node, Destination: serverNode, Packet: tunnelPacket(stationAt.Node, serverNode, payload)})
}

func dial(t *testing.T, address string, sent ...[]byte) net.Conn {
	socket, err := net.Dial("udp", address)
	must(t, err)
	t.Cleanup(func() { socket.Close() })
	for _, data := range sent {
		_, err = socket.Write(data)
		must(t, err)
	}
	return socket
}

// readUntilLastWords checks that a link yields only whole packets that were sent, and goes on working.
func readUntilLastWords(t *testing.T, link ipx.Link, sent []byte) {
	stuck := time.AfterFunc(time.Minute, func() { link.Close() })
	defer stuck.Stop()
	for buf := make([]byte, ipx.MaxFrame); ; {
		p, _, err := link.Read(buf)
		if errors.Is(err, ipx.ErrMalformed) {
			continue
		}
		must(t, err)
		if bytes.Equal(p.Payload(), lastWords) {
			return
		}
		if again, err := ipx.Parse(p); err != nil || len(again) != len(p) || !bytes.Contains(sent, p) {
			t.Fatalf("%s yields %x", link.Name(), p)
		}
	}
}

// FuzzTunnels sends a datagram to each UDP tunnel, over loopback, and then a sound packet.
func FuzzTunnels(f *testing.F) {
	f.Add(tunnelFrame([]byte("a frame")))
	f.Add([]byte(tunnelPacket(stationAt.Node, serverNode, []byte("a packet"))))
	registration := ipx.AppendPacket(nil, 0, ipx.Addr{Socket: 2}, ipx.Addr{Socket: 2}, nil)
	registration[4] = 'M' // with a MAC address, as DOSBox-X's
	f.Add(append([]byte(registration), stationAt.Node[:]...))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = data[:min(len(data), 8000)]
		hub, err := nic.ListenDOSBox("127.0.0.1:0")
		must(t, err)
		defer hub.Close()
		dial(t, hub.Addr().String(), data, data)
		// A client's node is its address and port.
		client := dial(t, hub.Addr().String())
		port := client.LocalAddr().(*net.UDPAddr).Port
		_, err = client.Write(tunnelPacket(ipx.Node{127, 0, 0, 1, byte(port >> 8), byte(port)}, hub.Node(), lastWords))
		must(t, err)
		readUntilLastWords(t, hub, data)

		udp, err := nic.ListenUDPEthernet("127.0.0.1:0", serverNode, nil)
		must(t, err)
		defer udp.Close()
		dial(t, udp.Status().Address, data, tunnelFrame(lastWords))
		readUntilLastWords(t, udp, data)
	})
}
