package qms

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// load reads the queues and jobs. Service is not stored, so a job that was in
// service is simply queued again.
//
// It returns the keys of the jobs whose records are damaged. Nothing else depends
// on a job, so the server can go on without one.
func (e *Engine) load() (damaged [][]byte, err error) {
	s := e.config.Store
	queues, err := storedQueues(s)
	if err != nil {
		return nil, err
	}
	if err := e.respellFolders(queues); err != nil {
		return nil, err
	}
	jobs := map[JobID]*Job{}
	damaged, err = eachJob(s, func(j *Job) error {
		jobs[j.ID] = j
		if j.Outcome != 0 {
			return nil
		}
		q := queues[j.Queue]
		if q == nil || j.Number > MaxJobLimit {
			return errors.New("the job fits no queue: restore a backup")
		}
		j.arrive()
		q.Jobs = append(q.Jobs, j)
		q.lastNumber = j.Number
		return nil
	})
	var printers Claims
	for _, q := range queues {
		slices.SortFunc(q.Jobs, byRank)
		for n, taken := range q.Printers {
			if taken {
				printers[n] = q.ID
			}
		}
	}
	e.queues, e.queueCount = store.NewMap(s, queues), store.NewValue(s, len(queues))
	e.jobs, e.printers = store.NewMap(s, jobs), store.NewValue(s, printers)
	var h history
	for _, j := range e.History() {
		h.add(j)
	}
	e.history = store.NewValue(s, h)
	return damaged, err
}

// storedQueues returns the queues in a store, without their jobs.
func storedQueues(s *store.Store) (map[ncp.ObjectID]*Queue, error) {
	queues := map[ncp.ObjectID]*Queue{}
	err := s.Each(queueBucket, func(_ []byte, record store.Record) error {
		q := &Queue{archiving: new(sync.WaitGroup)}
		err := record.Decode(q.fields)
		queues[q.ID] = q
		return err
	})
	return queues, err
}

// eachJob visits the jobs in a store, and returns the keys of those whose records are damaged.
func eachJob(s *store.Store, visit func(*Job) error) (damaged [][]byte, err error) {
	err = s.Each(jobBucket, func(key []byte, record store.Record) error {
		j := &Job{stored: true}
		err := record.Decode(j.fields)
		switch {
		case errors.Is(err, store.ErrDamaged):
			damaged = append(damaged, slices.Clone(key))
			return nil
		case err != nil:
			return err
		}
		return visit(j)
	})
	return damaged, err
}

// jobOfKey returns 0 for a key that is no job's.
func jobOfKey(key []byte) JobID {
	if len(key) != 8 {
		return 0
	}
	return JobID(binary.BigEndian.Uint64(key))
}
