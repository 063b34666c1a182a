package printing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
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

func (s socket) send(ctx context.Context, j *job, d document) error {
	return converse(ctx, j, string(s), func(conn *net.TCPConn) error {
		return hangUp(ctx, conn, j.read(ctx, d))
	})
}

func dial(ctx context.Context, j *job, address string) (*net.TCPConn, error) {
	conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the printer: %w", err)
	}
	tcp := conn.(*net.TCPConn)
	j.progress.follow(tcp, unsent)
	return tcp, nil
}

// converse runs talk on a new connection, which the end of ctx breaks.
func converse(ctx context.Context, j *job, address string, talk func(*net.TCPConn) error) error {
	conn, err := dial(ctx, j, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { reset(conn) })()
	if err := talk(conn); err != nil {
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

// hangUp sends the last bytes, closes the sending half, and waits until the
// printer has acknowledged everything and has closed or gone quiet.
func hangUp(ctx context.Context, conn *net.TCPConn, last io.Reader) error {
	// What a printer says must be read, or it may stop listening.
	spoke, closed := make(chan struct{}, 1), make(chan error, 1)
	var listener sync.WaitGroup
	defer listener.Wait()
	defer func() { _ = conn.SetReadDeadline(time.Now()) }() // if it fails, so has the read
	listener.Go(func() {
		for buffer := make([]byte, chunkSize); ; signal(spoke) {
			if _, err := conn.Read(buffer); err != nil {
				closed <- err
				return
			}
		}
	})
	_, err := io.Copy(conn, last)
	if err == nil {
		err = conn.CloseWrite()
	}
	if err == nil {
		err = awaitClose(ctx, conn, spoke, closed)
	}
	if err != nil {
		return fmt.Errorf("the printer did not take the whole job: %w", err)
	}
	return nil
}

func awaitClose(ctx context.Context, conn *net.TCPConn, spoke <-chan struct{}, closed <-chan error) error {
	ticker := time.NewTicker(drainCheck)
	defer ticker.Stop()
	sent, heard, ended := time.Now(), time.Now(), false
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-spoke:
			heard = time.Now()
		case err := <-closed:
			if !errors.Is(err, io.EOF) {
				return err
			}
			ended = true
		case <-ticker.C:
		}
		if unsent(conn) > 0 {
			sent, heard = time.Now(), time.Now()
			// A printer that closed before the job arrived answers it with a reset.
			if err := pendingError(conn); err != nil {
				return err
			}
		} else if ended || time.Since(heard) >= quietTime || time.Since(sent) >= lingerTime {
			return ctx.Err() // a connection that ctx closed has no backlog either
		}
	}
}
