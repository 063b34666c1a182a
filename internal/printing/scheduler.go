// Package printing is the built-in print server. It services each queue that
// has an output, as a job server would, but never drops a job that failed.
package printing

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"ncpd/bindery"
	"ncpd/internal/codepage"
	"ncpd/ncp"
	"ncpd/qms"
)

const (
	firstRetry      = 2 * time.Second
	longestRetry    = time.Minute
	defaultPollTime = 10 * time.Minute
	// assumedProcessLimit stands in where the system sets no limit.
	assumedProcessLimit = 8192
)

// Config is what a Scheduler works with.
type Config struct {
	Queues  *qms.Engine
	Bindery *bindery.Bindery
	// Tell broadcasts a message, in the stations' code page, to a user. It may be nil.
	Tell       func(ncp.ObjectID, string)
	CodePage   codepage.Page // the stations'
	ScratchDir string        // for the temporary files of commands and converters

	MaxServersActive int           // queues that print at once; 0 is half the process limit
	PollTime         time.Duration // from the last worker's end to a scan of all queues; 0 is 10 minutes
	ForcePoll        bool          // scan every PollTime
	Log              *slog.Logger

	conversions chan struct{} // has a value for each PDF that is being made
}

// Status is what the print server is doing about a queue.
type Status struct {
	Printing    bool
	WaitingTurn bool      // a job is ready, but MaxServersActive queues are printing
	Error       string    // why the last attempt failed, safe to show
	RetryAt     time.Time // zero unless the queue is waiting out a failure
}

// A Scheduler gives queues their turns to print, one job a turn.
type Scheduler struct {
	config Config
	open   func(Settings) (output, error)
	wake   chan struct{}
	ended  chan *turn

	host   *qms.Session // Run's, but noteChange reads queues through it
	active int          // Run's

	mu      sync.Mutex // guards the fields below and every queueState
	changed []ncp.ObjectID
	marked  map[ncp.ObjectID]bool // those in changed
	states  map[ncp.ObjectID]*queueState
	waiting []*queueState // in the order of their turns
}

// A queueState exists while a queue has a job that is ready, deferred or partly printed.
type queueState struct {
	id ncp.ObjectID
	Status
	turn     *turn        // while it prints
	timer    *time.Timer  // for a retry or a deferred job
	settings qms.Settings // as last seen
	delay    time.Duration
	bookmark bookmark // of the attempt that failed last
}

// New returns a Scheduler, which does nothing until it is Run.
func New(config Config) *Scheduler {
	config.MaxServersActive = cmp.Or(config.MaxServersActive, max(processLimit()/2, 1))
	config.PollTime = cmp.Or(config.PollTime, defaultPollTime)
	config.conversions = make(chan struct{}, maxConversions)
	return &Scheduler{
		config: config,
		open:   func(s Settings) (output, error) { return parseOutput(s.Output) },
		wake:   make(chan struct{}, 1),
		ended:  make(chan *turn),
		host:   config.Queues.Host(),
		marked: map[ncp.ObjectID]bool{},
		states: map[ncp.ObjectID]*queueState{},
	}
}

// Status may be called at any time, from any goroutine.
func (s *Scheduler) Status(queue ncp.ObjectID) Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.states[queue]; state != nil {
		return state.Status
	}
	return Status{}
}

// Run prints until ctx ends, and returns when its workers have stopped. Their
// unfinished jobs stay queued. It takes over the engine's Watch.
func (s *Scheduler) Run(ctx context.Context) {
	s.config.Queues.Watch(s.noteChange)
	defer s.stop()
	poll := time.NewTimer(s.config.PollTime)
	defer poll.Stop()
	if !s.config.ForcePoll {
		poll.Stop()
	}
	s.scan()
	for ctx.Err() == nil {
		s.dispatch(ctx)
		select {
		case <-ctx.Done():
		case <-s.wake:
		case t := <-s.ended:
			s.endTurn(t)
			if s.active == 0 && !s.config.ForcePoll {
				poll.Reset(s.config.PollTime)
			}
		case <-poll.C:
			s.scan()
			if s.config.ForcePoll {
				poll.Reset(s.config.PollTime)
			}
		}
	}
}

func (s *Scheduler) stop() {
	for s.active > 0 {
		s.endTurn(<-s.ended)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, state := range s.states {
		state.stopTimer()
	}
	clear(s.states)
	s.waiting = nil
}

// noteChange lets Run sleep through the changes of queues that only stations service.
func (s *Scheduler) noteChange(queue ncp.ObjectID) {
	q, err := s.host.Queue(queue)
	s.mu.Lock()
	concerned := s.states[queue] != nil || err == nil && q.Printing != ""
	s.mu.Unlock()
	if concerned {
		s.mark(queue)
	}
}

// mark has Run look at a queue.
func (s *Scheduler) mark(queue ncp.ObjectID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.marked[queue] {
		s.marked[queue] = true
		s.changed = append(s.changed, queue)
	}
	signal(s.wake)
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *Scheduler) scan() {
	for _, q := range s.config.Queues.Queues() {
		s.mark(q.ID)
	}
}

// dispatch looks at the marked queues, and starts as many turns as there is room for.
func (s *Scheduler) dispatch(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range s.changed {
		delete(s.marked, id)
		s.examine(id)
	}
	s.changed = s.changed[:0]
	for len(s.waiting) > 0 && s.active < s.config.MaxServersActive {
		state := s.waiting[0]
		s.waiting = s.waiting[1:]
		t := &turn{Scheduler: s, queue: state.id, failing: state.Error != "", bookmark: state.bookmark, changed: make(chan struct{}, 1)}
		state.turn, state.Printing, state.WaitingTurn = t, true, false
		s.active++
		go func() {
			t.err = t.run(ctx)
			s.ended <- t
		}()
	}
}

// examine decides, from memory, what a queue waits for next.
func (s *Scheduler) examine(id ncp.ObjectID) {
	state := s.states[id]
	if state != nil && state.turn != nil {
		signal(state.turn.changed)
		return
	}
	settings, ready, due := s.work(id)
	if state == nil {
		if !ready && due.IsZero() {
			return
		}
		state = &queueState{id: id}
		s.states[id] = state
	}
	state.stopTimer()
	if settings != state.settings {
		state.settings, state.RetryAt, state.delay = settings, time.Time{}, 0
	}
	switch {
	case !ready:
		if state.WaitingTurn {
			s.waiting = slices.DeleteFunc(s.waiting, func(other *queueState) bool { return other == state })
		}
		state.Status, state.delay = Status{}, 0
		if !due.IsZero() {
			// A timer ignores changes to the wall clock and time asleep, and a target time does not.
			state.timer = time.AfterFunc(min(time.Until(due), time.Minute), func() { s.mark(id) })
		} else if !s.isBegun(state) {
			delete(s.states, id)
		}
	case time.Now().Before(state.RetryAt):
		state.timer = time.AfterFunc(time.Until(state.RetryAt), func() { s.mark(id) })
	case !state.WaitingTurn:
		state.WaitingTurn, state.RetryAt = true, time.Time{}
		s.waiting = append(s.waiting, state)
	}
}

// isBegun reports whether a queue's bookmark must outlast a pause, such as a stop of the queue.
func (s *Scheduler) isBegun(state *queueState) bool {
	if state.bookmark.sent == 0 && state.bookmark.breaks == 0 {
		return false
	}
	entry, err := s.host.Job(qms.Ref{ID: state.bookmark.job})
	return err == nil && entry.Queue == state.id
}

// work reports whether a queue has a job to print now, or else when it will.
func (s *Scheduler) work(id ncp.ObjectID) (settings qms.Settings, ready bool, due time.Time) {
	q, err := s.host.Queue(id)
	if err != nil || q.Printing == "" || len(q.Jobs) == 0 {
		return settings, false, due
	}
	// Unreadable settings get a turn, which reports them.
	if printing, err := DecodeSettings(q.Printing); err == nil && printing.Output == "" {
		return settings, false, due
	}
	due, err = s.host.Poll(id, qms.Want{})
	return q.Settings, err == nil, due
}

func (state *queueState) stopTimer() {
	if state.timer != nil {
		state.timer.Stop()
		state.timer = nil
	}
}

// crowded reports whether any queue is waiting for a turn.
func (s *Scheduler) crowded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting) > 0
}

// report shows what holds up a queue during its turn.
func (s *Scheduler) report(queue ncp.ObjectID, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.states[queue].Error = why
}

func (s *Scheduler) endTurn(t *turn) {
	defer s.mark(t.queue) // behind the queues that waited meanwhile
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active--
	state := s.states[t.queue]
	state.turn, state.settings = nil, t.settings
	if t.err == nil {
		state.Status, state.delay, state.bookmark = Status{}, 0, bookmark{}
		return
	}
	why := reason(t.err)
	if state.Error == "" || state.delay == 0 {
		s.config.Log.Warn("a queue cannot print, and keeps its jobs until it can", "queue", s.config.CodePage.Show(t.object.Name), "reason", why)
	}
	if t.bookmark.sent > 0 && (t.bookmark.job != state.bookmark.job || t.bookmark.sent != state.bookmark.sent) {
		state.delay = 0 // the printer took a part, so it is busy, not dead
	}
	state.bookmark = t.bookmark
	state.delay = min(max(2*state.delay, firstRetry), longestRetry)
	state.Status = Status{Error: why, RetryAt: time.Now().Add(state.delay)}
}
