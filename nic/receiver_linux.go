package nic

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	ringSlots = 1024 // a request from each of 1,000 stations; the kernel drops what comes beyond
	slotSize  = 2048 // the kernel's header and a frame
)

// A receiver takes frames from a ring that it shares with the kernel
// (PACKET_RX_RING), so a busy link needs no system call to read. It sleeps on its
// caller's own thread: Go's poller would cost a second thread's wake-up for each frame.
type receiver struct {
	fd, wake int // the socket, and an eventfd that ends the sleep for good
	ring     []byte
	next     int // the slot to read
	unread   int // of the frames that were found waiting together
}

func (r *receiver) init(fd int) (err error) {
	const size = ringSlots * slotSize
	page := os.Getpagesize()
	layout := unix.TpacketReq{Block_size: uint32(page), Block_nr: uint32(size / page), Frame_size: slotSize, Frame_nr: ringSlots}
	// Version 3 would keep frames back until a block is full or a timer ends.
	if err = errors.Join(
		unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_VERSION, unix.TPACKET_V2),
		unix.SetsockoptTpacketReq(fd, unix.SOL_PACKET, unix.PACKET_RX_RING, &layout),
	); err == nil {
		r.ring, err = unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		return fmt.Errorf("the kernel gives no receive ring (%w): free some memory, or use a tunnel", err)
	}
	r.fd = fd
	if r.wake, err = unix.Eventfd(0, unix.EFD_CLOEXEC); err != nil {
		return errors.Join(err, unix.Munmap(r.ring))
	}
	return nil
}

// slot returns the header and all the bytes of the slot that is so far ahead.
func (r *receiver) slot(ahead int) (*unix.Tpacket2Hdr, []byte) {
	bytes := r.ring[(r.next+ahead)%ringSlots*slotSize:][:slotSize]
	return (*unix.Tpacket2Hdr)(unsafe.Pointer(&bytes[0])), bytes
}

func (r *receiver) isFilled(ahead int) bool {
	header, _ := r.slot(ahead)
	return atomic.LoadUint32(&header.Status)&unix.TP_STATUS_USER != 0
}

func (r *receiver) isEmpty() bool { return r.unread == 0 }

func (r *receiver) read(buf []byte) (int, error) {
	if r.isEmpty() {
		for !r.isFilled(0) {
			if err := r.sleep(); err != nil {
				return 0, err
			}
		}
		for r.unread < batchSize && r.isFilled(r.unread) {
			r.unread++
		}
	}
	header, bytes := r.slot(0)
	n := copy(buf, bytes[header.Mac:][:header.Snaplen])
	atomic.StoreUint32(&header.Status, unix.TP_STATUS_KERNEL)
	r.next, r.unread = (r.next+1)%ringSlots, r.unread-1
	return n, nil
}

func (r *receiver) sleep() error {
	awaited := [...]unix.PollFd{{Fd: int32(r.fd), Events: unix.POLLIN}, {Fd: int32(r.wake), Events: unix.POLLIN}}
	switch _, err := unix.Poll(awaited[:], -1); {
	case err != nil && !errors.Is(err, unix.EINTR):
		return err
	case awaited[1].Revents != 0:
		return net.ErrClosed
	case awaited[0].Revents&unix.POLLERR != 0:
		// Asking for the error clears it, or every sleep would end at once. A send may have taken it meanwhile.
		errno, err := unix.GetsockoptInt(r.fd, unix.SOL_SOCKET, unix.SO_ERROR)
		if errno != 0 {
			return unix.Errno(errno)
		}
		return err
	}
	return nil
}

func (r *receiver) interrupt() error {
	_, err := unix.Write(r.wake, []byte{1, 1, 1, 1, 1, 1, 1, 1}) // any count but 0, in either byte order
	return err
}

func (r *receiver) close() error {
	return errors.Join(unix.Munmap(r.ring), unix.Close(r.fd), unix.Close(r.wake))
}
