package ipx

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A packet that is still being handled at two looks in a row loses the link.
	standbyInterval = 2 * time.Millisecond
	// maxReaders bounds the handlers that may be stuck on one link: one for each of NetWare's connections.
	maxReaders = 1024
)

// A reading is one link's loop. Its goroutine handles each packet itself, since
// handing one over costs more than answering it. If a handler hangs, as on a
// slow disk, a new goroutine takes the link over.
type reading struct {
	steps   atomic.Uint64 // odd during a handler
	watched atomic.Bool
	traffic chan struct{} // wakes the standby
	readers sync.WaitGroup
	running atomic.Int32
	failure chan error
}

// serve reads a link until it gives a final error, which it passes to failed,
// and then waits for the handlers.
func (r *Router) serve(p *port, failed func(error)) {
	loop := &reading{traffic: make(chan struct{}, 1), failure: make(chan error, 1)}
	defer loop.readers.Wait()
	flush := func() {}
	if link, ok := p.link.(Batcher); ok {
		link.BatchWrites()
		flush = link.Flush
	}
	start := func() {
		loop.running.Add(1)
		loop.readers.Go(func() {
			defer loop.running.Add(-1)
			if err := r.read(p, loop); err != nil {
				loop.failure <- err
			}
		})
	}
	ctx, stop := context.WithCancel(context.Background())
	var standby sync.WaitGroup
	start()
	standby.Go(func() { loop.standBy(ctx, flush, start) })
	failed(<-loop.failure)
	stop()
	standby.Wait()
}

// standBy looks at the loop while there is traffic, and sleeps otherwise.
func (l *reading) standBy(ctx context.Context, flush, takeOver func()) {
	look := time.NewTimer(0)
	defer look.Stop()
	for seen := uint64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-l.traffic:
			seen = 0
		case <-look.C:
		}
		switch steps := l.steps.Load(); {
		case steps != seen:
			seen = steps
		case steps%2 == 1:
			flush() // the replies so far do not wait for a stuck handler
			if l.running.Load() < maxReaders && l.steps.CompareAndSwap(steps, steps+1) {
				takeOver()
			}
		default:
			if l.watched.Store(false); l.steps.Load() == steps {
				continue
			}
		}
		look.Reset(standbyInterval)
	}
}

// read dispatches a link's packets until the link gives a final error, or until
// another goroutine has taken over.
func (r *Router) read(p *port, loop *reading) error {
	buf, in := make([]byte, MaxFrame), new(arrival)
	for {
		packet, hop, err := p.link.Read(buf)
		switch {
		case errors.Is(err, ErrMalformed):
			r.drop(dropMalformed)
		case err != nil:
			return err
		case hop.Framing >= framingCount || p.cables[hop.Framing] == nil:
			r.drop(dropFraming)
		default:
			if p.firstHeard.Load() == nil {
				p.firstHeard.Store(new(time.Now()))
			}
			*in = arrival{packet, packet.Source(), p.cables[hop.Framing], hop, loop}
			if r.dispatch(in); in.loop == nil {
				return nil
			}
		}
	}
}

// handOver runs a socket's handler, during which the link may be taken over.
func (in *arrival) handOver(handle func(Station, []byte)) {
	loop, from := in.loop, in.caller()
	step := loop.steps.Add(1)
	if !loop.watched.Load() {
		loop.watched.Store(true)
		select {
		case loop.traffic <- struct{}{}:
		default:
		}
	}
	if handle(from, in.packet.Payload()); !loop.steps.CompareAndSwap(step, step+1) {
		in.loop = nil
	}
}
