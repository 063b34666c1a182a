package nic

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"ncpd/ipx"
)

// batchSize is the most frames that are answered together.
const batchSize = 16

// A transmitter can hold frames back, to send them in one system call. It loses a
// frame if the queue is full, rather than stall its caller.
type transmitter struct {
	fd      int
	holding bool
	held    int

	messages [batchSize]struct {
		header unix.Msghdr
		length uint32
	}
	vectors [batchSize]unix.Iovec
	frames  [batchSize][ipx.MaxFrame]byte

	// Each lost frame is reported once, by the same or a later add.
	unreported int
	cause      unix.Errno
}

func (t *transmitter) init(fd int) {
	t.fd = fd
	for i := range batchSize {
		t.messages[i].header.Iov = &t.vectors[i]
		t.messages[i].header.SetIovlen(1)
	}
}

func (t *transmitter) add(frame ipx.Frame) error {
	encoded := ipx.AppendFrame(t.frames[t.held][:0], frame)
	t.vectors[t.held].Base = &encoded[0]
	t.vectors[t.held].SetLen(len(encoded))
	if t.held++; !t.holding || t.held == batchSize {
		t.flush()
	}
	if t.unreported == 0 {
		return nil
	}
	t.unreported--
	return t.cause
}

func (t *transmitter) flush() {
	for sent := 0; sent < t.held; {
		n, errno := t.send(sent)
		if errno == unix.ENETDOWN { // perhaps left from an outage that is over
			n, errno = t.send(sent)
		}
		if errno != 0 {
			n, t.cause = 1, errno
			t.unreported++
		}
		sent += n
	}
	t.held = 0
}

func (t *transmitter) send(first int) (int, unix.Errno) {
	if frame := t.vectors[first]; first == t.held-1 { // the plain call is faster for one
		_, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(t.fd), uintptr(unsafe.Pointer(frame.Base)), uintptr(frame.Len), unix.MSG_DONTWAIT, 0, 0)
		return 1, errno
	}
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, uintptr(t.fd), uintptr(unsafe.Pointer(&t.messages[first])), uintptr(t.held-first), unix.MSG_DONTWAIT, 0, 0)
	return int(n), errno
}
