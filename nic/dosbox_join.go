package nic

import (
	"context"
	"encoding/binary"
	"log/slog"
	"sync"
	"time"

	"ncpd/ipx"
)

const (
	// joinPatience is how long a start waits for the hub before going on without it.
	joinPatience = time.Second
	// maxStandIns limits the internal networks that a joined link speaks for.
	maxStandIns = 1024

	// Where the addresses are in a SAP response.
	offsetSAPEntries = ipx.HeaderSize + 2
	sapEntrySize     = 64
	offsetInSAPEntry = 50
	networkSize      = 4
)

// JoinDOSBox puts a server on someone else's DOSBox hub. If the hub is away, now
// or later, the link waits for it, and says so in log, which may be nil.
//
// A hub delivers by node alone, and only to the nodes that it gave. So this link
// puts its own node in the place of [ipx.InternalNode] in the sources and the SAP
// entries that it sends, and changes it back in packets for those networks.
func JoinDOSBox(addr string, log *slog.Logger) (ipx.Link, error) {
	c, err := newDOSBoxClient("dosbox-join:", addr, log)
	if err != nil {
		return nil, err
	}
	_ = c.conn.SetReadBuffer(socketBuffer) // the default only holds less of a burst
	if c.register(context.Background(), joinPatience) != nil {
		c.log.Warn("waiting for the hub: check its address, and that it runs (ipxnet startserver)")
	}
	c.stop = every(hubTick, c.tick)
	return &joinedHub{dosboxClient: c, standIns: map[ipx.Network]bool{}}, nil
}

type joinedHub struct {
	*dosboxClient

	translating sync.Mutex // guards standIns and out
	standIns    map[ipx.Network]bool
	out         ipx.Packet
}

func (j *joinedHub) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	p, from, err := j.dosboxClient.Read(buf)
	if err != nil {
		return nil, from, err
	}
	to, node := p.Destination(), j.Node()
	j.translating.Lock()
	defer j.translating.Unlock()
	if to.Node == node && j.standIns[to.Network] {
		copy(p[offsetDestination+networkSize:], ipx.InternalNode[:])
	}
	return p, from, nil
}

func (j *joinedHub) Write(p ipx.Packet, to ipx.Hop) error {
	node := j.Node()
	j.translating.Lock()
	defer j.translating.Unlock()
	j.out = append(j.out[:0], p...)
	j.standIn(j.out[offsetSource:], node)
	if p.Source().Socket == ipx.SocketSAP { // a query is too short to hold an entry
		for entry := offsetSAPEntries; entry+sapEntrySize <= len(j.out); entry += sapEntrySize {
			j.standIn(j.out[entry+offsetInSAPEntry:], node)
		}
	}
	return j.dosboxClient.Write(j.out, to)
}

// standIn puts node into an address on an internal network.
func (j *joinedHub) standIn(address []byte, node ipx.Node) {
	network := ipx.Network(binary.BigEndian.Uint32(address))
	if ipx.Node(address[networkSize:]) == ipx.InternalNode && network != 0 && (j.standIns[network] || len(j.standIns) < maxStandIns) {
		j.standIns[network] = true
		copy(address[networkSize:], node[:])
	}
}
