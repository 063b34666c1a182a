package fuzz

import (
	"bytes"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ipx"
)

// FuzzRouting gives a fresh server a row of IPX packets, each after its length
// and the seconds that pass before it. Neighbours, like strangers, change
// nothing that is kept, and all that the server says of routes and services is well formed.
func FuzzRouting(f *testing.F) {
	add := func(script []byte, packet []byte) []byte {
		return append(append(script, byte(len(packet)), 20), packet...)
	}
	for _, frames := range recordedFrames(f) {
		var script []byte
		for _, data := range frames {
			if frame, err := ipx.ParseFrame(data); err == nil && len(script) < 1000 && len(frame.Packet) < 256 && isRIPOrSAP(frame.Packet) {
				script = add(script, frame.Packet)
			}
		}
		f.Add(script)
	}
	broadcast := func(socket ipx.Socket, payload []byte) []byte {
		return ipx.AppendPacket(nil, 0, ipx.Addr{Network: 7, Node: stationAt.Node, Socket: socket}, ipx.Addr{Network: 7, Node: ipx.Broadcast, Socket: socket}, payload)
	}
	for _, name := range []string{"OTHER", "NCPD"} {
		service := ipx.Service{Type: ipx.ServiceFileServer, Name: name, Addr: ipx.Addr{Network: 9, Node: ipx.InternalNode, Socket: ipx.SocketNCP}, Hops: 1}
		script := add(nil, broadcast(ipx.SocketRIP, ipx.AppendRIPResponse(nil, ipx.Route{Network: 9, Hops: 1, Ticks: 2})))
		script = add(script, broadcast(ipx.SocketSAP, ipx.AppendSAPResponse(nil, ipx.SAPGeneralResponse, service)))
		script = add(script, broadcast(ipx.SocketSAP, ipx.AppendSAPQuery(nil, ipx.SAPGeneralQuery, ipx.ServiceAll)))
		f.Add(add(script, broadcast(ipx.SocketRIP, ipx.AppendRIPRequest(nil, ipx.AllNetworks))))
	}
	freshOffice := offices(f)
	f.Fuzz(func(t *testing.T, script []byte) {
		root := freshOffice(t)
		synctest.Test(t, func(t *testing.T) {
			c := &conversation{T: t, role: asStranger, root: root}
			c.start(0)
			defer func() { must(t, c.daemon.Stop()) }()
			before := c.offLimits()
			for len(script) > 2 {
				size := min(int(script[0]), len(script)-2)
				time.Sleep(time.Duration(script[1]) * time.Second)
				if p, err := ipx.Parse(script[2 : 2+size]); err == nil {
					checkCodecs(t, p)
					c.segment.deliver(p)
				}
				script = script[2+size:]
			}
			time.Sleep(time.Minute)
			for _, p := range c.segment.take() {
				checkAnnouncement(t, p)
			}
			if now := c.offLimits(); now != before {
				t.Fatalf("what is off limits was\n%s\nand is\n%s", before, now)
			}
		})
	})
}

func isRIPOrSAP(p ipx.Packet) bool {
	return p.Destination().Socket == ipx.SocketRIP || p.Destination().Socket == ipx.SocketSAP
}

// checkCodecs checks that what is decoded encodes to the same.
func checkCodecs(t *testing.T, p ipx.Packet) {
	if again := ipx.AppendPacket(nil, p.Type(), p.Source(), p.Destination(), p.Payload()); !bytes.Equal(again[5:], p[5:]) {
		t.Fatalf("%x became %x", p, again)
	}
	if rip, err := ipx.ParseRIP(p.Payload()); err == nil {
		if again := ipx.AppendRIPResponse(nil, slices.Collect(rip.Routes())...); !bytes.HasPrefix(rip[2:], again[2:]) || len(rip)-len(again) >= 8 {
			t.Fatalf("RIP %x became %x", rip, again)
		}
	}
	if sap, err := ipx.ParseSAP(p.Payload()); err == nil {
		for service := range sap.Services() {
			service.Name = service.Name[:min(len(service.Name), 47)]
			if again := slices.Collect(ipx.SAP(ipx.AppendSAPResponse(nil, sap.Operation(), service)).Services()); len(again) != 1 || again[0] != service {
				t.Fatalf("%+v became %+v", service, again)
			}
		}
	}
}

func checkAnnouncement(t *testing.T, p ipx.Packet) {
	_, err := ipx.Parse(p)
	const mostRIP, mostSAP = 2 + 50*8, 2 + 7*64
	size, most := len(p.Payload()), maxPacket-ipx.HeaderSize
	if from := p.Source(); err == nil && from.Node == serverNode && from.Socket == ipx.SocketRIP && p[4] == 0 { // not forwarded
		_, err = ipx.ParseRIP(p.Payload())
		most = mostRIP
	} else if err == nil && from.Node == serverNode && from.Socket == ipx.SocketSAP && p[4] == 0 {
		_, err = ipx.ParseSAP(p.Payload())
		most = mostSAP
	}
	if err != nil || size > most {
		t.Fatalf("the server sent %x: %v", p, err)
	}
}
