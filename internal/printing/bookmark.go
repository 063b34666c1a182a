package printing

import (
	"fmt"
	"hash/fnv"

	"ncpd/internal/printing/printers"
	"ncpd/ncp"
	"ncpd/qms"
)

// A bookmark is how far a printer has got with a job, from one attempt to the next. Without
// it, a printer that is busy with the first copy would get that one at every retry.
type bookmark struct {
	printers.Begun          // the part that is stored, for a station
	from           Position // as an operator asked
	reached        Position // by the last attempt that sent anything
	touched        bool     // the output has had some of the job
	kept           bool     // the job is this printer's: it goes first, and no other printer takes it
	breaks         int      // attempts that ended in a breakOff
}

// storedBookmark returns a printer's bookmark as a restart of the server leaves it.
func storedBookmark(b printers.Begun) bookmark {
	return bookmark{Begun: b, touched: b.Job != 0, kept: b.Job != 0}
}

// begun returns the job that the printer keeps, or 0.
func (b bookmark) begun() qms.JobID {
	if !b.kept {
		return 0
	}
	return b.Job
}

// of returns the bookmark if it is the job's, and otherwise a blank one that is.
func (b bookmark) of(id qms.JobID) bookmark {
	if b.Job != id {
		return bookmark{Begun: printers.Begun{Job: id}}
	}
	return b
}

// restarted returns a bookmark from which the job's documents are made anew. What is on paper stays there.
func (b bookmark) restarted(from Position) bookmark {
	return bookmark{Begun: printers.Begun{Job: b.Job, MidPage: b.MidPage}, from: from, reached: from, touched: b.touched, kept: b.kept}
}

// note adds what an attempt has sent.
func (b *bookmark) note(j *job) {
	reached, touched := j.done()
	b.reached = reached
	b.touched = b.touched || touched || b.Document > 0
	b.MidPage = b.MidPage || touched && j.ejectsIfCut()
	b.kept = b.kept || touched && j.settings.streams() || b.Document > 0
}

// recipe changes whenever the job's documents could.
func (j *job) recipe() uint64 {
	digest := fnv.New64a()
	_, _ = fmt.Fprint(digest, j.Entered.UnixMilli(), j.Ticket, j.settings) // a hash never fails
	return digest.Sum64()
}

// storeBegun returns when a printer's begun job is on disk. The caller must not hold s.mu.
func (s *Scheduler) storeBegun(home ncp.ObjectID, b printers.Begun) error {
	if p, _ := s.config.Printers.Of(home); p == nil || p.Begun == b {
		return nil
	}
	return s.config.Printers.Change(home, func(p *printers.Printer) error {
		p.Begun = b
		return nil
	})
}

// keptByOthers returns the jobs that a queue's other printers have. It needs s.mu.
func (s *Scheduler) keptByOthers(home, queue ncp.ObjectID) (kept []qms.JobID) {
	for _, other := range s.config.Printers.Serving(queue) {
		if other.Home == home {
			continue
		}
		state := s.peek(other.Home)
		if id := state.bookmark.begun(); id != 0 {
			kept = append(kept, id)
		}
		// A job leaves service a moment before its turn hands the bookmark back.
		if state.turn != nil && state.turn.job != nil {
			kept = append(kept, state.turn.job.ID)
		}
	}
	return kept
}
