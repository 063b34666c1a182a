package printing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"ncpd/internal/codepage"
	"ncpd/internal/printing/convert"
	"ncpd/internal/printing/printers"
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

// A turn is one attempt at a printer's next job or errand, on a goroutine of its own.
type turn struct {
	*Scheduler
	home    ncp.ObjectID
	errand  *errand // nil for a job
	link    *link   // nil unless a station is connected
	failing bool    // the attempt before it failed
	cancel  context.CancelCauseFunc
	changed chan struct{} // something happened to the printer or its queues
	ended   chan struct{}
	job     *job // once it is in service; guarded by the Scheduler's mu

	// Others read these once the turn has ended.
	settings  qms.Settings
	bookmark  bookmark
	unejected string // as in printerState
	obeyed    bool   // it carried out an order
	eject     bool   // that left a page unfinished
	err       error
}

// run returns an error if the printer should wait before its next turn.
func (t *turn) run(ctx context.Context) error {
	session := t.config.Queues.Host()
	q, err := session.Queue(t.home)
	if err != nil {
		return unlessGone(err)
	}
	t.settings = q.Settings
	if t.errand != nil {
		ctx, cancel := context.WithDeadlineCause(ctx, t.errand.deadline, errErrandLate)
		defer cancel()
		return t.runErrand(ctx, t.errand)
	}
	p, err := t.config.Printers.Of(t.home)
	if err != nil || p.Stopped {
		return nil
	}
	next := t.next(p, t.bookmark.begun())
	if next.job == nil || next.needsForm {
		return nil
	}
	settings, out, err := t.openFor(next.job.Queue)
	if err != nil {
		return unlessGone(err)
	}
	entry, file, err := session.Service(next.job.Queue, 0, qms.Want{Only: next.job.ID})
	if err != nil {
		return unlessGone(err)
	}
	j, err := t.jobOf(entry.Job, file, settings)
	if err != nil {
		return unlessGone(err) // the job went with its queue
	}
	t.take(j)
	return unlessGone(t.settle(ctx, session, j, t.supervise(ctx, session, j, out)))
}

// openFor returns how and where the printer prints a queue's jobs.
func (t *turn) openFor(queue ncp.ObjectID) (Settings, output, error) {
	settings, err := t.settingsFor(t.home, queue)
	if err == nil {
		err = settings.Validate()
	}
	if err != nil {
		return settings, nil, err
	}
	out, err := t.open(settings)
	if st, ok := out.(station); ok && t.link != nil && st.is(t.link.address) {
		out = t.link
	}
	return settings, out, err
}

// take makes a job the printer's active one, from where the bookmark says.
func (t *turn) take(j *job) {
	b := t.bookmark.of(j.ID)
	if b.from.Copies >= j.copies || !j.settings.streams() {
		b.from = Position{}
	}
	if b.Recipe != j.recipe() {
		b = b.restarted(b.from)
		b.Recipe, b.Nonce = j.recipe(), rand.Uint32()
	}
	t.bookmark, j.nonce = b, b.Nonce
	j.start(b.from, b.reached)
	defer t.mark(t.home) // for its notices
	t.mu.Lock()
	defer t.mu.Unlock()
	t.job = j
}

// print sends the documents that the bookmark has not passed, after any page that an aborted job has left in the printer.
func (t *turn) print(ctx context.Context, j *job, out output) error {
	if t.unejected == j.settings.Output {
		if err := t.runErrand(ctx, ejection()); err != nil {
			return fmt.Errorf("cannot eject the page of an aborted job: %s", reason(err)) // no fault of this job's
		}
	}
	t.unejected = ""
	_, toPDF := out.(pdfFolder)
	documents, err := j.documents(ctx, toPDF)
	if err != nil {
		return err
	}
	b := &t.bookmark
	if f, ok := out.(folder); ok {
		if err := f.checkRoom(j, j.copies-b.Document); err != nil {
			return err
		}
	}
	for _, d := range documents[b.Document:] {
		j.document, j.language = b.Document, d.Language
		j.progress.beginDocument()
		if _, resumes := out.(*link); resumes {
			b.kept = true
			begun := b.Begun
			begun.MidPage = j.ejectsIfCut()
			if err := t.storeBegun(t.home, begun); err != nil {
				return err
			}
		}
		if err := out.send(ctx, j, d); err != nil {
			return err
		}
		b.Document++
	}
	return nil
}

// settle ends a job's service, as its attempt came out.
func (t *turn) settle(ctx context.Context, session *qms.Session, j *job, result error) error {
	t.bookmark.note(j)
	ref := qms.Ref{ID: j.ID}
	o, ordered := errors.AsType[order](result)
	_, refused := errors.AsType[refusal](result)
	_, broke := errors.AsType[breakOff](result)
	switch {
	case result == nil:
		return cmp.Or(t.finish(session, j), t.forget())
	case errors.Is(result, errCancelled):
		t.config.Log.Info("a job was cancelled at the printer", "job", j.ID, "queue", j.show(j.queueName), "user", j.show(j.Owner))
		return cmp.Or(session.Remove(ref), t.forget())
	case ordered && o.job == j.ID:
		return t.obeyInService(session, j, o)
	case errors.Is(result, errRemoved) || errors.Is(result, errRedirected):
		return cmp.Or(t.forget(), session.Abort(ref))
	case ctx.Err() != nil:
		return session.Abort(ref)
	case refused:
		return cmp.Or(t.forget(), session.Hold(ref, reason(result)))
	case broke:
		t.bookmark.breaks++
		if t.bookmark.breaks == maxBreaks {
			return cmp.Or(t.forget(), session.Hold(ref, reason(fmt.Errorf("it broke off %d times, and may be partly printed: %w", maxBreaks, result))))
		}
	}
	return cmp.Or(session.Abort(ref), result)
}

// forget drops the bookmark, so that its job could only start afresh.
func (t *turn) forget() error {
	t.bookmark = bookmark{}
	return t.storeBegun(t.home, printers.Begun{})
}

func (t *turn) obeyInService(session *qms.Session, j *job, o order) error {
	mark := t.bookmark
	t.obeyed = true
	t.eject = o.from == nil && (mark.MidPage || j.progress.fed.Load() > 0 && j.ejectsIfCut())
	err := t.forget()
	t.bookmark = o.leaves(mark)
	switch ref := (qms.Ref{ID: j.ID}); o.outcomeFor(mark) {
	case Hold:
		return cmp.Or(session.Hold(ref, heldAtPrinter), err)
	case Discard:
		return cmp.Or(session.Remove(ref), err)
	default:
		return cmp.Or(session.Abort(ref), err)
	}
}

func (t *turn) runErrand(ctx context.Context, e *errand) error {
	settings, out, err := t.openFor(t.home)
	if err != nil {
		return err
	}
	entry := &qms.Job{Queue: t.home, Ticket: ncp.NewTicket(e.name), Owner: t.config.Bindery.Server().Name, Entered: time.Now()}
	j, err := t.jobOf(entry, strings.NewReader(""), settings)
	if err != nil {
		return err
	}
	if f, ok := out.(pdfFolder); ok {
		out = f.raw
	}
	err = out.send(ctx, j, fixedDocument(convert.Text, e.content))
	if err == nil && e.content == formFeed {
		t.unejected = ""
	}
	return withCause(ctx, err)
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
		done <- t.print(ctx, j, out)
	}()
	ticker := time.NewTicker(stallCheck)
	defer ticker.Stop()
	last, moved, stalled := j.progress.update(), time.Now(), false
	for {
		select {
		case err := <-done:
			return withCause(ctx, err)
		case <-t.changed:
			if err := t.interruption(session, j); err != nil {
				cancel(err)
			}
		case now := <-ticker.C:
			signal(t.changed) // no event tells of a queue that the printer has stopped serving
			switch latest := j.progress.update(); {
			case latest != last || j.progress.waiting.Load():
				last, moved = latest, now
				if stalled {
					stalled, t.failing = false, false
					t.report(t.home, "")
				}
			case now.Sub(moved) < stallTimeout:
			case !j.progress.feeding.Load() || t.crowded():
				cancel(errStalled)
			case !stalled:
				// A printer that is out of paper goes on from where it stopped.
				stalled, t.failing = true, true
				t.report(t.home, reason(errStalled))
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
	if q, err := session.Queue(t.home); err == nil && (t.failing || t.link != nil && t.link.report.Load().trouble != NoTrouble) {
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
	if j.notify {
		t.config.Tell(j.Client.Object, j.notice())
	}
	return nil
}

// reason returns an error as one bounded line that is safe to show.
func reason(err error) string {
	line := codepage.Printable(strings.Join(strings.Fields(Redact(err.Error())), " "))
	return fmt.Sprintf("%.*s", maxReason, line)
}
