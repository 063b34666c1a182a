package nic

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"testing"
	"testing/iotest"
)

// FuzzStreamFraming checks that a stream is cut where its lengths say, however it arrives.
func FuzzStreamFraming(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x03one\x00\x00\x00\x00\x00\x00\x00\x05cut"))
	f.Add(append(append([]byte{0, 0, 8, 0}, make([]byte, 2048)...), "\x00\x00\x00\x01xGET / HTTP/1.1"...))
	f.Fuzz(func(t *testing.T, stream []byte) {
		c := &streamConn{in: bufio.NewReader(iotest.HalfReader(bytes.NewReader(stream)))}
		for {
			frame, err := c.readFrame()
			if len(stream) < lengthSize || binary.BigEndian.Uint32(stream) > uint32(min(len(stream)-lengthSize, maxStreamFrame)) {
				if err == nil {
					t.Fatalf("%x gave the frame %x", stream, frame)
				}
				return
			}
			want := stream[lengthSize:][:binary.BigEndian.Uint32(stream)]
			if err != nil || !bytes.Equal(frame, want[:min(len(want), len(c.frame))]) {
				t.Fatalf("%x was read as %x, %v", want, frame, err)
			}
			stream = stream[lengthSize+len(want):]
		}
	})
}
