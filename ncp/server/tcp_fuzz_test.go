package server

import (
	"encoding/binary"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

// A fuzzedSocket is a pipe that passes for TCP.
type fuzzedSocket struct{ net.Conn }

func (fuzzedSocket) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

// FuzzTCPFraming checks that any stream gets only whole replies, and that its connection ends with it.
func FuzzTCPFraming(f *testing.F) {
	var seed ncp.Writer
	for _, packet := range []string{"\x11\x11\x00\xff\x01\xff\x00", "\x22\x22\x01\x01\x01\x00\x14", "\x22\x22\x02\x01\x01\x00\x3e\x01\x00", "\x55\x55\x03\x01\x01\x00\x00"} {
		seed.Bytes([]byte(requestMark))
		seed.U32BE(uint32(requestPrefix + len(packet)))
		seed.U32BE(1)
		seed.U32BE(4096)
		seed.Bytes([]byte(packet))
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			ours, theirs := net.Pipe()
			go r.serveSocket(t.Context(), newTCPTransport(fuzzedSocket{theirs}))
			go func() {
				for at := range stream { // byte by byte, so that each request is answered before the next
					_, _ = ours.Write(stream[at : at+1])
					time.Sleep(time.Millisecond)
				}
				theirs.Close()
			}()
			replies, _ := io.ReadAll(ours)
			for len(replies) > 0 {
				if len(replies) < replyPrefix+ncp.ReplyHeaderSize || string(replies[:4]) != replyMark || int(binary.BigEndian.Uint32(replies[4:])) > len(replies) {
					t.Fatalf("the replies end in %x", replies)
				}
				if kind := ncp.Header(replies[replyPrefix:]).Type(); kind != ncp.Reply && kind != ncp.Working {
					t.Fatalf("a reply is %x", replies)
				}
				replies = replies[binary.BigEndian.Uint32(replies[4:]):]
			}
			time.Sleep(time.Duration(len(stream))*time.Millisecond + time.Second)
			if n := r.inUse.Load(); n != 0 {
				t.Fatalf("%d connections outlive their socket", n)
			}
		})
	})
}
