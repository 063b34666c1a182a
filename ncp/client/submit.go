package client

import (
	"context"
	"errors"
	"fmt"
	"io"

	"ncpd/ncp"
)

// Submit adds a job with the reader's bytes, and returns its number once the
// server has started it. If it fails before that, it leaves no job.
func (q *Queue) Submit(ctx context.Context, ticket ncp.Ticket, content io.Reader) (number uint16, err error) {
	job := ncp.Job{Ticket: ticket}
	err = seeThrough(ctx, func(ctx context.Context) error {
		return q.do(ctx, 104, 121, func(w *ncp.Writer) { w.Job(q.conn.Form, &job) }, func(r *ncp.Reader) { job = r.JobHead(q.conn.Form) })
	})
	if err != nil {
		return 0, fmt.Errorf("adding a job to %q: %w", q.shownName(), err)
	}
	if err := q.writeAndStart(ctx, job, content); err != nil {
		ctx, cancel := tidying(ctx)
		defer cancel()
		return 0, errors.Join(err, q.Remove(ctx, job.Number))
	}
	return job.Number, nil
}

func (q *Queue) writeAndStart(ctx context.Context, job ncp.Job, content io.Reader) error {
	if err := q.conn.writeFile(ctx, job.Handle, content); err != nil {
		return fmt.Errorf("writing a job to %q: %w", q.shownName(), err)
	}
	// A job that has started may be printed before it can be removed.
	start := func(ctx context.Context) error { return q.do(ctx, 105, 127, q.number(job.Number), nil) }
	if err := seeThrough(ctx, start); err != nil {
		return fmt.Errorf("starting job %d of %q: %w", job.Number, q.shownName(), err)
	}
	return nil
}

func (c *Conn) writeFile(ctx context.Context, handle uint32, content io.Reader) error {
	buf := make([]byte, c.bufferSize)
	for offset := int64(0); ; offset += int64(len(buf)) {
		// Not io.ReadFull, which would take a reader's own ErrUnexpectedEOF for the end.
		n, readErr := 0, error(nil)
		for more := 0; n < len(buf) && readErr == nil; n += more {
			more, readErr = content.Read(buf[n:])
		}
		if offset+int64(n) > MaxFileSize {
			return errors.New("a job cannot be larger than 4 GiB: split it")
		}
		if n > 0 {
			if err := c.writePiece(ctx, handle, offset, buf[:n]); err != nil {
				return err
			}
		}
		if readErr == io.EOF { //nolint:errorlint // io.Reader's end is never wrapped; a wrapped one is a failure
			return nil
		}
		if readErr != nil {
			return readErr
		}
	}
}
