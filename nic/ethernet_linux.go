package nic

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"ncpd/ipx"
)

// linuxCard keeps a packet socket on whichever interface has its name.
type linuxCard struct {
	name      string
	log       *slog.Logger
	socket    atomic.Pointer[packetSocket] // never nil; closed while the interface is missing
	maxPacket atomic.Int32
	recovered chan struct{}
	batching  atomic.Bool

	ctx     context.Context // ends at Close
	stop    context.CancelFunc
	watcher sync.WaitGroup
	running atomic.Bool // whether the interface carried frames when last seen
}

func openCard(name string, log *slog.Logger) (card, error) {
	attrs, err := findInterface(name)
	if err != nil {
		return nil, err
	}
	socket, err := openPacketSocket(attrs)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &linuxCard{
		name:      name,
		log:       log.With("interface", name),
		recovered: make(chan struct{}, 1),
		ctx:       ctx,
		stop:      stop,
	}
	c.socket.Store(socket)
	c.setMTU(attrs.MTU)
	c.running.Store(isRunning(attrs))
	if isWireless(os.DirFS("/sys/class/net"), name) {
		c.log.Warn("the interface is wireless: Wi-Fi drops the frames of an emulator that is bridged to it, and many access points drop IPX; " +
			"use a cable, or a tunnel such as --udp-ethernet")
	}
	if !isRunning(attrs) {
		c.log.Warn("waiting for the interface: check its cable, or run: ip link set " + name + " up")
	}
	// Until the watcher listens, the interface could go and come back unseen.
	listening := make(chan struct{})
	c.watcher.Go(func() { c.watch(ctx, sync.OnceFunc(func() { close(listening) })) })
	<-listening
	return c, nil
}

var errNoInterface = errors.New("there is no network interface")

func findInterface(name string) (*netlink.LinkAttrs, error) {
	link, err := netlink.LinkByName(name)
	switch {
	// The kernel answers EINVAL or ERANGE to a name that no interface could have.
	case errors.As(err, new(netlink.LinkNotFoundError)), errors.Is(err, unix.EINVAL), errors.Is(err, unix.ERANGE):
		return nil, fmt.Errorf("%w %q: %s", errNoInterface, name, suggestInterfaces())
	case err != nil:
		return nil, fmt.Errorf("looking up interface %q: %w", name, err)
	case !isEthernet(link.Attrs()):
		return nil, fmt.Errorf("%s is not an Ethernet interface: %s", name, suggestInterfaces())
	}
	return link.Attrs(), nil
}

func suggestInterfaces() string {
	links, _ := netlink.LinkList() // a partial list is still a help
	var names []string
	for _, link := range links {
		if isEthernet(link.Attrs()) {
			names = append(names, link.Attrs().Name)
		}
	}
	if len(names) == 0 {
		return "this host has no Ethernet interface, so use a tunnel"
	}
	return "use one of " + strings.Join(names, ", ")
}

func isEthernet(attrs *netlink.LinkAttrs) bool {
	return attrs.EncapType == "ether" && len(attrs.HardwareAddr) == len(ipx.Node{})
}

// isWireless looks for the entry that cfg80211 drivers have, or the older ones'.
func isWireless(interfaces fs.FS, name string) bool {
	_, current := fs.Stat(interfaces, name+"/phy80211")
	_, older := fs.Stat(interfaces, name+"/wireless")
	return current == nil || older == nil
}

func isRunning(attrs *netlink.LinkAttrs) bool { return attrs.RawFlags&unix.IFF_RUNNING != 0 }

func (c *linuxCard) setMTU(mtu int) { c.maxPacket.Store(int32(min(mtu, ethernetMTU) - snapOverhead)) }

func (c *linuxCard) Name() string               { return "ethernet:" + c.name }
func (c *linuxCard) Node() ipx.Node             { return c.socket.Load().node }
func (c *linuxCard) Framings() []ipx.Framing    { return ethernetFramings() }
func (c *linuxCard) MaxPacket() int             { return int(c.maxPacket.Load()) }
func (c *linuxCard) Recovered() <-chan struct{} { return c.recovered }

func (c *linuxCard) BatchWrites() { c.batching.Store(true) }
func (c *linuxCard) Flush()       { c.socket.Load().flush() }

func (c *linuxCard) Status() Status { return Status{Address: c.name, Up: c.running.Load()} }

func (c *linuxCard) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	for {
		socket := c.socket.Load()
		n, err := socket.read(buf, c.batching.Load())
		switch {
		case err == nil:
			return readFrame(buf[:n])
		case errors.Is(err, unix.ENETDOWN):
			// Said once; the socket works again when the interface does.
		case socket.closed.Load():
			select {
			case <-socket.replaced:
			case <-c.ctx.Done():
				return nil, ipx.Hop{}, net.ErrClosed
			}
		default:
			return nil, ipx.Hop{}, err
		}
	}
}

func (c *linuxCard) Write(p ipx.Packet, to ipx.Hop) error {
	switch {
	case to.Framing > ipx.SNAP:
		return errFraming
	case len(p) > c.MaxPacket():
		return errTooLong
	}
	socket := c.socket.Load()
	err := socket.write(p, to)
	if errors.Is(err, net.ErrClosed) && c.ctx.Err() == nil {
		return unix.ENETDOWN // only the socket is closed, not the link
	}
	return err
}

func (c *linuxCard) Close() error {
	c.stop()
	c.watcher.Wait()
	return c.socket.Load().close()
}

// watch follows the interface until ctx ends. It calls listening after each
// attempt to subscribe to netlink's events.
func (c *linuxCard) watch(ctx context.Context, listening func()) {
	var reported string
	for {
		err := c.follow(ctx, listening)
		if ctx.Err() != nil {
			return
		}
		c.running.Store(false) // an outage may have been missed, so report a recovery
		if err.Error() != reported {
			reported = err.Error()
			c.log.Warn("cannot follow the interface; trying again", "error", err)
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
			return
		}
	}
}

// follow acts on netlink's events until it fails or ctx ends.
func (c *linuxCard) follow(ctx context.Context, listening func()) error {
	ctx, unsubscribe := context.WithCancel(ctx)
	defer unsubscribe()
	updates := make(chan netlink.LinkUpdate)
	err := netlink.LinkSubscribe(updates, ctx.Done())
	listening()
	if err != nil {
		return err
	}
	// Look once after subscribing, so that no change falls between the two.
	if err = c.refresh(); err != nil {
		unsubscribe()
	}
	// Read to the end even after a failure, or netlink's goroutine never ends.
	for update := range updates {
		attrs := update.Attrs()
		if ctx.Err() != nil || (attrs.Name != c.name && attrs.Index != c.socket.Load().index) {
			continue
		}
		if !isRunning(attrs) {
			c.setRunning(false) // refresh may be too late to see it
		}
		if err = c.refresh(); err != nil {
			unsubscribe()
		}
	}
	if err == nil {
		err = errors.New("netlink stopped sending events") // its buffer overflowed
	}
	return err
}

// refresh brings the socket into line with the interface as it is now.
func (c *linuxCard) refresh() error {
	old := c.socket.Load()
	attrs, err := findInterface(c.name)
	if errors.Is(err, errNoInterface) {
		c.setRunning(false)
		return old.close() // a renamed interface would still feed it
	} else if err != nil {
		return err
	}
	c.setMTU(attrs.MTU)
	if old.closed.Load() || old.index != attrs.Index || old.node != ipx.Node(attrs.HardwareAddr) {
		socket, err := openPacketSocket(attrs)
		if err != nil {
			return err
		}
		c.running.Store(false) // stations must hear from the new address
		c.socket.Store(socket)
		close(old.replaced)
		if err := old.close(); err != nil {
			return err
		}
	}
	c.setRunning(isRunning(attrs))
	return nil
}

func (c *linuxCard) setRunning(running bool) {
	if c.running.Swap(running) == running {
		return
	}
	if !running {
		c.log.Warn("the interface is down or gone; waiting for it")
		return
	}
	c.log.Info("the interface is up", "node", c.Node())
	signal(c.recovered)
}
