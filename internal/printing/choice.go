package printing

import (
	"cmp"
	"slices"
	"time"

	"ncpd/internal/printing/printers"
	"ncpd/qms"
)

// keptCheck is how often a printer looks whether another has given up a job, of which no event tells.
const keptCheck = 2 * time.Second

// A choice is the job that a printer would take next.
type choice struct {
	job       *qms.Job // nil if none is ready
	needsForm bool     // it must wait until its form is mounted
	priority  uint8
	due       time.Time // when a job that is deferred or kept may be ready, or zero
}

// choose applies a printer's mode and its queues' priorities, from memory. Among
// queues of one priority, the job that was sent first wins. A job that is begun goes on,
// and only at its own printer. It needs s.mu.
func (s *Scheduler) choose(p *printers.Printer, begun qms.JobID) (best choice) {
	var candidates []choice
	for _, feed := range p.Feeds {
		lookAgain := func(due time.Time) {
			if !due.IsZero() && (best.due.IsZero() || due.Before(best.due)) {
				best.due = due
			}
		}
		poll := func(want qms.Want) *qms.Job {
			j, due, _ := s.host.Poll(feed.Queue, want)
			lookAgain(due)
			return j
		}
		kept := s.keptByOthers(p.Home, feed.Queue)
		if slices.ContainsFunc(kept, func(id qms.JobID) bool { return poll(qms.Want{Only: id}) != nil }) {
			lookAgain(time.Now().Add(keptCheck))
		}
		var j *qms.Job
		if begun != 0 {
			j = poll(qms.Want{Only: begun})
		}
		if j == nil && p.Mode != printers.AnyForm && p.Mode != printers.ChangeAsNeeded {
			j = poll(qms.Want{Types: []uint16{p.Form}, Except: kept})
		}
		if j == nil && p.Mode != printers.MountedOnly {
			j = poll(qms.Want{Except: kept})
		}
		if j != nil {
			candidates = append(candidates, choice{job: j, priority: feed.Priority, needsForm: p.Mode != printers.AnyForm && j.Type != p.Form})
		}
	}
	if len(candidates) == 0 {
		return best
	}
	savesChange := func(c choice) bool { return p.Mode == printers.FewestAcrossQueues && !c.needsForm }
	first := slices.MinFunc(candidates, func(a, b choice) int {
		return cmp.Or(trueFirst(a.job.ID == begun, b.job.ID == begun), trueFirst(savesChange(a), savesChange(b)),
			cmp.Compare(a.priority, b.priority), cmp.Compare(a.job.ID, b.job.ID))
	})
	first.due = best.due
	return first
}

// next is choose for a caller that does not hold s.mu.
func (s *Scheduler) next(p *printers.Printer, begun qms.JobID) choice {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.choose(p, begun)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// FinishReady finishes every job that a printer would take now, without printing it.
// It stands in for Run where a recording is replayed.
func (s *Scheduler) FinishReady() {
	session := s.config.Queues.Host()
	for _, p := range s.config.Printers.All() {
		for c := s.next(p, 0); !p.Stopped && c.job != nil && !c.needsForm; c = s.next(p, 0) {
			entry, _, err := session.Service(c.job.Queue, 0, qms.Want{Only: c.job.ID})
			if err != nil || session.Finish(qms.Ref{ID: entry.ID}) != nil {
				break
			}
		}
	}
}
