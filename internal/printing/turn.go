package printing

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ncpd/bindery"
	"ncpd/internal/codepage"
	"ncpd/ncp"
	"ncpd/qms"
)

const (
	// stallTimeout is how long an output may go without taking a byte.
	stallTimeout = 2 * time.Minute
	stallCheck   = time.Second

	// maxBreaks is how often a job may break off before it goes on hold.
	maxBreaks = 3

	maxReason  = 400 // characters
	maxMessage = 55  // bytes that a station shows
)

var (
	errStalled    = fmt.Errorf("the output took nothing for %v: see whether it is on line and has paper", stallTimeout)
	errRemoved    = errors.New("the job was removed")
	errRedirected = errors.New("the queue has another output")
)

// A turn is one attempt at a queue's next job, on a goroutine of its own.
type turn struct {
	*Scheduler
	queue   ncp.ObjectID
	failing bool          // the attempt before it failed
	changed chan struct{} // something happened to the queue

	// The Scheduler reads these once the turn has ended.
	object   bindery.Object
	settings qms.Settings
	bookmark bookmark
	err      error
}

// A bookmark counts the documents of a job that an output has taken. Without it,
// a printer that is busy with the first copy would get that one at every retry.
type bookmark struct {
	job      qms.JobID
	ticket   ncp.Ticket
	settings Settings
	sent     int
	breaks   int // attempts that ended in a breakOff
}

// run returns an error if the queue should wait before its next turn.
func (t *turn) run(ctx context.Context) error {
	session := t.config.Queues.Host()
	q, err := session.Queue(t.queue)
	if err != nil {
		return unlessGone(err)
	}
	t.settings = q.Settings
	if t.object, err = t.config.Bindery.As(ncp.Supervisor).Get(t.queue); err != nil {
		return unlessGone(err)
	}
	settings, err := DecodeSettings(q.Printing)
	if err != nil || settings.Output == "" {
		return err
	}
	if err := settings.Validate(); err != nil {
		return err
	}
	out, err := t.open(settings)
	if err != nil {
		return err
	}
	entry, file, err := session.Service(t.queue, 0, qms.Want{})
	if err != nil {
		return unlessGone(err)
	}
	j, ref := newJob(entry.Job, file, t.object, settings, &t.config), qms.Ref{ID: entry.ID}
	if b := t.bookmark; b.job != entry.ID || b.ticket != entry.Ticket || b.settings != settings {
		t.bookmark = bookmark{job: entry.ID, ticket: entry.Ticket, settings: settings}
	}
	err = t.supervise(ctx, session, j, out)
	_, refused := errors.AsType[refusal](err)
	_, broke := errors.AsType[breakOff](err)
	switch {
	case err == nil:
		return unlessGone(t.finish(session, j))
	case errors.Is(err, errCancelled):
		t.config.Log.Info("a job was cancelled at the printer", "job", j.ID, "queue", j.show(j.queueName), "user", j.show(j.Owner))
		return unlessGone(session.Remove(ref))
	case ctx.Err() != nil || errors.Is(err, errRemoved) || errors.Is(err, errRedirected):
		return unlessGone(session.Abort(ref))
	case refused:
		return unlessGone(session.Hold(ref, reason(err)))
	case broke:
		t.bookmark.breaks++
		if t.bookmark.breaks == maxBreaks {
			return unlessGone(session.Hold(ref, reason(fmt.Errorf("it broke off %d times, and may be partly printed: %w", maxBreaks, err))))
		}
	}
	if abortErr := session.Abort(ref); abortErr != nil {
		return unlessGone(abortErr)
	}
	return err
}

// unlessGone drops the errors that mean an operator or another job server came first.
func unlessGone(err error) error {
	if errors.Is(err, ncp.ErrNoJob) || errors.Is(err, ncp.ErrNoQueue) || errors.Is(err, ncp.ErrNoSuchObject) || errors.Is(err, ncp.ErrQueueHalted) {
		return nil
	}
	return err
}

// supervise prints a job, and cuts it off if it is removed or its output stalls.
func (t *turn) supervise(ctx context.Context, session *qms.Session, j *job, out output) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	done := make(chan error)
	go func() {
		defer func() {
			// Otherwise the job would stop the server again at every start.
			if p := recover(); p != nil {
				done <- refusal{fmt.Errorf("printing it met a bug in ncpd: %v", p)}
			}
		}()
		done <- j.print(ctx, out, &t.bookmark.sent)
	}()
	ticker := time.NewTicker(stallCheck)
	defer ticker.Stop()
	position, moved, stalled := j.progress.position(), time.Now(), false
	for {
		select {
		case err := <-done:
			return withCause(ctx, err)
		case <-t.changed:
			if err := t.interruption(session, j); err != nil {
				cancel(err)
			}
		case now := <-ticker.C:
			switch latest := j.progress.position(); {
			case latest != position || j.progress.waiting.Load():
				position, moved = latest, now
				if stalled {
					stalled, t.failing = false, false
					t.report(t.queue, "")
				}
			case now.Sub(moved) < stallTimeout:
			case !j.progress.feeding.Load() || t.crowded():
				cancel(errStalled)
			case !stalled:
				// A printer that is out of paper goes on from where it stopped.
				stalled, t.failing = true, true
				t.report(t.queue, reason(errStalled))
				signal(t.changed) // it may have been given another output meanwhile
			}
		}
	}
}

// withCause replaces the error of an output that was cut off with the reason why it was.
func withCause(ctx context.Context, err error) error {
	_, refused := errors.AsType[refusal](err)
	if err == nil || ctx.Err() == nil || refused || errors.Is(err, errCancelled) {
		return err
	}
	if _, broke := errors.AsType[breakOff](err); broke {
		return breakOff{context.Cause(ctx)}
	}
	return context.Cause(ctx)
}

func (t *turn) interruption(session *qms.Session, j *job) error {
	if _, err := session.Job(qms.Ref{ID: j.ID}); err != nil {
		return errRemoved
	}
	// A working printer ends its job, but nobody should wait for a dead one to time out.
	if q, err := session.Queue(t.queue); err == nil && t.failing {
		if settings, _ := DecodeSettings(q.Printing); settings.Output != j.settings.Output {
			return errRedirected
		}
	}
	return nil
}

func (t *turn) finish(session *qms.Session, j *job) error {
	if err := session.FinishWith(qms.Ref{ID: j.ID}, j.shortfall.note); err != nil {
		return err
	}
	log := t.config.Log.With("job", j.ID, "queue", j.show(j.queueName), "user", j.show(j.Owner), "bytes", j.Size())
	if j.shortfall.note == "" {
		log.Info("printed a job")
	} else {
		log.Warn("a job is "+j.shortfall.inBrief, "why", j.shortfall.note)
	}
	if j.notify && t.config.Tell != nil {
		t.config.Tell(j.Client.Object, j.notice())
	}
	return nil
}

// reason returns an error as one bounded line that is safe to show.
func reason(err error) string {
	line := codepage.Printable(strings.Join(strings.Fields(Redact(err.Error())), " "))
	return fmt.Sprintf("%.*s", maxReason, line)
}
