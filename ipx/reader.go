package ipx

import (
	"errors"
	"time"
)

// Detach lets another goroutine read the link that a packet came by. A handler
// calls it once, before it waits. Its payload stays valid.
func (r *Router) Detach(from Station) {
	if from.port != nil {
		from.port.relay.Detach()
	}
}

// read dispatches a link's packets until the link gives a final error, or until
// another goroutine has taken over.
func (r *Router) read(p *port) error {
	buf, in := make([]byte, MaxFrame), new(arrival)
	for !in.detached {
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
			*in = arrival{packet: packet, source: packet.Source(), cable: p.cables[hop.Framing], hop: hop}
			r.dispatch(in)
		}
	}
	return nil
}
