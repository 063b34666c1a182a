// Package qms is NetWare's Queue Management Service: the rules of queues and
// jobs, and their storage. It is a part of the ncpd server: programs reach a
// queue through package client.
//
// The store runs one change at a time, so the rules never race. Work on
// files happens before or after it, and start-up repairs what a crash left
// between the two. A refusal is the [ncp.Code] that NetWare would give.
package qms

import (
	"cmp"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ncpd/bindery"
	"ncpd/internal/codepage"
	"ncpd/internal/store"
	"ncpd/ncp"
)

const (
	queueBucket      store.Bucket = "queues"
	jobBucket        store.Bucket = "jobs" // waiting ones and the history
	jobDataBucket    store.Bucket = "job data"
	deadFolderBucket store.Bucket = "dead queue folders" // to be removed
	historyBucket    store.Bucket = "history"            // its clock

	// Reserving tracking IDs in blocks spares most new jobs a sync.
	trackingBlock = 100
)

// Folders is the volume service, as far as queues need it. Paths are DOS paths.
type Folders interface {
	CheckFolder(path string) (canonical string, err error)
	OpenFolder(path string) (*os.Root, error)
	RemoveFolder(path string) error
	QueueFolders() []string
	OnQueueLook(func(folder string) (madeFiles bool))
}

// Config is what an Engine works with.
type Config struct {
	Store    *store.Store
	Bindery  *bindery.Bindery
	Folders  Folders
	Location *time.Location // of the stations' clocks
	Log      *slog.Logger

	// CodePageOf returns the code page that a queue reads text in. If it is nil, all queues have the same.
	CodePageOf func(*Queue) codepage.Page

	HistoryDir   string        // a host folder outside every volume
	HistoryAge   time.Duration // counted while a server runs
	HistoryBytes int64
}

// An Engine holds all queues.
type Engine struct {
	config     Config
	queues     *store.Map[ncp.ObjectID, *Queue]
	queueCount store.Value[int]
	jobs       *store.Map[JobID, *Job] // waiting ones and the history
	printers   store.Value[Claims]
	history    store.Value[history]
	clock      historyClock
	tracking   *store.Counter
	inMemory   atomic.Int32 // open jobs whose bytes are
	owing      atomic.Bool  // some File may have an owed ending
	watcher    atomic.Pointer[func(ncp.ObjectID)]
	followers  []func(*store.Tx, *Queue, Claims)

	moving    sync.Mutex // held while jobs' files are copied between folders or from the store, or a folder is cleared
	givingWay sync.Mutex // held while the history measures the disk and makes room
	rescue    rescue

	wake, stop chan struct{} // for upkeep
	upkeeper   sync.WaitGroup
}

// Open loads the queues and repairs what the last run left unfinished.
func Open(config Config) (*Engine, error) {
	e := &Engine{config: config, wake: make(chan struct{}, 1), stop: make(chan struct{})}
	var err error
	if e.tracking, err = store.NewCounter(config.Store, "jobs", 1, trackingBlock); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(config.HistoryDir, 0o700); err != nil {
		return nil, err
	}
	damaged, err := e.load()
	if err != nil {
		return nil, err
	}
	if err := e.loadClock(); err != nil {
		return nil, err
	}
	e.setAsideDamaged(damaged)
	if err := e.repair(); err != nil {
		return nil, err
	}
	config.Bindery.OnDelete(e.deleteQueue)
	config.Folders.OnQueueLook(e.showFiles)
	e.upkeeper.Go(e.upkeep)
	return e, nil
}

// Close closes the jobs' files. The next start treats the open jobs, and those
// in service, as it would after a crash.
func (e *Engine) Close() {
	close(e.stop)
	e.upkeeper.Wait()
	e.payOwed()
	for _, j := range e.jobs.Values() {
		j.file.close()
	}
}

// Watch has f called after each change to a queue or its jobs. f must not block.
func (e *Engine) Watch(f func(queue ncp.ObjectID)) { e.watcher.Store(&f) }

// announce looks for the watcher after the commit: one that came during it has not seen the change.
func (e *Engine) announce(tx *store.Tx, queue ncp.ObjectID) {
	tx.After(func() {
		if f := e.watcher.Load(); f != nil {
			(*f)(queue)
		}
	})
}

// Queues returns every queue, oldest first.
func (e *Engine) Queues() []*Queue {
	queues := e.queues.Values()
	slices.SortFunc(queues, func(a, b *Queue) int { return cmp.Compare(a.ID, b.ID) })
	return queues
}

// Track returns a job wherever it is, or ErrNoJob. The position of a job that
// has left its queue is 0.
func (e *Engine) Track(id JobID) (Entry, error) {
	for {
		j, ok := e.jobs.Get(nil, id)
		if !ok {
			return Entry{}, ncp.ErrNoJob
		}
		if j.Outcome != 0 {
			return Entry{Job: j}, nil
		}
		// This fails only if the job has just moved or left.
		if q, at, err := e.locate(nil, Ref{ID: id}); err == nil {
			return q.Entry(at), nil
		}
	}
}

func (e *Engine) now() time.Time { return time.Now().In(e.config.Location) }

// name returns an object's name, which the history keeps after the object is gone.
func (e *Engine) name(tx *store.Tx, id ncp.ObjectID) string {
	o, _ := e.config.Bindery.In(tx, ncp.Supervisor).Get(id)
	return o.Name
}
