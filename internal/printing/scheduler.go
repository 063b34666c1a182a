// Package printing is the built-in print server. Each queue's output is a printer,
// which services queues as a job server would, but never drops a job that failed.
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
	"ncpd/internal/printing/printers"
	"ncpd/ncp"
	"ncpd/qms"
)

const (
	firstRetry   = 2 * time.Second
	longestRetry = time.Minute
	// assumedProcessLimit stands in where the system sets no limit.
	assumedProcessLimit = 8192
)

// Config is what a Scheduler works with.
type Config struct {
	Queues   *qms.Engine
	Printers *printers.Table
	Bindery  *bindery.Bindery
	// Tell broadcasts a message, in the stations' code page, to a user.
	Tell       func(ncp.ObjectID, string)
	CodePage   codepage.Page // the stations'
	ScratchDir string        // for the temporary files of commands and converters

	MaxServersActive int           // printers that print at once; 0 is half the process limit
	PollTime         time.Duration // from the last worker's end to a scan of all queues
	ForcePoll        bool          // scan every PollTime
	Log              *slog.Logger

	// Pretend says that Run is never called, and that every output counts as ready.
	Pretend bool

	conversions chan struct{} // has a value for each PDF that is being made
}

// Status is what the print server is doing about a printer.
type Status struct {
	Printing    bool
	WaitingTurn bool      // a job is ready, but MaxServersActive printers are printing
	Error       string    // why the last attempt failed, safe to show
	RetryAt     time.Time // zero unless the printer is waiting out a failure
}

// A Scheduler gives printers their turns to print, one job a turn. It knows each by its home queue.
type Scheduler struct {
	config Config
	open   func(Settings) (output, error)
	wake   chan struct{}
	ended  chan *turn

	host   *qms.Session // only for reading, which any goroutine may do
	active int          // Run's

	mu      sync.Mutex // guards the fields below and every printerState
	changed []ncp.ObjectID
	marked  map[ncp.ObjectID]bool // those in changed
	states  map[ncp.ObjectID]*printerState
	waiting []*printerState // in the order of their turns
	links   map[ncp.ObjectID]*link
}

// A printerState exists while a printer has an errand, a page to eject, or a job that is ready, deferred or partly printed.
type printerState struct {
	home ncp.ObjectID
	Status
	turn      *turn        // while it prints
	paused    int          // orders that are being carried out between turns
	errands   []*errand    // the first may be the turn's
	timer     *time.Timer  // for a retry or a deferred job
	settings  qms.Settings // its queue's, as last seen
	delay     time.Duration
	bookmark  bookmark // of the attempt that failed last
	alarm     alarm
	unejected string // the output in which an aborted job has left a page, or ""
}

// New returns a Scheduler, which does nothing until it is Run.
func New(config Config) *Scheduler {
	config.MaxServersActive = cmp.Or(config.MaxServersActive, max(processLimit()/2, 1))
	config.conversions = make(chan struct{}, maxConversions)
	return &Scheduler{
		config: config,
		open:   func(s Settings) (output, error) { return parseOutput(s.Output) },
		wake:   make(chan struct{}, 1),
		ended:  make(chan *turn),
		host:   config.Queues.Host(),
		marked: map[ncp.ObjectID]bool{},
		states: map[ncp.ObjectID]*printerState{},
		links:  map[ncp.ObjectID]*link{},
	}
}

// Status tells of the printer that is a queue's output. It may be called at any time, from any goroutine.
func (s *Scheduler) Status(queue ncp.ObjectID) Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peek(queue).Status
}

// Run prints until ctx ends, and returns when its workers have stopped. Their
// unfinished jobs stay queued. It takes over the Watch of the engine and of the printers.
func (s *Scheduler) Run(ctx context.Context) {
	s.config.Queues.Watch(s.noteChange)
	s.config.Printers.Watch(s.mark)
	defer s.stop()
	poll := time.NewTimer(s.config.PollTime)
	defer poll.Stop()
	if !s.config.ForcePoll {
		poll.Stop()
	}
	s.scan()
	for ctx.Err() == nil {
		for _, m := range s.dispatch(ctx) {
			s.config.Tell(m.to, m.text)
		}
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
		stopTimer(state.timer)
		stopTimer(state.alarm.timer)
	}
	clear(s.states)
	s.waiting = nil
}

// noteChange lets Run sleep through the changes of queues that only stations service.
func (s *Scheduler) noteChange(queue ncp.ObjectID) {
	if _, err := s.config.Printers.Of(queue); err == nil {
		s.mark(queue)
	}
	for _, p := range s.config.Printers.Serving(queue) {
		s.mark(p.Home)
	}
}

// mark has Run look at a printer.
func (s *Scheduler) mark(home ncp.ObjectID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.marked[home] {
		s.marked[home] = true
		s.changed = append(s.changed, home)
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
	for _, p := range s.config.Printers.All() {
		s.mark(p.Home)
	}
}

// stateOf needs s.mu. Whoever makes a state marks its printer, so that examine drops it again.
func (s *Scheduler) stateOf(home ncp.ObjectID) *printerState {
	s.states[home] = s.peek(home)
	return s.states[home]
}

// peek returns a printer's state, or else the one that it would start with. It needs s.mu.
func (s *Scheduler) peek(home ncp.ObjectID) *printerState {
	if state := s.states[home]; state != nil {
		return state
	}
	state := &printerState{home: home}
	if p, err := s.config.Printers.Of(home); err == nil {
		state.bookmark = storedBookmark(p.Begun)
	}
	return state
}

// dispatch looks at the marked printers, and starts as many turns as there is room for.
// It returns the messages that are due.
func (s *Scheduler) dispatch(ctx context.Context) (due []message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, home := range s.changed {
		delete(s.marked, home)
		due = append(due, s.examine(s.stateOf(home))...)
	}
	s.changed = s.changed[:0]
	for len(s.waiting) > 0 && s.active < s.config.MaxServersActive {
		state := s.waiting[0]
		s.waiting, state.WaitingTurn = s.waiting[1:], false
		if state.paused == 0 { // otherwise it is marked when the pause ends
			s.startTurn(ctx, state)
		}
	}
	return due
}

func (s *Scheduler) startTurn(ctx context.Context, state *printerState) {
	t := &turn{
		Scheduler: s, home: state.home, failing: state.Error != "", bookmark: state.bookmark, link: s.links[state.home],
		unejected: state.unejected, changed: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	if len(state.errands) > 0 {
		t.errand = state.errands[0]
	}
	ctx, t.cancel = context.WithCancelCause(ctx)
	state.turn, state.Printing = t, true
	s.active++
	go func() {
		t.err = t.run(ctx)
		t.cancel(nil)
		s.ended <- t
	}()
}

// examine decides, from memory, what a printer waits for next.
func (s *Scheduler) examine(state *printerState) (due []message) {
	p, err := s.config.Printers.Of(state.home)
	if err != nil {
		p = &printers.Printer{Home: state.home, Stopped: true} // its output is gone
		state.bookmark, state.unejected = bookmark{}, ""
	}
	if state.turn != nil {
		signal(state.turn.changed)
		return s.attend(p, state)
	}
	s.dismissStation(p)
	stopTimer(state.timer)
	if q, err := s.host.Queue(state.home); err == nil && q.Settings != state.settings {
		state.settings = q.Settings
		state.hurry()
	}
	var next choice
	if !p.Stopped {
		next = s.choose(p, state.bookmark.begun())
	}
	s.plan(state, next)
	due = s.attend(p, state)
	if next.job == nil && next.due.IsZero() && s.isSpent(state) {
		delete(s.states, state.home)
	}
	return due
}

// plan puts a printer in line for a turn, or sets the timer for when it may have one.
func (s *Scheduler) plan(state *printerState, next choice) {
	ready := next.job != nil && !next.needsForm
	if !ready {
		state.Error = ""
		state.hurry()
	}
	wakeIn := func(wait time.Duration) { state.timer = time.AfterFunc(wait, func() { s.mark(state.home) }) }
	switch {
	case len(state.errands) > 0 || ready && !time.Now().Before(state.RetryAt):
		state.RetryAt = time.Time{}
		s.setWaiting(state, true)
	case ready:
		wakeIn(time.Until(state.RetryAt))
	case !next.due.IsZero():
		s.setWaiting(state, false)
		// A timer ignores changes to the wall clock and time asleep, and a target time does not.
		wakeIn(min(time.Until(next.due), time.Minute))
	default:
		s.setWaiting(state, false)
	}
}

func (s *Scheduler) setWaiting(state *printerState, waits bool) {
	switch {
	case waits && !state.WaitingTurn:
		s.waiting = append(s.waiting, state)
	case !waits && state.WaitingTurn:
		s.waiting = slices.DeleteFunc(s.waiting, func(other *printerState) bool { return other == state })
	}
	state.WaitingTurn = waits
}

// isSpent reports whether an idle printer's state holds nothing that must outlast a pause, such as a stop of the queue.
func (s *Scheduler) isSpent(state *printerState) bool {
	switch {
	case len(state.errands) > 0 || state.paused > 0 || state.unejected != "" || state.alarm.need != "":
		return false
	case state.bookmark.begun() == 0 && state.bookmark.breaks == 0:
		return true
	}
	_, err := s.host.Job(qms.Ref{ID: state.bookmark.Job})
	return err != nil
}

// eject has the page of an aborted job ejected now or, if the output does not take that, before the next job.
func (state *printerState) eject(output string) {
	state.unejected = output
	state.errands = append(state.errands, ejection())
}

// hurry ends the wait after a failure.
func (state *printerState) hurry() { state.RetryAt, state.delay = time.Time{}, 0 }

func stopTimer(t *time.Timer) {
	if t != nil {
		t.Stop()
	}
}

// crowded reports whether any printer is waiting for a turn.
func (s *Scheduler) crowded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting) > 0
}

// report shows what holds up a printer during its turn.
func (s *Scheduler) report(home ncp.ObjectID, why string) {
	defer s.mark(home)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.states[home].Error = why
}

func (s *Scheduler) endTurn(t *turn) {
	defer close(t.ended)
	defer s.mark(t.home) // behind the printers that waited meanwhile
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active--
	state := s.states[t.home]
	state.turn, state.Printing, state.unejected = nil, false, t.unejected
	if t.errand != nil {
		state.errands = state.errands[1:]
		t.errand.done <- t.err
		return
	}
	if t.eject {
		state.eject(t.job.settings.Output)
	}
	state.settings = t.settings
	if t.err == nil {
		state.Status, state.delay, state.bookmark = Status{}, 0, t.bookmark
		return
	}
	why := reason(t.err)
	if state.Error == "" || state.delay == 0 {
		home, _ := s.config.Bindery.As(ncp.Supervisor).Get(t.home)
		s.config.Log.Warn("a queue cannot print, and keeps its jobs until it can", "queue", s.config.CodePage.Show(home.Name), "reason", why)
	}
	if t.bookmark.Document > 0 && (t.bookmark.Job != state.bookmark.Job || t.bookmark.Document != state.bookmark.Document) {
		state.delay = 0 // the printer took a part, so it is busy, not dead
	}
	state.bookmark = t.bookmark
	state.delay = min(max(2*state.delay, firstRetry), longestRetry)
	state.Status = Status{Error: why, RetryAt: time.Now().Add(state.delay)}
	if l := s.links[t.home]; l != nil && l != t.link {
		state.hurry() // its station has come meanwhile
	}
}
