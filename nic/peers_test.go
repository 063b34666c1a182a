package nic

import (
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ipx"
)

// remote is an endpoint that is only ever a key in a table.
func remote(i int) netip.AddrPort {
	return netip.AddrPortFrom(netip.MustParseAddr("192.0.2.1"), uint16(1+i))
}

func numbered(i int) ipx.Node { return ipx.Node{2, 0, 0, byte(i >> 16), byte(i >> 8), byte(i)} }

func TestPeersAgeOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table peerTable
		table.start(nil)
		defer table.stop()
		speak := func(peer int, node ipx.Node) bool {
			table.mu.Lock()
			defer table.mu.Unlock()
			return table.inherit(table.heard(remote(peer)), node)
		}
		speak(0, mac(1))
		speak(1, mac(2))
		speak(1, mac(3)) // behind a bridge
		time.Sleep(maxSilence*sweepInterval + time.Second)
		speak(1, mac(2))
		if speak(2, mac(1)) || speak(2, mac(3)) || table.count() != 3 {
			t.Error("a node was given away early")
		}
		time.Sleep(sweepInterval)
		if !speak(2, mac(1)) || !speak(2, mac(3)) || speak(2, mac(2)) || table.count() != 2 {
			t.Error("the silent nodes, and only they, should be free")
		}
	})
}

func TestPeerLimits(t *testing.T) {
	var table peerTable
	table.start(nil)
	table.stop()
	for i := range maxPeers {
		p := table.heard(remote(i))
		for n := 0; table.claim(p, numbered(i*2*maxNodesPerPeer+n)); n++ {
		}
		if len(p.nodes) < 1 || len(p.nodes) > maxNodesPerPeer {
			t.Fatalf("peer %d holds %d nodes", i, len(p.nodes))
		}
	}
	if table.heard(remote(maxPeers)) != nil || table.heard(remote(0)) == nil || len(table.holdings) > maxNodes+maxPeers {
		t.Errorf("%d peers hold %d nodes", len(table.peers), len(table.holdings))
	}
}

func TestLocalSwitchCopies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var senders senderTable
		senders.start()
		defer senders.stop()
		wired, wireless, restarted := remote(0), remote(1), remote(2)
		expect := func(text string, from netip.AddrPort, isCopy bool) {
			t.Helper()
			if senders.isCopy([]byte(text), from) != isCopy {
				t.Errorf("%q from %v: want copy = %v", text, from, isCopy)
			}
		}
		expect("query", wired, false)
		expect("query", wireless, true)
		for range 3 * maxUnmatched {
			time.Sleep(time.Minute)
			expect("call", wireless, true) // it may come first
			expect("call", wired, false)
		}
		for range maxUnmatched {
			expect("unplugged", wireless, true)
		}
		expect("unplugged", wireless, false)
		expect("plugged in", wired, true)
		time.Sleep(time.Second)
		expect("query", restarted, false)
		if senders.count() != 2 {
			t.Errorf("%d machines, want 2", senders.count())
		}
		time.Sleep((maxSilence + 1) * sweepInterval)
		if senders.count() != 0 {
			t.Errorf("%d machines are still known", senders.count())
		}
	})
}
