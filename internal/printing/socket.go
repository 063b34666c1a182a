package printing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	connectTimeout = 10 * time.Second
	// A printer that has all of a job but keeps the connection open is done
	// once it has said nothing for quietTime, or at the latest after lingerTime.
	quietTime  = 10 * time.Second
	lingerTime = time.Minute
	drainCheck = 20 * time.Millisecond
)

// A socket is a printer's raw TCP port, as on a JetDirect.
type socket string

func parseSocket(rest string) (output, error) {
	u, err := parseAddress("socket", rest, "9100")
	if err != nil {
		return nil, err
	}
	if u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return nil, errors.New("a socket output has no user, path or options: write socket://HOST:9100")
	}
	return socket(u.Host), nil
}

// send counts a job as printed once the printer has acknowledged all of it. Some
// printers end every connection with a reset, so how it ends says nothing.
func (s socket) send(ctx context.Context, j *job, d document) error {
	return converse(ctx, j, string(s), func(conn *net.TCPConn) error {
		written, err := deliver(ctx, conn, j.feed(ctx, d))
		if err == nil {
			ending := hangUp(ctx, conn)
			if seesAcknowledgements || ending == nil {
				return nil
			}
			err = ending
		}
		if written > int64(unsent(conn)) {
			return breakOff{fmt.Errorf("the printer did not take the whole job: %w", err)}
		}
		return fmt.Errorf("the printer took none of the job: %w", err)
	})
}

// converse runs talk on a new connection, whose reads and writes fail once ctx ends.
func converse(ctx context.Context, j *job, address string, talk func(*net.TCPConn) error) error {
	dialed, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("cannot reach the printer: %w", err)
	}
	conn := dialed.(*net.TCPConn)
	defer conn.Close()
	j.progress.follow(conn, unsent)
	// It stays open, so that talk can still ask how much the printer took.
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	if err := talk(conn); err != nil {
		j.progress.update() // while the connection is open
		reset(conn)
		return err
	}
	return nil
}

// reset closes a connection without sending what the kernel still holds.
func reset(conn *net.TCPConn) {
	_ = conn.SetLinger(0) // fails only if it is closed already
	conn.Close()
}

// deliver sends content, and waits until the printer has acknowledged it. The
// connection's end is not sent yet: a printer that answers that with a reset
// would never acknowledge the last bytes.
func deliver(ctx context.Context, conn *net.TCPConn, content io.Reader) (written int64, err error) {
	// What a printer says must be read, or it may stop listening.
	var listener sync.WaitGroup
	listener.Go(func() { _, _ = io.Copy(io.Discard, conn) })
	defer listener.Wait()
	defer func() { _ = conn.SetReadDeadline(time.Now()) }() // if it fails, so has the read
	if written, err = io.Copy(conn, content); err != nil {
		return written, err
	}
	return written, awaitAcknowledgement(ctx, conn)
}

// awaitAcknowledgement waits until the peer's TCP has all that was written.
func awaitAcknowledgement(ctx context.Context, conn *net.TCPConn) error {
	for {
		_, err := conn.Write(nil) // sends nothing, but fails on a broken connection
		if unsent(conn) == 0 {
			return nil
		}
		if err == nil {
			err = pause(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// hangUp closes the sending half, and waits until the printer has closed or gone
// quiet. That keeps the next job behind this one.
func hangUp(ctx context.Context, conn *net.TCPConn) error {
	if err := conn.CloseWrite(); err != nil {
		return err
	}
	buffer := make([]byte, chunkSize)
	for end := time.Now().Add(lingerTime); ; {
		_ = conn.SetReadDeadline(time.Now().Add(min(quietTime, time.Until(end)))) // if it fails, so does the read
		if err := ctx.Err(); err != nil {
			return err
		}
		_, err := conn.Read(buffer)
		if errors.Is(err, io.EOF) || errors.Is(err, os.ErrDeadlineExceeded) {
			return ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}
