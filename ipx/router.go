package ipx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ncpd/internal/relay"
)

// A Router joins a file server's internal network to its links, and those to
// each other. It speaks RIP and SAP with its neighbours, hands packets for the
// server to the handler of their socket, and forwards the rest.
type Router struct {
	internal         Network
	service          Service   // the file server
	others           []Service // the file server's further services, under its name
	noNearestReplies bool
	ports            []*port
	cables           []*cable
	log              *slog.Logger
	onChange         func(Status)
	changed          chan struct{} // onChange is due

	dropsMu sync.Mutex // guards drops, and is taken last
	drops   map[string]uint64

	// These are read-only once Run has begun.
	handlers map[Socket]func(Station, []byte)
	onStop   []func()

	// mu guards the fields below, and is taken before a port's. Packets to the
	// internal address, and their replies, do not need it.
	mu         sync.RWMutex
	own        map[Network]*cable
	routes     table[Network]
	services   table[serviceKey]
	neighbours map[party]NeighbourStatus
	conflicts  map[conflictKey]conflict
	complaints budget
}

type port struct {
	link   Link
	relay  *relay.Relay
	name   string
	cables [framingCount]*cable // nil for a framing that is not served

	firstHeard atomic.Pointer[time.Time]

	// Guarded by Router.mu.
	listenUntil time.Time // the end of start-up
	withheld    bool

	answer [operationSize + servicesInPacket*serviceSize]byte // the reader's own
	pacer  pacer

	mu       sync.Mutex // guards the fields below
	out      [MaxFrame]byte
	stations map[stationKey]*station
}

// NewRouter checks config and returns a router that is ready to run. If it
// fails, the links are still the caller's to close.
func NewRouter(config RouterConfig) (*Router, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	r := &Router{
		internal:         config.Internal,
		service:          Service{ServiceFileServer, config.Name, Addr{config.Internal, InternalNode, SocketNCP}, internalHops},
		noNearestReplies: config.NoNearestReplies,
		log:              cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		onChange:         config.Changed,
		changed:          make(chan struct{}, 1),
		drops:            make(map[string]uint64),
		handlers:         make(map[Socket]func(Station, []byte)),
		own:              make(map[Network]*cable),
		routes:           newTable[Network](maxRoutes),
		services:         newTable[serviceKey](maxServices),
		neighbours:       make(map[party]NeighbourStatus),
		conflicts:        make(map[conflictKey]conflict),
		complaints:       budget{limit: maxComplaints, period: complaintInterval},
	}
	for _, kind := range slices.Sorted(maps.Keys(config.Others)) {
		r.others = append(r.others, Service{kind, config.Name, Addr{config.Internal, InternalNode, config.Others[kind]}, internalHops})
	}
	for _, configured := range config.Ports {
		r.addPort(configured)
	}
	return r, nil
}

func (r *Router) addPort(configured Port) {
	p := &port{
		link: configured.Link, name: cmp.Or(configured.Name, configured.Link.Name()),
		pacer: pacer{waiting: make(chan *longAnswer, maxLongAnswers)}, stations: make(map[stationKey]*station),
	}
	p.relay = relay.New(p.link, func() error { return r.read(p) })
	r.ports = append(r.ports, p)
	for framing := range Framing(framingCount) {
		network, served := configured.Networks[framing]
		if !served {
			continue
		}
		c := &cable{
			port: p, framing: framing, wake: make(chan struct{}, 1), recovered: make(chan struct{}, 1),
			origin: configured.Origins[framing], renumberings: budget{limit: maxRenumberings, period: time.Minute},
		}
		c.number.Store(uint32(network))
		p.cables[framing], r.own[network], r.cables = c, c, append(r.cables, c)
	}
}

// Handle has h called for each packet that is sent to socket at the server's
// internal address or at a link's own node. Call it before Run. The RIP and SAP
// sockets are the router's own.
//
// h runs on the goroutine that reads the packet's link, so it holds that link
// up, for about a millisecond or until it calls [Router.Detach]. Calls overlap.
// payload is valid until h returns.
func (r *Router) Handle(socket Socket, h func(from Station, payload []byte)) {
	r.handlers[socket] = h
}

// OnStop has f called whenever a link has ended for good, before Run waits for
// the handlers. It must end their long waits. Call OnStop before Run.
func (r *Router) OnStop(f func()) { r.onStop = append(r.onStop, f) }

// Send sends payload to a station from a socket at the server's internal
// address. It is safe for concurrent use, and does not keep payload. A packet
// that cannot be sent is counted in [Router.Drops].
func (r *Router) Send(to Station, from Socket, packetType uint8, payload []byte) {
	p := to.port
	if p == nil {
		r.drop(dropSendFailed)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	r.write(p, AppendPacket(p.out[:0], packetType, Addr{r.internal, InternalNode, from}, p.present(to), payload), to.hop)
}

func (r *Router) write(p *port, packet Packet, to Hop) {
	if len(packet) > p.link.MaxPacket() {
		r.drop(dropTooLong)
	} else if p.link.Write(packet, to) != nil {
		r.drop(dropSendFailed)
	}
}

// Run serves until ctx ends, when it returns nil, or until a link fails for
// good. Either way it withdraws what it advertised, closes the links and waits
// for running handlers. Call it once.
//
// It answers stations at once, but listens for up to a second before it
// advertises: for the cables' numbers, and for a server that has its name.
func (r *Router) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r.startUp(r.ports...)

	failures := make([]error, len(r.ports))
	var readers, others sync.WaitGroup
	others.Go(func() { r.keepHouse(ctx) })
	for _, c := range r.cables {
		others.Go(func() { r.advertise(ctx, c) })
	}
	for i, p := range r.ports {
		others.Go(func() { p.pacer.run(ctx, r) })
		if link, ok := p.link.(Recoverer); ok {
			others.Go(func() { r.relayRecoveries(ctx, p, link.Recovered()) })
		}
		if link, ok := p.link.(Batcher); ok {
			link.BatchWrites()
		}
		readers.Go(func() {
			p.relay.Run(func(err error) {
				if ctx.Err() == nil {
					failures[i] = fmt.Errorf("reading %s: %w", p.name, err)
					stop()
				}
				for _, f := range r.onStop {
					f()
				}
			})
		})
	}

	<-ctx.Done()
	others.Wait()
	for _, p := range r.ports {
		if err := p.link.Close(); err != nil {
			r.log.Warn("cannot close link", "link", p.name, "error", err)
		}
	}
	readers.Wait()
	if len(r.changed) > 0 {
		r.report()
	}
	return errors.Join(failures...)
}

// An arrival is a packet and the way that it came.
type arrival struct {
	packet Packet
	source Addr // as it came
	cable  *cable
	hop    Hop

	detached bool // another goroutine reads the link now
}

// onCable reports whether the packet is the neighbour's own, not one that it routed.
func (in *arrival) onCable() bool {
	return in.hop.Node == in.source.Node && (in.packet.hops() == 0 || in.cable.goesBy(in.source.Network))
}

func (in *arrival) party() party { return party{in.cable, in.hop.Node} }

func (in *arrival) sender() Station {
	from := Station{Addr: in.source, port: in.cable.port, hop: in.hop}
	from.Addr.Network = cmp.Or(from.Addr.Network, in.cable.network())
	return from
}

func (r *Router) dispatch(in *arrival) {
	if in.source.Node == Broadcast || in.hop.Node == Broadcast {
		r.drop(dropSource) // the answer would go to everyone
		return
	}
	to := in.packet.Destination()
	// A neighbour's RIP and SAP may name the cable by a number that we have yet to learn.
	neighbourly := (to.Socket == SocketRIP || to.Socket == SocketSAP) && (to.Node == Broadcast || to.Node == in.cable.port.link.Node())
	switch {
	case to.Network == r.internal && to.Node == InternalNode, neighbourly:
		r.deliver(in, to.Socket)
	case to.Node == Broadcast && in.packet.Type() == typePropagated:
		r.propagate(in)
	case !in.cable.goesBy(to.Network) && r.forward(in, to):
	case r.isCard(in.cable, to):
		r.deliver(in, to.Socket)
	case in.cable.goesBy(to.Network) || to.Network == r.internal || to.Node == Broadcast:
		r.drop(dropNotForUs)
	default:
		r.drop(dropNoRoute)
	}
}

// isCard reports whether an address is one of the server's links. That of the
// packet's own link goes by node alone: a station may know the cable by the
// number that another router gave it.
func (r *Router) isCard(in *cable, to Addr) bool {
	for _, c := range r.cables {
		if (c == in || c.network() == to.Network) && c.port.link.Node() == to.Node {
			return true
		}
	}
	return false
}

func (r *Router) deliver(in *arrival, socket Socket) {
	switch handle := r.handlers[socket]; {
	case socket == SocketRIP:
		r.receiveRIP(in)
	case socket == SocketSAP:
		r.receiveSAP(in)
	case handle == nil:
		r.drop(dropSocket)
	default:
		from := in.caller()
		in.detached = !in.cable.port.relay.Handle(func() { handle(from, in.packet.Payload()) })
	}
}
