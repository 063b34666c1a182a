package qms

import (
	"cmp"
	"slices"

	"ncpd/internal/store"
)

// A job server that has printed a job, or a station that is gone, does not call
// again. So if the store has no room to record how a session let go of a job,
// the engine owes that change, and makes it once there is room. Until then the
// job stays open or in service, and is neither lost nor printed twice.

// An ending takes the job at an index of an edited queue out of its holder's hands.
type ending func(tx *store.Tx, q *Queue, at int)

// insist runs an ending, and owes it if the change is undone. One that is owed
// already takes its place: a job that was finished is not aborted afterwards.
//
// The holder's File keeps what is owed, so the debt ends with that use of the job.
func (e *Engine) insist(tx *store.Tx, q *Queue, at int, end ending) {
	file := q.Jobs[at].file
	if file.owed != nil {
		end = file.owed
	}
	tx.OnUndo(func() {
		file.owed = end
		e.owing.Store(true)
		e.wakeUpkeep()
	})
	end(tx, q, at)
}

// payOwed makes the owed changes, until the store refuses one.
func (e *Engine) payOwed() {
	if !e.owing.Swap(false) { // a refusal sets it again
		return
	}
	held := slices.DeleteFunc(e.jobs.Values(), func(j *Job) bool { return j.file == nil })
	slices.SortFunc(held, func(a, b *Job) int { return cmp.Compare(a.ID, b.ID) })
	for _, j := range held {
		err := e.config.Store.Update(func(tx *store.Tx) error {
			if j.file.owed == nil {
				return nil
			}
			q, at, err := e.locate(tx, Ref{ID: j.ID})
			if err == nil && q.Jobs[at].file == j.file {
				e.insist(tx, e.edit(tx, q), at, j.file.owed)
			}
			return nil
		})
		if err != nil {
			return
		}
	}
}
