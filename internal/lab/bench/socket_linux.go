package main

import (
	"errors"
	"fmt"
	"net"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"ncpd/ipx"
	"ncpd/ncp"
)

// openSocket returns a blocking packet socket.
func openSocket(name string, timeout time.Duration) (int, error) {
	const everything = unix.ETH_P_ALL << 8 // in network order
	card, err := net.InterfaceByName(name)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("a packet socket needs CAP_NET_RAW: %w", err)
	}
	return fd, errors.Join(
		unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: everything, Ifindex: card.Index}),
		unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, new(unix.NsecToTimeval(int64(timeout)))),
	)
}

// echo is the floor: one blocking receive and one send for each frame. It turns
// the addresses of an Ethernet II frame round, and makes it a reply.
func echo(name string) error {
	runtime.LockOSThread()
	fd, err := openSocket(name, 0)
	if err != nil {
		return err
	}
	const destination, source, payload = 14 + 6, 14 + 18, 14 + ipx.HeaderSize
	frame := make([]byte, ipx.MaxFrame)
	for {
		n, err := unix.Read(fd, frame)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		if n < payload+ncp.ReplyHeaderSize || frame[12] != 0x81 {
			continue // not IPX
		}
		copy(frame[destination:source], frame[source:payload])
		frame[payload], frame[payload+1] = 0x33, 0x33 // a reply
		frame[payload+6] = 0                          // its completion code
		if _, err := unix.Write(fd, frame[:n]); err != nil {
			return err
		}
	}
}

// An mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	header unix.Msghdr
	length uint32
}

// A batch is frames that one system call sends or receives.
type batch struct {
	messages []mmsghdr
	count    int // of those in use
}

func newBatch(size int) *batch {
	b := &batch{messages: make([]mmsghdr, size)}
	for i := range b.messages {
		b.messages[i].header.Iov = new(unix.Iovec)
		b.messages[i].header.SetIovlen(1)
		b.add(make([]byte, ipx.MaxFrame))
	}
	b.count = 0
	return b
}

// add puts a frame in the batch, without copying it.
func (b *batch) add(frame []byte) {
	vector := b.messages[b.count].header.Iov
	vector.Base = unsafe.SliceData(frame)
	vector.SetLen(len(frame))
	b.count++
}

// frame returns one that was received.
func (b *batch) frame(i int) []byte {
	return unsafe.Slice(b.messages[i].header.Iov.Base, b.messages[i].length)
}

// send empties the batch.
func (b *batch) send(fd int) error {
	for sent := 0; sent < b.count; {
		n, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, uintptr(fd), uintptr(unsafe.Pointer(&b.messages[sent])), uintptr(b.count-sent), 0, 0, 0)
		if errno != 0 {
			return errno
		}
		sent += int(n)
	}
	b.count = 0
	return nil
}

// receive waits for one frame and takes those behind it too. After the timeout, the batch is empty.
func (b *batch) receive(fd int) error {
	n, _, errno := unix.Syscall6(unix.SYS_RECVMMSG, uintptr(fd), uintptr(unsafe.Pointer(&b.messages[0])), uintptr(len(b.messages)), unix.MSG_WAITFORONE, 0, 0)
	switch errno {
	case 0:
		b.count = int(n)
	case unix.EAGAIN, unix.EINTR:
		b.count = 0
	default:
		return errno
	}
	return nil
}
