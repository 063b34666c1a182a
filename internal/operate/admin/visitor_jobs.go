package admin

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"ncpd/bindery"
	"ncpd/internal/printing"
	"ncpd/ncp"
	"ncpd/qms"
)

// A JobView is a job that the visitor made, or whose queue the visitor operates.
type JobView struct {
	JobInfo
	QueueID  string
	Operates bool
	// What the job's state lets the visitor do.
	MayHold, MayRelease, MayMove, MayReprint, MayPutBack, HasBytes bool

	HeldByOperator bool

	entry qms.Entry
}

// sees takes v.operates, or for a long list a remembered one.
func (v *Visitor) sees(j *qms.Job, operates func(queue ncp.ObjectID) bool) bool {
	return j.Client.Object == v.user.ID || operates(j.Queue)
}

// heldByOperator reports whether a job has, or left its queue with, a hold that the visitor may not lift.
func (v *Visitor) heldByOperator(j *qms.Job) bool {
	return j.Flags&ncp.JobOperatorHold != 0 && !v.operates(j.Queue)
}

func (v *Visitor) viewJob(e qms.Entry) JobView {
	view := JobView{JobInfo: v.admin.describeJob(e), QueueID: e.Queue.String(), Operates: v.operates(e.Queue), HasBytes: e.Kept, entry: e}
	if e.In == nil {
		view.MayReprint = e.Kept && !v.heldByOperator(e.Job)
		view.MayPutBack = v.session().MayPutBack(e.ID)
		return view
	}
	holds := ncp.JobUserHold
	if view.Operates {
		holds |= ncp.JobOperatorHold
	}
	view.HasBytes = e.Flags&ncp.JobOpen == 0
	view.MayMove = view.HasBytes && !e.InService() && !v.heldByOperator(e.Job)
	view.HeldByOperator = e.Flags&ncp.JobOperatorHold != 0
	view.MayRelease = e.Flags&holds != 0
	view.MayHold = !e.InService() && e.Flags&bothHolds == 0
	// The printer's words, and a note's, may name the output.
	if cause, reason, _ := strings.Cut(view.Why, ": "); !v.Supervisor && (cause == "the printer failed" || cause == "operator hold" && e.Note != "") {
		view.Why = cause + ": " + withoutAddress(reason)
	}
	return view
}

func (v *Visitor) track(id qms.JobID) (qms.Entry, error) {
	entry, err := v.admin.track(id)
	if err == nil && !v.sees(entry.Job, v.operates) {
		return qms.Entry{}, ErrForbidden
	}
	return entry, err
}

// Job describes one job.
func (v *Visitor) Job(id qms.JobID) (JobView, error) {
	entry, err := v.track(id)
	if err != nil {
		return JobView{}, err
	}
	return v.viewJob(entry), nil
}

// session has the user's own rights, which QMS checks inside each change.
func (v *Visitor) session() *qms.Session { return v.admin.Queues.Session(v.user.ID, 0) }

// inOwnSession is for what the host's session would do with too many rights, or under another name.
func (v *Visitor) inOwnSession(do func(*qms.Session, qms.Ref) error) jobFunc {
	return jobAction(func(_ *qms.Session, ref qms.Ref) error { return do(v.session(), ref) })
}

func (v *Visitor) explain(err error) error {
	_, hasHostPath := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, ncp.ErrNoQueueRights), errors.Is(err, ncp.ErrNoJobRights):
		return ErrForbidden
	case hasHostPath && !v.Supervisor:
		return errors.New("the server cannot read or write the job's file: tell a supervisor")
	}
	return err
}

// Control runs HoldJob, ReleaseJob, RemoveJob or an action that reorders. A
// job's creator may remove it, and set and lift the user hold; the rest is for operators.
func (v *Visitor) Control(action Action[qms.JobID, JobInfo], id qms.JobID) (Effect, error) {
	job, err := v.Job(id)
	if err != nil {
		return Effect{}, err
	}
	userHold := func(hold ncp.JobFlags) jobFunc {
		return v.inOwnSession(func(s *qms.Session, ref qms.Ref) error {
			return s.Change(ref, func(t *ncp.Ticket) { t.Flags = t.Flags&^ncp.JobUserHold | hold })
		})
	}
	var do jobFunc
	switch {
	case action == RemoveJob:
		do = v.inOwnSession((*qms.Session).Remove)
	case job.Operates:
		info, err := action.Call(authorized{v}, id)
		return info.Effect, v.explain(err)
	case action == HoldJob:
		do = unless(isUserHeld, userHold(ncp.JobUserHold))
	case action != ReleaseJob:
		return Effect{}, ErrForbidden
	case job.HeldByOperator && !job.MayRelease:
		return Effect{}, fmt.Errorf("job %d is on operator hold, which only an operator lifts: ask one", id)
	default:
		do = unless(isFree, userHold(0))
	}
	info, err := do(v.admin, id)
	v.admin.record(v.actor(), action.name, id, err)
	return info.Effect, v.explain(err)
}

// Move is MoveJob in the visitor's own session, so that a job server cannot take
// the rights of a job's creator by having an operator divert the job to it.
func (v *Visitor) Move(t Transfer) (Effect, error) {
	if _, err := v.track(t.Job); err != nil {
		return Effect{}, err
	}
	info, err := v.admin.move(v.session(), t)
	v.admin.record(v.actor(), MoveJob.name, t, err)
	return info.Effect, v.explain(err)
}

// PutBack is PutBackJob in the visitor's own session, for the same reason. It returns the job's new ID.
func (v *Visitor) PutBack(id qms.JobID) (qms.JobID, error) {
	if _, err := v.track(id); err != nil {
		return 0, err
	}
	info, err := v.admin.putBack(v.session(), id)
	v.admin.record(v.actor(), PutBackJob.name, id, err)
	if errors.Is(err, ncp.ErrNoJobRights) {
		return 0, fmt.Errorf("only its owner puts back a job that its owner removed, and only an operator any other: %w", ErrForbidden)
	}
	return info.ID, v.explain(err)
}

// Reprint returns the new job. Only a supervisor's is in the name of the old
// one's creator, whose rights a job server may take.
func (v *Visitor) Reprint(t Transfer) (id qms.JobID, err error) {
	old, err := v.track(t.Job)
	if err != nil {
		return 0, err
	}
	if v.Supervisor {
		info, err := ReprintJob.Call(authorized{v}, t)
		return info.ID, err
	}
	if old.In != nil {
		return 0, fmt.Errorf("job %d is still in its queue: its page says why it waits", t.Job)
	}
	if v.heldByOperator(old.Job) {
		return 0, fmt.Errorf("job %d was on operator hold when it left its queue: ask an operator to reprint it", t.Job)
	}
	content, err := v.admin.Queues.Content(old)
	if err != nil {
		return 0, v.explain(err)
	}
	defer content.Close()
	q, o, err := v.admin.findQueue(cmp.Or(t.Queue, old.Queue.String()))
	if err != nil {
		return 0, err
	}
	id, err = v.submit(o, v.admin.Queues.SourceIn(old.Job, q.ID), old.ReprintTicket(), content)
	v.admin.record(v.actor(), ReprintJob.name, t, err)
	return id, err
}

func (v *Visitor) submit(queue bindery.Object, source qms.Source, ticket ncp.Ticket, content io.Reader) (qms.JobID, error) {
	id, err := v.session().SubmitFrom(source, queue.ID, ticket, content)
	return id, v.explain(explainAdmission(v.admin.CodePage.Decode(queue.Name), err))
}

// Open returns a job's bytes, and how the built-in print server would make a PDF of them.
func (v *Visitor) Open(id qms.JobID) (qms.Content, printing.Conversion, error) {
	entry, err := v.track(id)
	if err != nil {
		return nil, printing.Conversion{}, err
	}
	if !v.viewJob(entry).HasBytes {
		return nil, printing.Conversion{}, fmt.Errorf("job %d is still being written, or its bytes were not kept", id)
	}
	content, err := v.admin.Queues.Content(entry)
	preview := printing.Conversion{
		Content: io.NewSectionReader(content, 0, entry.Size()), Record: entry.PrintRecord(), Preview: true,
		Title: v.admin.CodePage.Show(string(ncp.BeforeNUL(entry.Description[:]))), Created: entry.Entered,
	}
	preview.Settings = v.admin.printSettings(entry.Queue)
	preview.CodePage = cmp.Or(entry.Source.CodePage, preview.CodePage, v.admin.CodePage)
	return content, preview, v.explain(err)
}
