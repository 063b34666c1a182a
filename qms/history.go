package qms

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ncpd/internal/host/diskspace"
	"ncpd/internal/store"
	"ncpd/ncp"
)

const maxHistory = 10_000 // jobs, whatever their size

// An Outcome says how a job left its queue. It is 0 while the job is there.
type Outcome uint8

// The outcomes. Their numbers are stored.
const (
	Finished     Outcome = iota + 1
	Aborted              // by a job server, without the restart flag
	Removed              // by its creator or an operator
	Abandoned            // never started
	QueueDeleted         // with its queue
)

// history lists the jobs that have left.
type history struct {
	// jobs is oldest first, and a purged one stays until its turn. A change appends in
	// place, which earlier values of the list do not see.
	jobs     []JobID
	nextRank uint64
	bytes    int64
}

// add takes a job whose rank is the highest yet.
func (h *history) add(j *Job) {
	h.jobs = append(h.jobs, j.ID)
	h.nextRank = j.rank + 1
	h.bytes += j.keptBytes()
}

func (j *Job) keptBytes() int64 {
	if j.Kept {
		return j.size
	}
	return 0
}

// retire moves a job from an edited queue to the history.
func (e *Engine) retire(tx *store.Tx, q *Queue, at int, outcome Outcome) {
	j := released(tx, q.Jobs[at])
	j.size = q.Jobs[at].Size()
	q.Jobs = slices.Delete(q.Jobs, at, at+1)

	h := e.history.Get(tx)
	j.formerRank = j.rank
	j.Outcome, j.Left, j.QueueName, j.rank = outcome, e.now(), e.name(tx, q.ID), h.nextRank
	j.leftAt = e.clock.now()
	j.Kept = !j.isOpen() && j.size <= e.config.HistoryBytes
	if j.small && !j.Kept {
		tx.Delete(jobDataBucket, store.Key(j.ID))
	}
	j.store(tx)
	e.jobs.Set(tx, j.ID, &j)
	h.add(&j)
	e.history.Set(tx, h)
	tx.OnPublish(func() { q.archiving.Add(1) })
	tx.After(func() {
		defer q.archiving.Done()
		if !j.lacksFile() {
			e.archive(&j, q.Folder)
		}
		e.wakeUpkeep()
	})
	e.trimHistory(tx)
}

// archive takes the file of a job that has left out of its queue's folder.
func (e *Engine) archive(j *Job, folder string) {
	if j.small || !e.keeps(j.ID) {
		e.removeFile(folder, j)
		return
	}
	err := e.copyToHost(j, folder, e.config.HistoryDir)
	if diskspace.IsFull(err) {
		err = e.letGo([]*Job{j}, e.dropBytes)
		e.config.Log.Warn("the history has no room for a job's bytes", "job", j.ID, "folder", e.config.HistoryDir)
	}
	if err != nil {
		e.config.Log.Warn("the history cannot take a job's bytes: check its folder and the disk", "job", j.ID, "error", err)
		if j.Outcome != Finished {
			return // this may be the only copy, so the next start tries again
		}
	}
	if !e.keeps(j.ID) {
		e.removeArchived(j.FileName()) // it was given up during the copy
	}
	e.removeFile(folder, j)
	e.giveWay() // so that removing a job from a full disk makes room at once
}

// keeps reports whether the history still wants a job's bytes.
func (e *Engine) keeps(id JobID) bool {
	j, ok := e.jobs.Get(nil, id)
	return ok && j.Kept
}

func (e *Engine) removeArchived(name string) {
	e.rescue.keep(name, func() (*os.File, error) { return os.OpenInRoot(e.config.HistoryDir, name) })
	if err := os.Remove(filepath.Join(e.config.HistoryDir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.config.Log.Warn("cannot delete a file of the history", "error", err)
	}
}

// trimHistory forgets the oldest jobs until the history is within its limits.
func (e *Engine) trimHistory(tx *store.Tx) {
	for {
		h := e.history.Get(tx)
		if len(h.jobs) == 0 {
			return
		}
		j, listed := e.jobs.Get(tx, h.jobs[0])
		if listed && len(h.jobs) <= maxHistory && h.bytes <= e.config.HistoryBytes && e.clock.now()-j.leftAt < e.config.HistoryAge {
			return
		}
		h.jobs = h.jobs[1:]
		e.history.Set(tx, h)
		if listed {
			e.forget(tx, j)
		}
	}
}

// forget deletes a job of the history, but not its place in the list.
func (e *Engine) forget(tx *store.Tx, j *Job) {
	e.deleteBytes(tx, j)
	e.jobs.Delete(tx, j.ID)
	tx.Delete(jobBucket, store.Key(j.ID))
}

func (e *Engine) deleteBytes(tx *store.Tx, j *Job) {
	h := e.history.Get(tx)
	h.bytes -= j.keptBytes()
	e.history.Set(tx, h)
	if j.small {
		tx.Delete(jobDataBucket, store.Key(j.ID))
	} else {
		tx.After(func() { e.removeArchived(j.FileName()) })
	}
}

func (e *Engine) expireHistory() {
	// The only failure is the store's, which it has reported.
	_ = e.config.Store.Update(func(tx *store.Tx) error {
		e.trimHistory(tx)
		if len(e.history.Get(tx).jobs) > 0 {
			e.saveClock(tx)
		}
		return nil
	})
}

// History returns the jobs that have left their queues, oldest first.
func (e *Engine) History() []*Job {
	jobs := slices.DeleteFunc(e.jobs.Values(), func(j *Job) bool { return j.Outcome == 0 })
	slices.SortFunc(jobs, byRank)
	return jobs
}

func byRank(a, b *Job) int { return cmp.Compare(a.rank, b.rank) }

// Reprint puts a copy of a job from the history in a queue, for its creator.
func (e *Engine) Reprint(j *Job, queue ncp.ObjectID) (JobID, error) {
	content, err := e.Content(Entry{Job: j})
	if err != nil {
		return 0, err
	}
	defer content.Close()
	return e.Host().submit(queue, j.copyWith(j.ReprintTicket(), e.SourceIn(j, queue)), content, nil)
}

// ReprintTicket returns the job's ticket, free of holds and targets.
func (j *Job) ReprintTicket() ncp.Ticket {
	ticket := j.Ticket
	ticket.Flags &^= ncp.JobUserHold | ncp.JobOperatorHold
	ticket.TargetServer, ticket.TargetTime = ncp.AnyObject, ncp.AtOnce
	return ticket
}

// copyWith returns the model of a new job for the same creator.
func (j *Job) copyWith(ticket ncp.Ticket, source Source) Job {
	return Job{Client: ncp.JobStation{Object: j.Client.Object}, Owner: j.Owner, Ticket: ticket, Source: source}
}
