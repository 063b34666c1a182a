package nic

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

const (
	lengthSize = 4
	// maxStreamFrame is the longest frame that is skipped as too long. A
	// greater length means that the peer speaks another protocol.
	maxStreamFrame = 1 << 17
	// maxBacklog is how many bytes wait for a peer before frames are dropped.
	maxBacklog = 128 << 10
	// flushTimeout lets the last frames, such as a server's goodbye, leave.
	flushTimeout = 200 * time.Millisecond
)

var (
	errBacklog   = errors.New("the peer is not reading")
	errNotFrames = errors.New("the peer does not send Ethernet frames, each after its length")
)

// A streamConn carries frames over a byte stream, each after its length. A
// goroutine of its own writes, so that nobody waits for the peer.
type streamConn struct {
	conn  net.Conn
	in    *bufio.Reader
	frame frameBuffer // the reader's own

	wake    chan struct{}
	flushed chan struct{}

	mu      sync.Mutex // guards backlog and closing
	backlog []byte
	closing bool
}

func newStreamConn(conn net.Conn) *streamConn {
	c := &streamConn{conn: conn, in: bufio.NewReader(conn), wake: make(chan struct{}, 1), flushed: make(chan struct{})}
	go c.flush()
	return c
}

func (c *streamConn) readFrame() ([]byte, error) {
	if _, err := io.ReadFull(c.in, c.frame[:lengthSize]); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(c.frame[:])
	if length > maxStreamFrame {
		return nil, errNotFrames
	}
	frame := c.frame[:min(int(length), len(c.frame))]
	if _, err := io.ReadFull(c.in, frame); err != nil {
		return nil, err
	}
	_, err := c.in.Discard(int(length) - len(frame))
	return frame, err
}

func (c *streamConn) writeFrame(frame []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closing:
		return errPeerGone
	case len(c.backlog)+lengthSize+len(frame) > maxBacklog:
		return errBacklog
	}
	c.backlog = append(binary.BigEndian.AppendUint32(c.backlog, uint32(len(frame))), frame...)
	signal(c.wake)
	return nil
}

func (c *streamConn) flush() {
	defer close(c.flushed)
	defer c.conn.Close()
	var batch []byte
	for closing := false; !closing; {
		<-c.wake
		c.mu.Lock()
		batch, c.backlog, closing = c.backlog, batch[:0], c.closing
		c.mu.Unlock()
		if _, err := c.conn.Write(batch); err != nil {
			return
		}
	}
}

// hangUp starts to close the connection, which wakes the reader.
func (c *streamConn) hangUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closing {
		c.closing = true
		_ = c.conn.SetWriteDeadline(time.Now().Add(flushTimeout)) // fails only if it is closed
		signal(c.wake)
	}
}

func (c *streamConn) Close() error {
	c.hangUp()
	<-c.flushed
	return nil
}
