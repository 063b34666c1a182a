package ipx_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ipx"
	"ncpd/nic"
)

type batcher struct {
	ipx.Link
	asked, flushed atomic.Int32
}

func (b *batcher) BatchWrites() { b.asked.Add(1) }
func (b *batcher) Flush()       { b.flushed.Add(1) }

func TestStuckHandlerLosesTheLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cable := nic.NewCable()
		link, station := &batcher{Link: cable.Attach()}, cable.Attach()
		defer station.Close()
		router, err := ipx.NewRouter(ipx.RouterConfig{Name: "SRV", Internal: 1, Ports: []ipx.Port{{Link: link, Networks: map[ipx.Framing]ipx.Network{ipx.EthernetII: 2}}}})
		if err != nil {
			t.Fatal(err)
		}
		handled := make(chan string, 10)
		router.Handle(ipx.SocketNCP, func(_ ipx.Station, payload []byte) {
			if string(payload) == "slow" {
				time.Sleep(time.Hour)
			}
			handled <- string(payload)
		})
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- router.Run(ctx) }()
		began := time.Now()
		for _, text := range []string{"slow", "slow", "fast"} {
			packet := ipx.AppendPacket(nil, 0, ipx.Addr{Node: station.Node()}, ipx.Addr{Node: link.Node(), Socket: ipx.SocketNCP}, []byte(text))
			if err := station.Write(packet, ipx.Hop{Node: link.Node()}); err != nil {
				t.Fatal(err)
			}
		}
		if first := <-handled; first != "fast" || time.Since(began) > 10*time.Millisecond {
			t.Errorf("%q came first, after %v", first, time.Since(began))
		}
		if asked, flushed := link.asked.Load(), link.flushed.Load(); asked != 1 || flushed != 2 {
			t.Errorf("the link was asked to batch %d times, and flushed for %d of 2 stuck handlers", asked, flushed)
		}
		stop()
		if err := <-stopped; err != nil || len(handled) != 2 || <-handled != "slow" || <-handled != "slow" {
			t.Errorf("the router did not wait for its handlers, or their packets were overwritten: %v", err)
		}
	})
}
