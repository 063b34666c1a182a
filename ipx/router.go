package ipx

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
)

// A Router joins a file server's internal network to its links. It answers RIP
// and SAP for the server and hands other packets to the handler of their
// socket. It does not forward packets from one link to another.
type Router struct {
	internal Network
	ports    []*port
	adverts  adverts
	log      *slog.Logger
	handlers map[Socket]func(Station, []byte) // read-only once Run has begun
	drops    [dropReasonCount]atomic.Uint64
}

type port struct {
	link     Link
	networks [framingCount]Network // 0 for a framing that is not served

	mu  sync.Mutex // guards out
	out [MaxFrame]byte
}

// A Station is a sender and the way back to it. An IPX address alone is only a
// claim, so two Stations are equal only if their packets also came by the same
// link, framing and neighbour.
type Station struct {
	// Addr is the packet's source, with network 0 replaced by the cable's number.
	Addr Addr

	port *port
	hop  Hop
}

// MaxPacket returns the length of the longest packet, header included, that
// the station's link carries. It is 0 for a Station that no Router made.
func (s Station) MaxPacket() int {
	if s.port == nil {
		return 0
	}
	return s.port.link.MaxPacket()
}

// String returns the station's address, link and framing.
func (s Station) String() string {
	if s.port == nil {
		return s.Addr.String()
	}
	return fmt.Sprintf("%v on %s (%v)", s.Addr, s.port.link.Name(), s.hop.Framing)
}

// NewRouter checks config and returns a router that is ready to run. If it
// fails, the links are still the caller's to close.
func NewRouter(config RouterConfig) (*Router, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	r := &Router{
		internal: config.Internal,
		adverts:  newAdverts(config.Name, config.Internal),
		log:      config.Log,
		handlers: make(map[Socket]func(Station, []byte)),
	}
	if r.log == nil {
		r.log = slog.New(slog.DiscardHandler)
	}
	for _, configured := range config.Ports {
		p := &port{link: configured.Link}
		for framing, network := range configured.Networks {
			p.networks[framing] = network
		}
		r.ports = append(r.ports, p)
	}
	return r, nil
}

// Handle has h called for each packet that is sent to socket at the server's
// internal address or at a link's own node. Call it before Run. The RIP and SAP
// sockets are the router's own.
//
// h runs on the goroutine that reads the packet's link, so it holds that link
// up, and calls for different links overlap. payload is valid until h returns.
func (r *Router) Handle(socket Socket, h func(from Station, payload []byte)) {
	r.handlers[socket] = h
}

// Send sends payload to a station from a socket at the server's internal
// address. It is safe for concurrent use, and does not keep payload. A packet
// that cannot be sent is counted in [Router.Drops].
func (r *Router) Send(to Station, from Socket, packetType uint8, payload []byte) {
	r.send(to, Addr{r.internal, InternalNode, from}, packetType, payload)
}

func (r *Router) send(to Station, from Addr, packetType uint8, payload []byte) {
	p := to.port
	if p == nil {
		r.drop(dropSendFailed)
		return
	}
	if HeaderSize+len(payload) > p.link.MaxPacket() {
		r.drop(dropTooLong)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.link.Write(AppendPacket(p.out[:0], packetType, from, to.Addr, payload), to.hop) != nil {
		r.drop(dropSendFailed)
	}
}

// Run serves until ctx ends, when it returns nil, or until a link fails for
// good. Either way it withdraws the server's route and service, closes the
// links and waits for running handlers. Call it once.
func (r *Router) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	failures := make([]error, len(r.ports))
	var readers, advertisers sync.WaitGroup
	for i, p := range r.ports {
		advertisers.Go(func() { r.advertise(ctx, p) })
		readers.Go(func() {
			err := r.read(p)
			if ctx.Err() == nil {
				failures[i] = fmt.Errorf("reading %s: %w", p.link.Name(), err)
				stop()
			}
		})
	}

	<-ctx.Done()
	advertisers.Wait()
	for _, p := range r.ports {
		if err := p.link.Close(); err != nil {
			r.log.Warn("cannot close link", "link", p.link.Name(), "error", err)
		}
	}
	readers.Wait()
	return errors.Join(failures...)
}

// read dispatches a link's packets until the link gives a final error.
func (r *Router) read(p *port) error {
	buf := make([]byte, MaxFrame)
	for {
		packet, hop, err := p.link.Read(buf)
		switch {
		case err == nil:
			r.dispatch(p, packet, hop)
		case errors.Is(err, ErrMalformed):
			r.drop(dropMalformed)
		default:
			return err
		}
	}
}

func (r *Router) dispatch(p *port, packet Packet, hop Hop) {
	if hop.Framing >= framingCount || p.networks[hop.Framing] == 0 {
		r.drop(dropFraming)
		return
	}
	from := Station{Addr: packet.Source(), port: p, hop: hop}
	if from.Addr.Node == Broadcast || hop.Node == Broadcast {
		r.drop(dropSource) // the answer would go to everyone
		return
	}
	if from.Addr.Network == 0 {
		from.Addr.Network = p.networks[hop.Framing]
	}

	// Only the internal address is matched by network: a station may know the
	// cable by the number that another router gave it.
	to := packet.Destination()
	toServer := (to.Network == r.internal && to.Node == InternalNode) || to.Node == p.link.Node()
	switch {
	case !toServer && to.Node != Broadcast:
		r.drop(dropNotForUs)
	case to.Socket == SocketRIP:
		r.answerRIP(from, packet.Payload())
	case to.Socket == SocketSAP:
		r.answerSAP(from, packet.Payload())
	case !toServer:
		r.drop(dropNotForUs)
	default:
		if handle := r.handlers[to.Socket]; handle != nil {
			handle(from, packet.Payload())
		} else {
			r.drop(dropSocket)
		}
	}
}
