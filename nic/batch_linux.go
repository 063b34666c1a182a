package nic

import (
	"golang.org/x/sys/unix"

	"ncpd/ipx"
)

const batchSize = 16

// A batch is the frames of one recvmmsg or sendmmsg.
type batch struct {
	messages [batchSize]struct {
		header unix.Msghdr
		length uint32
	}
	vectors [batchSize]unix.Iovec
	frames  [batchSize][ipx.MaxFrame]byte
}

func (b *batch) link() {
	for i := range batchSize {
		b.vectors[i].Base, b.messages[i].header.Iov = &b.frames[i][0], &b.vectors[i]
		b.vectors[i].SetLen(ipx.MaxFrame)
		b.messages[i].header.SetIovlen(1)
	}
}
