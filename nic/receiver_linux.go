package nic

import (
	"errors"
	"net"
	"unsafe"

	"golang.org/x/sys/unix"
)

// lingerMicroseconds is how long a receive blocks before the reader goes to
// sleep. It cannot be interrupted, so closing may take that long.
const lingerMicroseconds = 10_000

// A receiver reads a blocking socket on its caller's own thread, several frames
// at a time. Waiting in Go's poller instead costs two more system calls and a
// second thread's wake-up for each frame.
type receiver struct {
	fd, wake int // the socket, and an eventfd that ends the sleep for good

	batch
	next, have int
}

func (r *receiver) init(fd int) (err error) {
	r.link()
	r.fd = fd
	err = errors.Join(unix.SetNonblock(fd, false), unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Usec: lingerMicroseconds}))
	if err == nil {
		r.wake, err = unix.Eventfd(0, unix.EFD_CLOEXEC)
	}
	return err
}

func (r *receiver) isEmpty() bool { return r.next == r.have }

func (r *receiver) read(buf []byte) (int, error) {
	for r.isEmpty() {
		n, _, errno := unix.Syscall6(unix.SYS_RECVMMSG, uintptr(r.fd), uintptr(unsafe.Pointer(&r.messages)), batchSize, unix.MSG_WAITFORONE, 0, 0)
		switch errno {
		case 0:
			r.next, r.have = 0, int(n)
		case unix.EAGAIN, unix.EINTR:
			if err := r.sleep(); err != nil {
				return 0, err
			}
		default:
			return 0, errno
		}
	}
	r.next++
	return copy(buf, r.frames[r.next-1][:r.messages[r.next-1].length]), nil
}

func (r *receiver) sleep() error {
	awaited := [...]unix.PollFd{{Fd: int32(r.fd), Events: unix.POLLIN}, {Fd: int32(r.wake), Events: unix.POLLIN}}
	if _, err := unix.Poll(awaited[:], -1); err != nil && !errors.Is(err, unix.EINTR) {
		return err
	}
	if awaited[1].Revents != 0 {
		return net.ErrClosed
	}
	return nil
}

func (r *receiver) interrupt() error {
	_, err := unix.Write(r.wake, []byte{1, 1, 1, 1, 1, 1, 1, 1}) // any count but 0, in either byte order
	return err
}
