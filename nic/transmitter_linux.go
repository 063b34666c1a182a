package nic

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"ncpd/ipx"
)

// A transmitter can hold frames back, to send them in one system call. It loses a
// frame if the queue is full, rather than stall its caller.
type transmitter struct {
	batch
	fd      int
	holding bool
	held    int

	// Each lost frame is reported once, by the same or a later add.
	unreported int
	cause      unix.Errno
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
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, uintptr(t.fd), uintptr(unsafe.Pointer(&t.messages[first])), uintptr(t.held-first), unix.MSG_DONTWAIT, 0, 0)
	return int(n), errno
}
