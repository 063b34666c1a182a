package nic

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

const tunDevice = "/dev/net/tun"

type tapDevice struct {
	*os.File
	name  string
	frame frameBuffer // the reader's own
}

func openTap(name string, log *slog.Logger) (frameConn, error) {
	if name == "" || len(name) >= unix.IFNAMSIZ || strings.ContainsAny(name, "%/: \t\x00") {
		return nil, fmt.Errorf("%q cannot name a TAP: use up to 15 letters and digits, such as ncpd0", name)
	}
	link, err := netlink.LinkByName(name)
	var file *os.File
	switch {
	case errors.As(err, new(netlink.LinkNotFoundError)):
		link, file, err = makeTap(name)
	case err != nil:
		err = fmt.Errorf("looking up interface %q: %w", name, err)
	default:
		file, err = attachTap(name)
	}
	if err != nil {
		return nil, err
	}
	if link.Attrs().Flags&net.FlagUp == 0 && netlink.LinkSetUp(link) != nil {
		log.Warn("waiting for the TAP: run sudo ip link set " + name + " up")
	}
	return &tapDevice{File: file, name: name}, nil
}

func makeTap(name string) (netlink.Link, *os.File, error) {
	attrs := netlink.NewLinkAttrs()
	attrs.Name = name
	tap := &netlink.Tuntap{
		LinkAttrs: attrs, Mode: netlink.TUNTAP_MODE_TAP, Flags: netlink.TUNTAP_NO_PI | netlink.TUNTAP_TUN_EXCL,
		Queues: 1, NonPersist: true, Owner: uint32(os.Geteuid()), Group: uint32(os.Getegid()),
	}
	if err := netlink.LinkAdd(tap); err != nil {
		return nil, nil, fmt.Errorf("cannot make the TAP %s (%w): that needs CAP_NET_ADMIN and %s; or have it made once, with "+
			"sudo ip tuntap add %[1]s mode tap user $USER && sudo ip link set %[1]s up", name, err, tunDevice)
	}
	return tap, tap.Fds[0], nil
}

// attachTap does without netlink.LinkAdd, which would change the TAP's owner and group.
func attachTap(name string) (*os.File, error) {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return nil, err
	}
	request.SetUint16(unix.IFF_TAP | unix.IFF_NO_PI)
	// The poller can take the descriptor only once it is attached.
	fd, err := unix.Open(tunDevice, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot open the TAP %s: %s: %w: give this user, or the container, access to that device", name, tunDevice, err)
	}
	if err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err == nil {
		return os.NewFile(uintptr(fd), name), nil
	}
	unix.Close(fd)
	cure := "it is not a TAP with one queue, so serve it with --ethernet, or choose another name"
	switch {
	case errors.Is(err, unix.EBUSY):
		cure = "another program has its far end; if that is an emulator, serve it with --ethernet"
	case errors.Is(err, unix.EPERM):
		cure = "it is another user's; make your own with sudo ip tuntap add NAME mode tap user $USER"
	}
	return nil, fmt.Errorf("cannot open the TAP %s: %w: %s", name, err, cure)
}

func (t *tapDevice) readFrame() ([]byte, error) {
	n, err := t.Read(t.frame[:])
	return t.frame[:min(n, len(t.frame))], err
}

func (t *tapDevice) writeFrame(frame []byte) error {
	_, err := t.Write(frame)
	return err
}

func (t *tapDevice) up() bool {
	link, err := netlink.LinkByName(t.name)
	return err == nil && link.Attrs().Flags&net.FlagUp != 0
}
