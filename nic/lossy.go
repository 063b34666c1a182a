package nic

import (
	"math/rand/v2"
	"sync"

	"ncpd/ipx"
)

// Lossy wraps link so that it loses a share of the packets, from 0 to 1, in
// each direction. The same seed loses the same packets.
func Lossy(link ipx.Link, share float64, seed uint64) ipx.Link {
	return &lossyLink{
		wrapper: wrapper{link},
		share:   share,
		in:      rand.New(rand.NewPCG(seed, 1)),
		out:     rand.New(rand.NewPCG(seed, 2)),
	}
}

type lossyLink struct {
	wrapper
	share float64
	in    *rand.Rand // the reader's own

	mu     sync.Mutex // guards out and closed
	out    *rand.Rand
	closed bool
}

func (l *lossyLink) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	for {
		p, hop, err := l.Link.Read(buf)
		if err != nil || l.in.Float64() >= l.share {
			return p, hop, err
		}
	}
}

func (l *lossyLink) Write(p ipx.Packet, to ipx.Hop) error {
	l.mu.Lock()
	lost := !l.closed && l.out.Float64() < l.share
	l.mu.Unlock()
	if lost {
		return nil
	}
	return l.Link.Write(p, to)
}

func (l *lossyLink) Close() error {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	return l.Link.Close()
}
