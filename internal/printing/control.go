package printing

import (
	"errors"

	"ncpd/internal/printing/printers"
	"ncpd/ncp"
	"ncpd/qms"
)

// An Outcome is what becomes of a printer's job when an operator steps in.
type Outcome uint8

// The outcomes. All but the last have NetWare's numbers.
const (
	Hold    Outcome = iota
	Return          // to its queue, to start afresh
	Discard         // to the history
	Finish          // it is printed to its end
)

// An order cuts a turn's job off. It is the cause with which the job's context ends.
type order struct {
	job          qms.JobID
	outcome      Outcome
	from         *Position // if not nil, the job goes on from there instead
	sparesUnsent bool      // a job of which nothing was sent keeps its place
}

func (order) Error() string { return "an operator stopped the job" }

// outcomeFor returns what becomes of the job, given its bookmark.
func (o order) outcomeFor(mark bookmark) Outcome {
	if o.sparesUnsent && !mark.touched {
		return Return
	}
	return o.outcome
}

// leaves returns the printer's bookmark after the order.
func (o order) leaves(mark bookmark) bookmark {
	if o.from == nil {
		return bookmark{}
	}
	mark.kept = true
	return mark.restarted(*o.from)
}

// Stop keeps a printer from taking jobs until it is started, and settles the one that it prints.
func (s *Scheduler) Stop(p *printers.Printer, outcome Outcome) error {
	return s.stopEach([]*printers.Printer{p}, outcome)
}

// StopAll is Stop for every printer.
func (s *Scheduler) StopAll(outcome Outcome) error {
	return s.stopEach(s.config.Printers.All(), outcome)
}

// stopEach stops them all before it settles any job, so that none takes a job that another returns.
func (s *Scheduler) stopEach(list []*printers.Printer, outcome Outcome) (err error) {
	jobs := make([]*ActiveJob, len(list))
	for i, p := range list {
		jobs[i] = s.Activity(p).Job
		err := s.config.Printers.Change(p.Home, func(p *printers.Printer) error {
			p.Stopped = true
			return nil
		})
		if err != nil {
			return err
		}
	}
	for i, p := range list {
		err = errors.Join(err, s.withdraw(p, jobs[i], outcome))
	}
	return err
}

// Start undoes Stop. A printer that waits out a failure is tried at once.
func (s *Scheduler) Start(p *printers.Printer) error {
	s.mu.Lock()
	s.peek(p.Home).hurry()
	s.mu.Unlock()
	return s.config.Printers.Change(p.Home, func(p *printers.Printer) error {
		p.Stopped = false
		return nil
	})
}

// RemoveQueue takes a queue from a printer, and settles the job of that queue that it prints.
func (s *Scheduler) RemoveQueue(p *printers.Printer, queue ncp.ObjectID, outcome Outcome) error {
	before := s.Activity(p)
	err := s.config.Printers.Change(p.Home, func(p *printers.Printer) error { return p.RemoveFeed(queue) })
	if err != nil || before.Job == nil || before.Job.Queue != queue {
		return err
	}
	return s.withdraw(p, before.Job, outcome)
}

// withdraw settles a job that its printer may no longer print. The job may be nil, or done by now.
func (s *Scheduler) withdraw(p *printers.Printer, j *ActiveJob, outcome Outcome) error {
	if j == nil || outcome == Finish {
		return nil
	}
	err := s.give(p.Home, order{job: j.ID, outcome: outcome, sparesUnsent: true})
	if errors.Is(err, printers.ErrNoJob) {
		return nil
	}
	return err
}

// Mount is [printers.Printer.Mount]. A form without a name gets that which the waiting job gives it.
func (s *Scheduler) Mount(p *printers.Printer, form uint16, name string) error {
	if j := s.Activity(p).Job; name == "" && j != nil && j.Type == form {
		name = s.config.CodePage.Cut(j.FormName, printers.MaxFormName)
	}
	return s.config.Printers.Change(p.Home, func(p *printers.Printer) error {
		p.Mount(form, name)
		return nil
	})
}

// Abort settles a printer's active job, and returns when that is done. It takes the job's
// ID, so that it never hits the job after the one that the operator saw.
func (s *Scheduler) Abort(p *printers.Printer, id qms.JobID, outcome Outcome) error {
	if outcome == Finish {
		return nil
	}
	return s.give(p.Home, order{job: id, outcome: outcome})
}

// give has an order carried out: by the turn that has the job or, between turns, here.
func (s *Scheduler) give(home ncp.ObjectID, o order) error {
	s.mu.Lock()
	state := s.stateOf(home)
	for state.turn != nil {
		t := state.turn
		if t.job != nil && t.job.ID != o.job {
			s.mu.Unlock()
			return printers.ErrNoJob
		}
		if t.errand == nil {
			t.cancel(o)
		}
		s.mu.Unlock()
		<-t.ended
		if t.obeyed {
			return t.err
		}
		s.mu.Lock()
		state = s.stateOf(home)
	}
	state.paused++
	mark := state.bookmark.of(o.job)
	s.mu.Unlock()

	err := s.obey(home, o.job, o.outcomeFor(mark))
	defer s.mark(home)
	s.mu.Lock()
	defer s.mu.Unlock()
	state.paused--
	if err != nil {
		return err
	}
	state.bookmark, state.Error = o.leaves(mark), ""
	state.hurry()
	if settings, _ := s.settingsOf(home); o.from == nil && mark.MidPage && settings.streams() {
		state.eject(settings.Output)
	}
	return nil
}

const heldAtPrinter = "an operator stopped it at the printer"

// obey settles a job that is not in service.
func (s *Scheduler) obey(home ncp.ObjectID, id qms.JobID, outcome Outcome) error {
	session, ref := s.config.Queues.Host(), qms.Ref{ID: id}
	if entry, err := session.Job(ref); err != nil || entry.InService() {
		return printers.ErrNoJob
	}
	switch err := s.storeBegun(home, printers.Begun{}); {
	case err != nil:
		return err
	case outcome == Hold:
		return session.Change(ref, func(t *ncp.Ticket) { t.Flags |= ncp.JobOperatorHold })
	case outcome == Discard:
		return session.Remove(ref)
	}
	return nil
}
