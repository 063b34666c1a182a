package printing

import (
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

// A device is a printer port, or anything else that exists and can be written.
type device string

func (path device) send(ctx context.Context, j *job, d document) error {
	// It is never created: an unplugged printer's name must not become a file.
	port, err := os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND|deviceFlags, 0)
	if err != nil {
		return err
	}
	defer port.Close()
	var dropped atomic.Int64 // the backlog when ctx closed the port
	defer context.AfterFunc(ctx, func() {
		dropped.Store(int64(unsent(port)))
		port.Close()
	})()
	passUnchanged(port)
	j.progress.follow(port, unsent)
	written, err := io.Copy(patientWriter{ctx, port, &j.progress}, j.feed(ctx, d))
	j.progress.update() // while the port is open
	if err == nil {
		err = drainAndClose(ctx, port)
	}
	if err != nil && written > max(int64(unsent(port)), dropped.Load()) {
		return breakOff{err}
	}
	return err
}

func drainAndClose(ctx context.Context, port *os.File) error {
	info, err := port.Stat()
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		return errors.Join(port.Sync(), port.Close())
	}
	// Closing a USB printer cancels the write under way, and a serial port drops its backlog.
	for !writable(port) || unsent(port) > 0 {
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return port.Close()
}

// A patientWriter waits for a busy device that cannot be polled, such as a parallel port.
type patientWriter struct {
	ctx      context.Context
	port     io.Writer
	progress *progress
}

func (w patientWriter) Write(p []byte) (written int, err error) {
	const piece = 256 // a few seconds of a daisy wheel
	for written < len(p) && err == nil {
		var n int
		n, err = w.port.Write(p[written:min(written+piece, len(p))])
		written += n
		w.progress.bytes.Add(int64(n))
		w.progress.written.Add(int64(n))
		if errors.Is(err, syscall.EAGAIN) {
			err = pause(w.ctx)
		}
	}
	return written, err
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(drainCheck):
		return nil
	}
}
